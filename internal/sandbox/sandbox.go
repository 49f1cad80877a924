// Package sandbox runs a local stack for the tests, the demo and the benchmark:
// moto for AWS, a real kube-apiserver on etcd, and the real CLIs. Everything
// listens on loopback, on free ports, and is stopped by Stop.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"

	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/sandbox/awsfront"
)

// Stack is the running sandbox.
type Stack struct {
	Root    string // of the checkout
	Dir     string // temporary; removed by Stop
	Cluster *Cluster
	Keys    *awsfront.Keys
	// Binary is the provider, built from the checkout.
	Binary string

	motoURL string
	serial  atomic.Int64

	mu    sync.Mutex
	stops []func()
}

// Start builds the provider and starts the stack. It replaces
// http.DefaultTransport, so that this process can reach only loopback.
func Start(ctx context.Context) (*Stack, error) {
	root, err := findRoot()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "mayfly")
	if err != nil {
		return nil, err
	}
	s := &Stack{Root: root, Dir: dir, Keys: &awsfront.Keys{}}
	s.onStop(func() { _ = os.RemoveAll(dir) })
	s.confineDefaultTransport()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.startMoto(ctx) })
	group.Go(func() error { return s.startCluster(ctx) })
	group.Go(func() (err error) {
		s.Binary, err = s.Install(ctx, provider.Address, ".")
		return err
	})
	if err := errors.Join(group.Wait(), s.mirrorPeers()); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Stop ends every process and server, and removes the stack's files.
func (s *Stack) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
	s.stops = nil
}

func (s *Stack) onStop(stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stops = append(s.stops, stop)
}

func findRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the sandbox must be started inside the checkout")
}

// Tool returns the path of a program in one of the environments under .tools.
func (s *Stack) Tool(environment, name string) string {
	return filepath.Join(s.Root, ".tools", environment, "bin", name)
}

func (s *Stack) startMoto(ctx context.Context) error {
	ports, err := s.StartServer(ctx, Server{Ports: 1, Listening: "Running on http://", Command: func(ports []string) *exec.Cmd {
		return s.Command("moto_server", "--host", "127.0.0.1", "--port", ports[0])
	}})
	if err == nil {
		s.motoURL = "http://127.0.0.1:" + ports[0]
	}
	return err
}

func (s *Stack) mirror() string {
	return filepath.Join(s.Dir, "mirror")
}

// Install builds a provider from a package of the checkout into the stack's mirror.
func (s *Stack) Install(ctx context.Context, address, pkg string) (string, error) {
	const version = "0.0.1"
	binary := filepath.Join(s.mirror(), address, version, runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-"+filepath.Base(address)+"_v"+version)
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", binary, pkg) //nolint:gosec // Our own packages.
	build.Dir = s.Root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", address, err, output)
	}
	return binary, nil
}

// mirrorPeers offers the installed hashicorp providers under both CLIs' registry names.
func (s *Stack) mirrorPeers() error {
	binaries, err := filepath.Glob(filepath.Join(s.Root, ".tools/*/plugins/*/hashicorp/*/*/*/terraform-provider-*"))
	for _, binary := range binaries {
		below := binary[strings.LastIndex(binary, "/hashicorp/"):]
		// conda-forge files every provider under hashicorp, which is not this one's real address.
		addresses := slices.Compact([]string{below, strings.Replace(below, "/hashicorp/postgresql/", "/cyrilgdn/postgresql/", 1)})
		for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
			for _, address := range addresses {
				link := filepath.Join(s.mirror(), registry, address)
				err = errors.Join(err, os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(binary, link))
			}
		}
	}
	if err != nil {
		return err
	}
	// With no direct method, a CLI cannot reach for a registry.
	config := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", s.mirror())
	return os.WriteFile(s.cliConfig(), []byte(config), 0o600)
}

func (s *Stack) cliConfig() string {
	return filepath.Join(s.Dir, "cli.tfrc")
}

// Main runs a program against a new stack, and stops the stack however the
// program ends, Ctrl-C included.
func Main(program func(context.Context, *Stack) error) {
	if err := withStack(program); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withStack(program func(context.Context, *Stack) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	stack, err := Start(ctx)
	if err != nil {
		return err
	}
	defer stack.Stop()
	return program(ctx, stack)
}

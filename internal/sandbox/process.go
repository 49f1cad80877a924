package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	startTimeout  = 3 * time.Minute
	startAttempts = 5
)

// Server is a program that listens on loopback.
type Server struct {
	Ports int // how many it needs
	// Command returns the program, set to listen on the given ports.
	Command func(ports []string) *exec.Cmd
	// Listening is text that the program prints once it holds its ports. An
	// answer on a port would not show that: another program may have taken it.
	Listening string
	// Ready, if set, is then asked until it reports that the program can be used.
	Ready func(context.Context) bool
}

// StartServer runs a server on free ports until Stop, and returns the ports.
// Another program can take one before the server binds it, and the server is
// then started again on others.
func (s *Stack) StartServer(ctx context.Context, server Server) ([]string, error) {
	for attempt := 1; ; attempt++ {
		ports, err := freePorts(server.Ports)
		if err != nil {
			return nil, err
		}
		p, err := s.start(server.Command(ports))
		if err != nil {
			return nil, err
		}
		if p.await(ctx, server) {
			return ports, nil
		}
		log := p.output()
		if ctx.Err() != nil || attempt == startAttempts || !bytes.Contains(log, []byte("ddress already in use")) {
			return nil, fmt.Errorf("%s did not start; its log ends:\n%s", p.name, log[max(len(log)-2000, 0):])
		}
	}
}

// Command returns one of the tools, to run in the stack's folder with an
// almost empty environment.
func (s *Stack) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(s.Tool("env", name), args...) //nolint:gosec,noctx // A pinned tool, which Stop ends.
	cmd.Env, cmd.Dir = []string{"HOME=" + s.Dir, "TMPDIR=" + s.Dir, "AWS_EC2_METADATA_DISABLED=true"}, s.Dir
	cmd.SysProcAttr = childAttributes()
	return cmd
}

type process struct {
	name, log string
	exited    chan struct{}
}

// start runs a program until Stop, with its output in a file.
func (s *Stack) start(cmd *exec.Cmd) (*process, error) {
	name := filepath.Base(cmd.Path)
	log, err := os.CreateTemp(s.Dir, name+"-*.log")
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("%w; run `make tools` to install the sandbox's programs", err)
	}
	p := &process{name: name, log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Stop kills it, and await reports an earlier end.
		close(p.exited)
	}()
	s.onStop(func() {
		_ = cmd.Process.Kill()
		<-p.exited
	})
	return p, nil
}

func (p *process) output() []byte {
	log, _ := os.ReadFile(p.log)
	return log
}

// await returns false if the process ends, or the time is up, before it is ready.
func (p *process) await(ctx context.Context, server Server) bool {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !bytes.Contains(p.output(), []byte(server.Listening)) || (server.Ready != nil && !server.Ready(ctx)) {
		select {
		case <-time.After(100 * time.Millisecond):
		case <-p.exited:
			return false
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// freePorts holds every port until it has them all, so that they differ.
func freePorts(count int) (ports []string, err error) {
	for range count {
		listener, listenErr := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if listenErr != nil {
			return nil, listenErr
		}
		defer func() { err = errors.Join(err, listener.Close()) }()
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		ports = append(ports, port)
	}
	return ports, nil
}

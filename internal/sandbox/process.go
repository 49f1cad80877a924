package sandbox

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const startTimeout = 3 * time.Minute

type process struct {
	name, log string
	exited    chan struct{}
}

// start runs a server from the tools, with an empty environment, until Stop.
func (s *Stack) start(name string, args ...string) (*process, error) {
	p := &process{name: name, log: filepath.Join(s.Dir, name+".log"), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(s.Tool("env", name), args...) //nolint:gosec,noctx // A pinned tool, which Stop ends.
	cmd.Env, cmd.Dir = []string{"HOME=" + s.Dir, "TMPDIR=" + s.Dir, "AWS_EC2_METADATA_DISABLED=true"}, s.Dir
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, childAttributes()
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("%w; run `make tools` to install the sandbox's programs", err)
	}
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

func (p *process) await(ctx context.Context, ready func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !ready() {
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-p.exited:
		case <-ctx.Done():
		}
		log, _ := os.ReadFile(p.log)
		return fmt.Errorf("%s did not start; its log ends:\n%s", p.name, log[max(len(log)-2000, 0):])
	}
	return nil
}

func answers(ctx context.Context, client *http.Client, url string) bool {
	status, _, err := send(ctx, client, http.MethodGet, url, nil, "")
	return err == nil && status == http.StatusOK
}

func freePort() (string, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port, listener.Close()
}

// serve runs a handler on loopback until Stop, over TLS if there is a config.
func (s *Stack) serve(handler http.Handler, config *tls.Config) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Broken connections are often the point.
	if server.TLS = config; config == nil {
		server.Start()
	} else {
		server.StartTLS()
	}
	s.onStop(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func send(ctx context.Context, client *http.Client, method, url string, header http.Header, body string) (int, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	maps.Copy(request.Header, header)
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	reply, err := io.ReadAll(response.Body)
	return response.StatusCode, reply, errors.Join(err, response.Body.Close())
}

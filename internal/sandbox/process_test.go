package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const portVariable = "SANDBOX_TEST_PORT"

// TestMain lets the test binary stand in for a server.
func TestMain(m *testing.M) {
	port := os.Getenv(portVariable)
	if port == "" {
		os.Exit(m.Run())
	}
	listener, err := listen(port)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Fprintln(os.Stderr, "bound")
	time.Sleep(time.Minute)
	_ = listener.Close()
}

func listen(port string) (net.Listener, error) {
	return net.Listen("tcp", "127.0.0.1:"+port) //nolint:noctx // Binding does not wait.
}

func TestServerIsStartedAgainOnlyWhenItsPortWasTaken(t *testing.T) {
	for name, c := range map[string]struct {
		taken, wantStarts int
		suffix, wantError string
	}{
		"free":          {wantStarts: 1},
		"taken twice":   {taken: 2, wantStarts: 3},
		"always taken":  {taken: 99, wantStarts: startAttempts, wantError: "address already in use"},
		"another fault": {suffix: "00000", wantStarts: 1, wantError: "invalid port"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &Stack{Dir: t.TempDir()}
			defer s.Stop()
			var offered []string
			ports, err := s.StartServer(t.Context(), Server{Ports: 1, Listening: "bound", Command: func(ports []string) *exec.Cmd {
				if offered = append(offered, ports[0]); len(offered) <= c.taken {
					if thief, err := listen(ports[0]); err == nil {
						t.Cleanup(func() { _ = thief.Close() })
					}
				}
				cmd := exec.CommandContext(t.Context(), os.Args[0]) //nolint:gosec // This test binary.
				cmd.Env = []string{portVariable + "=" + ports[0] + c.suffix}
				return cmd
			}})
			if len(offered) != c.wantStarts {
				t.Errorf("started %d times, want %d", len(offered), c.wantStarts)
			}
			if c.wantError != "" {
				if err == nil || !strings.Contains(err.Error(), c.wantError) {
					t.Errorf("got the error %v, want one with %q", err, c.wantError)
				}
			} else if err != nil || ports[0] != offered[len(offered)-1] {
				t.Errorf("got %v, %v after offering %v", ports, err, offered)
			}
		})
	}
}

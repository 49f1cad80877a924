//go:build unix

package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("the error lacks %q: %v", part, err)
		}
	}
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	ok(t, os.MkdirAll(dir, 0o700))
	ok(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

// script is a program that misbehaves in a way that no real CLI does on demand.
func script(t *testing.T, body string) CLI {
	path := filepath.Join(t.TempDir(), "cli")
	ok(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o700)) //nolint:gosec // It must run.
	return CLI{Program: path}
}

func TestAProgramThatIsNoCLI(t *testing.T) {
	root := t.TempDir()
	_, err := CLI{Program: "no-such-cli"}.States(t.Context(), root)
	fails(t, err, "cannot run no-such-cli: install it")
	fails(t, script(t, "").Check(t.Context(), []string{root}), root, "listed no selected workspace")
	fails(t, script(t, "echo '* default'").Check(t.Context(), []string{root}), root+", workspace default", "printed no plan")
}

func TestAFailureQuotesNoState(t *testing.T) {
	cli := script(t, `echo '* default'; if [ $1 = state ]; then echo '{"password": "hunter2'; echo 'connection lost' >&2; exit 1; fi`)
	_, err := cli.States(t.Context(), t.TempDir())
	fails(t, err, "workspace default", "state` failed", "connection lost")
	if strings.Contains(err.Error(), "hunter2") {
		t.Error("the error quotes the state")
	}
}

func TestOnlyASilentProgramIsStopped(t *testing.T) {
	defer func(silence, stop time.Duration) { silenceLimit, stopLimit = silence, stop }(silenceLimit, stopLimit)
	silenceLimit, stopLimit = time.Second, 100*time.Millisecond
	root := t.TempDir()

	_, err := script(t, "trap '' INT; touch .terraform.lock.hcl; sleep 600").States(t.Context(), root)
	fails(t, err, root, "init` printed nothing for 1s")
	if left, _ := os.ReadDir(root); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	_, err = script(t, "for i in 1 2 3 4 5 6 7 8; do echo; sleep 0.2; done").run(t.Context(), root, "", "plan")
	ok(t, err)
}

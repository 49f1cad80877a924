package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	// silenceLimit is how long a program may print nothing before it is taken to hang.
	silenceLimit = 10 * time.Minute
	// stopLimit is how long an interrupted program has to release the state's lock before it is killed.
	stopLimit = 30 * time.Second
)

// settings turn off prompts, colours and debug logs, which can hold a state's values.
// They also keep Terragrunt to one unit, and from making a backend or prefixing the CLI's output.
var settings = []string{
	"TF_INPUT=0", "TF_IN_AUTOMATION=1", "TF_LOG=off", "TF_LOG_CORE=off", "TF_LOG_PROVIDER=off", "TF_LOG_PATH=",
	"TG_NON_INTERACTIVE=true", "TG_NO_COLOR=true", "TG_LOG_LEVEL=error", "TG_INPUTS_DEBUG=false",
	"TG_ALL=false", "TG_BACKEND_BOOTSTRAP=false", "TG_TF_FORWARD_STDOUT=true",
}

// run runs one command, in the selected workspace if none is given. It returns the standard output, which no error quotes.
func (c CLI) run(ctx context.Context, root, workspace string, arguments ...string) ([]byte, error) {
	program, err := exec.LookPath(c.Program)
	if err == nil {
		program, err = filepath.Abs(program) // The command starts in another folder.
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: install it, or give -cli its path: %w", c.Program, err)
	}
	what := fmt.Sprintf("%s: `%s %s`", place(root, workspace), c.Program, arguments[0])
	if strings.HasPrefix(filepath.Base(program), "terragrunt") {
		arguments = slices.Concat([]string{"run", "--"}, arguments)
	}

	running, stop := context.WithCancel(ctx)
	defer stop()
	silence := watchdog{time.AfterFunc(silenceLimit, stop)}
	defer silence.Stop()

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(running, program, arguments...) //nolint:gosec // The user named the program.
	cmd.Dir, cmd.Env, cmd.WaitDelay = root, slices.Concat(os.Environ(), settings), stopLimit
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&stdout, silence), io.MultiWriter(&stderr, silence)
	if workspace != "" {
		cmd.Env = append(cmd.Env, "TF_WORKSPACE="+workspace)
	}
	switch err := runInterruptibly(cmd); {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s was interrupted", what)
	case running.Err() != nil:
		return nil, fmt.Errorf("%s printed nothing for %v, and was stopped: run it yourself to see what it waits for", what, silenceLimit)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // That error only means that a hook left a process running.
		return stdout.Bytes(), fmt.Errorf("%s failed: %w\n%s", what, err, bytes.TrimSpace(colours.ReplaceAll(stderr.Bytes(), nil)))
	}
	return stdout.Bytes(), nil
}

// colours matches escape codes. Not every command takes -no-color.
var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// watchdog is a timer that starts again whenever something is written to it.
type watchdog struct{ *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.Reset(silenceLimit)
	return len(p), nil
}

func place(root, workspace string) string {
	if workspace == "" {
		return root
	}
	return root + ", workspace " + workspace
}

package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/sandbox/leakscan"
)

// Requirements is the terraform block that a configuration needs to find the provider.
const Requirements = `terraform {
  required_providers {
    mayfly = { source = "` + provider.Address + `" }
  }
}
`

// Workspace is a configuration's folder, and a CLI to run in it.
type Workspace struct {
	CLI string
	Dir string
	// Env is the CLI's whole environment. It has no PATH.
	Env map[string]string

	provider string          // the binary
	inputs   map[string]bool // files that we wrote, which may hold secrets
}

// NewWorkspace makes an empty folder for the CLI at the given path.
func (t *Tenant) NewWorkspace(cli string) (*Workspace, error) {
	dir, err := os.MkdirTemp(t.Dir, "")
	if err != nil {
		return nil, err
	}
	w := &Workspace{CLI: cli, Dir: dir, Env: t.Environment(), provider: t.Stack.Binary, inputs: map[string]bool{}}
	w.Env["HOME"], w.Env["TMPDIR"] = filepath.Join(dir, "home"), filepath.Join(dir, "tmp")
	w.Env["TF_IN_AUTOMATION"], w.Env["TF_INPUT"], w.Env["TF_CLI_ARGS"] = "1", "0", "-no-color"
	w.Env["TF_VAR_namespace"] = t.Namespace
	return w, errors.Join(os.Mkdir(w.Env["HOME"], 0o700), os.Mkdir(w.Env["TMPDIR"], 0o700))
}

// Write makes or replaces a file of the configuration.
func (w *Workspace) Write(name, content string) error {
	path := filepath.Join(w.Dir, name)
	w.inputs[path] = true
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

// Copy writes every file of a folder, less what a run there left behind.
func (w *Workspace) Copy(dir string) error {
	files := os.DirFS(dir)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, ".terraform") || strings.Contains(name, ".tfstate") {
			return err
		}
		content, err := fs.ReadFile(files, name)
		return errors.Join(err, w.Write(name, string(content)))
	})
}

// Command returns the CLI, ready to start.
func (w *Workspace) Command(ctx context.Context, args ...string) *exec.Cmd {
	return w.command(ctx, w.CLI, args...)
}

func (w *Workspace) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...) //nolint:gosec // A pinned tool.
	cmd.Dir, cmd.SysProcAttr = w.Dir, childAttributes()
	// Its providers are in its process group, and must go with it.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	for name, value := range w.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Run runs the CLI, and returns all that it printed.
func (w *Workspace) Run(ctx context.Context, args ...string) (string, error) {
	output, err := w.Command(ctx, args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", filepath.Base(w.CLI), strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// Artifacts returns every file that a CLI or a provider has left in the
// workspace, its home folder or its temporary folder.
func (w *Workspace) Artifacts() (leakscan.Places, error) {
	places := leakscan.Places{}
	return places, filepath.WalkDir(w.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || w.inputs[path] {
			return err
		}
		return places.AddFile(strings.TrimPrefix(path, w.Dir+"/"), path)
	})
}

// Attach starts the provider under -debug, and has later runs use that
// process. The caller ends it.
func (w *Workspace) Attach(ctx context.Context) (*exec.Cmd, error) {
	server := w.command(ctx, w.provider, "-debug")
	stdout, err := server.StdoutPipe()
	if err := errors.Join(err, server.Start()); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if _, value, ok := strings.Cut(lines.Text(), "TF_REATTACH_PROVIDERS="); ok {
			w.Env["TF_REATTACH_PROVIDERS"] = strings.Trim(value, "'")
			return server, nil
		}
	}
	return nil, errors.Join(errors.New("the provider ended without saying how to attach"), server.Wait())
}

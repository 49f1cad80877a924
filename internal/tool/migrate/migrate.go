// Package migrate rewrites a configuration so that one apply takes its secrets
// out of the state. It prints no value from a state.
//
// A run finds the candidates, which are the blocks that hold a secret, and asks
// the rewrite for each what stops it. It settles which can go together, edits
// those in memory, and then prints a diff or writes the files. Each rewrite is
// one file, and rewrites.go lists them.
package migrate

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/migrate/edit"
	"terraform-provider-mayfly/internal/tool/migrate/files"
	"terraform-provider-mayfly/internal/tool/migrate/verify"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// Command is the argument that makes the provider's binary run a migration.
const Command = "migrate"

// The exit codes of Run.
const (
	NothingToDo  = 0
	CouldNotTell = 1
	Stepped      = 2
)

const usage = `Usage: terraform-provider-mayfly migrate [-write] [-recursive] [-json]
         [-state FILE]... [-cli NAME] [DIR] [-- PLAN_ARGUMENTS]

Rewrites the configuration in DIR so that one apply takes its secrets out of the
state. That apply changes no live value and replaces no object. What cannot be
changed safely stays as it is, and is listed with the way out.

  -write       change the files; without it, print the diff
  -recursive   take every root module and Terragrunt unit under DIR
  -json        print what moves and what is left as JSON
  -state FILE  a workspace's state, or "-" for standard input. None is needed.
               The default is each root's local workspaces
  -cli NAME    terraform, tofu or terragrunt. It is run in each root to pull the
               states, and after -write to plan with PLAN_ARGUMENTS. If a plan
               fails, deletes or replaces, the files are put back

Exit status: 0 if nothing is left that it can do, 2 if it made or would make a
change, 1 if it could not tell and changed nothing.
`

// Run migrates the configuration that args name, and returns the exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	o, err := parseOptions(args)
	if errors.Is(err, flag.ErrHelp) {
		_, _ = io.WriteString(stdout, usage)
		return NothingToDo
	}
	var done *report
	if err == nil {
		done, err = run(o, stdin)
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "migrate:", err)
		return CouldNotTell
	}
	// The files may have changed by now, so a failure to print must not read as "changed nothing".
	if o.json {
		_, _ = io.WriteString(stderr, strings.Join(append(done.notes(), ""), "\n"))
		_, _ = stdout.Write(done.json())
	} else {
		_, _ = io.WriteString(stdout, done.text())
	}
	if len(done.changes) == 0 {
		return NothingToDo
	}
	return Stepped
}

func run(o options, stdin io.Reader) (_ *report, err error) {
	// Go exits 2 after a panic, which a script would take for a change that was made.
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("this is a bug: please report it\n%s", debug.Stack())
		}
	}()
	load := config.LoadOne
	if o.recursive {
		load = config.LoadAll
	}
	configuration, err := load(o.dir)
	if err != nil {
		return nil, err
	}
	s := newStep(configuration)
	if err := s.readStates(o, stdin); err != nil {
		return nil, err
	}
	s.decide()
	done := &report{step: s, written: o.write}
	if done.changes, err = s.rewrite(); err != nil || !o.write {
		return done, err
	}
	var toPlan []string
	for _, root := range changedRoots(configuration, done.changes) {
		if o.runsIn(root) {
			toPlan = append(toPlan, root.Dir)
		} else if o.cli.Program != "" {
			done.unplanned = append(done.unplanned, root.Dir)
		}
	}
	return done, write(done.changes, o.cli, toPlan)
}

// untilInterrupted lets a write or a CLI end in good order. At any other time, Ctrl-C just ends the program.
func untilInterrupted() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// write changes all the files or none, and keeps the change only if the given roots then plan well.
func write(changes []edit.Change, cli verify.CLI, roots []string) error {
	ctx, stop := untilInterrupted()
	defer stop()
	contents := map[string][]byte{}
	for _, change := range changes {
		if now, _ := os.ReadFile(change.RealPath); !bytes.Equal(now, change.Before) {
			return fmt.Errorf("%s changed while migrate ran, so no file was changed", change.Path)
		}
		contents[change.RealPath] = change.After
	}
	undo, err := files.Write(ctx, contents)
	if err != nil || len(roots) == 0 {
		return err
	}
	if err := cli.Check(ctx, roots); err != nil {
		if failed := undo(); failed != nil {
			return errors.Join(err, failed)
		}
		return fmt.Errorf("%w\nThe files were put back as they were", err)
	}
	return nil
}

func changedRoots(configuration *config.Config, changes []edit.Change) []*config.Root {
	isChanged := map[string]bool{}
	for _, change := range changes {
		isChanged[change.RealPath], isChanged[filepath.Dir(change.RealPath)] = true, true
	}
	isReached := map[*config.Root]bool{}
	for _, module := range configuration.Modules {
		hasChanged := slices.ContainsFunc(module.Files, func(file *config.File) bool { return isChanged[file.RealPath] })
		for _, root := range module.Roots {
			isReached[root] = isReached[root] || hasChanged || module.Source == "" && isChanged[module.RealDir]
		}
	}
	return slices.DeleteFunc(slices.Clone(configuration.Roots), func(root *config.Root) bool { return !isReached[root] })
}

type options struct {
	write, recursive, json bool
	states                 []string
	cli                    verify.CLI
	dir                    string
}

// runsIn reports whether the CLI can run a root: Terragrunt runs only units, and the others only plain folders.
func (o options) runsIn(root *config.Root) bool {
	return o.cli.Program != "" && strings.HasPrefix(filepath.Base(o.cli.Program), "terragrunt") == (root.Unit != nil)
}

func parseOptions(args []string) (options, error) {
	var o options
	if at := slices.Index(args, "--"); at >= 0 {
		args, o.cli.PlanArguments = args[:at], args[at+1:]
	}
	flags := flag.NewFlagSet(Command, flag.ContinueOnError)
	flags.BoolVar(&o.write, "write", false, "")
	flags.BoolVar(&o.recursive, "recursive", false, "")
	flags.BoolVar(&o.json, "json", false, "")
	statefile.PathFlag(flags, "state", func(path string) { o.states = append(o.states, path) })
	statefile.PathFlag(flags, "cli", func(program string) { o.cli.Program = program })
	dirs, err := statefile.ParseArguments(flags, args)
	switch {
	case err != nil:
		return o, err
	case len(dirs) > 1:
		return o, errors.New("it takes one folder: give each state its own -state")
	case len(o.cli.PlanArguments) > 0 && o.cli.Program == "":
		return o, errors.New(`what follows "--" is for the plans of -cli, which is not given`)
	case dirs[0] == statefile.StandardInput: // None was given.
		o.dir = "."
	default:
		o.dir = dirs[0]
	}
	return o, nil
}

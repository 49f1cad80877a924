// Package migrate rewrites a configuration, one safe step at a time, so that its
// secrets leave the state. It runs nothing, and prints no value from a state.
//
// A run has four stages. It finds the candidates, which are the blocks that the
// table of kinds has a move for. It looks for the obstacles to each. It rewrites,
// in memory, those that have none. Then it prints a diff or writes the files.
package migrate

import (
	"errors"
	"flag"
	"fmt"
	"io"

	"terraform-provider-mayfly/internal/tool/config"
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

const usage = `Usage: terraform-provider-mayfly migrate [-write] [-state FILE]... [DIR]

Rewrites the configuration in DIR, and its local modules, one step toward a state
with no secrets. No step changes a live value or replaces an object. Apply the
step and run this again, until it has nothing left to do. What it cannot change
safely stays as it is, and is listed with the way out.

  -write       change the files; without it, print the diff
  -state FILE  a workspace's state, or "-" for standard input. The default is
               DIR's local workspaces. With a backend, give it once for each:

                 terraform state pull | terraform-provider-mayfly migrate -state -

Exit status: 0 if nothing is left that it can do, 2 if it made or would make a
step, 1 if it could not tell and changed nothing.
`

// Run migrates the configuration that args name, and returns the exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	code, err := run(args, stdin, stdout)
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "migrate:", err)
		return CouldNotTell
	}
	return code
}

func run(args []string, stdin io.Reader, stdout io.Writer) (int, error) {
	options, err := parseOptions(args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = io.WriteString(stdout, usage)
		return NothingToDo, err
	} else if err != nil {
		return CouldNotTell, err
	}
	configuration, err := config.Load(options.dir)
	if err != nil {
		return CouldNotTell, err
	}
	s := newStep(configuration)
	if err := s.readStates(options.states, stdin); err != nil {
		return CouldNotTell, err
	}
	if err := s.decide(); err != nil {
		return CouldNotTell, err
	}
	s.rewrite()
	changes, err := s.editor.changes()
	if err != nil {
		return CouldNotTell, err
	}
	if options.write {
		if err := writeAll(changes); err != nil {
			return CouldNotTell, err
		}
	}
	// The files may have changed by now, so a failure to print must not read as "changed nothing".
	_, _ = io.WriteString(stdout, s.report(changes, options.write))
	if len(changes) == 0 {
		return NothingToDo, nil
	}
	return Stepped, nil
}

type options struct {
	write  bool
	states []string
	dir    string
}

func parseOptions(args []string) (options, error) {
	var o options
	flags := flag.NewFlagSet(Command, flag.ContinueOnError)
	flags.BoolVar(&o.write, "write", false, "")
	statefile.PathFlag(flags, "state", func(path string) { o.states = append(o.states, path) })
	dirs, err := statefile.ParseArguments(flags, args)
	switch {
	case err != nil:
		return o, err
	case len(dirs) > 1:
		return o, errors.New("it takes one folder: give each state its own -state")
	case dirs[0] == statefile.StandardInput: // None was given.
		o.dir = "."
	default:
		o.dir = dirs[0]
	}
	return o, nil
}

// Package audit finds the secrets that are left in a Terraform or OpenTofu
// state or plan. It makes no network call and prints no value.
//
// A document is read into objects: resources, outputs, variables and the like.
// A first walk over them finds the values that are secrets by their mark, by
// the table or by their shape. A second finds the copies of those.
package audit

import (
	"errors"
	"flag"
	"fmt"
	"io"

	"terraform-provider-mayfly/internal/tool/statefile"
)

// Command is the argument that makes the provider's binary run an audit.
const Command = "audit"

// The exit codes of Run.
const (
	Clean        = 0
	CouldNotTell = 1
	Found        = 2
)

const usage = `Usage: terraform-provider-mayfly audit [-json] [-allow FILE] [FILE...]

Lists every secret that is left in a state or a plan, each copy of it, and the
way out. It makes no network call and prints no value.

FILE is a state file, or what "state pull" or "show -json" printed, from
Terraform or OpenTofu. With no FILE, or with "-", it reads standard input:

  terraform state pull | terraform-provider-mayfly audit
  terraform show -json saved.tfplan | terraform-provider-mayfly audit

  -json        print {"findings": [...]} for a program to read
  -allow FILE  accept the findings that FILE lists: one "address" or
               "address attribute" a line, with * as a wildcard and # comments

A finding's reason is one of:

  sensitive  the CLI marked the value as sensitive
  known      the attribute is known to hold a secret
  shape      the value holds a private key, or a URL with a password
  copy       the value holds another finding: plain, encoded or as a digest

Exit status: 0 if nothing was found, 2 for findings, 1 if it could not tell.
`

// Run audits the files that args name, or else stdin, and returns the exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	code, err := run(args, stdin, stdout, stderr)
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "audit:", err)
		return CouldNotTell
	}
	return code
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	options, err := parseOptions(args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = io.WriteString(stdout, usage)
		return Clean, err
	}
	if err != nil {
		return CouldNotTell, err
	}
	allowed, err := readAllowList(options.allowFiles)
	if err != nil {
		return CouldNotTell, err
	}

	// Nothing is printed until every file is read, so that no part of a failed run reads as a result.
	var results report
	for _, path := range options.files {
		input, err := statefile.Read(path, stdin)
		if err != nil {
			return CouldNotTell, fmt.Errorf("%s: %w", statefile.Describe(path), err)
		}
		results = append(results, result{file: statefile.Describe(path), findings: find(input.Objects), resources: input.Resources()})
	}
	for _, result := range results {
		allowed.apply(result.findings)
	}
	allowed.reportUnused(stderr)

	write := results.writeText
	if options.json {
		write = results.writeJSON
	}
	if open, _ := results.count(); open > 0 {
		return Found, write(stdout)
	}
	return Clean, write(stdout)
}

type options struct {
	json       bool
	allowFiles []string
	files      []string
}

func parseOptions(args []string) (options, error) {
	var o options
	flags := flag.NewFlagSet(Command, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&o.json, "json", false, "")
	flags.Func("allow", "", func(path string) error {
		o.allowFiles = append(o.allowFiles, path)
		return nil
	})
	// Flags may also follow the files.
	for ; len(args) > 0; args = flags.Args()[1:] {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return o, err
		} else if err != nil {
			// The package's own message would quote the argument, which may be a secret passed by mistake.
			return o, errors.New(`bad flag: the flags are -json and -allow FILE, and "audit -h" explains them`)
		}
		if flags.NArg() == 0 {
			break
		}
		o.files = append(o.files, flags.Arg(0))
	}
	if len(o.files) == 0 {
		o.files = []string{statefile.StandardInput}
	}
	return o, nil
}

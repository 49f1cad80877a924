// Package inventory lists the secrets that Mayfly writes, from stored states:
// where each is delivered, what feeds it, and when it changed. It makes no
// network call and prints no value.
package inventory

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"time"

	"terraform-provider-mayfly/internal/age"
	"terraform-provider-mayfly/internal/tool/audit"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// Command is the argument that makes the provider's binary list an inventory.
const Command = "inventory"

// The exit codes of Run.
const (
	InTime       = 0
	CouldNotTell = 1
	// Late is also the code for an exposed value, with -fail-exposed.
	Late = 2
)

const usage = `Usage: terraform-provider-mayfly inventory [FLAGS] [FILE...]

Lists each object that Mayfly writes: its keys, whether it is pinned, the blocks
that feed it, when it changed, when it is due, and whether it is exposed: older
copies of the state still hold it. It makes no network call and prints no value.

FILE is a state file, or what "state pull" printed, from Terraform or OpenTofu.
With no FILE, or with "-", it reads standard input:

  terraform state pull | terraform-provider-mayfly inventory -max-age 90d

  -json              print {"secrets": [...]} for a program to read
  -max-age DURATION  also fail for a pinned value that is older, or has no date
  -fail-exposed      also fail for an exposed value

Exit status: 0 if all is well, 2 if a value is overdue or fails one of those
flags, 1 if it could not tell.
`

// Run lists the states that args name, or else stdin, and returns the exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	code, err := run(args, stdin, stdout, stderr)
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "inventory:", err)
		return CouldNotTell
	}
	return code
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	flags := flag.NewFlagSet(Command, flag.ContinueOnError)
	isJSON, maxAge, isAgeValid := flags.Bool("json", false, ""), time.Duration(0), true
	failExposed := flags.Bool("fail-exposed", false, "")
	flags.Func("max-age", "", func(text string) error {
		parsed, ok := age.Parse(text)
		maxAge, isAgeValid = parsed, isAgeValid && ok
		return nil
	})
	files, err := statefile.ParseArguments(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, err = io.WriteString(stdout, usage)
		return InTime, err
	case err != nil:
		return CouldNotTell, err
	case !isAgeValid:
		return CouldNotTell, errors.New("bad flag: -max-age " + age.Rule)
	}

	secrets, unread := readAll(files, stdin, stderr)
	if unread == len(files) {
		return CouldNotTell, nil
	}
	now := time.Now()
	for _, s := range secrets {
		s.judge(now, maxAge)
	}
	if *isJSON {
		err = writeJSON(stdout, secrets)
	} else {
		err = writeTable(stdout, secrets, unread)
	}
	switch {
	case unread > 0:
		return CouldNotTell, err
	case slices.ContainsFunc(secrets, func(s *secret) bool { return s.Problem != "" || *failExposed && s.Exposed }):
		return Late, err
	}
	return InTime, err
}

// readAll returns the secrets of the files that can be read, and says on stderr why the others cannot.
func readAll(files []string, stdin io.Reader, stderr io.Writer) (all []*secret, unread int) {
	var documents []*statefile.Document
	for _, path := range files {
		document, err := statefile.ReadStored(path, stdin)
		var secrets []*secret
		if err == nil {
			secrets, err = secretsOf(document)
		}
		if err != nil {
			_, _ = fmt.Fprintf(stderr, "inventory: %s: %v\n", statefile.Describe(path), err)
			unread++
			continue
		}
		for _, s := range secrets {
			if len(files) > 1 {
				s.File = statefile.Describe(path)
			}
		}
		documents, all = append(documents, document), append(all, secrets...)
	}
	// A state that is not yet migrated can have a secret in a for_each key, or in a name.
	masks := audit.MasksFor(documents)
	for _, s := range all {
		s.mask(masks)
	}
	return all, unread
}

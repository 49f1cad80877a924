package audit

import (
	"errors"
	"flag"
	"io"

	"terraform-provider-mayfly/internal/tool/statefile"
)

const usage = `Usage: terraform-provider-mayfly audit [FLAGS] [FILE...]

Lists every secret that is left in a state or a plan, each copy of it, and the
way out. It makes no network call and prints no value.

FILE is a state file, or what "state pull" or "show -json" printed, from
Terraform or OpenTofu. A secret from any FILE is searched for in all of them.
With no FILE, or with "-", it reads standard input:

  terraform state pull | terraform-provider-mayfly audit
  terraform show -json saved.tfplan | terraform-provider-mayfly audit

  -config DIR        give each finding its file and line in the root module DIR
  -format FORMAT     print text (the default), json, sarif or github
  -json              the same as -format json
  -allow FILE        accept the findings that FILE lists: one "address" or
                     "address attribute" a line, with * as a wildcard, # comments,
                     and optionally "until YYYY-MM-DD" at the end
  -write-allow FILE  write today's findings to FILE in that form, and exit 0
  -no-suspected      leave out the values that only their name gives away

A finding's reason is one of:

  sensitive  the CLI marked the value as sensitive
  known      the attribute is known to hold a secret
  shape      the value holds a private key, a vendor's token or a login
  suspected  the value stands under a name that says it is secret
  copy       the value holds another finding: plain, encoded or as a digest
  planned    the value is unknown in the plan, and will be a secret
  limit      the value is compressed or encoded too deeply to search
  hash       with -config: a saved plan keeps a hash of an ephemeral value

Exit status: 0 if nothing was found, 2 for findings, 1 if it could not tell.
`

type options struct {
	write       func(*report, io.Writer) error
	configDir   string
	allowFiles  []string
	writeAllow  string
	noSuspected bool
	files       []string
}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet(Command, flag.ContinueOnError)
	format, isJSON := flags.String("format", "", ""), flags.Bool("json", false, "")
	flags.BoolVar(&o.noSuspected, "no-suspected", false, "")
	statefile.PathFlag(flags, "config", func(path string) { o.configDir = path })
	statefile.PathFlag(flags, "allow", func(path string) { o.allowFiles = append(o.allowFiles, path) })
	statefile.PathFlag(flags, "write-allow", func(path string) { o.writeAllow = path })
	if o.files, err = statefile.ParseArguments(flags, args); err != nil {
		return o, err
	}

	switch {
	case o.writeAllow == statefile.StandardInput:
		return o, errors.New(`bad flag: -write-allow takes a file's name, not "-"`)
	case *isJSON && *format != "" && *format != "json":
		return o, errors.New("bad flag: -json and -format ask for different formats")
	case *isJSON || *format == "json":
		o.write = (*report).writeJSON
	case *format == "" || *format == "text":
		o.write = (*report).writeText
	case *format == "sarif":
		o.write = (*report).writeSARIF
	case *format == "github":
		o.write = (*report).writeGitHub
	default:
		return o, errors.New("bad flag: -format is text, json, sarif or github")
	}
	return o, nil
}

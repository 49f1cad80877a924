package statefile

import (
	"errors"
	"flag"
	"fmt"
	"io"
)

// ParseArguments parses a subcommand's flags, which may also follow its files,
// and returns the files: StandardInput if none is named. For -h it returns flag.ErrHelp.
func ParseArguments(flags *flag.FlagSet, args []string) (files []string, err error) {
	flags.SetOutput(io.Discard)
	for ; len(args) > 0; args = flags.Args()[1:] {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			// The package's own message would quote the argument, which may be a secret passed by mistake.
			return nil, fmt.Errorf(`bad flag: one is unknown or lacks its value, and "%s -h" lists them`, flags.Name())
		}
		if flags.NArg() == 0 {
			break
		}
		files = append(files, flags.Arg(0))
	}
	if len(files) == 0 {
		return []string{StandardInput}, nil
	}
	return files, nil
}

// PathFlag defines a flag that takes a path. It refuses an empty one, which is what a script's unset variable gives.
func PathFlag(flags *flag.FlagSet, name string, set func(path string)) {
	flags.Func(name, "", func(path string) error {
		if path == "" {
			return errors.New("empty")
		}
		set(path)
		return nil
	})
}

// Package audit finds the secrets that are left in Terraform or OpenTofu states
// and plans. It makes no network call and prints no value.
//
// Each file is read into objects: resources, outputs, variables and the like.
// A first sweep over them finds the values that are secrets by their mark, by
// the table of kinds, or by what package detect sees in them. A second finds
// the copies of those. In a plan, an unknown value goes by its mark and the table alone.
package audit

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"terraform-provider-mayfly/internal/tool/config"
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
	var configuration *config.Config
	if options.configDir != "" {
		if configuration, err = config.Load(options.configDir); err != nil {
			return CouldNotTell, fmt.Errorf("-config: %w", err)
		}
	}

	r := auditFiles(options, stdin, stderr)
	if len(r.files) == 0 {
		return CouldNotTell, nil
	}
	if configuration != nil {
		if r.resources == 0 && !r.hasPlan && declaresResources(configuration) {
			return CouldNotTell, errors.New("-config: it declares resources, and the state has none: check the workspace and the backend")
		}
		r.locate(configuration, stderr)
	}
	allowed.apply(r.findings, time.Now(), stderr)
	if err := options.write(r, stdout); err != nil {
		return CouldNotTell, err
	}
	return r.conclude(options, allowed, stderr)
}

// auditFiles reports on the files that can be read, and says on stderr why the others cannot.
func auditFiles(o options, stdin io.Reader, stderr io.Writer) *report {
	r := &report{hasSeveralFiles: len(o.files) > 1}
	var objects []object
	for _, path := range o.files {
		document, err := statefile.Read(path, stdin)
		if err != nil {
			_, _ = fmt.Fprintf(stderr, "audit: %s: %v\n", statefile.Describe(path), err)
			r.unread = append(r.unread, statefile.Describe(path))
			continue
		}
		if document.Resources() == 0 {
			_, _ = fmt.Fprintf(stderr, "audit: warning: %s holds no resources\n", statefile.Describe(path))
		}
		r.hasPlan = r.hasPlan || document.Form == statefile.ShownPlan
		for _, o := range document.Objects {
			objects = append(objects, object{o, len(r.files)})
			r.lacksMarks = r.lacksMarks || lacksMarks(o)
		}
		r.files, r.resources = append(r.files, statefile.Describe(path)), r.resources+document.Resources()
	}
	r.findings = (&finder{suspects: !o.noSuspected}).find(objects)
	for _, f := range r.findings {
		f.file = r.files[f.first.place.file]
	}
	return r
}

func declaresResources(configuration *config.Config) bool {
	return slices.ContainsFunc(configuration.Modules, func(module *config.Module) bool {
		return slices.ContainsFunc(module.Blocks, func(block *config.Block) bool { return block.Kind == config.Resource })
	})
}

// lacksMarks recognises a data source in a state that OpenTofu stored, which leaves out the marks of its schema.
func lacksMarks(o *statefile.Object) bool {
	return o.Stored != nil && strings.HasPrefix(o.Kind, "data.") && strings.Contains(o.Stored.Provider, "registry.opentofu.org/")
}

// conclude writes the allow file, if one is wanted, and returns the exit code.
func (r *report) conclude(o options, given allowList, stderr io.Writer) (int, error) {
	switch {
	case len(r.unread) > 0 && o.writeAllow != "":
		return CouldNotTell, errors.New("-write-allow: nothing was written, since a file could not be read")
	case len(r.unread) > 0:
		return CouldNotTell, nil
	case o.writeAllow != "":
		allowed, err := writeAllowFile(o, given, r.findings, time.Now())
		if err != nil {
			return CouldNotTell, fmt.Errorf("-write-allow %s: %w", statefile.Describe(o.writeAllow), err)
		}
		_, _ = fmt.Fprintf(stderr, "audit: %s now allows %s\n", o.writeAllow, counted(allowed, "finding"))
		if expired := len(r.findings) - allowed; expired > 0 {
			_, _ = fmt.Fprintf(stderr, "audit: it keeps an expired date for %s\n", counted(expired, "finding"))
		}
	case len(r.open()) > 0:
		return Found, nil
	}
	return Clean, nil
}

// Package install copies the running binary into a filesystem mirror, which is
// a folder in which Terraform and OpenTofu look for providers.
package install

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// Command is the first argument that selects Run.
const Command = "install"

const usage = `Usage: terraform-provider-mayfly install [-dir DIR]

Copies this binary to where Terraform and OpenTofu find the provider, and prints
what to add to a configuration.

  -dir DIR  the folder of a filesystem mirror. The default is your own, in which
            both CLIs look without being told
`

const addToModule = `Installed %s

Add this to each module that uses the provider, and run init:

  terraform {
    required_providers {
      mayfly = { source = %q }
    }
  }
`

const addToCLI = `
Add this to your CLI configuration, which is ~/.terraformrc or the file that TF_CLI_CONFIG_FILE names:

  provider_installation {
    filesystem_mirror {
      path    = %q
      include = [%[2]q]
    }
    direct {
      exclude = [%[2]q]
    }
  }
`

const updateLock = `
This replaced another build of the same version. Where a lock file has that one, run:

  terraform providers lock -fs-mirror=%q %s
`

// Run installs this binary as the given version of a provider, and returns the exit code.
func Run(address, version string, args []string, stdout, stderr io.Writer) int {
	own := usersMirror()
	flags := flag.NewFlagSet(Command, flag.ContinueOnError)
	flags.SetOutput(io.Discard) // The package's own messages quote the argument, which may be a secret passed by mistake.
	dir := flags.String("dir", own, "")
	badFlag := flags.Parse(args)
	if errors.Is(badFlag, flag.ErrHelp) {
		_, _ = io.WriteString(stdout, usage)
		return 0
	}
	mirror, err := filepath.Abs(*dir)
	if badFlag != nil || err != nil || *dir == "" || flags.NArg() > 0 {
		_, _ = fmt.Fprintln(stderr, "install: name the mirror's folder with -dir, which is the only option")
		return 1
	}

	// A lock file's checksum covers the file's name too.
	name := "terraform-provider-" + filepath.Base(address) + "_v" + version
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	path := filepath.Join(mirror, address, version, runtime.GOOS+"_"+runtime.GOARCH, name)
	replaced, err := copyOwnBinary(path)
	if err != nil {
		_, _ = fmt.Fprintf(stderr, "install: cannot write to %s, so choose another folder with -dir: %v\n", mirror, err)
		return 1
	}
	advice := fmt.Sprintf(addToModule, path, address)
	if mirror != own {
		advice += fmt.Sprintf(addToCLI, mirror, address)
	}
	if replaced {
		advice += fmt.Sprintf(updateLock, mirror, address)
	}
	_, _ = io.WriteString(stdout, advice)
	return 0
}

// usersMirror returns the folder that both CLIs search by default, or "" if the user has no home.
func usersMirror() string {
	home, name := os.Getenv("HOME"), ".terraform.d"
	if runtime.GOOS == "windows" {
		home, name = os.Getenv("APPDATA"), "terraform.d"
	}
	if home == "" {
		return ""
	}
	return filepath.Join(home, name, "plugins")
}

// copyOwnBinary reports whether it replaced another build. It renames a finished
// file into place, since a CLI may be running the old one.
func copyOwnBinary(path string) (replaced bool, err error) {
	self, err := os.Executable()
	if err != nil {
		return false, err
	}
	binary, err := os.ReadFile(self) //nolint:gosec // This program.
	if err != nil {
		return false, err
	}
	old, _ := os.ReadFile(path) //nolint:gosec // There may be none.
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o755); err != nil { //nolint:gosec // Users may share a mirror.
		return false, err
	}
	// Anything left in the platform's folder would change the checksum, so this goes one folder up.
	file, err := os.CreateTemp(filepath.Dir(folder), ".mayfly-*")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.Remove(file.Name()) }() // It is still there only after a failure.
	_, err = file.Write(binary)
	if err := errors.Join(err, file.Chmod(0o755), file.Close()); err != nil {
		return false, err
	}
	return old != nil && !bytes.Equal(old, binary), os.Rename(file.Name(), path)
}

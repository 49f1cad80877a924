package sandbox

import "os/exec"

// notAsRoot does nothing here, so the tests that use PostgreSQL must not run as root.
func notAsRoot(cmd *exec.Cmd) *exec.Cmd { return cmd }

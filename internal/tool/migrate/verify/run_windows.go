package verify

import "os/exec"

// runInterruptibly leaves a command time to stop when its context ends.
// Windows cannot send an interrupt, but the console's Ctrl-C reaches the command itself.
func runInterruptibly(cmd *exec.Cmd) error {
	cmd.Cancel = nil
	return cmd.Run()
}

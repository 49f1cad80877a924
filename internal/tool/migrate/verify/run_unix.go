//go:build unix

package verify

import (
	"os/exec"
	"syscall"
)

// runInterruptibly runs a command away from the terminal, and interrupts it and its
// children when its context ends. If the terminal's Ctrl-C reached Terraform as well,
// the second interrupt would make it exit without releasing the state's lock.
func runInterruptibly(cmd *exec.Cmd) error {
	interrupted := false
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error {
		interrupted = true
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)
	}
	err := cmd.Run()
	if interrupted {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // Usually nothing is left.
	}
	return err
}

package sandbox

import "syscall"

// childAttributes has the kernel end a child even if this process is killed.
// Its own group keeps Ctrl-C from reaching it before Stop does.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

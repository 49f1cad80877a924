package sandbox

import "syscall"

// childAttributes gives a child its own group, which keeps Ctrl-C from
// reaching it before Stop does.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}

package sandbox

import (
	"os"
	"os/exec"
	"syscall"
)

// notAsRoot is for PostgreSQL, which refuses to run as root. A user namespace
// gives it another ID and leaves it root's files, wherever the checkout is.
func notAsRoot(cmd *exec.Cmd) *exec.Cmd {
	if os.Geteuid() == 0 {
		const nobody = 65534
		asNobody := []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}}
		cmd.SysProcAttr.Cloneflags, cmd.SysProcAttr.UidMappings, cmd.SysProcAttr.GidMappings = syscall.CLONE_NEWUSER, asNobody, asNobody
	}
	return cmd
}

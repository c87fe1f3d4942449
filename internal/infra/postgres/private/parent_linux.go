package private

import "syscall"

// dieWithParent has the kernel shut the server down if the daemon is killed.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = fastShutdown }

package private

import "syscall"

// dieWithParent does nothing, since macOS has no parent-death signal. The next
// start stops a server that was left behind.
func dieWithParent(*syscall.SysProcAttr) {}

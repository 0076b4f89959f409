//go:build unix

package scratch

import "syscall"

// holdForks keeps processes from starting. One forked while a program is open for writing would make it "busy" to run.
func holdForks() (release func()) {
	syscall.ForkLock.RLock()
	return syscall.ForkLock.RUnlock
}

func hasOtherName(path string) bool {
	var stat syscall.Stat_t
	return syscall.Lstat(path, &stat) == nil && stat.Nlink > 1
}

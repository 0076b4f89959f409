// Package confine runs a program that may read, but can change nothing outside one folder: no file, no other
// process, and nothing over a socket. It also tells what the program tried.
//
// It guards against code that is given arguments which its author never expected. It is no defence against an attacker.
package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// marker is the first argument with which this program starts as the supervisor of a confined one.
const marker = "--supervise-confined"

// Attempt is a line of the log: something that the program was kept from doing, such as "delete /srv/data".
type Attempt struct{ Blocked string }

// Wrapper returns the arguments to put before a command. The command may write within folder, which holds its TMPDIR.
// Each Attempt is appended to log as JSON before the call that made it returns.
func Wrapper(folder, log string) ([]string, error) {
	if err := available(); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if folder, err = filepath.EvalSymlinks(folder); err != nil {
		return nil, err
	}
	return []string{self, marker, folder, log}, os.MkdirAll(tempDir(folder), 0o700)
}

func tempDir(folder string) string { return filepath.Join(folder, "tmp") }

// Taking over here lets any program that links the package be the supervisor, a test too.
func init() {
	if len(os.Args) < 5 || os.Args[1] != marker {
		return
	}
	status, err := supervise(os.Args[2], os.Args[3], os.Args[4:])
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s was not run confined: %v\n", os.Args[4], err)
		status = 126
	}
	syscall.Exit(status)
}

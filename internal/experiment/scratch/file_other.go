//go:build !linux

package scratch

import (
	"io/fs"
	"os"
)

// identify knows no file. On macOS a file's time of birth moves back with its time of change, and Windows hands it
// on to a new file of the same name, so neither tells a file that was moved from one that was copied.
func identify(string) identity { return identity{} }

// lazyFiles needs the leases of Linux.
type lazyFiles struct{}

const hasLazyFiles = false

func (*lazyFiles) add(string, *node) bool                 { return false }
func (*lazyFiles) lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }
func (*lazyFiles) fault() error                           { return nil }
func (*lazyFiles) close()                                 {}

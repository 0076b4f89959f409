package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// identity tells a file from all others, whatever its name. It is zero where the file system keeps no time of birth.
type identity struct {
	inode uint64
	born  int64
}

// rescue is where files go that tests have moved into a copy from outside it.
type rescue struct {
	dir   string
	count int
}

// now reads the clock that the file system stamps files by.
func (c *Copy) now() (int64, error) {
	path := filepath.Join(c.Dir, savedDir, "now")
	err := os.Mkdir(path, 0o700)
	born := identify(path).born
	return born, errors.Join(err, os.Remove(path))
}

// isForeign reports whether a file was there before the last run and is not the copy's, so that it was moved here.
func (c *Copy) isForeign(path string) bool {
	id := identify(path)
	return id.born < c.restored && !c.own[id]
}

// discard removes a path of the copy, and sets aside what is foreign in it.
func (c *Copy) discard(path string) error {
	err := filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && isCache(entry.Name()):
			return fs.SkipDir
		case entry.IsDir() && c.isForeign(path):
			if err := c.rescue.take(path); err != nil {
				return err
			}
			return fs.SkipDir
		case entry.IsDir():
			_ = os.Chmod(path, 0o700)
		case entry.Type().IsRegular() && c.isForeign(path) && !hasOtherName(path):
			return c.rescue.take(path)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("a test moved a file into %s, and it could not be set aside: %w", path, err)
	}
	return os.RemoveAll(path)
}

func (r *rescue) take(path string) (err error) {
	if r.dir == "" {
		if r.dir, err = os.MkdirTemp("", "dtplan-rescued-"); err != nil {
			return err
		}
	}
	r.count++
	return os.Rename(path, filepath.Join(r.dir, strconv.Itoa(r.count)+"-"+filepath.Base(path)))
}

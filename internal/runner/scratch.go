package runner

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Installed dependencies and build output are too large to copy, and a patch never touches them.
var linkedDirs = []string{"node_modules", ".venv", "venv", ".tox", ".nox"}

var omittedDirs = []string{".git", "__pycache__", ".pytest_cache", ".mypy_cache"}

// ScratchCopy returns a target that has its Patch on disk, in a copy of Root under Scratch. Dependency folders are
// linked, not copied. A target with no patch is returned as it is.
func ScratchCopy(target Target) (Target, error) {
	if len(target.Patch) == 0 {
		return target, nil
	}
	root := filepath.Join(target.Scratch, "copy", filepath.Base(target.Root))
	if err := copyTree(target.Root, root, target.Scratch); err != nil {
		return target, err
	}
	for name, content := range target.Patch {
		if !filepath.IsLocal(name) {
			return target, fmt.Errorf("the patch names %q, which is outside the repository", name)
		}
		if err := replaceFile(root, name, content); err != nil {
			return target, err
		}
	}
	target = target.MovedTo(root)
	target.Patch = nil
	return target, nil
}

// replaceFile writes within root, even where a link on the way leads back into the user's files.
func replaceFile(root, name string, content []byte) error {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return dir.WriteFile(name, content, 0o644)
}

// MovedTo returns the target for another copy of the repository.
func (t Target) MovedTo(root string) Target {
	move := func(path string) string {
		if rest, ok := strings.CutPrefix(path, t.Root); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
			return root + rest
		}
		return path
	}
	moveAll := func(paths []string) []string {
		moved := slices.Clone(paths)
		for i := range moved {
			moved[i] = move(moved[i])
		}
		return moved
	}
	moved := t
	moved.Root, moved.Dir, moved.Command, moved.Calls = root, move(t.Dir), moveAll(t.Command), slices.Clone(t.Calls)
	for i, call := range moved.Calls {
		moved.Calls[i].Dir, moved.Calls[i].Args = move(call.Dir), moveAll(call.Args)
	}
	return moved
}

func copyTree(from, to, scratch string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		dest := filepath.Join(to, strings.TrimPrefix(path, from))
		switch {
		case entry.IsDir() && path != from && slices.Contains(linkedDirs, entry.Name()):
			if err := os.Symlink(path, dest); err != nil {
				return err
			}
			return fs.SkipDir
		case entry.IsDir() && (path == scratch || slices.Contains(omittedDirs, entry.Name()) || isCache(path)):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(dest, 0o755)
		case entry.Type()&fs.ModeSymlink != 0:
			link, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(link, dest)
		case entry.Type().IsRegular():
			return copyFile(path, dest)
		}
		return nil
	})
}

// isCache recognises build output, such as cargo's, by the Cache Directory Tagging Specification.
func isCache(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "CACHEDIR.TAG"))
	return err == nil
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	if _, err := io.Copy(out, in); err != nil {
		out.Close()
		return err
	}
	return out.Close()
}

// RemoveAll removes a scratch directory, even where tests have made parts of it read-only.
func RemoveAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

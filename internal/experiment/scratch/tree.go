package scratch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// node is what should be at one path of a copy.
type node struct {
	mode fs.FileMode
	// source is where a link leads, or the file that has a file's content. Without one, that is content.
	source   string
	content  []byte
	children map[string]*node

	size     int64
	modified time.Time
	// lazy says that the content is copied only once a test opens the file. Where that cannot be done it is copied at
	// once, unless it is optional.
	lazy, optional bool
	// tracked says that git's index has the content.
	tracked bool
	// passing says that Keep added it, and before is what it replaced. gone says that nothing took its place.
	passing, gone bool
	before        *node
	// seen is the file as it was put there.
	seen fs.FileInfo
}

func folder(children map[string]*node) *node {
	if children == nil {
		children = map[string]*node{}
	}
	return &node{mode: fs.ModeDir | 0o755, children: children}
}

func link(to string) *node { return &node{mode: fs.ModeSymlink, source: to} }

func file(path string, info fs.FileInfo) *node {
	return &node{mode: info.Mode().Perm(), source: path, size: info.Size(), modified: info.ModTime()}
}

func text(content string) *node {
	return &node{mode: 0o644, content: []byte(content), modified: justNow()}
}

// justNow is a time of change that no later write can repeat, however coarse the file system's clock.
func justNow() time.Time { return time.Now().Add(-20 * time.Millisecond) }

// clone copies a tree, without what Keep has added.
func (n *node) clone() *node {
	for n != nil && n.passing {
		n = n.before
	}
	if n == nil {
		return nil
	}
	cloned := *n
	if cloned.seen = nil; n.children != nil {
		cloned.children = map[string]*node{}
		for name, child := range n.children {
			if child = child.clone(); child != nil {
				cloned.children[name] = child
			}
		}
	}
	return &cloned
}

// unfolded returns a folder to stand where a link to one is. Its files are copies, and its folders links in turn.
func unfolded(path string) *node {
	n := folder(nil)
	target, _ := filepath.EvalSymlinks(path)
	entries, _ := os.ReadDir(target)
	for _, entry := range entries {
		inner := filepath.Join(target, entry.Name())
		n.children[entry.Name()] = link(inner)
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			n.children[entry.Name()] = file(inner, info)
		}
	}
	return n
}

// isCache reports whether an entry is one that a compiler checks against its sources, so that runs may share it.
func isCache(name string) bool { return name == "__pycache__" }

func unchanged(was, now fs.FileInfo) bool {
	return was != nil && now != nil && was.Mode() == now.Mode() && was.Size() == now.Size() && was.ModTime().Equal(now.ModTime()) && os.SameFile(was, now)
}

// put makes a path what the node says. All above it are real folders of the copy, so nothing is done through a link.
func (c *Copy) put(ctx context.Context, path string, n *node) error {
	now, err := c.lazy.lstat(path)
	if err == nil && !n.mode.IsDir() && unchanged(n.seen, now) {
		return nil
	}
	// A server may hold a file open, so one that is still ours is rewritten in place.
	stays := err == nil && (n.mode.IsDir() && now.IsDir() ||
		n.mode.IsRegular() && !n.lazy && n.seen != nil && now.Mode() == n.seen.Mode() && n.mode&0o200 != 0 && os.SameFile(n.seen, now))
	if err == nil && (!stays || !n.mode.IsDir() && c.isForeign(path)) {
		if err := c.discard(path); err != nil {
			return err
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case n.gone:
		return nil
	case n.mode.IsDir():
		return c.putFolder(ctx, path, n, stays && now.Mode().Perm() == n.mode.Perm())
	case n.mode&fs.ModeSymlink != 0:
		// Windows allows links only to some users, and many projects need none.
		if err = os.Symlink(n.source, path); err != nil && runtime.GOOS == "windows" {
			return nil
		}
	case n.lazy && c.lazy.add(path, n):
		err = nil
	case n.optional:
		return nil
	case n.source == "":
		err = errors.Join(os.WriteFile(path, n.content, n.mode.Perm()), os.Chtimes(path, time.Time{}, n.modified))
	default:
		err = copyFile(n.source, path, n)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && n.mode.IsRegular() {
		// The user's file has gone since, or is closed to the tests as well.
		return nil
	} else if err != nil {
		return err
	}
	c.own[identify(path)] = true
	n.seen, err = c.lazy.lstat(path)
	return err
}

func (c *Copy) putFolder(ctx context.Context, path string, n *node, ready bool) error {
	if !ready {
		if err := errors.Join(os.MkdirAll(path, 0o700), os.Chmod(path, n.mode.Perm())); err != nil {
			return err
		}
		c.own[identify(path)] = true
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if n.children[entry.Name()] == nil && !isCache(entry.Name()) {
			if err := c.discard(filepath.Join(path, entry.Name())); err != nil {
				return err
			}
		}
	}
	for name, child := range n.children {
		if err := c.put(ctx, path+string(filepath.Separator)+name, child); err != nil {
			return err
		}
	}
	return nil
}

// keep returns the node for what is at a path now, which is n if that has not changed.
func (c *Copy) keep(path string, n *node) (*node, error) {
	now, err := c.lazy.lstat(path)
	switch {
	case err != nil && (n == nil || n.gone):
		return n, nil
	case err != nil:
		return &node{passing: true, gone: true, before: n}, nil
	case n != nil && unchanged(n.seen, now):
		return n, nil
	case now.IsDir() && n != nil && n.mode.IsDir():
		return n, c.keepChildren(path, n)
	}
	if !c.isForeign(path) {
		c.own[identify(path)] = true
	}
	kept := &node{mode: now.Mode(), seen: now}
	switch {
	case now.IsDir():
		kept = folder(nil)
		kept.mode, err = now.Mode()|0o700, c.keepChildren(path, kept)
	case now.Mode()&fs.ModeSymlink != 0:
		kept.source, err = os.Readlink(path)
	case now.Mode().IsRegular():
		err = c.save(path, kept)
	}
	kept.passing, kept.before = true, n
	return kept, err
}

func (c *Copy) keepChildren(path string, n *node) error {
	entries, err := os.ReadDir(path)
	names := slices.Collect(maps.Keys(n.children))
	for _, entry := range entries {
		if n.children[entry.Name()] == nil {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names {
		if !isCache(name) {
			child, err := c.keep(filepath.Join(path, name), n.children[name])
			if err != nil {
				return err
			}
			if child != nil {
				n.children[name] = child
			}
		}
	}
	return err
}

func (c *Copy) save(path string, n *node) error {
	saved, err := os.CreateTemp(filepath.Join(c.Dir, savedDir), "")
	if err != nil {
		return err
	}
	n.source, n.modified = saved.Name(), justNow()
	if err := errors.Join(saved.Close(), copyFile(path, n.source, &node{mode: 0o600}), os.Chtimes(path, time.Time{}, n.modified)); err != nil {
		return err
	}
	n.seen, err = os.Lstat(path)
	return err
}

// CopyFile copies a file into a scratch folder. It keeps the time of the last change, which build tools go by.
func CopyFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	return copyFile(from, to, file(from, info))
}

func copyFile(from, to string, n *node) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	if n.mode&0o111 != 0 {
		defer holdForks()()
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, n.mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(to, time.Time{}, n.modified))
}

// Package filetree makes a read-only fs.FS of regular files out of a way to list them and a way to read one.
package filetree

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// Entry is a name in a folder.
type Entry struct {
	Name string
	Dir  bool
}

type tree struct {
	list func(dir string) ([]Entry, error)
	read func(file string) ([]byte, error)

	mu   sync.Mutex
	dirs map[string][]Entry
}

// New returns a tree that is safe for concurrent use if read is. It lists a folder once, after its parent, and only
// when it is needed; the root is ".". It reads only files that were listed.
func New(list func(dir string) ([]Entry, error), read func(file string) ([]byte, error)) fs.FS {
	return &tree{list: list, read: read, dirs: map[string][]Entry{}}
}

// FromPaths returns a tree that holds these files.
func FromPaths(files []string, read func(file string) ([]byte, error)) fs.FS {
	dirs, seen := map[string][]Entry{}, map[string]bool{".": true}
	for _, file := range files {
		for name := file; fs.ValidPath(name) && !seen[name]; name = path.Dir(name) {
			seen[name] = true
			dirs[path.Dir(name)] = append(dirs[path.Dir(name)], Entry{path.Base(name), name != file})
		}
	}
	return New(func(dir string) ([]Entry, error) { return dirs[dir], nil }, read)
}

// Empty returns a tree with no files.
func Empty() fs.FS { return FromPaths(nil, nil) }

// Files lists every regular file of any tree, folder by folder.
func Files(files fs.FS) ([]string, error) {
	var names []string
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

func (t *tree) find(name string) (Entry, error) {
	if name == "." {
		return Entry{".", true}, nil
	}
	siblings, err := t.entries(path.Dir(name))
	if err != nil {
		return Entry{}, err
	}
	at, found := slices.BinarySearchFunc(siblings, path.Base(name), func(e Entry, name string) int {
		return strings.Compare(e.Name, name)
	})
	if !found {
		return Entry{}, fs.ErrNotExist
	}
	return siblings[at], nil
}

func (t *tree) entries(dir string) ([]Entry, error) {
	if entries, known := t.dirs[dir]; known {
		return entries, nil
	}
	if self, err := t.find(dir); err != nil {
		return nil, err
	} else if !self.Dir {
		return nil, fs.ErrNotExist
	}
	entries, err := t.list(dir)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		return e.Name == "." || !fs.ValidPath(e.Name) || strings.Contains(e.Name, "/")
	})
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	t.dirs[dir] = entries
	return entries, nil
}

func (t *tree) Open(name string) (fs.File, error) {
	file, err := t.open(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file, nil
}

func (t *tree) open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	var children []Entry
	t.mu.Lock()
	entry, err := t.find(name)
	if entry.Dir {
		children, err = t.entries(name)
	}
	t.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if entry.Dir {
		return &folder{node{t, name, true, 0}, children}, nil
	}
	content, err := t.read(name)
	if err != nil {
		return nil, err
	}
	return &file{node{t, name, false, int64(len(content))}, bytes.NewReader(content)}, nil
}

// node is both the fs.DirEntry and the fs.FileInfo of a path. A file's size is known only once it has been read.
type node struct {
	tree *tree
	path string
	dir  bool
	size int64
}

func (n node) Name() string       { return path.Base(n.path) }
func (n node) IsDir() bool        { return n.dir }
func (n node) Size() int64        { return n.size }
func (n node) ModTime() time.Time { return time.Time{} }
func (n node) Sys() any           { return nil }
func (n node) Type() fs.FileMode  { return n.Mode().Type() }

func (n node) Mode() fs.FileMode {
	if n.dir {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

func (n node) Info() (fs.FileInfo, error) {
	if n.dir {
		return n, nil
	}
	return fs.Stat(n.tree, n.path)
}

type file struct {
	info node
	*bytes.Reader
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

type folder struct {
	info node
	rest []Entry
}

func (f *folder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *folder) Close() error               { return nil }

func (f *folder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.path, Err: fs.ErrInvalid}
}

func (f *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.rest) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.rest) {
		n = len(f.rest)
	}
	entries := make([]fs.DirEntry, n)
	for i, entry := range f.rest[:n] {
		entries[i] = node{f.info.tree, path.Join(f.info.path, entry.Name), entry.Dir, 0}
	}
	f.rest = f.rest[n:]
	return entries, nil
}

package scratch

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/git"
)

const (
	// Ignored files are copied at once up to these sizes, each and in all. The rest are lazy.
	smallFile, smallFiles = 4 << 20, 32 << 20
	// mostIgnored bounds the entries of one ignored folder, since each costs time after every run.
	mostIgnored = 10_000
	// mostLazy bounds the lazy files of the checkout, each of which takes a descriptor.
	mostLazy = 2_000
	// Relative paths lead this many folders above the checkout, to at most so many neighbours in each.
	levelsAbove, mostNeighbours = 3, 200
)

// installed names folders of dependencies, which are linked if git does not track them. Virtual environments are known
// by their content.
var installed = []string{".tox", ".nox", ".pixi", ".yarn", ".pnpm-store", "vendor", "__pypackages__"}

// stale names caches that hold the checkout's own paths.
var stale = []string{"__pycache__", ".cache", ".vite", ".vite-temp", ".vitest"}

// survey decides what goes into a copy.
type survey struct {
	Source
	ctx context.Context
	// parent holds the copies, and may itself lie in what is copied.
	parent  string
	ignored map[string]bool
	omitted []string
	// eager counts the bytes of ignored files that are copied at once, and lazy the files that are not.
	eager, lazy int64
	err         error
}

func newSurvey(ctx context.Context, source Source, parent string) *survey {
	s := &survey{Source: source, ctx: ctx, ignored: map[string]bool{}}
	s.parent, _ = filepath.EvalSymlinks(parent)
	for _, name := range gitList(ctx, source, "--others", "--ignored", "--exclude-standard", "--directory") {
		s.ignored[filepath.Join(source.Root, name)] = true
	}
	if entries, _ := os.ReadDir(source.Root); !exists(source.Root, ".git") {
		// Nothing says what belongs to the project, so all is within the bounds of ignored data.
		for _, entry := range entries {
			s.ignored[filepath.Join(source.Root, entry.Name())] = true
		}
	}
	return s
}

// gitList returns what "git ls-files" does, or nothing outside a repository.
func gitList(ctx context.Context, source Source, args ...string) []string {
	return strings.FieldsFunc(gitIn(ctx, source, append([]string{"ls-files", "-z"}, args...)...), func(r rune) bool { return r == 0 })
}

func gitIn(ctx context.Context, source Source, args ...string) string {
	// Git does not look for a clone that belongs to another user, as in a container job, but it may be told of one.
	out, _ := git.Run(ctx, source.Root, source.Env, append([]string{"--git-dir=.git", "--work-tree=."}, args...)...)
	return out
}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

// inside returns a path from dir, if it lies there.
func inside(dir, path string) (string, bool) {
	name, err := filepath.Rel(dir, path)
	return name, err == nil && filepath.IsLocal(name)
}

func (s *survey) checkout() *node {
	if _, s.err = os.ReadDir(s.Root); s.Tree == "" {
		return s.folder(s.Root, nil)
	}
	other := *s
	other.Root, other.ignored = s.Tree, nil
	tree := other.folder(s.Tree, nil)
	tree.graft(s.folder(s.Root, nil), s.Root, s.ignored)
	return tree
}

// graft adds the ignored entries of the checkout, where the other commit has their folders.
func (n *node) graft(from *node, path string, ignored map[string]bool) {
	for name, child := range from.children {
		switch own := n.children[name]; {
		case own == nil && (ignored[filepath.Join(path, name)] || name == ".git" || name == "node_modules"):
			n.children[name] = child
		case own != nil && own.mode.IsDir():
			own.graft(child, filepath.Join(path, name), ignored)
		}
	}
}

// folder surveys a folder. Within ignored data, room counts down the entries that may still be taken.
func (s *survey) folder(dir string, room *int) *node {
	n := folder(nil)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if room != nil {
			*room--
		}
		if room != nil && *room < 0 || s.ctx.Err() != nil {
			break
		}
		path := filepath.Join(dir, entry.Name())
		if info, err := entry.Info(); err == nil && path != s.parent {
			if child := s.bounded(path, info, room); child != nil {
				n.children[entry.Name()] = child
			}
		}
	}
	return n
}

// bounded leaves out an ignored folder with too many entries.
func (s *survey) bounded(path string, info fs.FileInfo, room *int) *node {
	if room != nil || !s.ignored[path] {
		return s.entry(path, info, room)
	}
	left, before := mostIgnored, *s
	if n := s.entry(path, info, &left); left >= 0 {
		return n
	}
	*s = before
	return s.omit(path)
}

func (s *survey) omit(path string) *node {
	if name, ok := inside(s.Root, path); ok {
		s.omitted = append(s.omitted, filepath.ToSlash(name))
	}
	return nil
}

func (s *survey) entry(path string, info fs.FileInfo, room *int) *node {
	name, ignored := info.Name(), room != nil
	switch {
	case name == ".git":
		return s.repository(path)
	case name == "node_modules" && (ignored || !info.IsDir() || exists(path, ".bin")):
		return s.modules(path)
	case info.Mode()&fs.ModeSymlink != 0:
		return s.link(path)
	case info.Mode().IsRegular():
		return s.file(path, info, ignored)
	case !info.IsDir():
		// A socket or a pipe belongs to whoever listens on it.
		return link(path)
	case exists(path, "pyvenv.cfg") || exists(path, "conda-meta") || ignored && (slices.Contains(installed, name) || s.isToolFolder(path)):
		return link(path)
	case isCache(name) || exists(path, "CACHEDIR.TAG"):
		return nil
	}
	n := s.folder(path, room)
	n.mode = info.Mode() | 0o700
	return n
}

func (s *survey) file(path string, info fs.FileInfo, ignored bool) *node {
	n := file(path, info)
	if n.size <= smallFile && (!ignored || s.eager+n.size <= smallFiles) {
		if ignored {
			s.eager += n.size
		}
		return n
	}
	s.lazy++
	if n.lazy, n.optional = hasLazyFiles && s.lazy <= mostLazy, ignored; !n.lazy && ignored {
		return s.omit(path)
	}
	return n
}

// link keeps a link within the checkout inside the copy. One to a file outside becomes a copy of that file.
func (s *survey) link(path string) *node {
	to, err := os.Readlink(path)
	if err != nil {
		return nil
	}
	target := to
	if !filepath.IsAbs(to) {
		target = filepath.Join(filepath.Dir(path), to)
	}
	_, within := inside(s.Root, target)
	if _, own := inside(s.Root, path); own && within {
		if filepath.IsAbs(to) {
			to, _ = filepath.Rel(filepath.Dir(path), target)
		}
		return link(to)
	}
	// A program finds its libraries by where it really is.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0 {
		n := file(path, info)
		n.lazy, n.optional = true, n.size > smallFile
		return n
	}
	return link(target)
}

// modules links each installed package by itself. A workspace's own packages then lead into the copy, and the caches
// that tools keep beside the packages are the copy's own.
func (s *survey) modules(dir string) *node {
	n := folder(nil)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		to, _ := os.Readlink(path)
		switch {
		case slices.Contains(stale, name):
		case entry.IsDir() && (name[0] == '@' || name == ".bin"):
			n.children[name] = s.modules(path)
		case to != "" && !isLinked(dir):
			n.children[name] = cmp.Or(s.link(path), link(path))
		default:
			n.children[name] = link(path)
		}
	}
	return n
}

func isLinked(path string) bool {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved != path
}

// surroundings puts the checkout among its neighbours, to which go.work, replace directives and path dependencies lead.
// It returns the topmost folder, and the checkout's path from there.
func (s *survey) surroundings(checkout *node) (top *node, root string) {
	top, at := checkout, s.Root
	for level := 0; level < levelsAbove && at != filepath.Dir(at); level++ {
		above := folder(nil)
		if entries, _ := os.ReadDir(filepath.Dir(at)); len(entries) <= mostNeighbours {
			for _, entry := range entries {
				path := filepath.Join(filepath.Dir(at), entry.Name())
				above.children[entry.Name()] = link(path)
				if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
					above.children[entry.Name()] = private(path, info)
				}
			}
		}
		above.children[filepath.Base(at)] = top
		top, root, at = above, filepath.Join(filepath.Base(at), root), filepath.Dir(at)
	}
	return top, root
}

// private returns a file from outside the checkout, which is not read unless a test opens it.
func private(path string, info fs.FileInfo) *node {
	n := file(path, info)
	n.lazy, n.optional = true, n.size > 1<<20
	return n
}

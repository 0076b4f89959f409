package scratch

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Before is how the user's files were before a command ran among them.
type Before struct{ checkout, home *node }

// Note lists the user's files, and saves under dir the small ones of the checkout that git could not give back.
func Note(ctx context.Context, dir string, source Source) *Before {
	s := newSurvey(ctx, source, dir)
	before := &Before{s.checkout(), s.home(realHome(source.Env))}
	clean := cleanFiles(ctx, source)
	room := int64(smallFiles)
	before.checkout.walk("", func(name string, n *node) bool {
		if n.mode.IsRegular() && !clean[name] && !isCode(name) {
			from := n.source
			if n.source = ""; !n.lazy && n.size <= room {
				if saved, err := os.CreateTemp(dir, "before"); err == nil && saved.Close() == nil && copyFile(from, saved.Name(), n) == nil {
					n.source, room = saved.Name(), room-n.size
				}
			}
		} else if n.mode.IsRegular() {
			n.source, n.tracked = "", clean[name]
		}
		return !isCode(name)
	})
	return before
}

func cleanFiles(ctx context.Context, source Source) map[string]bool {
	clean := map[string]bool{}
	for _, name := range gitList(ctx, source, "--cached") {
		clean[name] = true
	}
	for _, name := range gitList(ctx, source, "--modified") {
		clean[name] = false
	}
	return clean
}

// Leftover is a file or folder that a run may have made, changed or deleted.
type Leftover struct {
	// Name is its path from the checkout, or starts with "~/".
	Name string
	// Made says that it was not there before.
	Made bool

	found, was *node
}

var code = regexp.MustCompile(`\.(?:go|py|rs|[cm]?[jt]sx?)$|(?:^|/)(?:go\.(?:mod|sum|work)|Cargo\.(?:toml|lock)|package\.json|node_modules|\.git|\.pytest_cache)$`)

// isCode reports whether a path belongs to the program, as opposed to its data. To take that away is no experiment.
func isCode(name string) bool { return code.MatchString(name) }

// Leftovers lists, the latest first, how the files that were copied differ from before. With no before, it lists how
// they differ from git's index, which is also how the user's own work shows.
func (c *Copy) Leftovers(ctx context.Context, before *Before) []Leftover {
	var found []Leftover
	if before == nil && c.found.checkout.children[".git"] == nil {
		return nil
	} else if before == nil {
		found = differences("", c.found.checkout, indexed(cleanFiles(ctx, c.source), c.found.checkout))
	} else {
		found = slices.Concat(differences("", c.found.checkout, before.checkout), differences("~", c.found.home, before.home))
	}
	found = slices.DeleteFunc(found, func(l Leftover) bool { return !l.Made && !c.recall(ctx, l) })
	slices.SortStableFunc(found, func(a, b Leftover) int { return b.found.latest().Compare(a.found.latest()) })
	return found
}

// indexed returns the tree of git's index. Its unchanged files are those that were found.
func indexed(clean map[string]bool, found *node) *node {
	top := folder(nil)
	for name, same := range clean {
		at, now, parts := top, found, strings.Split(name, "/")
		for i, part := range parts {
			if now != nil {
				now = now.children[part]
			}
			switch {
			case i == len(parts)-1 && now != nil && (same || !now.mode.IsRegular()):
				at.children[part] = now
			case i == len(parts)-1 && !same:
				at.children[part] = &node{mode: 0o644, tracked: true}
			case i < len(parts)-1 && at.children[part] == nil:
				at.children[part] = folder(nil)
			}
			at = at.children[part]
		}
	}
	return top
}

func differences(name string, now, was *node) []Leftover {
	switch {
	case now == was || isCode(name) || now != nil && now.mode&os.ModeSymlink != 0 || was != nil && was.mode&os.ModeSymlink != 0:
		return nil
	case was == nil && !now.holdsCode():
		return []Leftover{{Name: name, Made: true, found: now}}
	case was != nil && was.mode.IsRegular():
		if now != nil && now.size == was.size && now.modified.Equal(was.modified) {
			return nil
		}
		return []Leftover{{Name: name, found: now, was: was}}
	}
	inNow, inWas := now.entries(), was.entries()
	names := slices.AppendSeq(slices.Collect(maps.Keys(inNow)), maps.Keys(inWas))
	slices.Sort(names)
	var found []Leftover
	for _, child := range slices.Compact(names) {
		found = append(found, differences(path.Join(name, child), inNow[child], inWas[child])...)
	}
	return found
}

// recall reports whether the earlier content of a file is at hand, and has git give it if need be.
func (c *Copy) recall(ctx context.Context, l Leftover) bool {
	if l.was.source == "" && l.was.tracked {
		dir := filepath.Join(c.Dir, savedDir, "index")
		gitIn(ctx, c.source, "checkout-index", "--force", "--prefix="+dir+"/", "--", l.Name)
		if exists(dir, l.Name) {
			l.was.source = filepath.Join(dir, l.Name)
		}
	}
	return l.was.source != "" && !strings.HasPrefix(l.Name, "~/")
}

// Undo has these leftovers be as they were before, and those of any earlier call as they were found.
func (c *Copy) Undo(leftovers []Leftover) error {
	if len(c.undone)+len(leftovers) == 0 {
		return nil
	}
	set := func(name string, n *node) {
		at := filepath.Join(c.Root, name)
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			at = filepath.Join(c.Dir, homeDir, rest)
		}
		c.set(at, n.clone())
	}
	for _, l := range c.undone {
		set(l.Name, l.found)
	}
	for _, l := range leftovers {
		set(l.Name, l.was)
	}
	c.undone = leftovers
	return c.Restore()
}

func (n *node) entries() map[string]*node {
	if n == nil {
		return nil
	}
	return n.children
}

// walk visits all beneath a node, and enters those for which visit is true.
func (n *node) walk(name string, visit func(name string, n *node) bool) {
	for child, inner := range n.entries() {
		if child = path.Join(name, child); visit(child, inner) {
			inner.walk(child, visit)
		}
	}
}

func (n *node) holdsCode() (found bool) {
	n.walk("", func(name string, inner *node) bool {
		found = found || isCode(name) || inner.mode&os.ModeSymlink != 0
		return !found
	})
	return found
}

func (n *node) latest() (latest time.Time) {
	folder(map[string]*node{"": n}).walk("", func(_ string, inner *node) bool {
		if inner != nil && inner.modified.After(latest) {
			latest = inner.modified
		}
		return true
	})
	return latest
}

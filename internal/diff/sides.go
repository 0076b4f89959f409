package diff

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/filetree"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

// Change is both sides of a diff.
type Change struct {
	Base, Head fs.FS
	Paths      []string
	// Unread maps files that the diff does not hold the text of to the reason.
	Unread map[string]string
	// Partial lists files that the checkout has at neither side. The trees hold only what their hunks show.
	Partial []string
}

// series is what a diff does to one file, through renames. A mail of several commits has several steps.
type series []File

// edits maps a path to its content, or to nil where the file is absent.
type edits map[string][]byte

// Sides works out, file by file, whether checkout is before or after the diff, and derives the other side.
func Sides(files []File, checkout fs.FS) Change {
	change := Change{Unread: map[string]string{}}
	base, head := edits{}, edits{}
	padding := maxPadding
	for _, s := range group(files) {
		first, last := s[0], s[len(s)-1]
		if reason := s.unreadable(); reason != "" {
			change.Unread[last.name()] = reason
			continue
		}
		before, after, whole := s.contents(checkout)
		if !whole {
			if before, after, whole = last.fragments(&padding); !whole {
				change.Unread[last.name()] = "the checkout has neither side of it, and its hunks lie too far down"
				continue
			}
			change.Partial = append(change.Partial, last.name())
		}
		if !first.copied {
			base.set(first.Old, before)
			head.set(first.Old, nil)
		}
		base.set(last.New, nil)
		head.set(last.New, after)
	}
	change.Paths = slices.Sorted(maps.Keys(head))
	change.Base, change.Head = base.over(checkout), head.over(checkout)
	return change
}

// set lets content outrank absence, since one file may take the name that another gives up.
func (e edits) set(file string, content []byte) {
	if file != "" && (content != nil || e[file] == nil) {
		e[file] = content
	}
}

func group(files []File) []series {
	var all []series
	open := map[string]int{}
	for _, file := range files {
		at, continues := open[file.Old]
		switch {
		case file.submodule:
			continue
		case continues && !file.copied && file.Old != "":
			delete(open, file.Old)
		default:
			at, all = len(all), append(all, nil)
		}
		all[at] = append(all[at], file)
		open[file.New] = at
	}
	return all
}

func (s series) unreadable() string {
	for _, step := range s {
		switch {
		case !fs.ValidPath(cmp.Or(step.Old, "x")) || !fs.ValidPath(cmp.Or(step.New, "x")) || step.Old == "." || step.New == ".":
			return "its path lies outside the repository"
		case step.binary:
			return report.BinaryFile
		}
	}
	return ""
}

func (s series) reversed() series {
	var back series
	for _, step := range slices.Backward(s) {
		back = append(back, step.reversed())
	}
	return back
}

func (s series) contents(checkout fs.FS) (before, after []byte, ok bool) {
	before, after, forward, ok := s.from(checkout)
	newer, older, backward, backOK := s.reversed().from(checkout)
	if backOK && (!ok || backward.better(forward) && s[0].Old != "") {
		return older, newer, true
	}
	// A file that only moves has no lines to show, so it is the same on both sides whatever it holds.
	if !ok && !slices.ContainsFunc(s, func(step File) bool { return len(step.hunks) > 0 }) {
		return []byte{}, []byte{}, true
	}
	return before, after, ok
}

// from applies the series to the checkout's copy of the file.
func (s series) from(checkout fs.FS) (start, end []byte, how fit, ok bool) {
	if s[0].Old != "" {
		raw, err := fs.ReadFile(checkout, s[0].Old)
		if err != nil {
			return nil, nil, how, false
		}
		start = textfile.Decode(raw)
		how.identical = hasBlobID(raw, s[0].oldBlob) || hasBlobID(start, s[0].oldBlob)
	}
	lines := splitLines(string(start))
	start = joinLines(lines)
	for _, step := range s {
		var stepFit fit
		if lines, stepFit, ok = step.apply(lines); !ok {
			return nil, nil, how, false
		}
		how.shifted, how.matched = how.shifted || stepFit.shifted, how.matched+stepFit.matched
	}
	// Without context an addition fits any file, so only the id can vouch for it.
	blind := how.matched == 0 && len(start) > 0 && s[0].oldBlob != "" && !how.identical
	return start, joinLines(lines), how, !blind
}

func (e edits) over(checkout fs.FS) fs.FS {
	added := map[string]map[string]bool{}
	for file, content := range e {
		for name := file; content != nil && name != "."; name = path.Dir(name) {
			if added[path.Dir(name)] == nil {
				added[path.Dir(name)] = map[string]bool{}
			}
			added[path.Dir(name)][path.Base(name)] = name != file
		}
	}
	list := func(dir string) ([]filetree.Entry, error) {
		found, err := fs.ReadDir(checkout, dir)
		if err != nil && added[dir] == nil {
			return nil, err
		}
		var entries []filetree.Entry
		for name, isDir := range added[dir] {
			entries = append(entries, filetree.Entry{Name: name, Dir: isDir})
		}
		for _, entry := range found {
			_, replaced := added[dir][entry.Name()]
			if _, edited := e[strings.TrimPrefix(dir+"/"+entry.Name(), "./")]; !replaced && (!edited || entry.IsDir()) {
				entries = append(entries, filetree.Entry{Name: entry.Name(), Dir: entry.IsDir()})
			}
		}
		return entries, nil
	}
	return filetree.New(list, func(file string) ([]byte, error) {
		if content := e[file]; content != nil {
			return content, nil
		}
		return fs.ReadFile(checkout, file)
	})
}

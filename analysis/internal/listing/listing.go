// Package listing lays a file out line by line, with what a change does to it, in any language. A brief is cut from
// listings, and an answer's quotations are looked up in them.
package listing

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/syntax"
)

// The marks of a row.
const (
	Kept    = ' '
	Added   = '+'
	Removed = '-'
)

// Row is a line of the head, or one that the change removes.
type Row struct {
	Mark byte
	Text string
	// Head and Base are line numbers. On the side that lacks the line, it is the number of the next one.
	Head, Base int
}

// Listing is one file.
type Listing struct {
	// Path is the file's name in the head, or in the base if it is deleted. Old is its name in the base, or empty.
	Path, Old string
	Role      Role
	Deleted   bool
	Rows      []Row

	head  *source.Tree
	units []Unit
}

// Changed reports whether the change adds or removes any of these rows.
func (l *Listing) Changed(from, to int) bool {
	return slices.ContainsFunc(l.Rows[from:to], func(r Row) bool { return r.Mark != Kept })
}

// Set lists the files of a change, and any other file of its head on demand. It is not safe for concurrent use.
type Set struct {
	// Base is nil for a project.
	Base, Head *source.Tree
	// Changed is ordered by path.
	Changed []*Listing
	// Withheld maps the changed files that have no listing to the reason.
	Withheld map[string]string

	wanted func(file string) bool
	opened map[string]*Listing
}

// Open lists the changed paths. No file is ever listed that is not wanted.
func Open(base, head *source.Tree, paths []string, wanted func(file string) bool) *Set {
	s := &Set{Base: base, Head: head, Withheld: map[string]string{}, wanted: wanted, opened: map[string]*Listing{}}
	before, after := map[string][]byte{}, map[string][]byte{}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	for _, file := range paths {
		s.opened[file] = nil
		old, errOld := Read(base, file, s.wanted)
		now, errNow := Read(head, file, s.wanted)
		switch {
		case errNow != nil && !errors.Is(errNow, fs.ErrNotExist):
			s.withhold(file, errNow)
		case errOld != nil && !errors.Is(errOld, fs.ErrNotExist):
			s.withhold(file, errOld)
		default:
			if errOld == nil {
				before[file] = old
			}
			if errNow == nil {
				after[file] = now
			}
		}
	}
	origins, moved := renames(paths, before, after)
	for _, file := range paths {
		now, inHead := after[file]
		l := &Listing{Path: file, Old: origins[file], Role: RoleOf(file), Deleted: !inHead, head: head}
		if _, inBase := before[file]; inBase {
			l.Old = file
		}
		if moved[file] || l.Old == "" && !inHead {
			continue
		}
		l.Rows = rows(before[l.Old], now)
		if s.opened[file] = l; l.Old != file || l.Changed(0, len(l.Rows)) {
			s.Changed = append(s.Changed, l)
		}
	}
	return s
}

// File returns nil for a file that is absent, or that may not be shown.
func (s *Set) File(file string) *Listing {
	l, known := s.opened[file]
	if !known {
		if text, err := Read(s.Head, file, s.wanted); err == nil {
			l = &Listing{Path: file, Old: file, Role: RoleOf(file), Rows: rows(text, text), head: s.Head}
		}
		s.opened[file] = l
	}
	return l
}

var (
	errUnwanted  = errors.New("not wanted")
	errGenerated = errors.New("generated")
	errSecret    = errors.New("named like a file of credentials")
	errBinary    = errors.New("binary")
)

// Read returns the text of a file that a model may see.
func Read(tree *source.Tree, file string, wanted func(file string) bool) ([]byte, error) {
	switch role := RoleOf(file); {
	case !fs.ValidPath(file) || !wanted(file):
		return nil, errUnwanted
	case role == credentials:
		return nil, errSecret
	case role == generated:
		return nil, errGenerated
	}
	text, err := tree.Text(file)
	switch {
	case err != nil:
		return nil, err
	case bytes.IndexByte(text, 0) >= 0:
		return nil, errBinary
	case syntax.IsGenerated(text):
		return nil, errGenerated
	case FromModel(file, text):
		// Saving a plan's tests does not change the brief, which would then be paid for again.
		return nil, errUnwanted
	}
	return text, nil
}

func (s *Set) withhold(file string, err error) {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if !errors.Is(err, errUnwanted) {
		s.Withheld[file] = err.Error()
	}
}

func lines(text []byte) []string {
	if len(text) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

// rows merges both sides of a file.
func rows(before, after []byte) []Row {
	now := lines(after)
	all := make([]Row, 0, len(now))
	head, base := 1, 1
	add := func(mark byte, text string) {
		all = append(all, Row{mark, text, head, base})
		if mark != Removed {
			head++
		}
		if mark != Added {
			base++
		}
	}
	const header = 3
	patch := lines(diff.Diff("a", before, "b", after))
	for _, line := range patch[min(header, len(patch)):] {
		var from, ignored int
		if _, err := fmt.Sscanf(line, "@@ -%d,%d +%d", &ignored, &ignored, &from); err == nil {
			for head < from {
				add(Kept, now[head-1])
			}
		} else if line[0] != '\\' {
			add(line[0], line[1:])
		}
	}
	for head <= len(now) {
		add(Kept, now[head-1])
	}
	return all
}

// renames pairs each new file with the deleted one that has most of its lines, if that is over half of both.
func renames(paths []string, before, after map[string][]byte) (origins map[string]string, moved map[string]bool) {
	origins, moved = map[string]string{}, map[string]bool{}
	distinct := func(text []byte) []string { return slices.Compact(slices.Sorted(slices.Values(lines(text)))) }
	// A line in more deleted files than this says nothing, and would make the search quadratic.
	const common = 20
	holders, sizes := map[string][]string{}, map[string]int{}
	for _, file := range paths {
		if _, stays := after[file]; !stays {
			for _, line := range distinct(before[file]) {
				if sizes[file]++; len(holders[line]) < common {
					holders[line] = append(holders[line], file)
				}
			}
		}
	}
	for _, file := range paths {
		if _, old := before[file]; old || len(holders) == 0 {
			continue
		}
		own, shared, best := distinct(after[file]), map[string]int{}, ""
		for _, line := range own {
			for _, holder := range holders[line] {
				if shared[holder]++; !moved[holder] && shared[holder] > shared[best] {
					best = holder
				}
			}
		}
		if best != "" && 2*shared[best] > max(len(own), sizes[best]) {
			origins[file], moved[best] = best, true
		}
	}
	return origins, moved
}

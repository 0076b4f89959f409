// Package hygiene notes what a change does to weaken its tests.
package hygiene

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// habit is one bad habit in one test.
type habit struct {
	kind string
	// key is the same wherever the code moves to.
	key  string
	line int
	text string
}

var habits = []func(*test) []habit{skips, retries, sleeps, silence, randomness, network}

// test is a test case, with what its file says about it.
type test struct {
	*syntax.Func
	*suite
}

// side is the changed source files in one version.
type side struct {
	tests []*test
	// functions holds the names of what is not a test case.
	functions map[string]bool
}

// Check returns the notes on a change, by file and line. What only moves between tests or files gets none.
func Check(before, after *source.Tree, paths []string) []report.Hygiene {
	old, now := side{functions: map[string]bool{}}, side{functions: map[string]bool{}}
	var notes []report.Hygiene
	for _, file := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if source.Foreign(file) {
			continue
		}
		notes = append(notes, retryPlugin(before, after, file)...)
		if syntax.LanguageOf(file) == "" {
			continue
		}
		was, oldErr := before.File(file)
		is, newErr := after.File(file)
		// With one side unread, all the tests of the other would look new or deleted.
		if readable(oldErr) && readable(newErr) {
			old.add(was)
			now.add(is)
		}
	}
	notes = slices.Concat(notes, newHabits(old.edited(now), now.edited(old)), deleted(old, now, after))
	slices.SortStableFunc(notes, func(a, b report.Hygiene) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return notes
}

func readable(err error) bool {
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

func (s *side) add(file *syntax.File) {
	if file == nil || file.Generated {
		return
	}
	shared := suiteOf(file)
	for _, function := range file.Funcs {
		if function.IsCase() {
			s.tests = append(s.tests, &test{function, shared})
		} else if !file.Test && !function.Test {
			s.functions[function.Name] = true
		}
	}
}

// edited returns a side without the tests that the other has just so. In a large file, that is nearly all of them.
func (s side) edited(other side) side {
	twins := map[[2]string]*test{}
	for _, t := range other.tests {
		twins[[2]string{t.File.Path, t.FullName()}] = t
	}
	s.tests = slices.DeleteFunc(slices.Clone(s.tests), func(t *test) bool {
		twin := twins[[2]string{t.File.Path, t.FullName()}]
		return twin != nil && t.SameBody(twin.Func) && slices.Equal(t.marks(), twin.marks())
	})
	return s
}

// marks returns the attributes of a test and of its class.
func (t *test) marks() []string {
	if class := t.classes[t.Owner]; class != nil {
		return slices.Concat(t.Attributes, class.Attributes, class.Bases)
	}
	return t.Attributes
}

func (t *test) habits() []habit {
	var all []habit
	for _, find := range habits {
		all = append(all, find(t)...)
	}
	return all
}

func newHabits(old, now side) []report.Hygiene {
	type owned struct{ test, kind, key string }
	inTest, anywhere := map[owned]int{}, map[owned]int{}
	for _, t := range old.tests {
		for _, h := range t.habits() {
			inTest[owned{t.FullName(), h.kind, h.key}]++
			anywhere[owned{"", h.kind, h.key}]++
		}
	}
	// Habits that stay in their test are matched first, so that the note goes to the test that gained one.
	type gained struct {
		*test
		habit
	}
	var candidates []gained
	for _, t := range now.tests {
		for _, h := range t.habits() {
			if own := (owned{t.FullName(), h.kind, h.key}); inTest[own] > 0 {
				inTest[own]--
				anywhere[owned{"", h.kind, h.key}]--
			} else {
				candidates = append(candidates, gained{t, h})
			}
		}
	}
	var notes []report.Hygiene
	noted := map[owned]bool{}
	for _, c := range candidates {
		moved, note := owned{"", c.kind, c.key}, owned{c.File.Path, c.kind, c.text}
		if anywhere[moved]--; anywhere[moved] < 0 && !noted[note] {
			noted[note] = true
			notes = append(notes, report.Hygiene{Kind: c.kind, Text: c.text, File: c.File.Path, Line: c.line})
		}
	}
	return notes
}

package hygiene

import (
	"fmt"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// deleted notes, once a file, the tests that are gone without an heir while the code that they call is still there.
func deleted(old, now side, after *source.Tree) []report.Hygiene {
	oldNames, names := map[string]bool{}, map[string]bool{}
	for _, t := range old.tests {
		oldNames[t.Name] = true
	}
	// A test may be renamed, split or folded into a table, so its words are sought in all the new tests together.
	fresh := map[string]bool{}
	for _, t := range now.tests {
		names[t.Name] = true
		if !oldNames[t.Name] {
			for word := range t.words() {
				fresh[word] = true
			}
		}
	}
	var files []string
	gone := map[string][]*test{}
	for _, t := range old.tests {
		if names[t.Name] || skips(t) != nil || t.livesOn(fresh) || t.callsRemoved(old, now) {
			continue
		}
		// The grammar may have missed it.
		if file, err := after.File(t.File.Path); err == nil && file.Partial {
			continue
		}
		if gone[t.File.Path] == nil {
			files = append(files, t.File.Path)
		}
		gone[t.File.Path] = append(gone[t.File.Path], t)
	}
	var notes []report.Hygiene
	for _, file := range files {
		notes = append(notes, report.Hygiene{Kind: "deleted-test", Text: deletion(gone[file]), File: file, Line: gone[file][0].Line, Base: true})
	}
	return notes
}

func deletion(tests []*test) string {
	const named = 3
	if len(tests) == 1 {
		return "The test " + tests[0].title() + " is deleted."
	}
	var titles []string
	for _, t := range tests[:min(len(tests), named)] {
		titles = append(titles, t.title())
	}
	list := strings.Join(titles, ", ")
	if len(tests) > named {
		list += fmt.Sprintf(" and %d more", len(tests)-named)
	}
	return fmt.Sprintf("%d tests are deleted: %s.", len(tests), list)
}

func (t *test) words() map[string]bool {
	words := map[string]bool{}
	for n := range t.Body().All() {
		if n.Is(syntax.Name) || n.Is(syntax.Field) || n.Is(syntax.String) {
			words[n.Text] = true
		}
	}
	return words
}

func (t *test) livesOn(fresh map[string]bool) bool {
	words, found := t.words(), 0
	for word := range words {
		if fresh[word] {
			found++
		}
	}
	return 10*found >= 7*len(words)
}

func (t *test) callsRemoved(old, now side) bool {
	for word := range t.words() {
		if old.functions[word] && !now.functions[word] {
			return true
		}
	}
	return false
}

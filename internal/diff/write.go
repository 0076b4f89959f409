package diff

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Unified returns the unified diff between two texts, or "" if they are the same.
func Unified(oldName, newName, old, updated string) string {
	// The first line is the library's own "diff a b".
	_, body, _ := bytes.Cut(diff.Diff(oldName, []byte(old), newName, []byte(updated)), []byte("\n"))
	return string(body)
}

// Edit replaces Count lines, from Line on, with others. Lines count from 1, and keep their line ends.
type Edit struct {
	Line, Count int
	Added       []string
}

// Edits returns what turns one text into another, in order and with no context.
func Edits(old, updated string) []Edit {
	var edits []Edit
	fresh := slices.Collect(strings.Lines(updated))
	// shift is how many more lines the updated text has before this one.
	line, shift, open := 0, 0, false
	for text := range strings.Lines(Unified("a", "b", old, updated)) {
		switch {
		case strings.HasPrefix(text, "@@"):
			_, _ = fmt.Sscanf(text, "@@ -%d", &line) // The library writes no other header.
			line, open = max(line, 1), false
		case line == 0 || text[0] == '\\':
		case text[0] == ' ':
			line, open = line+1, false
		default:
			if !open {
				edits, open = append(edits, Edit{Line: line}), true
			}
			if last := &edits[len(edits)-1]; text[0] == '-' {
				last.Count, line, shift = last.Count+1, line+1, shift-1
			} else {
				last.Added, shift = append(last.Added, fresh[line+shift-1]), shift+1
			}
		}
	}
	return edits
}

// Edited applies edits that do not overlap, in any order.
func Edited(text string, edits []Edit) string {
	lines := slices.Collect(strings.Lines(text))
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return b.Line - a.Line }) {
		lines = slices.Replace(lines, e.Line-1, e.Line-1+e.Count, e.Added...)
	}
	return strings.Join(lines, "")
}

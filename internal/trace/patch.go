package trace

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/org/dtplan-action/internal/report"
)

// hunk replaces count lines, from line on, with others.
type hunk struct {
	line, count int
	added       []string
}

func hunksBetween(old, updated []byte) []hunk {
	var hunks []hunk
	line, open := 0, false
	for text := range strings.Lines(string(diff.Diff("a", old, "b", updated))) {
		switch {
		case strings.HasPrefix(text, "@@"):
			_, _ = fmt.Sscanf(text, "@@ -%d", &line)
			line, open = max(line, 1), false
		case line == 0 || text[0] == '\\':
		case text[0] == ' ':
			line, open = line+1, false
		default:
			if !open {
				hunks, open = append(hunks, hunk{line: line}), true
			}
			if last := &hunks[len(hunks)-1]; text[0] == '-' {
				last.count++
				line++
			} else {
				last.added = append(last.added, text[1:])
			}
		}
	}
	return hunks
}

// movedLine returns where a line is after the hunks, or the start of what replaced it.
func movedLine(hunks []hunk, line int) int {
	shift := 0
	for _, h := range hunks {
		if line < h.line {
			break
		}
		if line < h.line+h.count {
			return h.line + shift
		}
		shift += len(h.added) - h.count
	}
	return line + shift
}

// describePatch returns new contents as a unified diff and as replacements of whole lines.
func describePatch(root string, files map[string][]byte) (string, []report.TraceEdit) {
	var unified strings.Builder
	var edits []report.TraceEdit
	for _, name := range slices.Sorted(maps.Keys(files)) {
		old, err := os.ReadFile(filepath.Join(root, name))
		from := "a/" + name
		if err != nil {
			from = "/dev/null"
		}
		// The first line is the library's own "diff a b".
		_, body, _ := bytes.Cut(diff.Diff(from, old, "b/"+name, files[name]), []byte("\n"))
		unified.Write(body)
		lines := slices.Collect(strings.Lines(string(old)))
		for _, h := range hunksBetween(old, files[name]) {
			edit := report.TraceEdit{File: name, Line: h.line, EndLine: h.line + h.count - 1, Text: strings.Join(h.added, "")}
			// A suggestion must replace some line, so an insertion takes in its neighbour.
			switch {
			case len(lines) == 0:
				edit.Line, edit.EndLine = 0, 0
			case h.count == 0 && len(edits) > 0 && edits[len(edits)-1].File == name && edits[len(edits)-1].EndLine == h.line-1:
				edits[len(edits)-1].Text += edit.Text
				continue
			case h.count == 0 && h.line > 1:
				edit.Line, edit.Text = h.line-1, lines[h.line-2]+edit.Text
			case h.count == 0:
				edit.EndLine, edit.Text = 1, edit.Text+lines[0]
			}
			edits = append(edits, edit)
		}
	}
	return unified.String(), edits
}

// applyPatch writes new contents, unless a file is no longer what the patch was made from.
func applyPatch(root string, files, originals map[string][]byte) error {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer dir.Close()
	for name := range files {
		if now, _ := dir.ReadFile(name); !bytes.Equal(now, originals[name]) {
			return fmt.Errorf("%s has changed since the patch was made; trace again", name)
		}
	}
	for name, content := range files {
		if err := dir.WriteFile(name, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// mergePatch adds a file's patch to those already made from the same original. It fails if they touch the same lines.
func mergePatch(original, merged, updated []byte) ([]byte, bool) {
	hunks := hunksBetween(original, merged)
	for _, h := range hunksBetween(original, updated) {
		if slices.ContainsFunc(hunks, func(o hunk) bool { return o.line == h.line && o.count == h.count && slices.Equal(o.added, h.added) }) {
			continue
		}
		if slices.ContainsFunc(hunks, func(o hunk) bool { return o.line <= h.line+h.count && h.line <= o.line+o.count }) {
			return nil, false
		}
		hunks = append(hunks, h)
	}
	slices.SortFunc(hunks, func(a, b hunk) int { return b.line - a.line })
	lines := slices.Collect(strings.Lines(string(original)))
	for _, h := range hunks {
		lines = slices.Replace(lines, h.line-1, h.line-1+h.count, h.added...)
	}
	return []byte(strings.Join(lines, "")), true
}

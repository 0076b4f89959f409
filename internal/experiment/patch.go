package experiment

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/diff"
	"github.com/org/dtplan-action/internal/report"
)

// Hunks returns the edits that make one version of a file from another.
func Hunks(old, updated []byte) []diff.Edit { return diff.Edits(string(old), string(updated)) }

// MovedLine returns where a line is after the hunks, or the start of what replaced it.
func MovedLine(hunks []diff.Edit, line int) int {
	shift := 0
	for _, h := range hunks {
		if line < h.Line {
			break
		}
		if line < h.Line+h.Count {
			return h.Line + shift
		}
		shift += len(h.Added) - h.Count
	}
	return line + shift
}

// DescribePatch returns new contents as a unified diff and as replacements of whole lines.
func DescribePatch(read func(file string) ([]byte, error), files map[string][]byte) (string, []report.TraceEdit) {
	var unified strings.Builder
	var edits []report.TraceEdit
	for _, name := range slices.Sorted(maps.Keys(files)) {
		old, err := read(name)
		from := "a/" + name
		if err != nil {
			from = "/dev/null"
		}
		unified.WriteString(diff.Unified(from, "b/"+name, string(old), string(files[name])))
		lines := slices.Collect(strings.Lines(string(old)))
		for _, h := range Hunks(old, files[name]) {
			edit := report.TraceEdit{File: name, Line: h.Line, EndLine: h.Line + h.Count - 1, Text: strings.Join(h.Added, "")}
			// A suggestion must replace some line, so an insertion takes in its neighbour.
			switch {
			case len(lines) == 0:
				edit.Line, edit.EndLine = 0, 0
			case h.Count == 0 && len(edits) > 0 && edits[len(edits)-1].File == name && edits[len(edits)-1].EndLine == h.Line-1:
				edits[len(edits)-1].Text += edit.Text
				continue
			case h.Count == 0 && h.Line > 1:
				edit.Line, edit.Text = h.Line-1, lines[h.Line-2]+edit.Text
			case h.Count == 0:
				edit.EndLine, edit.Text = 1, edit.Text+lines[0]
			}
			edits = append(edits, edit)
		}
	}
	return unified.String(), edits
}

// ApplyPatch writes new contents, unless a file is no longer what the patch was made from.
func ApplyPatch(root string, files, originals map[string][]byte) error {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer dir.Close()
	for name := range files {
		if now, _ := dir.ReadFile(name); !bytes.Equal(now, originals[name]) {
			return fmt.Errorf("%s has changed since the patch was made", name)
		}
	}
	for name, content := range files {
		if err := errors.Join(dir.MkdirAll(path.Dir(name), 0o777), dir.WriteFile(name, content, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// MergePatch adds a file's patch to those already made from the same original. It fails if they touch the same lines.
func MergePatch(original, merged, updated []byte) ([]byte, bool) {
	hunks := Hunks(original, merged)
	for _, h := range Hunks(original, updated) {
		if slices.ContainsFunc(hunks, func(o diff.Edit) bool {
			return o.Line == h.Line && o.Count == h.Count && slices.Equal(o.Added, h.Added)
		}) {
			continue
		}
		if slices.ContainsFunc(hunks, func(o diff.Edit) bool { return o.Line <= h.Line+h.Count && h.Line <= o.Line+o.Count }) {
			return nil, false
		}
		hunks = append(hunks, h)
	}
	return []byte(diff.Edited(string(original), hunks)), true
}

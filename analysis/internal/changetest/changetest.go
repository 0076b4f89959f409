// Package changetest reads changes for tests from text archives.
//
// Each file of an archive holds both sides: a line that starts with "-|" is only in the base, and one with "+|" only in
// the head. A side with no lines lacks the file. The file named "want" holds the expected result.
package changetest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/source"
)

// Change is two versions of some files.
type Change struct {
	Name, Want string

	path       string
	base, head fstest.MapFS
	changed    []string
}

// Load reads the archives in a folder.
func Load(t testing.TB, folder string) []*Change {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*.txtar"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var changes []*Change
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		c := &Change{Name: strings.TrimSuffix(filepath.Base(path), ".txtar"), path: path, base: fstest.MapFS{}, head: fstest.MapFS{}}
		for _, file := range archive.Files {
			if text := string(file.Data); file.Name == "want" {
				c.Want = text
			} else {
				c.put(file.Name, side(text, "-|", "+|"), side(text, "+|", "-|"))
			}
		}
		changes = append(changes, c)
	}
	return changes
}

// Of is a change to one file.
func Of(file, before, after string) *Change {
	c := &Change{base: fstest.MapFS{}, head: fstest.MapFS{}}
	c.put(file, before, after)
	return c
}

func side(text, own, other string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, other) {
			out.WriteString(strings.TrimPrefix(line, own))
		}
	}
	return out.String()
}

func (c *Change) put(file, before, after string) {
	if before != "" {
		c.base[file] = &fstest.MapFile{Data: []byte(before)}
	}
	if after != "" {
		c.head[file] = &fstest.MapFile{Data: []byte(after)}
	}
	if before != after {
		c.changed = append(c.changed, file)
	}
}

// Open returns the two trees and the changed paths.
func (c *Change) Open(t testing.TB) (before, after *source.Tree, paths []string) {
	before, after = source.OpenPair(t.Context(), c.base, c.head, c.changed)
	return before, after, c.changed
}

// Undone has the head on both sides, and still lists the paths.
func (c *Change) Undone() *Change {
	return &Change{base: c.head, head: c.head, changed: c.changed}
}

// SavedOnWindows gives the head's files a byte order mark and CR LF line ends.
func (c *Change) SavedOnWindows() *Change {
	head := fstest.MapFS{}
	for name, file := range c.head {
		head[name] = &fstest.MapFile{Data: []byte("\uFEFF" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))}
	}
	return &Change{base: c.base, head: head, changed: c.changed}
}

// Shifted moves each line of the head's changed files down.
func (c *Change) Shifted() *Change {
	head := maps.Clone(c.head)
	for _, name := range c.changed {
		if file := head[name]; file != nil {
			head[name] = &fstest.MapFile{Data: append([]byte("\n\n\n"), file.Data...)}
		}
	}
	return &Change{base: c.base, head: head, changed: c.changed}
}

// Told checks that a finding is whole, and spells it as a fixture wants it.
func Told(t testing.TB, f finding.Finding) string {
	t.Helper()
	first := f.Sites[0]
	require.False(t, first.Base, "%s starts in the base", f.Key)
	require.Empty(t, f.Unfilled(), f.Key)
	require.NotEmpty(t, f.Detail(), f.Key)
	rule := strings.TrimSuffix(f.Rule+" "+f.Form, " ")
	return fmt.Sprintf("%s:%d %s, %s, %s\n\t%s\n\t%s\n\t%s\n", first.File, first.Line, rule, f.Entry.Level, f.Entry.Surface, f.Title(), f.Detail(), f.Trial())
}

// Expect compares a result with the archive's, or on update saves it there.
func (c *Change) Expect(t testing.TB, got string, update bool) {
	t.Helper()
	if !update {
		require.Equal(t, c.Want, got)
		return
	}
	archive, err := txtar.ParseFile(c.path)
	require.NoError(t, err)
	archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool { return file.Name == "want" })
	if got != "" {
		archive.Files = append(archive.Files, txtar.File{Name: "want", Data: []byte(got)})
	}
	require.NoError(t, os.WriteFile(c.path, txtar.Format(archive), 0o644))
}

// Edited is a change from the head to what edit makes of each of its files.
func (c *Change) Edited(edit func(name, text string) (newName, newText string)) *Change {
	edited := &Change{Name: c.Name, base: fstest.MapFS{}, head: fstest.MapFS{}}
	for _, name := range slices.Sorted(maps.Keys(c.head)) {
		text := string(c.head[name].Data)
		if newName, newText := edit(name, text); newName == name {
			edited.put(name, text, newText)
		} else {
			edited.put(name, text, "")
			edited.put(newName, "", newText)
		}
	}
	return edited
}

// Sides visits the two texts of each changed file.
func (c *Change) Sides(visit func(name, before, after string)) {
	text := func(file *fstest.MapFile) string {
		if file == nil {
			return ""
		}
		return string(file.Data)
	}
	for _, name := range c.changed {
		visit(name, text(c.base[name]), text(c.head[name]))
	}
}

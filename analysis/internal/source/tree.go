// Package source parses the files of one commit on demand, and only once.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"sync"

	"github.com/org/dtplan-action/internal/syntax"
	"github.com/org/dtplan-action/internal/textfile"
)

// MaxFileSize is the largest file that is read.
const MaxFileSize = 4 << 20

// Tree is one side of a change. It is safe for concurrent use if its file system is.
type Tree struct {
	// FS holds the files.
	FS fs.FS

	ctx   context.Context
	twin  *Tree
	same  func(file string) bool
	files sync.Map // path → func() (*syntax.File, error)
}

// Open reads from files until ctx ends.
func Open(ctx context.Context, files fs.FS) *Tree {
	return &Tree{FS: files, ctx: ctx}
}

// OpenPair opens both sides of a change. Files outside changed are read and parsed once, from the head.
func OpenPair(ctx context.Context, base, head fs.FS, changed []string) (before, after *Tree) {
	differs := map[string]bool{}
	for _, file := range changed {
		differs[file] = true
	}
	before, after = Open(ctx, base), Open(ctx, head)
	after.same = func(file string) bool { return !differs[file] }
	before.twin, before.same = after, after.same
	return before, after
}

// IsBase reports whether the tree is the earlier side of a change.
func (t *Tree) IsBase() bool { return t.twin != nil }

// Text returns a file as UTF-8 with LF line ends. It is not cached.
func (t *Tree) Text(file string) ([]byte, error) {
	if err := t.ctx.Err(); err != nil {
		return nil, err
	}
	if t.twin != nil && t.same(file) {
		return t.twin.Text(file)
	}
	opened, err := t.FS.Open(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return textfile.Read(opened, MaxFileSize)
}

// File returns a parsed source file. The error for one that is absent is fs.ErrNotExist.
func (t *Tree) File(file string) (*syntax.File, error) {
	if t.twin != nil && t.same(file) {
		return t.twin.File(file)
	}
	load, _ := t.files.LoadOrStore(file, sync.OnceValues(func() (*syntax.File, error) { return t.Parse(file) }))
	return load.(func() (*syntax.File, error))()
}

// Parse is File without the cache, for a pass over more files than should stay in memory.
func (t *Tree) Parse(file string) (*syntax.File, error) {
	text, err := t.Text(file)
	if err != nil {
		return nil, err
	}
	parse := syntax.Parse
	if t.same != nil && (t.IsBase() || t.same(file)) {
		// A change's plan reads few functions of these, and reports no syntax error of theirs.
		parse = syntax.Outline
	}
	parsed, err := parse(t.ctx, file, text)
	if err != nil {
		return nil, err
	}
	if err := checkSize(parsed); err != nil {
		return nil, err
	}
	return parsed, nil
}

// Package returns a folder's source files in one language, by name, without tests and files that do not parse.
func (t *Tree) Package(dir string, language syntax.Language) ([]*syntax.File, error) {
	return t.folder(dir, language, false)
}

// Tests is like Package, but returns the folder's test files.
func (t *Tree) Tests(dir string, language syntax.Language) ([]*syntax.File, error) {
	return t.folder(dir, language, true)
}

func (t *Tree) folder(dir string, language syntax.Language, tests bool) ([]*syntax.File, error) {
	entries, err := fs.ReadDir(t.FS, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("listing %s: %w", dir, err)
	}
	var files []*syntax.File
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if !entry.Type().IsRegular() || syntax.LanguageOf(name) != language || syntax.IsTest(name) != tests {
			continue
		}
		if file, err := t.File(name); err == nil {
			files = append(files, file)
		}
	}
	return files, t.ctx.Err()
}

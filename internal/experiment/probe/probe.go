// Package probe measures whether lines run. A probe is a statement, put into a copy of the source, that makes a folder.
// That needs nothing of the test runner, works in child processes, and orders no goroutines, so it hides no data race.
package probe

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Set is the probes of one scratch copy.
type Set struct {
	// Files holds the sources with their probes, by path from the repository root.
	Files map[string][]byte

	dir string
	// places numbers the lines, and placed says which of them have a probe.
	places []report.Place
	placed map[report.Place]bool
}

// New returns an empty set, whose probes leave their marks in a new folder under parent.
func New(parent string) (*Set, error) {
	dir, err := os.MkdirTemp(parent, "ran")
	return &Set{Files: map[string][]byte{}, dir: dir, placed: map[report.Place]bool{}}, err
}

// Add puts probes at those of a file's lines that lie in a function. A file that does not parse gets none.
func (s *Set) Add(ctx context.Context, file string, src []byte, lines []int) {
	code, marks := map[int]string{}, map[int]int{}
	for _, line := range lines {
		marks[line] = len(s.places)
		code[line] = s.statement(syntax.LanguageOf(file), marks[line])
		s.places = append(s.places, report.Place{File: file, Line: line})
	}
	probed, placed, err := syntax.Insert(ctx, file, src, code)
	if err != nil || len(placed) == 0 {
		return
	}
	isGo := syntax.LanguageOf(file) == syntax.Go
	if isGo {
		set := token.NewFileSet()
		clause, err := parser.ParseFile(set, file, src, parser.PackageClauseOnly)
		if err != nil {
			return
		}
		probed = slices.Insert(probed, set.PositionFor(clause.Name.End(), false).Offset, []byte(`; import dtplansyscall "syscall"`)...)
	}
	for _, line := range placed {
		if s.placed[report.Place{File: file, Line: line}] = true; isGo {
			probed = fmt.Appendf(probed, goProbe, marks[line], s.path(marks[line]))
		}
	}
	s.Files[file] = probed
}

// A write to a file, a lock or an atomic would tell the race detector that one goroutine came after another.
const goProbe = `
var dtplanSeen%[1]d bool

//go:norace
func dtplanRan%[1]d() {
	if !dtplanSeen%[1]d {
		dtplanSeen%[1]d = true
		_ = dtplansyscall.Mkdir(%[2]q, 0700)
	}
}
`

func (s *Set) path(mark int) string {
	return filepath.ToSlash(filepath.Join(s.dir, strconv.Itoa(mark)))
}

func (s *Set) statement(language syntax.Language, mark int) string {
	switch path := s.path(mark); language {
	case syntax.Go:
		return fmt.Sprintf("dtplanRan%d()", mark)
	case syntax.Rust:
		return fmt.Sprintf("let _ = ::std::fs::create_dir(%q)", path)
	case syntax.Python:
		// Tests mock the functions of os and the built-in open, and seldom these. It makes a file, which serves as well.
		return fmt.Sprintf(`__import__(__import__("os").name).access(%[1]q, 0) or __import__("_io").open(%[1]q, "a").close()`, path)
	default:
		// In a string it passes any type checker, and it works in a module of either kind.
		return fmt.Sprintf("Function(%q)()", fmt.Sprintf(`process.getBuiltinModule("fs").mkdirSync(%q, {recursive: true})`, path))
	}
}

// Drop takes a file's probes out again, and reports whether it had any.
func (s *Set) Drop(file string) bool {
	_, had := s.Files[file]
	delete(s.Files, file)
	return had
}

// Has reports whether a line has a probe.
func (s *Set) Has(place report.Place) bool { return s.placed[place] && s.Files[place.File] != nil }

// Take returns the lines that have run since the last call.
func (s *Set) Take() []report.Place {
	var ran []report.Place
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if mark, err := strconv.Atoi(entry.Name()); err == nil && mark >= 0 && mark < len(s.places) {
			ran = append(ran, s.places[mark])
		}
		_ = os.Remove(filepath.Join(s.dir, entry.Name()))
	}
	return ran
}

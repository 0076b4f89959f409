package skeleton

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// fixture is a small system with one bug. Its archive starts with "key: value" lines that describe the finding and
// what to expect. A line of source that ends in the comment "bug" is only in the broken version, one that ends in
// "fix" only in the correct one, and "here" marks the evidence where no broken line does.
type fixture struct {
	name     string
	says     map[string]string
	bug, fix files
	base     files
	fills    map[string]string
	evidence report.Place
}

type files map[string]string

var lineMark = regexp.MustCompile(`\s*(?://|#) (bug|fix|here)\n$`)

func readFixtures(t testing.TB, folder string) []*fixture {
	names, err := filepath.Glob(filepath.Join("testdata", folder, "*.txtar"))
	require.NoError(t, err)
	require.NotEmpty(t, names)
	var all []*fixture
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		require.NoError(t, err)
		f := &fixture{name: filepath.Base(name), says: map[string]string{}, bug: files{}, fix: files{}, base: files{}, fills: map[string]string{}}
		for line := range strings.Lines(string(archive.Comment)) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			f.says[key] = value
		}
		for _, file := range archive.Files {
			f.add(file.Name, string(file.Data))
		}
		all = append(all, f)
	}
	return all
}

func (f *fixture) add(name, text string) {
	if hole, ok := strings.CutPrefix(name, "hole/"); ok {
		f.fills[hole] = text
		return
	}
	if old, ok := strings.CutPrefix(name, "base/"); ok {
		f.base[old] = text
		return
	}
	for line := range strings.Lines(text) {
		mark := ""
		if match := lineMark.FindStringSubmatch(line); match != nil {
			line, mark = strings.TrimSuffix(line, match[0])+"\n", match[1]
		}
		if mark != "fix" {
			f.bug[name] += line
		}
		if mark != "bug" {
			f.fix[name] += line
		}
		if mark == "here" || mark == "bug" && f.evidence.File == "" {
			f.evidence = report.Place{File: name, Line: strings.Count(f.bug[name], "\n")}
		}
	}
}

func (all files) tree(t testing.TB) *source.Tree {
	mapped := fstest.MapFS{}
	for name, text := range all {
		mapped[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return source.Open(t.Context(), mapped)
}

func (all files) save(t *testing.T, dir string) {
	for name, text := range all {
		name = filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

func funcIn(t testing.TB, head *source.Tree, file, name string) *syntax.Func {
	if name == "" {
		return nil
	}
	parsed, err := head.File(file)
	require.NoError(t, err)
	fn := first(parsed.Funcs, func(fn *syntax.Func) bool { return fn.FullName() == name })
	require.NotNil(t, fn, "%s has no %s", file, name)
	return fn
}

func (f *fixture) request(t testing.TB, head *source.Tree) Request {
	return Request{
		Variant: f.says["variant"], Place: f.evidence, Subjects: strings.Fields(f.says["subjects"]),
		Func: funcIn(t, head, f.evidence.File, f.says["func"]), Peer: funcIn(t, head, f.evidence.File, f.says["peer"]),
		Family: f.says["family"], Base: f.base.tree(t), Head: head, Plan: "docs/testing-plans/shop.md", Scenario: "S1",
	}
}

func (f *fixture) generate(t *testing.T, head *source.Tree) Skeleton {
	written, err := Generate(f.request(t, head))
	require.NoError(t, err, f.name)
	require.Equal(t, f.says["holes"], holeNames(written), "the open holes of %s:\n%s", f.name, written.Source)
	return written
}

func holeNames(written Skeleton) string {
	var names []string
	for _, hole := range written.Holes {
		name, _, _ := strings.Cut(hole, ":")
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

var (
	skipLine  = regexp.MustCompile(`(?m)^.*open holes: .*\n`)
	skipValue = regexp.MustCompile(`const skip = ".*"`)
	// rustGuess matches the comments that hold code, and the stub below them.
	rustGuess = regexp.MustCompile(`(?m)^( +)// ((?:let sut|sut\.|true$).*\n)(?: +todo!\(\)\n)?`)
)

// fill does what an author may: replace open holes, keep the guesses in the others, and remove the skip.
func (f *fixture) fill(t *testing.T, written Skeleton) string {
	text := skipLine.ReplaceAllString(skipValue.ReplaceAllString(written.Source, `const skip = ""`), "")
	text = rustGuess.ReplaceAllString(text, "$1$2")
	for hole, code := range f.fills {
		region := regexp.MustCompile(`(?m)^([ \t]*)(?://|#) TODO\(` + hole + `\).*\n(?:.+\n)*`).FindStringSubmatch(text)
		require.NotNil(t, region, "%s has no open hole %q", f.name, hole)
		indented := region[1] + strings.ReplaceAll(strings.TrimSpace(code), "\n", "\n"+region[1]) + "\n"
		text = strings.Replace(text, region[0], indented, 1)
	}
	return text
}

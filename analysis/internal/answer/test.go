package answer

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

const longestTest, longestHeader = 40_000, 1000

var (
	errPath   = errors.New("its path is not that of a test of this project")
	errLength = errors.New("it is too long")
	errName   = errors.New("it lacks the test that it names")
)

var (
	// No part may start with a dot or a dash, and so be hidden, climb out, or pass for a flag.
	plainPath = regexp.MustCompile(`^(\w[\w.-]*/)*\w[\w.-]*$`)
	// A runner loads conftest.py, setup.ts or mod.rs for other tests too, so a file must be named as a test case is.
	caseName = regexp.MustCompile(`^test_\w+\.\w+$|\w[_.](test|spec)s?\.\w+$|[a-z0-9](Tests?|IT|Spec)\.\w+$`)
	rustCase = regexp.MustCompile(`(^|/)tests/\w+\.rs$`)
)

// CheckTest says in a clause why a test is not safe to save, wherever it came from. That repeats nothing of the test.
// A stock skeleton has no name.
func CheckTest(t report.ProposedTest) error {
	switch name := path.Base(t.File); {
	case !plainPath.MatchString(t.File) || source.Foreign(t.File), !caseName.MatchString(name) && (!rustCase.MatchString(t.File) || name == "mod.rs"):
		return errPath
	case len(t.Source) > longestTest+longestHeader:
		return errLength
	// What a reviewer is shown must be all that runs.
	case strings.ContainsFunc(strings.ReplaceAll(t.Source, "\r\n", "\n")+t.Name+t.Control, unseen):
		return errors.New("it holds control characters")
	case t.Name != "" && !names(t.Source, t.Name):
		return errName
	}
	return nil
}

// test returns a test that is safe to save, or says why it is not.
func (c *checker) test(t report.ProposedTest) (*report.ProposedTest, string) {
	t.File = strings.TrimPrefix(t.File, "./")
	switch err := CheckTest(t); {
	case !c.amongTests(t.File), errors.Is(err, errPath):
		return nil, errPath.Error()
	case c.taken(t.File):
		return nil, "its file exists already"
	case len(t.Source) > longestTest:
		return nil, errLength.Error()
	case err != nil:
		return nil, err.Error()
	case t.Name == "":
		return nil, errName.Error()
	}
	if t.Source = strings.ReplaceAll(t.Source, "\r\n", "\n"); !names(t.Source, t.Control) || t.Control == t.Name {
		t.Control = ""
	}
	return &t, ""
}

func unseen(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// names takes a test's name as its runner prints it, as in TestPool/cancel, TestPool::test_cancel or "pool cancels".
func names(text, name string) bool {
	parts := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	return len(parts) > 0 && len(name) <= longestTitle && !strings.ContainsAny(name, "\n\t") &&
		slices.ContainsFunc([]string{parts[0], parts[len(parts)-1]}, func(part string) bool { return strings.Contains(text, part) })
}

// amongTests reports whether a file would lie beside code in its language, or in a folder for tests of a project that
// has such code.
func (c *checker) amongTests(file string) bool {
	dir := path.Dir(file)
	forTests := source.KindOf(path.Join(dir, "x")) == source.Support
	return slices.ContainsFunc(c.paths, func(other string) bool {
		role := listing.RoleOf(other)
		return (forTests || path.Dir(other) == dir) && sameLanguage(file, other) && (role == listing.Source || role == listing.Test)
	}) && listing.RoleOf("x"+path.Ext(file)) == listing.Source
}

func sameLanguage(a, b string) bool {
	return path.Ext(a) == path.Ext(b) || syntax.LanguageOf(a) != "" && syntax.LanguageOf(a) == syntax.LanguageOf(b)
}

// taken ignores case, as many disks do. A file that --write saved from this very answer is no obstacle.
func (c *checker) taken(file string) bool {
	same := func(other string) bool { return strings.EqualFold(other, file) }
	if slices.ContainsFunc(c.tests, same) {
		return true
	}
	if c.files.Base != nil {
		if _, err := fs.Stat(c.files.Base.FS, file); !errors.Is(err, fs.ErrNotExist) {
			return true
		}
	}
	at := slices.IndexFunc(c.paths, same)
	if at < 0 {
		return false
	}
	text, _ := c.files.Head.Text(c.paths[at]) // A file that cannot be read is not ours.
	return !listing.FromModel(file, text)
}

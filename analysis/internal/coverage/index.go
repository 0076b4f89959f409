// Package coverage says what is certain about a project's tests. It runs nothing and follows no call beyond a test's own
// helpers, so it tells what a test's text holds, and never that no test reaches some code.
package coverage

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/syntax"
)

// Index holds the tests that have been read. It is not safe for concurrent use.
type Index struct {
	head *source.Tree
	// files lists the head's files.
	files func() []string
	// tests is in the order of reading, and byCall lists them by the names that they call.
	tests  []*Test
	byCall map[string][]*Test
	byFunc map[*syntax.Func]*Test
	read   map[string]bool
	// helpers holds the functions of test files that are no tests, by folder and name.
	helpers    map[string]map[string][]*syntax.Func
	facts      map[*syntax.Func]*facts
	nameTraits map[string]trait
	// change is nil for a project.
	change *changeTests
}

// changeTests is what a change does to the tests.
type changeTests struct {
	base  *source.Tree
	paths []string
	// own holds the tests that it adds or edits, once loaded is set.
	own    []*Test
	loaded bool
	// touched means that it changes something that may serve a test, and opaque that not all of that is in own.
	touched, opaque bool
}

func newIndex(head *source.Tree) *Index {
	return &Index{
		head: head, byCall: map[string][]*Test{}, byFunc: map[*syntax.Func]*Test{}, read: map[string]bool{},
		helpers: map[string]map[string][]*syntax.Func{}, facts: map[*syntax.Func]*facts{}, nameTraits: map[string]trait{},
	}
}

// OfProject reads the tests in all the files.
func OfProject(head *source.Tree, files []string) *Index {
	x := newIndex(head)
	x.files = func() []string { return files }
	x.load(files, func(*syntax.Func) bool { return true })
	return x
}

// OfChange reads nothing until it is asked. paths lists every changed file, and files lists the head's.
func OfChange(base, head *source.Tree, paths []string, files func() []string) *Index {
	x := newIndex(head)
	x.files, x.change = files, &changeTests{base: base, paths: paths}
	return x
}

// load indexes the wanted tests of some files. A file that cannot be parsed has none.
func (x *Index) load(files []string, wanted func(*syntax.Func) bool) {
	var parsed []*syntax.File
	for _, name := range files {
		if file, err := x.head.File(name); err == nil {
			parsed = append(parsed, file)
			x.addHelpers(file)
		}
	}
	for _, file := range parsed {
		for _, f := range file.Funcs {
			if f.Test && x.byFunc[f] == nil && wanted(f) {
				x.add(f)
			}
		}
	}
}

func (x *Index) addHelpers(file *syntax.File) {
	folder := path.Dir(file.Path)
	if x.read[file.Path] || !file.Test {
		return
	}
	x.read[file.Path] = true
	if x.helpers[folder] == nil {
		x.helpers[folder] = map[string][]*syntax.Func{}
	}
	for _, f := range file.Funcs {
		if !f.Test {
			x.helpers[folder][calledAs(f)] = append(x.helpers[folder][calledAs(f)], f)
		}
	}
}

// mayTest is generous, since it backs the statement that a change touches no test.
var mayTest = regexp.MustCompile(`(?i)test|spec|e2e|fixture|mock|fuzz|integration|\.feature$`)

// loadChange compares the changed test files with the base's. A test that was only moved or renamed is not the change's.
func (x *Index) loadChange() {
	c := x.change
	if c.loaded {
		return
	}
	c.loaded = true
	var files []string
	bodies, sizes := map[shape]bool{}, map[string]int{}
	for _, name := range c.paths {
		isTest := source.KindOf(name) == source.Test
		c.touched = c.touched || isTest || mayTest.MatchString(name)
		// Rust keeps unit tests in the source file itself.
		if !isTest && syntax.LanguageOf(name) != syntax.Rust {
			c.opaque = c.opaque || mayTest.MatchString(name)
			continue
		}
		if file, err := x.head.File(name); err != nil || file.Partial {
			c.opaque = true
		}
		files = append(files, name)
		if file, err := c.base.File(name); err == nil {
			for _, f := range file.Funcs {
				was := shapeOf(f)
				bodies[was], sizes[f.FullName()] = true, was.size
			}
		}
	}
	x.load(files, func(f *syntax.Func) bool { return !bodies[shapeOf(f)] })
	for _, t := range x.tests {
		before, existed := sizes[t.Func.FullName()]
		t.changed, t.grown = true, !existed || shapeOf(t.Func).size >= before+newCase
	}
	c.own, c.touched = slices.Clone(x.tests), c.touched || len(x.tests) > 0
}

// mostNear bounds the older test files that a change's plan parses for one function.
const mostNear = 2

// near returns the files of f's older tests: those that are named after its own, and hold a word.
func (x *Index) near(f *syntax.Func, word string) []string {
	var near []string
	if f.File.Language == syntax.Rust {
		near = append(near, f.File.Path)
	}
	subject := subjectOf(f.File.Path)
	for _, file := range x.files() {
		if len(near) == mostNear || !syntax.IsTest(file) || subjectOf(file) != subject || !sameLanguage(syntax.LanguageOf(file), f.File.Language) {
			continue
		}
		if f.File.Language == syntax.Go && path.Dir(file) != path.Dir(f.File.Path) {
			continue
		}
		if text, err := x.head.Text(file); err == nil && bytes.Contains(text, []byte(word)) {
			near = append(near, file)
		}
	}
	return near
}

// subjectOf is "rate limit" for rate_limit.py, test_rate_limit.py and RateLimitTest.java.
func subjectOf(file string) string {
	words := phrase.Words(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "test" || word == "tests" || word == "spec" }), " ")
}

func sameLanguage(a, b syntax.Language) bool {
	script := func(l syntax.Language) bool { return l == syntax.JavaScript || l == syntax.TypeScript }
	return a == b || script(a) && script(b)
}

// Calling returns the tests that call something by f's name, themselves or in a helper. The change's own come first, and
// then those that are named after f.
func (x *Index) Calling(f *syntax.Func) []*Test {
	if x.change != nil {
		x.loadChange()
		x.load(x.near(f, calledAs(f)), func(test *syntax.Func) bool { return x.factsOf(test).calls[calledAs(f)] })
	}
	tests := slices.DeleteFunc(slices.Clone(x.byCall[calledAs(f)]), func(t *Test) bool { return !t.Calls(f) })
	rank := func(t *Test) int {
		switch {
		case t.changed:
			return 0
		case t.namedAfter(f):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(tests, func(a, b *Test) int { return rank(a) - rank(b) })
	return tests
}

// Example returns a test whose set-up a new test of f can follow, or nil. It calls f, or stands in the file that is
// named after f's.
func (x *Index) Example(f *syntax.Func) *syntax.Func {
	if tests := x.Calling(f); len(tests) > 0 {
		return tests[0].Func
	}
	for _, name := range x.near(f, f.Owner) {
		file, err := x.head.File(name)
		if err != nil {
			continue
		}
		for _, test := range file.Funcs {
			if test.Test && !skips(test) && !isSkeleton(file) {
				return test
			}
		}
	}
	return nil
}

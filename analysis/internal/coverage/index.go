// Package coverage finds the tests that reach a function, and judges whether they exercise a risk.
// It follows calls by name and runs nothing, so it errs towards saying that a function is reached.
package coverage

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// newCase is how many nodes an edited test must gain to count as testing something new.
const newCase = 20

// Test is a test case with all that its helpers do.
type Test struct {
	Func *syntax.Func
	// Changed marks a test that the change adds or edits.
	Changed bool

	facts
	// own leaves out the helpers.
	own *facts
	// grown marks a test that is new, or has gained more than a new argument or name.
	grown   bool
	skipped bool
}

// Index holds the tests of some files. It is not safe for concurrent use.
type Index struct {
	// Tests is in the order of the files.
	Tests []*Test

	head       *source.Tree
	facts      map[*syntax.Func]*facts
	nameTraits map[string]trait
	byFunc     map[*syntax.Func]*Test
	// byCall lists tests by the names that they call, and byStem by the words of their own.
	byCall, byStem map[string][]*Test
	graphs         map[folderKey]*graph
	reaches        map[*syntax.Func][]Reach
}

type folderKey struct {
	dir      string
	language syntax.Language
}

func folderOf(file *syntax.File) folderKey {
	// The two are mixed freely in one folder.
	if file.Language == syntax.JavaScript {
		return folderKey{path.Dir(file.Path), syntax.TypeScript}
	}
	return folderKey{path.Dir(file.Path), file.Language}
}

// NewIndex reads the tests in files of the head. One that cannot be parsed has none.
func NewIndex(head *source.Tree, files []string) *Index {
	x := &Index{
		head: head, facts: map[*syntax.Func]*facts{}, nameTraits: map[string]trait{}, byCall: map[string][]*Test{},
		byFunc: map[*syntax.Func]*Test{}, graphs: map[folderKey]*graph{}, reaches: map[*syntax.Func][]Reach{},
	}
	var parsed []*syntax.File
	helpers := map[folderKey]map[string][]*syntax.Func{}
	for _, name := range files {
		file, err := head.File(name)
		if err != nil {
			continue
		}
		parsed = append(parsed, file)
		if helpers[folderOf(file)] == nil {
			helpers[folderOf(file)] = map[string][]*syntax.Func{}
		}
		for _, f := range file.Funcs {
			if name := calledAs(f); file.Test && !f.Test {
				helpers[folderOf(file)][name] = append(helpers[folderOf(file)][name], f)
			}
		}
	}
	for _, file := range parsed {
		for _, f := range file.Funcs {
			if f.Test {
				x.add(f, helpers[folderOf(file)])
			}
		}
	}
	return x
}

func calledAs(f *syntax.Func) string {
	if f.Constructor {
		return f.Owner
	}
	return f.Name
}

// hooks run around every test of their suite.
var hooks = strings.Fields(`beforeEach beforeAll before setUp setup setup_method asyncSetUp SetupTest SetupSuite
	afterEach afterAll after tearDown teardown teardown_method asyncTearDown TearDownTest`)

func (x *Index) add(f *syntax.Func, helpers map[string][]*syntax.Func) {
	own := x.factsOf(f)
	t := &Test{Func: f, own: own, skipped: skips(f), facts: facts{calls: map[string]bool{}, names: map[string]bool{}, titles: own.titles}}
	queue, seen := []*syntax.Func{f}, map[*syntax.Func]bool{}
	visit := func(helper *syntax.Func) {
		if !seen[helper] {
			seen[helper], queue = true, append(queue, helper)
		}
	}
	for _, name := range hooks {
		for _, helper := range helpers[name] {
			if helper.File == f.File && strings.HasPrefix(f.Owner, helper.Owner) {
				visit(helper)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		found := x.factsOf(queue[0])
		t.add(found)
		for name := range found.names {
			for _, helper := range helpers[name] {
				// Only Go shares helpers across a folder; pytest does so for conftest.py.
				shared := helper.File == queue[0].File || f.File.Language == syntax.Go || !hasTests(helper.File)
				if shared && (helper.Owner == "" || found.calls[name] && len(helpers[name]) == 1) {
					visit(helper)
				}
			}
		}
	}
	x.Tests, x.byFunc[f] = append(x.Tests, t), t
	if t.skipped {
		return
	}
	for name := range t.calls {
		x.byCall[name] = append(x.byCall[name], t)
	}
}

func hasTests(file *syntax.File) bool {
	return slices.ContainsFunc(file.Funcs, func(f *syntax.Func) bool { return f.Test })
}

// MarkChanged compares the tests in the changed files with the base's. One that was only moved or renamed is unchanged.
func (x *Index) MarkChanged(base *source.Tree, changed []string) {
	differs, bodies, sizes := map[string]bool{}, map[shape]bool{}, map[string]int{}
	for _, name := range changed {
		differs[name] = true
		if !syntax.IsTest(name) && syntax.LanguageOf(name) != syntax.Rust {
			continue
		}
		if file, err := base.File(name); err == nil {
			for _, f := range file.Funcs {
				bodies[shapeOf(f)], sizes[f.FullName()] = true, shapeOf(f).size
			}
		}
	}
	for _, t := range x.Tests {
		if differs[t.Func.File.Path] {
			now := shapeOf(t.Func)
			before, existed := sizes[t.Func.FullName()]
			t.Changed = !bodies[now]
			t.grown = t.Changed && (!existed || now.size >= before+newCase)
		}
	}
}

// Name is how the test is known to its author.
func (t *Test) Name() string {
	if strings.Contains(t.Func.Name, " ") || t.Func.File.Language == syntax.Python {
		return t.Func.Name
	}
	return t.Func.FullName()
}

func (t *Test) has(wanted trait) bool { return t.traits&wanted != 0 }

var integrationPath = regexp.MustCompile(`(?i)(^|[/_.-])(integration|e2e|functional|acceptance|system.?tests?|features)[/_.-]|IT\.java$`)

// Describe gives the test's row in a plan, without an id and what it reaches.
func (t *Test) Describe() report.ExistingTest {
	row := report.ExistingTest{
		Name: t.Name(), Source: report.Place{File: t.Func.File.Path, Line: t.Func.Line}, Kind: "unit", Oracle: "none found",
		Concurrent: t.has(concurrent), Faults: t.has(faulty), Changed: t.Changed,
	}
	switch attributes := strings.Join(t.Func.Attributes, " "); {
	case strings.HasPrefix(t.Func.Name, "Fuzz"):
		row.Kind = "fuzz"
	case t.has(generated), strings.Contains(attributes, "given("), strings.Contains(attributes, "Property"):
		row.Kind = "property"
	case t.has(served), integrationPath.MatchString(t.Func.File.Path):
		row.Kind = "integration"
	}
	switch {
	case t.skipped:
		row.Oracle = "skipped"
	case t.has(historyChecked):
		row.Oracle = "history checker"
	case t.has(golden):
		row.Oracle = "recorded output"
	case t.has(asserts):
		row.Oracle = "assertions"
	}
	return row
}

// Inventory counts the tests by folder.
func (x *Index) Inventory() []report.TestGroup {
	groups := map[string]report.TestGroup{}
	count := map[bool]int{true: 1}
	for _, t := range x.Tests {
		folder := path.Dir(t.Func.File.Path)
		g := groups[folder]
		groups[folder] = report.TestGroup{
			Folder: folder, Tests: g.Tests + 1, Concurrent: g.Concurrent + count[t.has(concurrent)],
			Faults: g.Faults + count[t.has(faulty)], Unchecked: g.Unchecked + count[!t.has(asserts|golden)],
		}
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b report.TestGroup) int { return cmp.Compare(a.Folder, b.Folder) })
}

// mostDistant bounds the test files outside a function's folder that a change's plan reads for it.
const mostDistant = 12

var layoutWords = setOf(`test tests spec src main java lib pkg internal go py js ts rs index mod init unit`)

// Near picks, among a repository's test files, those that may test the sources: the ones beside them, and those with a
// like path. Reading them all would make a small change in a large project cost as much as the project.
func Near(tests, sources []string) []string {
	picked, byWord, byFolder := map[string]bool{}, map[string][]string{}, map[string][]string{}
	for _, test := range tests {
		byFolder[path.Dir(test)] = append(byFolder[path.Dir(test)], test)
		for word := range pathWords(test) {
			byWord[word] = append(byWord[word], test)
		}
	}
	for _, file := range sources {
		// Rust keeps unit tests in the source file itself.
		picked[file] = true
		others := tests
		if len(tests) > mostDistant {
			others = likeliest(file, byWord)
		}
		for _, test := range slices.Concat(byFolder[path.Dir(file)], others) {
			picked[test] = true
			if shared := path.Join(path.Dir(test), "conftest.py"); slices.Contains(byFolder[path.Dir(test)], shared) {
				picked[shared] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(picked))
}

func likeliest(file string, byWord map[string][]string) []string {
	scores, own := map[string]int{}, pathWords(path.Base(file))
	for word := range pathWords(file) {
		for _, test := range byWord[word] {
			if path.Dir(test) == path.Dir(file) || syntax.LanguageOf(test) == syntax.Go && !own[word] {
				continue
			}
			// A rare word tells more, and so does one of the file's own name.
			scores[test] += 1 + 1000/len(byWord[word])
			if own[word] {
				scores[test] += 1000
			}
		}
	}
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(scores[b]-scores[a], cmp.Compare(a, b)) })
	return ranked[:min(len(ranked), mostDistant)]
}

func pathWords(file string) map[string]bool {
	words := map[string]bool{}
	for _, word := range phrase.Words(file) {
		if !layoutWords[word] {
			words[phrase.Stem(word)] = true
		}
	}
	return words
}

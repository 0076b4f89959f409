package coverage

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// newCase is how many nodes an edited test must gain to count as testing something new.
const newCase = 20

// Test is a test case with all that its helpers do.
type Test struct {
	Func *syntax.Func

	facts *facts
	// title holds the words of its name, its suite's and its subtests'.
	title []string
	// changed marks a test that the change adds or edits, and grown one that is new or has gained more than an argument.
	changed, grown bool
	skipped        bool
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

func (x *Index) add(f *syntax.Func) {
	t := &Test{Func: f, skipped: skips(f), facts: newFacts()}
	t.title = phrase.Words(f.FullName() + " . " + strings.Join(x.factsOf(f).titles, " . "))
	helpers := x.helpers[path.Dir(f.File.Path)]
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
		t.facts.add(found)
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
	x.tests, x.byFunc[f] = append(x.tests, t), t
	if t.skipped {
		return
	}
	for name := range t.facts.calls {
		x.byCall[name] = append(x.byCall[name], t)
	}
}

func hasTests(file *syntax.File) bool {
	return slices.ContainsFunc(file.Funcs, func(f *syntax.Func) bool { return f.Test })
}

// Libraries have methods of these names too, so the name alone does not tell whose is called.
var everyday = setOf(`get set put add remove delete close open read write start stop run next len size string error lock unlock wait done send reset clear
	push pop append update load store init new flush sync name cancel join keys values items has contains apply call execute`)

func isEveryday(name string) bool { return everyday[strings.ToLower(name)] }

// Calls reports whether the test calls something by f's name, and can mean f by it.
func (t *Test) Calls(f *syntax.Func) bool {
	file := t.Func.File
	switch {
	case !t.facts.calls[calledAs(f)], !sameLanguage(file.Language, f.File.Language):
		return false
	case f.File.Language == syntax.Go && path.Dir(file.Path) != path.Dir(f.File.Path) && (!f.Exported || file.Imports[f.File.Package] == ""):
		return false
	}
	return !isEveryday(calledAs(f)) || t.namedAfter(f) || f.Owner != "" && (t.facts.names[f.Owner] || t.facts.calls["New"+f.Owner])
}

func (t *Test) namedAfter(f *syntax.Func) bool {
	return phrase.NewSet(strings.Join(phrase.Words(calledAs(f)), " ")).In(t.title)
}

// Name is how the test is known to its author.
func (t *Test) Name() string {
	if strings.Contains(t.Func.Name, " ") || t.Func.File.Language == syntax.Python {
		return t.Func.Name
	}
	return t.Func.FullName()
}

func (t *Test) has(wanted trait) bool { return t.facts.traits&wanted != 0 }

var integrationPath = regexp.MustCompile(`(?i)(^|[/_.-])(integration|e2e|functional|acceptance|system.?tests?|features)[/_.-]|IT\.java$`)

// Describe gives the test's row in a plan, without an id and what it reaches.
func (t *Test) Describe() report.ExistingTest {
	row := report.ExistingTest{
		Name: t.Name(), Source: report.Place{File: t.Func.File.Path, Line: t.Func.Line}, Kind: report.Unknown, Oracle: report.Unknown,
		Concurrent: t.has(concurrent), Faults: t.has(faulty), Changed: t.changed,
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
	for _, t := range x.tests {
		folder := path.Dir(t.Func.File.Path)
		g := groups[folder]
		g.Folder = folder
		g.Tests++
		if t.has(concurrent) {
			g.Concurrent++
		}
		if t.has(faulty) {
			g.Faults++
		}
		if !t.has(asserts | golden) {
			g.Unchecked++
		}
		groups[folder] = g
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b report.TestGroup) int { return cmp.Compare(a.Folder, b.Folder) })
}

package coverage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Question asks what the tests do about a risk in a function.
type Question struct {
	// Func is nil outside any function. Peer, if set, must be called by the same test.
	Func, Peer *syntax.Func
	// Trigger is what a test must do to meet the risk at all.
	Trigger string
	// Aim holds the phrases by which a test's name shows that it is meant for the risk.
	Aim phrase.Set
	// Stems holds the telling words of the promise that is asked about, if it is about one.
	Stems []string
}

// Verdict is the answer to a Question. Its text is empty where nothing is certain.
type Verdict struct {
	Status, Gap, Text string
	// Tests holds those that call the function, after the one that covers the risk.
	Tests []*Test
	// Untested means that the change is certain to bring no test of the risk.
	Untested bool
}

// Judge answers a question.
func (x *Index) Judge(q Question) Verdict {
	v := Verdict{Status: report.Unknown}
	if q.Func != nil {
		v.Tests = x.Calling(q.Func)
	}
	if len(v.Tests) > 0 {
		v.Status, v.Text = report.PartlyCovered, v.Tests[0].shown()+" calls "+report.Code(calledAs(q.Func))+"."
	}
	if x.change == nil {
		return x.judgeProject(q, v)
	}
	return x.judgeChange(q, v)
}

// judgeChange lets only the change's own tests settle a risk, since the older ones passed without meeting it.
func (x *Index) judgeChange(q Question, v Verdict) Verdict {
	x.loadChange()
	c := x.change
	if at := slices.IndexFunc(c.own, func(t *Test) bool { return t.grown && t.settles(q) }); at >= 0 {
		return covered(v, c.own[at])
	}
	switch gap, text := c.lacks(q); {
	case !c.touched:
		v.Gap, v.Text, v.Untested = report.GapNoTest, "This change touches no test.", true
		if len(v.Tests) == 0 {
			v.Status = report.Uncovered
		}
	case gap != "":
		v.Gap, v.Text, v.Untested = gap, text, true
	case len(v.Tests) > 0 && !v.Tests[0].changed:
		// The change's own tests may reach the function in some other way, so an older one is not worth naming.
		v.Text = ""
	}
	return v
}

// lacks says what none of the change's tests does, if that is certain and the risk needs it.
func (c *changeTests) lacks(q Question) (gap, text string) {
	if q.Func == nil || c.opaque || len(c.own) == 0 {
		return "", ""
	}
	var calling, related []*Test
	for _, t := range c.own {
		if t.Calls(q.Func) {
			calling = append(calling, t)
		}
		if t.Calls(q.Func) || t.namedAfter(q.Func) || t.sharedStems(q.Stems) >= 2 {
			related = append(related, t)
		}
	}
	all := fmt.Sprintf("No test that this change adds or edits (%d in all)", len(c.own))
	switch {
	case q.Trigger == catalog.ByFault && !anyFaults(c.own, q):
		return report.GapNoFault, all + " " + faulting + "."
	case q.Trigger != catalog.ByConcurrency:
	case !anyOverlaps(c.own, q.Func):
		return report.GapNoScale, all + " " + overlapping(q.Func, report.Code(calledAs(q.Func))) + "."
	case len(calling) > 0 && !anyOverlaps(related, q.Func):
		return report.GapNoScale, fmt.Sprintf("No test in this change that calls %s (%d in all) %s.", report.Code(calledAs(q.Func)), len(calling), overlapping(q.Func, "it"))
	}
	return "", ""
}

func (x *Index) judgeProject(q Question, v Verdict) Verdict {
	if q.Func == nil {
		return v
	}
	if at := slices.IndexFunc(v.Tests, func(t *Test) bool { return t.settles(q) }); at >= 0 {
		return covered(v, v.Tests[at])
	}
	name := report.Code(calledAs(q.Func))
	switch mentions := func(t *Test) bool { return t.facts.names[calledAs(q.Func)] }; {
	case len(v.Tests) == 0:
		if q.Func.Exported && !slices.ContainsFunc(x.tests, mentions) {
			v.Status, v.Gap, v.Text = report.Uncovered, report.GapNoTest, "No test names "+name+", though one may reach it through other code."
		}
	case q.Trigger == catalog.ByConcurrency && !anyOverlaps(v.Tests, q.Func):
		v.Gap, v.Text = report.GapNoScale, fmt.Sprintf("No test that calls %s (%d in all) %s.", name, len(v.Tests), overlapping(q.Func, "it"))
	case q.Trigger == catalog.ByFault && !anyFaults(v.Tests, q):
		v.Gap, v.Text = report.GapNoFault, fmt.Sprintf("No test that calls %s (%d in all) %s.", name, len(v.Tests), faulting)
	}
	return v
}

// Stated answers for a claim that a test's own name makes.
func (x *Index) Stated(test *syntax.Func) Verdict {
	t := x.byFunc[test]
	if t == nil || t.skipped {
		return Verdict{Status: report.Uncovered, Gap: report.GapNoTest, Text: "The test that states it is skipped."}
	}
	return covered(Verdict{}, t)
}

func covered(v Verdict, by *Test) Verdict {
	others := slices.DeleteFunc(v.Tests, func(t *Test) bool { return t == by })
	return Verdict{Status: report.Covered, Text: by.shown() + " is named for this case.", Tests: append([]*Test{by}, others...)}
}

func (t *Test) shown() string {
	if t.changed {
		return report.Code(t.Name()) + ", in this change,"
	}
	return report.Code(t.Name())
}

// settles reports whether a test is about the code, brings what the risk needs, and is named for it.
func (t *Test) settles(q Question) bool {
	if t.skipped || q.Func == nil || q.Peer != nil && !t.Calls(q.Peer) {
		return false
	}
	shared := t.sharedStems(q.Stems)
	if !t.Calls(q.Func) && shared < 2 {
		return false
	}
	switch {
	case q.Trigger == catalog.ByConcurrency && !t.runsAlongside(q.Func), q.Trigger == catalog.ByFault && !t.has(faulty):
		return false
	case q.Trigger != catalog.ByConcurrency && !t.has(asserts|golden):
		// Under a race detector and a time-out, a concurrent test needs no assertion.
		return false
	}
	// That a test is named after the function says nothing of what it tries.
	own := phrase.Words(calledAs(q.Func))
	title := slices.DeleteFunc(slices.Clone(t.title), func(word string) bool { return slices.Contains(own, word) })
	return q.Aim.In(title) || isSkeleton(t.Func.File)
}

func (t *Test) sharedStems(stems []string) (shared int) {
	for _, stem := range stems {
		if slices.ContainsFunc(t.title, func(word string) bool { return phrase.Stem(word) == stem }) {
			shared++
		}
	}
	return shared
}

func (t *Test) runsAlongside(f *syntax.Func) bool {
	return t.has(concurrent) && (t.has(spawns) || t.facts.gathered[calledAs(f)] || t.facts.gathered[anyCall])
}

// anyFaults errs towards yes, and faulting says what it did not find.
func anyFaults(tests []*Test, q Question) bool {
	return slices.ContainsFunc(tests, func(t *Test) bool { return t.has(faulty) || q.Aim.In(t.title) })
}

const faulting = "mentions a crash, a restart or an injected fault"

var overlapWords = phrase.List(`concurrent, concurrently, parallel, race, races, racing, simultaneous*, contention, contended`)

// anyOverlaps errs towards yes: a channel, a lock or a word in a name is enough.
func anyOverlaps(tests []*Test, f *syntax.Func) bool {
	return slices.ContainsFunc(tests, func(t *Test) bool {
		return t.runsAlongside(f) || t.has(coordinates) || overlapWords.In(t.title)
	})
}

// overlapping says what anyOverlaps did not find.
func overlapping(f *syntax.Func, name string) string {
	switch f.File.Language {
	case syntax.Go:
		return "has a `go` statement, a channel or a wait group"
	case syntax.JavaScript, syntax.TypeScript:
		return "passes " + name + " to `Promise.all` or the like"
	}
	return "starts a thread or a task itself"
}

// isSkeleton reports whether a plan wrote the file, and so aimed it.
func isSkeleton(file *syntax.File) bool {
	return slices.ContainsFunc(file.Comments[:min(len(file.Comments), 3)], func(c syntax.Comment) bool { return strings.HasPrefix(c.Text, "AUTO-GENERATED from ") })
}

package coverage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Question asks whether tests exercise a risk in a function.
type Question struct {
	// Peer, if set, must be reached by the same test.
	Func, Peer *syntax.Func
	// Trigger is what a test must do to meet the risk at all.
	Trigger string
	// Aim holds the phrases by which a test's name shows that it is meant for the risk.
	Aim phrase.Set
	// Borrowed means that Trigger and Aim are those of a whole surface. The test must then use one of Subjects too.
	Borrowed bool
	Subjects []string
	// AnyAge lets a test from before the change settle the question. It cannot for a risk that the change brings in.
	AnyAge bool
}

// Verdict is the answer to a Question.
type Verdict struct {
	Status, Gap, Text string
	// Reaches holds the tests that the answer rests on, the best first.
	Reaches []Reach
}

// How close a test comes to exercising a risk. Each grade includes those before it.
const (
	distant = iota
	unchecked
	untriggered
	unaimed
	aimed
	settling
)

// Judge answers a question.
func (x *Index) Judge(q Question) Verdict {
	name := report.Code(q.Func.Name)
	reaches := slices.Clone(x.Reaching(q.Func))
	if len(reaches) == 0 {
		v := Verdict{Status: report.Uncovered, Gap: report.GapNoTest, Text: "No test was found that reaches " + name + "."}
		if len(x.Tests) > 0 && (!q.Func.Exported || len(x.graphOf(q.Func.File).callers[q.Func]) > 0) {
			// Tests may well get there, along calls that names do not show.
			v.Text = "No test was found that calls " + name + " itself."
		}
		return v
	}
	grades, near := map[*Test]int{}, 0
	for _, r := range reaches {
		if grades[r.Test] = x.grade(r, q); r.near(q.Func) {
			near++
		}
	}
	slices.SortStableFunc(reaches, func(a, b Reach) int {
		return cmp.Or(grades[b.Test]-grades[a.Test], b.affinity(q.Func)-a.affinity(q.Func))
	})
	best := reaches[0]
	v := Verdict{Status: report.PartlyCovered, Gap: report.GapShallow, Reaches: reaches}
	switch test := report.Code(best.Test.Name()); grades[best.Test] {
	case distant:
		v.Text = distantText(name, best)
	case unchecked:
		v.Gap, v.Text = report.GapWeakOracle, fmt.Sprintf("%s reaches %s, but no assertion was found in it.", test, name)
	case untriggered:
		v.Gap, v.Text = untriggeredText(q, test, near)
		if q.Borrowed {
			// This risk may not need the trigger, so its absence is not worth saying.
			v.Text = closestText(name, test)
		}
	case unaimed:
		v.Text = closestText(name, test)
	case aimed:
		v.Text = fmt.Sprintf("The test closest to %s, %s, was written before this change.", name, test)
		if q.AnyAge {
			v.Gap, v.Text = report.GapNoScale, fmt.Sprintf("%s tries this, but only with a few calls.", test)
		}
	case settling:
		v.Status, v.Gap, v.Text = report.Covered, "", test+" exercises this."
		if !q.AnyAge {
			v.Text = test + ", in this change, exercises this risk."
		}
	}
	return v
}

// near reports whether the test is about f, or only passes through it on its way to something else.
func (r Reach) near(f *syntax.Func) bool {
	own := r.Test.own.calls[calledAs(r.Entry)] || r.Steps == 0 && routeOf(f) != ""
	return own && r.Steps <= 1 || r.Steps <= 3 && r.Test.namedAfter(f) || r.Steps == 0 && r.Test.Changed
}

func (r Reach) affinity(f *syntax.Func) int {
	count := map[bool]int{true: 1}
	return 2*count[r.Test.namedAfter(f)] + count[r.Test.grown]
}

func (t *Test) namedAfter(f *syntax.Func) bool {
	plain := func(name string) string { return strings.Join(phrase.Words(name), "") }
	return strings.Contains(plain(t.Func.FullName()), plain(calledAs(f)))
}

func (x *Index) grade(r Reach, q Question) int {
	t := r.Test
	switch {
	case !r.near(q.Func):
		return distant
	case !t.has(asserts|golden) && (!t.has(concurrent) || q.Trigger != catalog.ByConcurrency):
		// Under a race detector and a time-out, a concurrent test needs no assertion.
		return unchecked
	case q.Trigger == catalog.ByConcurrency && !t.has(concurrent), q.Trigger == catalog.ByFault && !t.has(faulty):
		return untriggered
	case !t.aimsAt(q), q.Peer != nil && !slices.ContainsFunc(x.Reaching(q.Peer), func(peer Reach) bool { return peer.Test == t && peer.near(q.Peer) }):
		return unaimed
	case q.AnyAge && q.Trigger == catalog.ByConcurrency && !t.has(large|generated), !q.AnyAge && !t.grown:
		return aimed
	}
	return settling
}

func (t *Test) aimsAt(q Question) bool {
	// That a test is named after the function says nothing of what it tries.
	title := strings.Replace(t.Func.Name, q.Func.Name, " ", 1) + " . " + strings.Join(t.titles, " . ")
	if !q.Aim.In(phrase.Words(title)) && !isSkeleton(t.Func.File) {
		return false
	}
	return !q.Borrowed || slices.ContainsFunc(q.Subjects, func(subject string) bool { return subject != "" && t.own.names[bareType(subject)] })
}

// isSkeleton reports whether a plan wrote the file, and so aimed it.
func isSkeleton(file *syntax.File) bool {
	return slices.ContainsFunc(file.Comments[:min(len(file.Comments), 3)], func(c syntax.Comment) bool { return strings.HasPrefix(c.Text, "AUTO-GENERATED from ") })
}

func distantText(name string, best Reach) string {
	switch {
	case best.Steps == 0:
		return fmt.Sprintf("Tests reach %s only through their helpers.", name)
	case !best.Entry.Exported:
		return fmt.Sprintf("Tests reach %s only indirectly.", name)
	}
	return fmt.Sprintf("Tests reach %s only indirectly, as through %s.", name, report.Code(calledAs(best.Entry)))
}

func untriggeredText(q Question, test string, count int) (gap, text string) {
	one, many := "was not seen to inject a fault", "were not seen to inject a fault"
	gap = report.GapNoFault
	if q.Trigger == catalog.ByConcurrency {
		gap, one, many = report.GapNoScale, "makes one call at a time", "make one call at a time"
		if unit := map[syntax.Language]string{syntax.Go: "goroutine", syntax.Java: "thread"}[q.Func.File.Language]; unit != "" {
			one, many = "starts no second "+unit, "start no second "+unit
		}
	}
	if count == 1 {
		return gap, fmt.Sprintf("The test closest to %s, %s, %s.", report.Code(q.Func.Name), test, one)
	}
	return gap, fmt.Sprintf("The %d tests closest to %s %s.", count, report.Code(q.Func.Name), many)
}

func closestText(name, test string) string {
	return fmt.Sprintf("The test closest to %s is %s.", name, test)
}

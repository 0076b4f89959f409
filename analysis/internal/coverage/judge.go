package coverage

import (
	"cmp"
	"regexp"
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
	// General means that the finding names a change, and no way in which it goes wrong.
	General bool
	// Stems holds the telling words of the claim that is asked about, if the question is about one.
	Stems []string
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
	reaches := slices.Clone(x.Reaching(q.Func))
	if len(reaches) == 0 {
		return Verdict{Status: report.Uncovered, Gap: report.GapNoTest, Text: unreachedText(q.Func)}
	}
	grades := map[*Test]int{}
	for _, r := range reaches {
		grades[r.Test] = x.grade(r, q)
	}
	// Among tests that are not meant for the risk, the function's own is worth more than one that happens to have the trigger.
	standing := func(r Reach) int {
		if grade := grades[r.Test]; grade != unaimed || r.affinity(q.Func) > 0 {
			return grade
		}
		return untriggered
	}
	slices.SortStableFunc(reaches, func(a, b Reach) int {
		return cmp.Or(standing(b)-standing(a), b.affinity(q.Func)-a.affinity(q.Func))
	})
	grade := grades[reaches[0].Test]
	v := Verdict{Status: report.PartlyCovered, Gap: report.GapShallow, Reaches: reaches, Text: verdictText(q, reaches[0], grade)}
	switch {
	case grade == settling:
		v.Status, v.Gap = report.Covered, ""
	case grade == unchecked:
		v.Gap = report.GapWeakOracle
	case grade == untriggered && q.Trigger == catalog.ByFault:
		v.Gap = report.GapNoFault
	case grade == untriggered, grade == aimed && q.AnyAge:
		v.Gap = report.GapNoScale
	}
	return v
}

// Dedicated reports whether the best test is named after f.
func (v Verdict) Dedicated(f *syntax.Func) bool {
	return len(v.Reaches) > 0 && v.Reaches[0].Test.namedAfter(f)
}

// near reports whether the test is about f, or only passes through it on its way to something else.
func (r Reach) near(f *syntax.Func) bool {
	own := r.Test.own.calls[calledAs(r.Entry)] || r.Steps == 0 && routeOf(f) != ""
	return own && r.Steps <= 1 || r.Steps <= 3 && r.Test.namedAfter(f) || r.Steps == 0 && r.Test.Changed
}

func (r Reach) affinity(f *syntax.Func) int {
	count := map[bool]int{true: 1}
	return 2*count[r.Test.namedAfter(f)] + 3*count[r.Test.grown]
}

func (t *Test) namedAfter(f *syntax.Func) bool {
	return phrase.NewSet(strings.Join(phrase.Words(calledAs(f)), " ")).In(phrase.Words(t.Func.FullName()))
}

func (x *Index) grade(r Reach, q Question) int {
	t := r.Test
	switch {
	case !r.near(q.Func):
		return distant
	case !t.has(asserts|golden) && (!t.has(concurrent) || q.Trigger != catalog.ByConcurrency):
		// Under a race detector and a time-out, a concurrent test needs no assertion.
		return unchecked
	case q.General && t.grown && !q.AnyAge && t.uses(q.Subjects):
		// The change's own test works with the very thing that changed.
		return settling
	case q.Trigger == catalog.ByConcurrency && !t.has(concurrent), q.Trigger == catalog.ByFault && !t.has(faulty):
		return untriggered
	case !t.aimsAt(q), q.Peer != nil && !slices.ContainsFunc(x.Reaching(q.Peer), func(peer Reach) bool { return peer.Test == t && peer.near(q.Peer) }):
		return unaimed
	case q.AnyAge && r.Steps > 0 && !t.namedAfter(q.Func):
		// Among all of a project's tests, one that passes by with a fitting word in its name is chance.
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
	// A short claim says no more than its aim does. A longer one is about a particular case, which the test must name.
	const short = 3
	if len(q.Stems) > short && !slices.ContainsFunc(stemsOf(title), func(stem string) bool {
		return slices.Contains(q.Stems, stem) && !q.Aim.In([]string{stem})
	}) {
		return false
	}
	return !q.Borrowed || slices.ContainsFunc(q.Subjects, func(subject string) bool { return subject != "" && t.own.names[bareType(subject)] })
}

// A name of several words is one that a test does not use by chance.
var compoundName = regexp.MustCompile(`\b_*[A-Za-z][a-z0-9]+([A-Z]|_[a-z])\w+\b\.?`)

// uses reports whether a test names a member or constant that the first of some expressions does.
func (t *Test) uses(subjects []string) bool {
	return len(subjects) > 0 && slices.ContainsFunc(compoundName.FindAllString(subjects[0], -1), func(name string) bool { return t.own.names[name] })
}

// isSkeleton reports whether a plan wrote the file, and so aimed it.
func isSkeleton(file *syntax.File) bool {
	return slices.ContainsFunc(file.Comments[:min(len(file.Comments), 3)], func(c syntax.Comment) bool { return strings.HasPrefix(c.Text, "AUTO-GENERATED from ") })
}

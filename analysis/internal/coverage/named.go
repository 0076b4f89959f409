package coverage

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Own judges a test against the claim that its own name makes.
func (x *Index) Own(test *syntax.Func, q Question) Verdict {
	t := x.byFunc[test]
	if t == nil || t.skipped {
		return Verdict{Status: report.Uncovered, Gap: report.GapNoTest, Text: "The test that states it is skipped."}
	}
	return judgeAlone(t, q)
}

// Named looks for a test of a claim that names no code. Its name must have the aim, and two of the claim's stems.
func (x *Index) Named(stems []string, q Question) Verdict {
	if x.byStem == nil {
		x.byStem = map[string][]*Test{}
		for _, t := range x.Tests {
			for _, word := range slices.Compact(slices.Sorted(slices.Values(phrase.Words(t.Func.FullName())))) {
				x.byStem[phrase.Stem(word)] = append(x.byStem[phrase.Stem(word)], t)
			}
		}
	}
	best := Verdict{Status: report.Uncovered, Gap: report.GapNoTest, Text: "It could not be tied to a function, or to the name of a test."}
	shared := map[*Test]int{}
	for _, stem := range stems {
		for _, t := range x.byStem[stem] {
			if shared[t]++; shared[t] == 2 && !t.skipped && best.Status != report.Covered && q.Aim.In(phrase.Words(t.Func.Name)) {
				best = judgeAlone(t, q)
			}
		}
	}
	return best
}

func judgeAlone(t *Test, q Question) Verdict {
	name := report.Code(t.Name())
	v := Verdict{Status: report.PartlyCovered, Reaches: []Reach{{Test: t}}}
	switch {
	case !t.has(asserts | golden):
		v.Gap, v.Text = report.GapWeakOracle, "No assertion was found in "+name+"."
	case q.Trigger == catalog.ByConcurrency && !t.has(concurrent):
		v.Gap, v.Text = report.GapNoScale, name+" "+lacking(q.Trigger, t.Func.File.Language)+"."
	case q.Trigger == catalog.ByFault && !t.has(faulty):
		v.Gap, v.Text = report.GapNoFault, name+" "+lacking(q.Trigger, t.Func.File.Language)+"."
	default:
		v.Status, v.Text = report.Covered, name+" exercises this."
	}
	return v
}

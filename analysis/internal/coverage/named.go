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

// Named looks for a test of a claim that is tied to no code. Its name must have the aim, and half of the claim's stems
// or three of them. Like names prove little, so the claim is never more than partly covered.
func (x *Index) Named(q Question) Verdict {
	if x.byStem == nil {
		x.byStem = map[string][]*Test{}
		for _, t := range x.Tests {
			for _, stem := range stemsOf(t.Func.Name) {
				x.byStem[stem] = append(x.byStem[stem], t)
			}
		}
	}
	var best *Test
	shared, most := map[*Test]int{}, max(2, min(3, (len(q.Stems)+1)/2))-1
	for _, stem := range q.Stems {
		for _, t := range x.byStem[stem] {
			if shared[t]++; shared[t] > most && !t.skipped && q.Aim.In(phrase.Words(t.Func.Name)) {
				best, most = t, shared[t]
			}
		}
	}
	const untied = "It could not be tied to a function"
	if best == nil {
		return Verdict{Status: report.Uncovered, Gap: report.GapNoTest, Text: untied + ", or to the name of a test."}
	}
	return Verdict{
		Status: report.PartlyCovered, Gap: report.GapShallow, Reaches: []Reach{{Test: best}},
		Text: untied + "; " + report.Code(best.Name()) + " has like words in its name.",
	}
}

func stemsOf(text string) []string {
	stems := phrase.Words(text)
	for i, word := range stems {
		stems[i] = phrase.Stem(word)
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

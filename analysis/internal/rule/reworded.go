package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

// forgetReworded takes out of asked and unasked the questions of a function that may only have been written another way.
func (s *scan) forgetReworded(p *change.Pair) {
	if !p.Both() {
		return
	}
	among := func(set map[question]bool, in *effect.Summary) []question {
		found := slices.DeleteFunc(slices.Concat(questions(in), implied(in)), func(q question) bool { return !set[q] })
		return found[:min(len(found), mostSteps)]
	}
	now, before := among(s.asked, p.Head), among(s.unasked, p.Base)
	s.forgetNamed(s.asked, p.Head, now)
	s.forgetNamed(s.unasked, p.Base, before)
	old := make([][2]change.Topic, len(before))
	for i, q := range before {
		old[i] = topics(p.Base, q)
	}
	for _, q := range now {
		topic := topics(p.Head, q)
		for i, other := range before {
			if topic[0].Adjusts(old[i][0]) || topic[1].Adjusts(old[i][1]) {
				continue
			}
			if topic[0].Rewords(old[i][0]) || topic[1].Rewords(old[i][1]) {
				s.asked[q], s.unasked[other] = false, false
			}
		}
	}
}

// forgetNamed takes out of a set the calls of a function that only one side has, and that asks nothing of its own.
func (s *scan) forgetNamed(set map[question]bool, in *effect.Summary, asked []question) {
	for _, q := range asked {
		call := in.Call(in.Resolve(q))
		if call == nil || call.Callee == nil || s.PairOf(call.Follow()) == nil || s.PairOf(call.Follow()).Both() {
			continue
		}
		if inner := questions(call.Follow()); len(inner) > 0 && !slices.ContainsFunc(inner, func(part question) bool { return set[part] }) {
			set[q] = false
		}
	}
}

// topics reads an expression as it is written, and with its locals replaced by their values.
func topics(in *effect.Summary, n *syntax.Node) [2]change.Topic {
	return [2]change.Topic{change.TopicOf(n), change.TopicOf(inlined(in, n))}
}

type impliedBy struct{ *effect.Summary }

// implied lists what a function asks without a condition: in the arms of a switch, and in assertions.
func implied(in *effect.Summary) []question {
	return effect.Memo(in.Package, impliedBy{in}, func() []question {
		var found []question
		for n := range in.Func.Body.All() {
			switch {
			case n.Is(syntax.Call) && n.Last() == "assert":
				found = append(found, change.Atoms(n.Kid(1))...)
			case n.Is(syntax.Switch) && n.Kid(1) != nil:
				found = append(found, comparisonsOf(n)...)
			}
		}
		return found
	})
}

func comparisonsOf(branching *syntax.Node) []question {
	var found []question
	for _, arm := range branching.Kids[2:] {
		for i := 0; arm.Kid(0).Kid(i) != nil; i++ {
			found = append(found, &syntax.Node{Kind: syntax.Binary, Text: "==", Line: arm.Line, Kids: []*syntax.Node{branching.Kid(1), arm.Kid(0).Kid(i)}})
		}
	}
	return found
}

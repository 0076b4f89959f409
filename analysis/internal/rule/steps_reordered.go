package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
)

var stepsReordered = rule{name: "steps-reordered", general: true, compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		steps := slices.DeleteFunc(slices.Clone(s.matches[p]), func(m change.Match) bool { return !significant(m.After) || m.After.Frame() != nil })
		if first, second, ok := swapped(steps); ok {
			found = append(found, hazard{
				weight: graded(p, 4), places: at(first, second), subjects: []string{first.Spelling(), second.Spelling()},
				title:  say("%s now %s before it %s", p.Head, doing(first), doing(second)),
				detail: say("The first step %s used to follow the second %s. If it fails, or another thread looks in between, the second is now still undone.", cite(first), cite(second)),
				trial:  say("fail or pause %s between the two steps; the state must be one that others can handle", p.Head),
			})
		}
	}
	return found
}}

// A function with more steps than this is compared only that far, since every two are.
const mostSteps = 200

func swapped(steps []change.Match) (first, second *effect.Effect, ok bool) {
	steps = steps[:min(len(steps), mostSteps)]
	for i, a := range steps {
		for _, b := range steps[i+1:] {
			if (!a.After.Is(effect.Store) || !b.After.Is(effect.Store)) && change.Key(a.After) != change.Key(b.After) &&
				b.Before.Precedes(a.Before) && a.After.Precedes(b.After) && !within(b.After.Node, a.After.Node) {
				return a.After, b.After, true
			}
		}
	}
	return nil, nil, false
}

package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
)

// conditionalWords names the calls that make a check of their own.
var conditionalWords = phrase.List("if absent, if present, setdefault, load or store, compare and, or insert")

// lostCheck is an effect that no longer depends on a condition that it used to.
type lostCheck struct {
	change.Match
	question question
}

// lostChecks finds, in each function, an effect that was behind a condition which is gone, with none in its place.
func (s *scan) lostChecks(about func(*effect.Summary, question) bool) []lostCheck {
	var found []lostCheck
	for _, p := range s.Pairs {
		gravestFirst := slices.SortedStableFunc(slices.Values(s.matches[p]), func(a, b change.Match) int { return gravity(b.After) - gravity(a.After) })
		for _, m := range gravestFirst {
			if len(among(s.unasked, m.Before)) == 0 || conditionsOn(m.After) >= conditionsOn(m.Before) || named(conditionalWords, m.After.Node.Last()) {
				continue
			}
			lost := slices.DeleteFunc(among(s.unasked, m.Before), func(q question) bool {
				return !about(p.Base, q) || s.OneSided(q) || askedByCallee(p, q)
			})
			if len(lost) > 0 && significant(m.After) && len(among(s.asked, m.After)) == 0 && !checksThrough(p, m.After) && !rephrased(p, m.After, lost[0]) && !s.splitOff(m.After) {
				found = append(found, lostCheck{m, lost[0]})
				break
			}
		}
	}
	return found
}

// splitOff reports whether a new function does the same as an effect, behind a condition.
func (s *scan) splitOff(e *effect.Effect) bool {
	key := change.Key(e)
	return slices.ContainsFunc(s.Pairs, func(p *change.Pair) bool {
		return p.Base == nil && p.Head.Package == e.In.Package && p.Head.First(func(x *effect.Effect) bool { return len(x.Checks) > 0 && change.Key(x) == key }) != nil
	})
}

// rephrased reports whether an effect is still behind a condition on the same values, or was only ever behind one on its own receiver.
func rephrased(p *change.Pair, e *effect.Effect, lost question) bool {
	names := slices.DeleteFunc(identifiers(slices.Collect(lost.All())), func(name string) bool { return p.Base.Locals[name] != nil })
	return asksForReceiver(lost, e) || ordered(lost) && slices.ContainsFunc(e.Checks, func(c effect.Check) bool {
		return slices.ContainsFunc(identifiers(p.Head.Sources(c.Cond)), func(name string) bool { return slices.Contains(names, name) })
	})
}

// checksThrough reports whether the change put a call ahead of e that may do the checking.
func checksThrough(p *change.Pair, e *effect.Effect) bool {
	return slices.ContainsFunc(addedEffects(p), func(x *effect.Effect) bool {
		return x.Is(effect.Call) && x.Index < e.Index && (checkName.MatchString(x.Name) || predicateName.MatchString(x.Name))
	})
}

func (l lostCheck) hazard(weight int, title string) hazard {
	old := place{l.Before.In, l.question.Line}
	return hazard{
		weight: weight, title: title, places: []place{at(l.After)[0], old}, subjects: []string{l.question.String(), l.After.Spelling()},
		detail: say("%s %s, and no longer asks %s first (was %s).", l.After.In, action(l.After), l.question, old),
	}
}

// checkRule is a rule for a kind of check, which is told by its words. Its title takes the function.
func checkRule(name string, words phrase.Set, title string) rule {
	return rule{
		name: name,
		inspect: func(in *effect.Summary) []hazard {
			var found []hazard
			for _, b := range unchecked(in, 2, func(e *effect.Effect) bool { return named(words, e.Spelling()) }) {
				found = append(found, hazard{
					key: deed(b.deed), weight: 66 + 4*min(b.support, 4), places: b.places(), subjects: b.subjects(),
					title: say(title, in), detail: b.saysUnchecked(),
				})
			}
			return found
		},
		compare: func(s *scan) []hazard {
			var found []hazard
			for _, lost := range s.lostChecks(func(_ *effect.Summary, q question) bool { return named(words, q.String()) && !presence(q) }) {
				// Another check on the same matter may do as well.
				if !slices.ContainsFunc(lost.After.Checks, func(c effect.Check) bool { return !c.Passed && mentions(words, lost.After.In, c.Cond) }) {
					found = append(found, lost.hazard(76, say(title, lost.After.In)))
				}
			}
			return found
		},
	}
}

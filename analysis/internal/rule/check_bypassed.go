package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var checkBypassed = rule{name: "check-bypassed", compare: func(s *scan) []hazard {
	var found []hazard
	other := func(_ *effect.Summary, q question) bool {
		return !named(leaseWords, q.String()) && !named(leaderWords, q.String()) && !named(tenantWords, q.String()) && !presence(q) && q.Text != "in"
	}
	for _, lost := range s.lostChecks(other) {
		p := s.PairOf(lost.After.In)
		h := lost.hazard(graded(p, 3), say("%s now %s whatever %s says", lost.After.In, doing(lost.After), lost.question))
		if s.restructured(loss{p, lost.Before}) {
			// The check may live on in another form.
			h.weight = faint(p) + 1
		}
		h.trial = say("call %s in the state that %s used to catch; the outcome must still be right", lost.After.In, lost.question)
		found = append(found, h)
	}
	for _, p := range s.Pairs {
		found = append(found, s.movedOut(p)...)
		for _, m := range s.matches[p] {
			if h, ok := aheadOfRefusal(m); ok {
				h.weight = graded(p, 12)
				found = append(found, h)
				break
			}
		}
	}
	return found
}}

// movedOut finds a call that has left a function which can refuse, for a caller that makes it whatever the answer.
func (s *scan) movedOut(from *change.Pair) []hazard {
	if !from.Both() {
		return nil
	}
	var found []hazard
	refusal := from.Base.First(func(e *effect.Effect) bool { return e.Outcome == effect.Failure })
	for _, old := range from.Base.Effects {
		same := func(e *effect.Effect) bool { return e.IsCall() && e.Name == old.Name }
		if refusal == nil || old.Index < refusal.Index || !old.Dropped || old.Scope != nil || !same(old) || from.Head.First(same) != nil {
			continue
		}
		for _, to := range s.Pairs {
			if !to.Both() || to.Base.First(same) != nil {
				continue
			}
			call, moved := to.Head.First(func(e *effect.Effect) bool { return e.IsCall() && e.Name == from.Head.Func.Name }), to.Head.First(same)
			if call != nil && moved != nil && call.Precedes(moved) && len(moved.Checks) == len(call.Checks) && !throws(to.Head) {
				found = append(found, hazard{
					weight: 80, places: at(moved, call, old), subjects: []string{moved.Spelling()},
					title:  say("%s now runs even when %s refuses", code(moved.Name), code(call.Name)),
					detail: say("It used to come after the checks in %s (was %s). %s now %s without looking at the result of %s.", from.Base, at(old)[0], to.Head, action(moved), call),
					trial:  say("make %s refuse a call; nothing may have changed", from.Head),
				})
			}
		}
	}
	return found
}

// aheadOfRefusal finds an effect that has moved ahead of a check that can still refuse the call.
func aheadOfRefusal(m change.Match) (hazard, bool) {
	if !significant(m.After) || m.After.Frame() != nil || m.After.Is(effect.Lock, effect.ReadLock) || m.After.Statement != nil && !m.After.Statement.Writes() {
		return hazard{}, false
	}
	for _, check := range m.Before.Checks {
		asks := change.Spell(m.Before.In, check.Cond)
		same := func(c effect.Check) bool { return change.Spell(m.After.In, c.Cond) == asks }
		if !check.Passed || effect.IsErrorTest(check.Cond) && !check.Cond.Is(syntax.Propagate) || slices.ContainsFunc(m.After.Checks, same) {
			continue
		}
		refusal := m.After.In.First(func(e *effect.Effect) bool {
			return e.Outcome == effect.Failure && e.Frame() == nil && m.After.Precedes(e) && (len(e.Checks) > 0 && same(e.Checks[len(e.Checks)-1]) || change.Spell(e.In, e.Node) == asks)
		})
		if refusal != nil {
			return hazard{
				places: at(m.After, refusal), subjects: []string{m.After.Spelling()},
				title:  say("A call that %s refuses now has an effect all the same", m.After.In),
				detail: say("It %s ahead of the check %s, which can still fail the call %s. Before this change the check came first.", action(m.After), check.Cond, cite(refusal)),
				trial:  say("make %s refuse a call; nothing may have changed", m.After.In),
			}, true
		}
	}
	return hazard{}, false
}

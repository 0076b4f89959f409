package rule

import (
	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

// skip is a new condition that keeps an effect from running.
type skip struct {
	in       *effect.Summary
	question question
	check    effect.Check
	// exit is the return or jump that goes round the effect, or nil if the effect is now inside the branch.
	exit *effect.Effect
}

// newlySkipped finds a new condition under which an effect no longer runs, though its function does not fail.
func (s *scan) newlySkipped(m change.Match) *skip {
	in := m.After.In
	for _, check := range m.After.Checks {
		asked := among(s.asked, &effect.Effect{In: in, Checks: []effect.Check{check}})
		if len(asked) == 0 || effect.IsErrorTest(check.Cond) || len(among(s.unasked, m.Before)) > 0 {
			continue
		}
		found := &skip{in: in, question: asked[0], check: check}
		found.check.Holds = !check.Holds
		if check.Passed {
			found.exit = in.First(func(e *effect.Effect) bool {
				return e.Is(effect.Return, effect.Jump) && e.Scope != nil && e.Scope.Node == check.If
			})
			if found.exit == nil || found.exit.Outcome == effect.Failure || found.exit.OnError() {
				continue
			}
		}
		if !doesInstead(check.If, m.After) {
			return found
		}
	}
	return nil
}

// doesInstead reports whether the other branch of a statement does something of the same name.
func doesInstead(branching *syntax.Node, skipped *effect.Effect) bool {
	return skipped.In.First(func(e *effect.Effect) bool {
		if e == skipped || e.Scope == nil || e.Scope.Node != branching || skipped.Scope.Within(e.Scope) {
			return false
		}
		return e.Reach(2, func(x *effect.Effect) bool {
			return change.Key(x) == change.Key(skipped) || x.Kind == skipped.Kind && !x.Is(effect.Call, effect.Store)
		}) != nil
	}) != nil
}

func (k *skip) places(skipped *effect.Effect) []place {
	if k.exit != nil {
		return at(k.exit, skipped)
	}
	return []place{{k.in, k.check.Cond.Line}, at(skipped)[0]}
}

func (k *skip) says(skipped *effect.Effect) string {
	if k.exit == nil {
		return say("When %s (%s), %s no longer %s.", when(k.check), k.places(skipped)[0], k.in, action(skipped))
	}
	leaves := "returns"
	if k.exit.Is(effect.Jump) {
		leaves = map[bool]string{true: "moves on", false: "leaves the loop"}[k.exit.Name == "continue"]
	}
	return say("When %s, %s now %s %s before it %s.", when(k.check), k.in, leaves, cite(k.exit), action(skipped))
}

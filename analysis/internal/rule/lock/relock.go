package lock

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// Relock finds a lock that is taken again, directly or in a callee, while it is held.
func Relock(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, e := range in.Effects {
		for _, hold := range e.Held {
			if hold.Maybe && !hold.Deferred || hold.Taken.Target == "" || hold.Taken.Is(effect.TryLock) || hold.Taken.Reentrant() {
				continue
			}
			chain := e.Reach(3, takes(hold.Lock()))
			if chain == nil || len(chain) == 1 && hold.Maybe {
				continue
			}
			if !stillHeld(chain, hold.Lock()) || !sameInstance(hold, chain) || slices.ContainsFunc(chain[1:], dependsOnFlag) {
				continue
			}
			again := code.Last(chain)
			h := under(hold, again.In.Func.Name, e.Spelling()).At("again", chain...).At("taken", hold.Taken).With("holder", in.Func.FullName())
			if e.IsDeferred() {
				h.At("deferred", e)
			}
			if hold.Shared() && again.Is(effect.ReadLock) {
				h.At("shared", again)
			}
			if slices.ContainsFunc(chain[1:], func(step *effect.Effect) bool { return step.Scope != nil }) {
				h.As("some-paths")
			}
			found = append(found, h)
		}
	}
	return found
}

// sameInstance reports whether a chain ends at the very lock that is held, and not at that of another value of its type.
func sameInstance(hold effect.Hold, chain []*effect.Effect) bool {
	if len(chain) == 1 {
		return chain[0].Subject.String() == hold.Taken.Subject.String()
	}
	owner := code.Owner(hold.Lock())
	for i, step := range chain {
		switch {
		case step.Callee != nil && step.Callee.Owner != owner:
		case i == 0:
			if !strings.HasPrefix(nameOf(hold)+".", step.Subject.String()+".") {
				return false
			}
		case step.In.Func.Owner != owner:
		case step.Subject.Root() != step.In.Func.Self, step.Callee != nil && !step.Subject.Is(syntax.Name):
			return false
		}
	}
	return true
}

// dependsOnFlag reports whether a step depends on a flag that its caller passes, such as whether to lock.
func dependsOnFlag(step *effect.Effect) bool {
	return slices.ContainsFunc(step.Checks, func(check effect.Check) bool {
		return slices.ContainsFunc(change.Atoms(check.Cond), step.In.IsParam)
	})
}

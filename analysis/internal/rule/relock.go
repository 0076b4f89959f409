package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var relock = rule{name: "relock", callers: true, inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Effects {
		for _, hold := range e.Held {
			if hold.Maybe && !hold.Deferred || hold.Taken.Target == "" || hold.Taken.Reentrant() || hold.Taken.Is(effect.TryLock) {
				continue
			}
			chain := e.Reach(3, takes(hold.Lock()))
			if chain == nil || !stillHeld(chain, hold.Lock()) || !sameInstance(hold, chain) || slices.ContainsFunc(chain[1:], askedByCaller) ||
				len(chain) == 1 && hold.Maybe {
				continue
			}
			again := chain[len(chain)-1]
			h := hazard{
				key: hold.Lock() + " " + again.In.Func.Name, weight: 95, places: at(e, hold.Taken, again),
				title:    say("%s can now deadlock on %s", in, lockOf(hold)),
				detail:   say("While it holds %s %s, %s %s. The lock is not re-entrant.", lockOf(hold), cite(hold.Taken), in, through(chain)),
				trial:    say("drive %s down this path while another thread asks for %s; both must return", in, lockOf(hold)),
				subjects: []string{lockOf(hold).String(), e.Spelling()},
			}
			if e.IsDeferred() {
				h.detail += " Deferred calls run last first, so this one runs before the unlock."
			}
			if hold.Shared() && again.Is(effect.ReadLock) {
				h.detail += " A second read lock blocks as soon as a writer waits in between."
			}
			if slices.ContainsFunc(chain[1:], func(step *effect.Effect) bool { return step.Scope != nil }) {
				h.weight = 72
			}
			found = append(found, h)
		}
	}
	return found
}}

// sameInstance reports whether a chain ends at the very lock that is held, and not at that of another value of its type.
func sameInstance(hold effect.Hold, chain []*effect.Effect) bool {
	if len(chain) == 1 {
		return chain[0].Subject.String() == lockOf(hold).String()
	}
	for i, step := range chain {
		receiver := step.Subject.String()
		switch {
		case step.Callee != nil && step.Callee.Owner != owner(hold.Lock()):
		case i == 0:
			if !strings.HasPrefix(lockOf(hold).String()+".", receiver+".") {
				return false
			}
		case step.In.Func.Owner == owner(hold.Lock()) && (step.Subject.Root() != step.In.Func.Self || step.Callee != nil && !step.Subject.Is(syntax.Name)):
			return false
		}
	}
	return true
}

// askedByCaller reports whether a step depends on a flag that its caller passes, such as whether to lock.
func askedByCaller(step *effect.Effect) bool {
	return slices.ContainsFunc(step.Checks, func(check effect.Check) bool {
		return slices.ContainsFunc(change.Atoms(check.Cond), func(q question) bool { return q.Is(syntax.Name) && step.In.IsParam(q.Text) })
	})
}

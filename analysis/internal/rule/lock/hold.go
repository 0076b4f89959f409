// Package lock holds the rules about mutexes: what runs under them, in which order they are taken, and what they guard.
package lock

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
)

// surely returns the locks that e's function holds on every path to it.
func surely(e *effect.Effect) []effect.Hold {
	return slices.DeleteFunc(slices.Clone(e.Held), func(h effect.Hold) bool { return h.Maybe })
}

func takes(lock string) func(*effect.Effect) bool {
	return func(e *effect.Effect) bool { return e.Is(effect.Lock, effect.ReadLock) && e.LockName() == lock }
}

func releases(lock string) func(*effect.Effect) bool {
	return func(e *effect.Effect) bool { return e.Is(effect.Unlock) && e.LockName() == lock }
}

// stillHeld reports whether no function on a chain of calls lets go of a lock before it goes on.
func stillHeld(chain []*effect.Effect, lock string) bool {
	return !slices.ContainsFunc(chain[1:], func(step *effect.Effect) bool {
		unlock := step.In.First(func(e *effect.Effect) bool { return !e.IsDeferred() && e.Reach(1, releases(lock)) != nil })
		return unlock != nil && unlock.Index < step.Index
	})
}

// rival returns a place in another function that waits for the same lock, or nil. An exported function comes first.
func rival(hold effect.Hold) *effect.Effect {
	var first *effect.Effect
	if hold.Taken.Target == "" {
		return nil
	}
	for e := range hold.Taken.In.Package.EachUse(hold.Taken.Target) {
		waits := e.Is(effect.Lock) || e.Is(effect.ReadLock) && !hold.Shared()
		if !waits || e.In == hold.Taken.In {
			continue
		}
		if e.In.Func.Exported {
			return e
		}
		first = cmp.Or(first, e)
	}
	return first
}

// unlockedBefore finds where the earlier version did the same thing without the lock.
func unlockedBefore(now *effect.Effect, lock string) func(*effect.Summary) []finding.Site {
	return func(base *effect.Summary) []finding.Site {
		same := base.First(func(e *effect.Effect) bool { return change.Key(e) == change.Key(now) })
		if same == nil || same.MayHold(lock) {
			return nil
		}
		if unlock := base.First(func(e *effect.Effect) bool { return releases(lock)(e) && e.Precedes(same) }); unlock != nil {
			return []finding.Site{hazard.SiteOf("unlocked", unlock)}
		}
		return []finding.Site{hazard.SiteOf("bare", same)}
	}
}

// nameOf spells the lock that a hold is on. An embedded mutex gets the name of its field.
func nameOf(hold effect.Hold) string {
	taken := hold.Taken
	if taken.Node.Text == "synchronized" && taken.Subject.String() == "this" {
		return "synchronized (this)"
	}
	for _, embedded := range []string{"Mutex", "RWMutex"} {
		if !strings.Contains(taken.Target, ".") && taken.In.Package.Field(taken.Target+"."+embedded) != nil {
			return taken.Subject.String() + "." + embedded
		}
	}
	return taken.Subject.String()
}

// under starts a hazard about a lock that is held.
func under(hold effect.Hold, key string, subjects ...string) *hazard.Hazard {
	h := hazard.New(hold.Lock()+" "+key, append([]string{nameOf(hold)}, subjects...)...)
	return h.With("lock", nameOf(hold))
}

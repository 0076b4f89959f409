package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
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
		unlock := step.In.First(func(e *effect.Effect) bool { return e.Reach(1, releases(lock)) != nil && !e.IsDeferred() })
		return unlock != nil && unlock.Index < step.Index
	})
}

// rival returns a place in another function that waits for the same lock, or nil. An exported function comes first.
func rival(hold effect.Hold) *effect.Effect {
	pkg := hold.Taken.In.Package
	return firstElsewhere(hold.Taken.In, effect.Memo(pkg, rivalsFor{hold.Taken.Target, hold.Shared()}, func() []*effect.Effect {
		var exported, others []*effect.Effect
		for _, e := range pkg.Uses(hold.Taken.Target) {
			switch waits := e.Is(effect.Lock) || e.Is(effect.ReadLock) && !hold.Shared(); {
			case waits && e.In.Func.Exported:
				exported = append(exported, e)
			case waits:
				others = append(others, e)
			}
		}
		return append(exported, others...)
	}))
}

type rivalsFor struct {
	lock   string
	shared bool
}

// firstElsewhere returns the first of some effects that is not in a function, or nil.
func firstElsewhere(in *effect.Summary, effects []*effect.Effect) *effect.Effect {
	if i := slices.IndexFunc(effects, func(e *effect.Effect) bool { return e.In != in }); i >= 0 {
		return effects[i]
	}
	return nil
}

// someUses returns the first effects on a Target. More would add nothing to a finding, and make its cost quadratic.
func someUses(pkg *effect.Package, target string) []*effect.Effect {
	uses := pkg.Uses(target)
	return uses[:min(len(uses), mostSteps)]
}

func needsToo(other *effect.Effect) string {
	if other == nil {
		return ""
	}
	return say(" %s %s needs the same lock.", other.In, cite(other))
}

// unlockedBefore says so if the earlier version did the same thing without the lock.
func unlockedBefore(now *effect.Effect, lock string) func(*effect.Summary) string {
	return func(base *effect.Summary) string {
		same := base.First(func(e *effect.Effect) bool { return change.Key(e) == change.Key(now) })
		if same == nil || same.MayHold(lock) {
			return ""
		}
		if base.First(func(e *effect.Effect) bool { return releases(lock)(e) && e.Precedes(same) }) != nil {
			return " Before this change it unlocked first."
		}
		return " Before this change it did so without the lock."
	}
}

// owner is the type in a Target or in the name of a lock.
func owner(target string) string {
	name, _, _ := strings.Cut(target, ".")
	return name
}

// lockOf spells the lock that a hold is on. An embedded mutex gets the name of its field.
func lockOf(hold effect.Hold) *syntax.Node {
	taken := hold.Taken
	if taken.Node.Text == "synchronized" && taken.Subject.String() == "this" {
		return &syntax.Node{Kind: syntax.Name, Text: "synchronized (this)"}
	}
	for _, embedded := range []string{"Mutex", "RWMutex"} {
		if taken.Target != "" && !strings.Contains(taken.Target, ".") && taken.In.Package.Field(taken.Target+"."+embedded) != nil {
			return &syntax.Node{Kind: syntax.Field, Text: embedded, Kids: []*syntax.Node{taken.Subject}}
		}
	}
	return taken.Subject
}

// lockFor spells a lock that another function holds as it would be reached from e.
func lockFor(e *effect.Effect, hold effect.Hold) *syntax.Node {
	lock := lockOf(hold)
	if owner(hold.Lock()) == owner(e.Target) && strings.Count(e.Target, ".") == 1 && strings.Count(hold.Lock(), ".") <= 1 && lock.Is(syntax.Field) && e.Subject.Is(syntax.Field) {
		return &syntax.Node{Kind: syntax.Field, Text: lock.Text, Kids: e.Subject.Kids}
	}
	return lock
}

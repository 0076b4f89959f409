package lock

import (
	"maps"
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/internal/syntax"
)

// guard is the lock that a package keeps a field under.
type guard struct {
	lock string
	// uses holds one use under the lock for each function that has any, writes first.
	uses []*effect.Effect
	// bare holds the functions that use the field without it.
	bare map[*effect.Summary]bool
}

var safeType = regexp.MustCompile(`(?i)atomic|chan\b|sync\.|mutex|lock|concurrent|queue|volatile|event|condition|semaphore|context`)

// guardsItself reports whether a field needs no lock, or is not known to.
func guardsItself(field *syntax.Var) bool {
	if field == nil {
		return true
	}
	made := field.Value.Last()
	if field.Value.Is(syntax.New) {
		made = field.Value.Text
	}
	return safeType.MatchString(field.Type + " " + field.Tag + " " + made)
}

type guardOfTarget string

// guardOf infers which lock guards a field, or returns nil. A field that nothing writes under a lock has none.
func guardOf(pkg *effect.Package, target string) *guard {
	return effect.Memo(pkg, guardOfTarget(target), func() *guard {
		if guardsItself(pkg.Field(target)) || !pkg.Rare(target) {
			return nil
		}
		var uses []*effect.Effect
		locks := map[string]bool{}
		for _, e := range pkg.Uses(target) {
			if e.Atomic || e.Is(effect.AtomicLoad, effect.Lock, effect.ReadLock) {
				return nil
			}
			if !e.Is(effect.Read, effect.Store) || e.SetsUp() {
				continue
			}
			uses = append(uses, e)
			for _, hold := range heldAround(e) {
				if e.Is(effect.Store) && !hold.Shared() && hold.Taken.Target != "" {
					locks[hold.Lock()] = true
				}
			}
		}
		var best *guard
		for _, lock := range slices.Sorted(maps.Keys(locks)) {
			g := underLock(lock, uses)
			if best == nil || len(g.bare) < len(best.bare) || len(g.bare) == len(best.bare) && code.Owner(lock) == code.Owner(target) {
				best = g
			}
		}
		return best
	})
}

func underLock(lock string, uses []*effect.Effect) *guard {
	g := &guard{lock: lock, bare: map[*effect.Summary]bool{}}
	seen := map[*effect.Summary]bool{}
	for _, kind := range []effect.Kind{effect.Store, effect.Read} {
		for _, e := range uses {
			if _, held := holdAround(e, lock); held && e.Kind == kind && !seen[e.In] {
				seen[e.In] = true
				g.uses = append(g.uses, e)
			} else if !e.MayHold(lock) {
				g.bare[e.In] = true
			}
		}
	}
	return g
}

// heldAround returns the locks that are surely held at an effect: by its function or, for a write in a private helper that
// takes none, by each of its callers.
func heldAround(e *effect.Effect) []effect.Hold {
	if len(e.Held) > 0 || !e.Is(effect.Store) || e.Frame() != nil || e.In.Func.Exported {
		return surely(e)
	}
	callers := code.Some(e.In.Package.Callers(e.In.Func))
	if len(callers) == 0 {
		return nil
	}
	return slices.DeleteFunc(surely(callers[0]), func(hold effect.Hold) bool {
		without := slices.ContainsFunc(callers, func(call *effect.Effect) bool {
			_, held := call.Holding(hold.Lock())
			return !held || !call.Is(effect.Call) || call.Subject.String() != call.In.Func.Self
		})
		return without || code.Owner(hold.Lock()) != code.Owner(e.Target) || e.In.Has(releases(hold.Lock()))
	})
}

// holdAround returns the hold on a lock at an effect, by its own function or by its callers.
func holdAround(e *effect.Effect, lock string) (effect.Hold, bool) {
	for _, hold := range slices.Concat(e.Held, heldAround(e)) {
		if hold.Lock() == lock {
			return hold, true
		}
	}
	return effect.Hold{}, false
}

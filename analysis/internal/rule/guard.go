package rule

import (
	"maps"
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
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

type guardOfTarget string

var selfGuarding = regexp.MustCompile(`(?i)atomic|chan\b|sync\.|mutex|lock|concurrent|queue|volatile|event|condition|semaphore|context`)

func guardsItself(pkg *effect.Package, field *syntax.Var) bool {
	return effect.Memo(pkg, field, func() bool { return selfGuarding.MatchString(field.Type + " " + field.Tag + " " + madeAs(field)) })
}

// madeAs names the constructor that a field's declaration calls, or returns "".
func madeAs(field *syntax.Var) string {
	switch {
	case field.Value.Is(syntax.New):
		return field.Value.Text
	case field.Value.Is(syntax.Call):
		return field.Value.Last()
	}
	return ""
}

// guardOf infers which lock guards a field, or returns nil. A field that nothing writes under a lock has none.
func guardOf(pkg *effect.Package, target string) *guard {
	return effect.Memo(pkg, guardOfTarget(target), func() *guard {
		field := pkg.Field(target)
		if field == nil || guardsItself(pkg, field) {
			return nil
		}
		var uses []*effect.Effect
		writesUnder := map[string]int{}
		for _, e := range pkg.Uses(target) {
			if e.Atomic || e.Is(effect.AtomicLoad, effect.Lock, effect.ReadLock) {
				return nil
			}
			if e.Is(effect.Read, effect.Store) && !e.SetsUp() {
				uses = append(uses, e)
				for _, hold := range heldAround(e) {
					if e.Is(effect.Store) && !hold.Shared() && hold.Taken.Target != "" {
						writesUnder[hold.Lock()]++
					}
				}
			}
		}
		var best *guard
		for _, lock := range slices.Sorted(maps.Keys(writesUnder)) {
			if g := underLock(lock, uses); best == nil || len(g.bare) < len(best.bare) || len(g.bare) == len(best.bare) && owner(lock) == owner(target) {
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
	callers := e.In.Package.Callers(e.In.Func)
	if len(e.Held) > 0 || !e.Is(effect.Store) || e.Frame() != nil || e.In.Func.Exported || len(callers) == 0 || len(callers) > commonDeed {
		return surely(e)
	}
	return slices.DeleteFunc(surely(callers[0]), func(hold effect.Hold) bool {
		return owner(hold.Lock()) != owner(e.Target) || e.In.First(releases(hold.Lock())) != nil || slices.ContainsFunc(callers, func(call *effect.Effect) bool {
			_, held := call.Holding(hold.Lock())
			return !held || !call.Is(effect.Call) || !onSelf(call)
		})
	})
}

// holdAround returns the hold on a lock at an effect, by its own function or by its callers.
func holdAround(e *effect.Effect, lock string) (effect.Hold, bool) {
	if hold, held := e.Holding(lock); held {
		return hold, true
	}
	for _, hold := range heldAround(e) {
		if hold.Lock() == lock {
			return hold, true
		}
	}
	return effect.Hold{}, false
}

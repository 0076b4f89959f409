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
				for _, hold := range surely(e) {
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
			if _, held := e.Holding(lock); held && e.Kind == kind && !seen[e.In] {
				seen[e.In] = true
				g.uses = append(g.uses, e)
			} else if !e.MayHold(lock) {
				g.bare[e.In] = true
			}
		}
	}
	return g
}

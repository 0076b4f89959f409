package lock

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
)

// nesting is one lock taken while another is held.
type nesting struct {
	outer effect.Hold
	chain []*effect.Effect
}

func (n nesting) inner() *effect.Effect { return code.Last(n.chain) }

type nestingsIn struct{ *effect.Summary }

func nestings(in *effect.Summary) []nesting {
	return effect.Memo(in.Package, nestingsIn{in}, func() []nesting {
		var found []nesting
		for _, e := range in.Effects {
			for _, hold := range surely(e) {
				if hold.Taken.Target != "" {
					found = append(found, nestingsAt(e, hold)...)
				}
			}
		}
		return found
	})
}

func nestingsAt(e *effect.Effect, hold effect.Hold) []nesting {
	var found []nesting
	seen := map[string]bool{}
	another := func(x *effect.Effect) bool {
		if !x.Is(effect.Lock, effect.ReadLock) || x.Target == "" || seen[x.Target] {
			return false
		}
		_, held := e.Holding(x.Target)
		return !held
	}
	for chain := e.Reach(2, another); chain != nil; chain = e.Reach(2, another) {
		seen[code.Last(chain).Target] = true
		if stillHeld(chain, hold.Lock()) {
			found = append(found, nesting{hold, chain})
		}
	}
	return found
}

type orderOf struct{ outer, inner string }

// inOrder returns the places where a package takes one lock while it holds another.
func inOrder(pkg *effect.Package, outer, inner string) []nesting {
	return effect.Memo(pkg, orderOf{outer, inner}, func() []nesting {
		var found []nesting
		var last *effect.Summary
		for _, use := range pkg.Uses(outer) {
			if use.In == last {
				continue
			}
			last = use.In
			for _, n := range nestings(use.In) {
				if n.outer.Lock() == outer && n.inner().Target == inner {
					found = append(found, n)
				}
			}
		}
		return found
	})
}

// Order finds two locks that are taken in the opposite order to the rest of the package.
func Order(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, here := range nestings(in) {
		h := under(here.outer, here.inner().Target, here.inner().Subject.String()).At("here", here.chain...)
		h.Confirm = func() bool {
			there, ok := opposite(here)
			if ok {
				h.At("there", there.chain...).With("other", nameOf(there.outer))
			}
			return ok
		}
		found = append(found, h)
	}
	return found
}

// opposite returns a nesting that can deadlock with another, unless that other is in the usual order.
func opposite(here nesting) (nesting, bool) {
	if here.outer.Shared() && here.inner().Is(effect.ReadLock) {
		return nesting{}, false
	}
	pkg, first, second := here.chain[0].In.Package, here.outer.Lock(), here.inner().Target
	others := inOrder(pkg, second, first)
	if len(others) == 0 || underOneLock(here, others[0]) || len(others) < len(inOrder(pkg, first, second)) {
		return nesting{}, false
	}
	return others[0], true
}

// underOneLock reports whether a third lock keeps two nestings from running at once.
func underOneLock(a, b nesting) bool {
	return slices.ContainsFunc(a.chain[0].Held, func(h effect.Hold) bool {
		_, both := b.chain[0].Holding(h.Lock())
		return both && !h.Shared()
	})
}

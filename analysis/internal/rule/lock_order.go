package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
)

// nesting is one lock taken while another is held.
type nesting struct {
	outer effect.Hold
	chain []*effect.Effect
}

func (n nesting) inner() *effect.Effect { return n.chain[len(n.chain)-1] }

func nestings(in *effect.Summary) []nesting {
	var found []nesting
	for _, e := range in.Effects {
		for _, hold := range surely(e) {
			seen := map[string]bool{hold.Lock(): true}
			for {
				chain := e.Reach(2, func(x *effect.Effect) bool {
					_, again := e.Holding(x.LockName())
					return x.Is(effect.Lock, effect.ReadLock) && shared(x) && !seen[x.LockName()] && !again
				})
				if chain == nil {
					break
				}
				seen[chain[len(chain)-1].LockName()] = true
				if shared(hold.Taken) && stillHeld(chain, hold.Lock()) {
					found = append(found, nesting{hold, chain})
				}
			}
		}
	}
	return found
}

// shared reports whether a lock goes by one name in more than one function.
func shared(lock *effect.Effect) bool {
	return lock.Target != "" || lock.Subject.Root() == lock.In.Func.Self && lock.In.Func.Self != ""
}

type lockOrders struct{}

var lockOrder = rule{name: "lock-order", callers: true, inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, here := range nestings(in) {
		orders := effect.Memo(in.Package, lockOrders{}, func() map[[2]string][]nesting {
			all := map[[2]string][]nesting{}
			for _, other := range in.Package.Funcs() {
				for _, n := range nestings(other) {
					key := [2]string{n.outer.Lock(), n.inner().LockName()}
					all[key] = append(all[key], n)
				}
			}
			return all
		})
		first, second := here.outer.Lock(), here.inner().LockName()
		opposite := orders[[2]string{second, first}]
		if len(opposite) == 0 || here.outer.Shared() && here.inner().Is(effect.ReadLock) || underOneLock(here, opposite[0]) {
			continue
		}
		there := opposite[0]
		h := hazard{
			key: first + " " + second, weight: 94 - 5*(len(here.chain)+len(there.chain)), places: at(here.chain[0], here.inner(), there.chain[0]),
			title: say("%s and %s can now deadlock each other", in, there.chain[0].In),
			detail: say("Holding %s, %s %s. %s takes the two the other way round: holding %s, it %s.",
				lockOf(here.outer), in, through(here.chain), there.chain[0].In, lockOf(there.outer), through(there.chain)),
			trial:    say("run %s and %s against each other in a loop; both must return", in, there.chain[0].In),
			subjects: []string{lockOf(here.outer).String(), here.inner().Subject.String()},
		}
		if len(opposite) < len(orders[[2]string{first, second}]) {
			// This is the usual order, so the fault is the other function's.
			h.weight = 35
		}
		found = append(found, h)
	}
	return found
}}

// underOneLock reports whether a third lock keeps two nestings from running at once.
func underOneLock(a, b nesting) bool {
	return slices.ContainsFunc(a.chain[0].Held, func(h effect.Hold) bool {
		_, both := b.chain[0].Holding(h.Lock())
		return both && !h.Shared()
	})
}

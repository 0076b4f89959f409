package delivery

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	pendingWords = phrase.List("pending, inflight, in flight, waiter*, waiting, outstanding, callbacks, futures, requests, unacked, promises, calls")
	futureWords  = phrase.List("future, promise, request, call, waiter, pending")
	answerWords  = phrase.List("resolve*, reject*, complete*, fail*, respond*, reply, finish*, cancel*, nack, abort*, error, done, success, notify")
	failWords    = phrase.List("fail*, error, reject*, nack, nak, abort*, exception")
)

// PendingDropped finds a collection of requests that is emptied without the step that completes them elsewhere.
func PendingDropped(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, e := range in.Of(effect.Store) {
		if e.Target == "" || !empties(e) || !holdsWaiters(e) || e.SetsUp() || readsFirst(e) {
			continue
		}
		for _, other := range code.Some(in.Package.Uses(e.Target)) {
			removes := other.Is(effect.Store) && (other.Way == effect.Delete || empties(other))
			if !removes || other.In == in || other.SetsUp() {
				continue
			}
			if answer := other.In.First(answers); answer != nil {
				found = append(found, hazard.New(e.Target, e.Subject.String()).At("emptied", e).At("answer", answer))
				break
			}
		}
	}
	return found
}

func answers(e *effect.Effect) bool {
	return e.Is(effect.Send, effect.Signal, effect.Callback) || e.Is(effect.Call) && code.Named(answerWords, e.Name)
}

func empties(e *effect.Effect) bool {
	if e.Way == effect.Delete {
		return e.Node.Last() == "clear"
	}
	return e.Way == effect.Replace && (code.Literal(e.Value) == "nil" || e.Value.Is(syntax.New) && len(e.Value.Kids) == 0)
}

// holdsWaiters reports whether a field is a collection of things that someone waits on.
func holdsWaiters(e *effect.Effect) bool {
	kind := e.In.TypeOf(e.Subject)
	if !code.Written(e.In, syntax.Go) {
		return code.Literal(e.Value) != "nil" && code.Named(pendingWords, e.Name)
	}
	if item := e.In.Package.Type(e.In.ElementName(e.Subject)); item != nil && code.Named(futureWords, item.Name) {
		return slices.ContainsFunc(item.Fields, func(v syntax.Var) bool { return strings.Contains(v.Type, "chan") })
	}
	return strings.Contains(kind, "]chan")
}

// readsFirst reports whether the function that empties a collection takes its entries, or has found that it has none.
func readsFirst(store *effect.Effect) bool {
	knownEmpty := slices.ContainsFunc(store.Checks, func(c effect.Check) bool {
		return code.TestsPresence(c.Cond) && strings.Contains(c.Cond.String(), store.Name)
	})
	return knownEmpty || store.In.Any(2, func(e *effect.Effect) bool {
		return e.Is(effect.Read) && e.Target == store.Target && !store.Node.Holds(e.Node) && !code.Tested(e) && !loopsIdly(e)
	})
}

// loopsIdly reports whether a read is that of a loop which tells no one.
func loopsIdly(read *effect.Effect) bool {
	loop := read.In.Func.Body().Find(func(n *syntax.Node) bool { return n.Is(syntax.Range) && n.Kid(1) == read.Node })
	return loop != nil && !read.In.Has(func(e *effect.Effect) bool {
		return (e.IsCall() || e.Is(effect.Send, effect.Bind, effect.Spawn)) && loop.Holds(e.Node)
	})
}

// BatchAbandoned finds a loop over a batch that fails one item and returns.
func BatchAbandoned(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, exit := range in.Of(effect.Return) {
		loop := exit.Loop()
		if loop == nil || !loop.Node.Is(syntax.Range) || exit.Scope == loop || len(exit.Node.Kids) > 0 || exit.Node.Is(syntax.Throw) {
			continue
		}
		items, batch := loop.Node.Kid(0), loop.Node.Kid(1)
		item := in.Local(items.Kid(len(items.Kids) - 1))
		failed := in.First(func(e *effect.Effect) bool { return e.Scope == exit.Scope && fails(e, item) })
		if failed != nil && !in.Mentions(exit.Scope.Body, in.Local(batch.RootName())) {
			h := hazard.New(failed.Name, batch.String(), failed.Spelling()).At("exit", exit).At("failed", failed)
			found = append(found, h.With("batch", batch.String()))
		}
	}
	return found
}

// fails reports whether a call reports the failure of an item: it is the item's own method, or one that is given the item.
func fails(e *effect.Effect, item *effect.Local) bool {
	if item == nil || !e.IsCall() || !e.Dropped || !code.Named(failWords, e.Name) {
		return false
	}
	isItem := func(n *syntax.Node) bool { return e.In.Local(n) == item }
	own := e.Callee != nil || e.Subject.Root() == e.In.Func.Self
	return isItem(e.Subject) || own && slices.ContainsFunc(e.Args(), isItem)
}

package store

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// WriteOutsideTransaction finds a statement that goes through the pool while its function has a transaction open.
func WriteOutsideTransaction(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, begin := range in.Of(effect.Begin) {
		handle, pool := transaction(begin)
		if handle == nil || pool == nil {
			continue
		}
		for _, e := range in.Effects {
			if !begin.Precedes(e) || e.OnError() || in.Mentions(e.Node, in.Local(handle)) {
				continue
			}
			chain := e.Reach(1, func(x *effect.Effect) bool { return code.WritesRows(x) && goesThrough(pool, e, x) })
			if chain != nil && in.Has(func(c *effect.Effect) bool { return c.Is(effect.Commit) && e.Precedes(c) }) {
				h := hazard.New(change.Key(code.Last(chain)), e.Spelling(), handle.String()).At("write", chain...).At("begin", begin)
				found = append(found, h.With("handle", handle.String()).With("pool", pool.String()))
			}
		}
	}
	return found
}

// goesThrough reports whether a write uses the pool. call is the write itself, or the call that leads to it.
func goesThrough(pool *syntax.Node, call, write *effect.Effect) bool {
	isPool := func(n *syntax.Node) bool { return n.String() == pool.String() }
	switch {
	case write == call:
		return isPool(write.Subject)
	case write.Target != "":
		return write.Target == call.In.Target(pool)
	}
	return write.In.IsParam(write.Subject) && slices.ContainsFunc(call.Args(), isPool)
}

// transaction returns what a transaction's statements must go through, and the pool that it came from.
func transaction(begin *effect.Effect) (handle, pool *syntax.Node) {
	if begin.Results != nil {
		return begin.Results.Kid(0), begin.Subject
	}
	// Where Begin returns nothing, the transaction is the state of one connection.
	from := begin.In.Resolve(begin.Subject)
	if from.Is(syntax.Await) {
		from = from.Kid(0)
	}
	if call := begin.In.Call(from); call != nil && call.Is(effect.Connect, effect.Acquire) && from.Kid(0).Is(syntax.Field) {
		return begin.Subject, call.Subject
	}
	return nil, nil
}

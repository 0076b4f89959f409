package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var writeOutsideTransaction = rule{name: "write-outside-transaction", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, begin := range in.Of(effect.Begin) {
		handle, pool := transaction(begin)
		if handle == nil || pool == nil {
			continue
		}
		for _, e := range in.Effects {
			if !begin.Precedes(e) || e.OnError() || usesName(e.Node, handle.Last()) ||
				in.First(func(c *effect.Effect) bool { return c.Is(effect.Commit) && e.Precedes(c) }) == nil {
				continue
			}
			chain := e.Reach(1, func(x *effect.Effect) bool {
				isPool := func(n *syntax.Node) bool { return n.String() == pool.String() }
				return writesRows(x) && (x == e && isPool(x.Subject) || x.Target != "" && x.Target == in.Target(pool) ||
					x != e && x.In.IsParam(x.Subject.String()) && slices.ContainsFunc(e.Args(), isPool))
			})
			if chain != nil {
				found = append(found, hazard{
					key: change.Key(chain[len(chain)-1]), weight: 88, places: at(e, chain[len(chain)-1], begin), subjects: []string{e.Spelling(), handle.String()},
					title:  say("One write of %s is outside its transaction", in),
					detail: say("While %s %s is open, %s %s on %s itself. A rollback does not undo that write.", handle, cite(begin), in, through(chain), pool),
					trial:  say("fail the commit in %s; none of its writes may remain", in),
				})
			}
		}
	}
	return found
}}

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

func writesRows(e *effect.Effect) bool {
	return e.Is(effect.Query) && (e.Statement.Writes() || e.Statement == nil && strings.HasPrefix(e.Name, "Exec"))
}

func usesName(n *syntax.Node, name string) bool { return nameIn(n, name) != nil }

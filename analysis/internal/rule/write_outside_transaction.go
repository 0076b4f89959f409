package rule

import (
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var writeOutsideTransaction = rule{name: "write-outside-transaction", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, begin := range in.Of(effect.Begin) {
		// Where Begin returns nothing, the transaction is the connection's own state.
		if begin.Results == nil || begin.Subject == nil {
			continue
		}
		handle := begin.Results.Kid(0)
		for _, e := range in.Effects {
			if !begin.Precedes(e) || e.OnError() || usesName(e.Node, handle.Last()) ||
				in.First(func(c *effect.Effect) bool { return c.Is(effect.Commit) && e.Precedes(c) }) == nil {
				continue
			}
			chain := e.Reach(1, func(x *effect.Effect) bool {
				return writesRows(x) && (x == e && x.Subject.String() == begin.Subject.String() || x.Target != "" && x.Target == begin.Target)
			})
			if chain != nil {
				found = append(found, hazard{
					key: change.Key(chain[len(chain)-1]), weight: 88, places: at(e, chain[len(chain)-1], begin), subjects: []string{e.Spelling(), handle.String()},
					title:  say("One write of %s is outside its transaction", in),
					detail: say("While %s %s is open, %s %s on %s itself. A rollback does not undo that write.", handle, cite(begin), in, through(chain), begin.Subject),
					trial:  say("fail the commit in %s; none of its writes may remain", in),
				})
			}
		}
	}
	return found
}}

func writesRows(e *effect.Effect) bool {
	return e.Is(effect.Query) && (e.Statement.Writes() || e.Statement == nil && strings.HasPrefix(e.Name, "Exec"))
}

func usesName(n *syntax.Node, name string) bool {
	for part := range n.All() {
		if part.Is(syntax.Name) && part.Text == name {
			return true
		}
	}
	return false
}

package change

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
)

// Key names what an effect does, in the same way on both sides. It is empty for one that changes nothing.
func Key(e *effect.Effect) string {
	switch {
	case e.Is(effect.Store):
		if e.Way == effect.Delete {
			return "delete " + e.Name
		}
		return "store " + e.Name
	case e.Is(effect.Send, effect.Receive), e.Is(effect.Lock, effect.ReadLock, effect.Unlock):
		return string(e.Kind) + " " + lastName(e)
	case e.Statement != nil:
		return e.Statement.Verb + " " + e.Statement.Table
	case e.IsCall() && !e.Is(effect.Mutate, effect.AtomicLoad, effect.AtomicStore, effect.Clock):
		if e.Target != "" && e.Callee == nil && !e.Is(effect.Callback) && e.Subject == e.Node.Kid(0).Kid(0) {
			return "call " + e.Subject.Last() + "." + e.Name
		}
		return "call " + e.Name
	}
	return ""
}

func lastName(e *effect.Effect) string {
	if e.In.Local(e.Subject) == nil {
		return e.Subject.Last()
	}
	return "$"
}

// Match is one effect on both sides of a change.
type Match struct{ Before, After *effect.Effect }

// Matches pairs a function's effects in order, where both sides have equally many with one Key.
func (c *Change) Matches(p *Pair) []Match {
	if !p.Both() {
		return nil
	}
	before, counts := map[string][]*effect.Effect{}, map[string]int{}
	for _, e := range p.Base.Effects {
		key := c.Renamed(Key(e))
		before[key] = append(before[key], e)
	}
	for _, e := range p.Head.Effects {
		counts[c.Renamed(Key(e))]++
	}
	var matches []Match
	seen := map[string]int{}
	for _, e := range p.Head.Effects {
		if key := c.Renamed(Key(e)); key != "" && counts[key] == len(before[key]) {
			matches = append(matches, Match{before[key][seen[key]], e})
			seen[key]++
		}
	}
	return matches
}

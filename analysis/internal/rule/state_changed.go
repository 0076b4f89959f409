package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
)

var stateChanged = rule{name: "state-changed", compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if p.Head == nil || len(p.Added)+len(p.Removed) == 0 || surfaceOf(p.Head, p, nil).name == "" {
			continue
		}
		best := otherChange(p)
		for _, e := range addedEffects(p) {
			if !significant(e) || slices.ContainsFunc(s.matches[p], func(m change.Match) bool { return m.After == e }) {
				continue
			}
			if h := s.newEffect(p, e); h.weight > best.weight {
				best = h
			}
		}
		found = append(found, best)
	}
	return found
}}

// newEffect is worth a comment only if it can tell of something that the diff does not show.
func (s *scan) newEffect(p *change.Pair, e *effect.Effect) hazard {
	chain := e.Reach(1, func(x *effect.Effect) bool { return ownGravity(x) >= gravity(e) })
	if chain == nil {
		chain = []*effect.Effect{e}
	}
	last, now := chain[len(chain)-1], map[bool]string{true: "now "}[p.Both()]
	h := hazard{
		weight: faint(p) + gravity(e), places: at(e, last), subjects: []string{e.Spelling(), last.Spelling()},
		title: say("%s %sacts on %s", p.Head, now, code(last.Spelling())), detail: say("%s %s%s.", under(e), now, through(chain)),
	}
	if other, how := dependent(last); other != nil && other.In != p.Head {
		h.weight, h.places = graded(p, 2-len(chain)), append(h.places, at(other)...)
		h.title = say("%s %schanges %s, which %s %s", p.Head, now, code(changed(last)), other.In, how)
		h.detail += say(" %s %s.", other.In, relies(other))
		h.trial = say("run %s before, during and after %s; it must do right by the old %s and by the new", other.In, p.Head, code(changed(last)))
	}
	return h
}

func changed(e *effect.Effect) string {
	switch {
	case e.Statement != nil:
		return e.Statement.Table
	case e.Is(effect.Store):
		return e.Name
	}
	return e.Subject.String()
}

// dependent returns a place where another function depends on what e changes, and how, or nil.
func dependent(e *effect.Effect) (*effect.Effect, string) {
	uses := e.In.Package.Uses(e.Target)
	if e.Statement != nil {
		uses = e.In.Package.All(effect.Query)
	}
	var writer *effect.Effect
	for _, use := range uses {
		switch {
		case use.In == e.In || use.SetsUp():
		case e.Statement != nil:
			if use.Statement != nil && use.Statement.Table == e.Statement.Table && strings.Contains(use.Statement.Text, " where ") {
				return use, "selects from"
			}
		case e.Is(effect.Store) && use.Is(effect.Read) && onlyCounted(use):
			return use, "decides on"
		case e.Is(effect.Send, effect.Signal) && use.Is(effect.Receive, effect.ConditionWait, effect.Wait):
			return use, "waits on"
		case e.Is(effect.Store) && use.Is(effect.Store) && writer == nil:
			writer = use
		}
	}
	return writer, "changes too"
}

// relies says how a dependent place uses the state.
func relies(e *effect.Effect) string {
	if guard := e.In.First(func(g *effect.Effect) bool { return g.Is(effect.Guard) && within(g.Node, e.Node) }); guard != nil {
		return say("tests %s %s", guard.Node, cite(e))
	}
	return action(e)
}

// under starts a sentence on an effect with the branch that it is in.
func under(e *effect.Effect) string {
	if len(e.Checks) == 0 || e.Checks[len(e.Checks)-1].Passed || len(e.Checks[len(e.Checks)-1].Cond.String()) > 60 {
		return "It"
	}
	return "When " + when(e.Checks[len(e.Checks)-1]) + ", it"
}

// otherChange is for a change that can be pointed at, but not named.
func otherChange(p *change.Pair) hazard {
	h := hazard{weight: faint(p), title: say("%s behaves differently", p.Head)}
	if p.Base == nil {
		h.title = say("%s is new", p.Head)
	}
	if len(p.Added) > 0 {
		h.places = []place{{p.Head, p.Added[0].Line}}
		h.detail = say("Its new statements start at %s.", h.places[0])
	} else {
		h.places = []place{nearest(p, p.Removed[0].Line), {p.Base, p.Removed[0].Line}}
		h.detail = say("It has lost the statement that was at %s.", h.places[1])
	}
	return h
}

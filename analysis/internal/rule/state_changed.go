package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
)

var stateChanged = rule{name: "state-changed", compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if p.Head == nil || len(p.Added)+len(p.Removed) == 0 || surfaceOf(p.Head, p, nil).name == "" {
			continue
		}
		var best *effect.Effect
		for _, e := range addedEffects(p) {
			if gravity(e) > gravity(best) {
				best = e
			}
		}
		if best != nil {
			found = append(found, s.newEffect(p, best))
		} else {
			found = append(found, otherChange(p))
		}
	}
	return found
}}

func (s *scan) newEffect(p *change.Pair, e *effect.Effect) hazard {
	chain := e.Reach(2, func(x *effect.Effect) bool { return ownGravity(x) >= gravity(e) })
	if chain == nil {
		chain = []*effect.Effect{e}
	}
	last := chain[len(chain)-1]
	h := hazard{
		weight: graded(p, 12+2*gravity(e)), places: at(e, last), subjects: []string{e.Spelling(), last.Spelling()},
		title: say("%s has a new effect on %s", p.Head, code(last.Spelling())), detail: say("It now %s.", through(chain)),
	}
	if p.Base == nil {
		h.title, h.detail = say("The new %s acts on %s", p.Head, code(last.Spelling())), say("It %s.", through(chain))
	}
	if i := slices.IndexFunc(s.matches[p], func(m change.Match) bool { return m.After == e }); i >= 0 {
		h.title = say("%s gives %s something else", p.Head, code(e.Spelling()))
		h.detail = say("It now does %s %s, where it did %s.", e.Node, cite(e), s.matches[p][i].Before.Node)
	}
	if reader := decidesOn(last); reader != nil {
		h.places = append(h.places, at(reader)...)
		h.title = say("%s now changes %s, which %s decides on", p.Head, code(last.Name), reader.In)
		h.detail += say(" %s tests %s %s.", reader.In, code(last.Name), cite(reader))
	}
	return h
}

// decidesOn returns a place where another function tests the field that e writes, or nil.
func decidesOn(e *effect.Effect) *effect.Effect {
	if !e.Is(effect.Store) {
		return nil
	}
	for _, use := range e.In.Package.Uses(e.Target) {
		if use.In != e.In && use.Is(effect.Read) && onlyCounted(use) {
			return use
		}
	}
	return nil
}

// otherChange is for a change that can be pointed at, but not named.
func otherChange(p *change.Pair) hazard {
	h := hazard{weight: min(graded(p, 12), medium-1), title: say("%s behaves differently", p.Head)}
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

package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
)

var decisionChanged = rule{name: "decision-changed", compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if !p.Both() {
			continue
		}
		now := slices.DeleteFunc(questions(p.Head), func(q question) bool { return !s.asked[q] || presence(q) })
		before := slices.DeleteFunc(questions(p.Base), func(q question) bool { return !s.unasked[q] || presence(q) || askedByCallee(p, q) })
		if len(now)+len(before) == 0 {
			continue
		}
		h := decision(p, now, before)
		h.trial = say("run %s with %s true and with it false, and at its boundary; say which outcome is meant", p.Head, code(h.subjects[0]))
		found = append(found, h)
	}
	return found
}}

// askedByCallee reports whether a function that the head newly calls asks a question in its place.
func askedByCallee(p *change.Pair, q question) bool {
	return slices.ContainsFunc(addedEffects(p), func(e *effect.Effect) bool {
		return e.Callee != nil && slices.ContainsFunc(questions(e.Follow()), func(other question) bool {
			return change.Question(e.Follow(), other) == change.Question(p.Base, q)
		})
	})
}

// decision is worth a comment only if it can say what hangs on the answer.
func decision(p *change.Pair, now, before []question) hazard {
	asked, dropped := likest(now, before)
	h := hazard{weight: graded(p, 2)}
	var outcome *effect.Effect
	switch {
	case dropped == nil:
		h.places, h.subjects, outcome = []place{{p.Head, asked.Line}}, []string{asked.String()}, governed(p.Head, asked)
		h.title, h.detail = say("%s now depends on %s", p.Head, asked), say("The test is new (%s).", h.places[0])
	case asked == nil:
		h.places, h.subjects, outcome = []place{nearest(p, dropped.Line), {p.Base, dropped.Line}}, []string{dropped.String()}, governed(p.Base, dropped)
		h.title = say("%s no longer asks %s", p.Head, dropped)
		h.detail = say("The test (was %s) is gone, and has not moved to another function in this change.", h.places[1])
	default:
		h.places, h.subjects = []place{{p.Head, asked.Line}, {p.Base, dropped.Line}}, []string{asked.String(), dropped.String()}
		h.title, outcome = say("%s now decides differently", p.Head), governed(p.Head, asked)
		h.detail = say("It now tests %s (%s), and no longer %s.", asked, h.places[0], dropped)
	}
	caller := actsOnAnswer(p.Head)
	switch {
	case caller != nil:
		h.places = append(h.places, at(caller)...)
		h.detail += say(" The answer decides whether %s %s.", caller.In, action(caller))
	case outcome != nil && asked == nil:
		h.places, h.detail = append(h.places, at(outcome)...), h.detail+say(" It decided whether to %s.", usedTo(outcome))
	case outcome != nil:
		h.places, h.detail = append(h.places, at(outcome)...), h.detail+say(" That decides whether it %s.", action(outcome))
		h.title = say("%s now reaches %s in other cases than before", p.Head, code(outcome.Spelling()))
	default:
		h.weight = faint(p) + 3
	}
	return h
}

// actsOnAnswer returns the gravest effect that a caller runs or not by what a function returns, or nil.
func actsOnAnswer(in *effect.Summary) *effect.Effect {
	if !returnsTruth(in.Func) {
		return nil
	}
	var found *effect.Effect
	for _, call := range in.Package.Callers(in.Func) {
		if e := governed(call.In, call.Node); gravity(e) > gravity(found) {
			found = e
		}
	}
	return found
}

// telling returns the question that points most clearly to a surface, or nil.
func telling(all []question) question {
	var best question
	most := -1.0
	for _, q := range all {
		t := tally{}
		if t.add(1, q.String()); t.best().score > most {
			best, most = q, t.best().score
		}
	}
	return best
}

// likest returns the new and the old question that share the most words. If none do, it returns the most telling alone.
func likest(now, before []question) (asked, dropped question) {
	most := 0
	for _, a := range now[:min(len(now), mostSteps)] {
		words := phrase.Words(a.String())
		for _, b := range before[:min(len(before), mostSteps)] {
			common := slices.DeleteFunc(phrase.Words(b.String()), func(w string) bool { return len(w) < 3 || w == "self" || w == "this" || !slices.Contains(words, w) })
			if len(common) > most {
				asked, dropped, most = a, b, len(common)
			}
		}
	}
	switch best := telling(slices.Concat(before, now)); {
	case most > 0:
		return asked, dropped
	case len(now) == 1 && len(before) == 1:
		return now[0], before[0]
	case slices.Contains(now, best):
		return best, nil
	default:
		return nil, best
	}
}

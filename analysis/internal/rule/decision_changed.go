package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/phrase"
)

var decisionChanged = rule{name: "decision-changed", compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if !p.Both() {
			continue
		}
		now := slices.DeleteFunc(questions(p.Head), func(q question) bool { return !s.asked[q] })
		before := slices.DeleteFunc(questions(p.Base), func(q question) bool { return !s.unasked[q] })
		if len(before) == 0 && (len(now) == 0 || !returnsTruth(p.Head.Func)) {
			continue
		}
		h := hazard{weight: graded(p, 2), title: say("%s now decides differently", p.Head)}
		switch asked, dropped := telling(now), telling(before); {
		case dropped == nil:
			h.places, h.subjects = []place{{p.Head, asked.Line}}, []string{asked.String()}
			h.title = say("The answer of %s now depends on %s", p.Head, asked)
			h.detail = say("It now also tests %s (%s).", asked, h.places[0])
		case asked == nil:
			h.places, h.subjects = []place{nearest(p, dropped.Line), {p.Base, dropped.Line}}, []string{dropped.String()}
			h.title = say("%s no longer asks %s", p.Head, dropped)
			h.detail = say("The test (was %s) is gone, and has not moved to another function in this change.", h.places[1])
		default:
			asked, dropped = likest(now, before)
			h.places, h.subjects = []place{{p.Head, asked.Line}, {p.Base, dropped.Line}}, []string{asked.String(), dropped.String()}
			h.detail = say("It now tests %s (%s), and no longer %s.", asked, h.places[0], dropped)
		}
		if callers := p.Head.Package.Callers(p.Head.Func); returnsTruth(p.Head.Func) && len(callers) > 0 {
			h.places = append(h.places, at(callers[0])...)
			h.detail += say(" %s acts on the answer %s.", callers[0].In, cite(callers[0]))
		}
		if !slices.ContainsFunc(slices.Concat(now, before), func(q question) bool { return !presence(q) }) {
			h.weight = faint(p)
		}
		h.trial = say("run %s where the old and the new test disagree, and on each side of %s; say which outcome is meant", p.Head, code(h.subjects[0]))
		found = append(found, h)
	}
	return found
}}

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

// likest returns the new and the old question that share the most words.
func likest(now, before []question) (asked, dropped question) {
	asked, dropped = telling(now), telling(before)
	most := 1
	for _, a := range now[:min(len(now), mostSteps)] {
		words := phrase.Words(a.String())
		for _, b := range before[:min(len(before), mostSteps)] {
			if common := len(slices.DeleteFunc(phrase.Words(b.String()), func(w string) bool { return !slices.Contains(words, w) })); common > most {
				asked, dropped, most = a, b, common
			}
		}
	}
	return asked, dropped
}

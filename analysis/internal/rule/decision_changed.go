package rule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var decisionChanged = rule{name: "decision-changed", general: true, compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if p.Head == nil {
			continue
		}
		now := slices.DeleteFunc(questions(p.Head), func(q question) bool {
			return !s.asked[q] || presence(q) || p.Base == nil && !onSurface(q) && !ordered(q) && !returnsTruth(p.Head.Func)
		})
		var before []question
		if p.Both() {
			before = slices.DeleteFunc(questions(p.Base), func(q question) bool { return !s.unasked[q] || presence(q) || askedByCallee(p, q) })
		}
		now, before = withoutRerouted(now, before), withoutRerouted(before, now)
		if len(now)+len(before) == 0 {
			continue
		}
		h := s.decision(p, now, before)
		h.trial = cmp.Or(h.trial, say("run %s with %s true and with it false; say which outcome is meant for each", p.Head, code(h.subjects[0])))
		found = append(found, h)
	}
	return found
}}

// withoutRerouted drops the questions that the other side asks too, of values that only come another way.
func withoutRerouted(questions, others []question) []question {
	return slices.DeleteFunc(slices.Clone(questions), func(q question) bool {
		return slices.ContainsFunc(others, func(other question) bool {
			return gist(q) == gist(other) || spelledOut(q, other) || spelledOut(other, q)
		})
	})
}

// spelledOut reports whether one comparison has a literal where the other names a constant.
func spelledOut(a, b question) bool {
	name := b.Kid(1).Root()
	return comparison(a) && a.Text == b.Text && gist(a.Kid(0)) == gist(b.Kid(0)) && (a.Kid(1).Is(syntax.Literal) || a.Kid(1).Is(syntax.String)) &&
		len(name) > 1 && name == strings.ToUpper(name)
}

// gist is an expression with only the last name of each path.
func gist(n *syntax.Node) string {
	switch {
	case n.Is(syntax.Binary), n.Is(syntax.Unary):
		return gist(n.Kid(0)) + " " + n.Text + " " + gist(n.Kid(1))
	case n.Is(syntax.Index) && n.Kid(1).Is(syntax.String):
		return strings.Join(phrase.Words(n.Kid(1).Text), "")
	case n.Last() != "" && len(n.Kids) <= 1:
		return strings.TrimPrefix(strings.Join(phrase.Words(n.Last()), ""), "get")
	}
	return n.String()
}

// askedByCallee reports whether a function that the head newly calls asks a question in its place.
func askedByCallee(p *change.Pair, q question) bool {
	return slices.ContainsFunc(addedEffects(p), func(e *effect.Effect) bool {
		return e.Callee != nil && slices.ContainsFunc(questions(e.Follow()), func(other question) bool {
			return change.Question(e.Follow(), other) == change.Question(p.Base, q) || change.TopicOf(other).Rewords(change.TopicOf(q))
		})
	})
}

// decision is worth a comment only if an existing function decides differently, and it can say what hangs on that.
func (s *scan) decision(p *change.Pair, now, before []question) hazard {
	// Of several new questions, one on which something hangs says the most.
	if grave := slices.DeleteFunc(slices.Clone(now[:min(len(now), commonDeed)]), func(q question) bool { return !significant(governed(p.Head, q)) }); len(grave) > 0 {
		now = grave
	}
	asked, dropped := likest(now, before)
	h := hazard{weight: faint(p) + 1}
	var outcome *effect.Effect
	switch {
	case dropped == nil:
		h.places, h.subjects, outcome = []place{{p.Head, asked.Line}}, []string{asked.String()}, governed(p.Head, asked)
		h.title, h.detail = say("%s %sdepends on %s", p.Head, nowIf(p), asked), say("%s %sasks %s (%s).", p.Head, nowIf(p), asked, h.places[0])
	case asked == nil:
		h.places, h.subjects, outcome = []place{nearest(p, dropped.Line), {p.Base, dropped.Line}}, []string{dropped.String()}, governed(p.Base, dropped)
		h.title = say("%s no longer asks %s", p.Head, dropped)
		h.detail = say("The condition %s (was %s) is gone, and has not moved to another function in this change.", dropped, h.places[1])
	default:
		h.places, h.subjects = []place{{p.Head, asked.Line}, {p.Base, dropped.Line}}, []string{asked.String(), dropped.String()}
		h.title, outcome = say("%s now goes by %s", p.Head, asked), governed(p.Head, asked)
		h.detail = say("%s now asks %s (%s), and no longer %s.", p.Head, asked, h.places[0], dropped)
	}
	if hasBoundary(asked) {
		h.trial = say("run %s with %s just below, equal to and just above %s; say which outcome is meant for each", p.Head, asked.Kid(0), asked.Kid(1))
	}
	// A member that only one side has may stand for the other's, and a new question may be for another result.
	unsure := asked != nil && dropped != nil && (s.OneSided(asked) || s.OneSided(dropped)) || dropped == nil && len(p.Head.Func.Results) > 1
	switch caller := actsOnAnswer(p.Head); {
	case significant(caller) && (asked == nil || answers(p.Head, asked)):
		h.places = append(h.places, at(caller)...)
		h.detail += say(" The answer decides whether %s %s.", s.noting(caller.In), action(caller))
		// A new predicate is mostly an old condition that has been given a name, or part of a new feature.
		if p.Both() && s.didBefore(caller) && !unsure {
			h.weight, h.title = graded(p, map[bool]int{true: 4, false: 2}[asked != nil && dropped != nil]), say("%s now %s on a different condition", caller.In, doing(caller))
		}
	case outcome == nil:
		if asked != nil && dropped != nil && !unsure && onSurface(asked) && change.TopicOf(asked).Adjusts(change.TopicOf(dropped)) {
			h.weight, h.detail = graded(p, -1), h.detail+atTheBoundary(asked)
		}
	case asked == nil:
		h.places, h.detail = append(h.places, at(outcome)...), h.detail+say(" It decided whether to %s.", usedTo(outcome))
		if significant(outcome) && !outcome.IsDeferred() && s.onBothSides(p, outcome) && !s.OneSided(dropped) && !stillCalled(p, dropped) {
			h.weight = graded(p, 1)
		}
	default:
		h.places, h.detail = append(h.places, at(outcome)...), h.detail+say(" That decides whether it %s.%s", action(outcome), atTheBoundary(asked))
		switch {
		case !s.didBefore(outcome):
			return newBranch(p, h, asked, outcome)
		case dropped != nil && (significant(outcome) || hasBoundary(asked)) && !unsure && governed(p.Base, dropped) != nil:
			h.weight, h.title = graded(p, 2), say("%s now %s on a different condition", p.Head, doing(outcome))
		}
	}
	return h
}

// didBefore reports whether the earlier version of an effect's function had one like it.
func (s *scan) didBefore(e *effect.Effect) bool {
	p := s.PairOf(e.In)
	return p == nil || s.moved[change.Key(e)] || p.Both() && p.Base.First(func(old *effect.Effect) bool { return s.Renamed(change.Key(old)) == s.Renamed(change.Key(e)) }) != nil
}

// newBranch weighs a new step behind a new condition.
func newBranch(p *change.Pair, h hazard, asked question, step *effect.Effect) hazard {
	// A new refusal or early return is plain to see in the diff, and so is a branch that only picks a value.
	i := slices.IndexFunc(step.Checks, func(c effect.Check) bool { return !c.Passed && within(c.Cond, asked) })
	if i < 0 || gravity(step) < 3 || step.IsDeferred() || effect.IsErrorTest(asked) || asked.Is(syntax.Name) || !onSurface(asked) && !ordered(asked) {
		return h
	}
	// A flag that is tested and then raised only makes something happen once.
	if step.Is(effect.Store) && step.Value.Is(syntax.Literal) && strings.TrimPrefix(asked.String(), "!") == step.Subject.String() {
		return h
	}
	h.places = []place{h.places[0], at(step)[0]}
	h.weight, h.title = graded(p, 0), say("When %s, %s %s%s", when(step.Checks[i]), p.Head, nowIf(p), doing(step))
	h.detail = say("A new condition (%s) leads to that step %s.%s", h.places[0], cite(step), atTheBoundary(asked))
	if p.Base == nil || step.Is(effect.Store) {
		h.weight = ifWeighty(p, 0)
	}
	if reader, outcome := dependent(step, p.Head); outcome != nil {
		h.places, h.detail = append(h.places, at(reader, outcome)...), h.detail+say(" %s %s before it %s.", reader.In, relies(reader), action(outcome))
	} else if !hasBoundary(asked) {
		// With no boundary to try and no reader to name, the diff shows all that there is to say.
		h.weight = faint(p) + 1
	}
	return h
}

// hasBoundary reports whether a question orders two values, of which the second is no literal.
func hasBoundary(q question) bool { return ordered(q) && !q.Kid(1).Is(syntax.Literal) }

// atTheBoundary says which way a comparison of two variables goes when they are equal.
func atTheBoundary(q question) string {
	if !hasBoundary(q) {
		return ""
	}
	return say(" With the two sides equal, the comparison is %t.", strings.HasSuffix(q.Text, "="))
}

func onSurface(q question) bool { return tallyOf(q.String()).best().score > 0 }

// actsOnAnswer returns the gravest effect that a caller runs or not by what a function returns, or nil.
func actsOnAnswer(in *effect.Summary) *effect.Effect {
	if !returnsTruth(in.Func) {
		return nil
	}
	var found *effect.Effect
	for _, call := range in.Package.Callers(in.Func) {
		if e := governed(call.In, call.Node); e != nil && e.Callee != in.Func && (found == nil || gravity(e) > gravity(found)) {
			found = e
		}
	}
	return found
}

// answers reports whether a question has a say in what its function returns.
func answers(in *effect.Summary, q question) bool {
	return in.First(func(e *effect.Effect) bool {
		return e.Is(effect.Return, effect.Bind, effect.Jump) && (slices.Contains(in.Sources(e.Node), q) || len(among(map[question]bool{q: true}, e)) > 0)
	}) != nil
}

// telling returns the question that points most clearly to a surface, or nil.
func telling(all []question) question {
	var best question
	most := -1.0
	for _, q := range all {
		if score := tallyOf(q.String()).best().score; score > most {
			best, most = q, score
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

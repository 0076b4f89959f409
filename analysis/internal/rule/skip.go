package rule

import (
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// skip is a new condition that keeps an effect from running.
type skip struct {
	in       *effect.Summary
	question question
	check    effect.Check
	// exit is the return or jump that goes round the effect, or nil if the effect is now inside the branch.
	exit *effect.Effect
}

var stoppedWords = phrase.List("closed, closing, stopped, stopping, destroyed, disposed")

// newlySkipped finds a new condition under which an effect no longer runs, though its function does not fail.
func (s *scan) newlySkipped(m change.Match) *skip {
	in := m.After.In
	if conditionsOn(m.After) <= conditionsOn(m.Before) || readVerb.MatchString(strings.TrimLeft(m.After.Name, "_")) {
		return nil
	}
	for _, check := range m.After.Checks {
		asked := among(s.asked, &effect.Effect{In: in, Checks: []effect.Check{check}})
		if len(asked) == 0 || effect.IsErrorTest(check.Cond) || len(among(s.unasked, m.Before)) > 0 || dispatchedOn(m.Before, asked[0]) || widens(check, len(asked)) {
			continue
		}
		// A second stop that returns at once skips what the first has done.
		if stopMethod.MatchString(in.Func.Name) && named(stoppedWords, asked[0].String(), check.Cond.String()) {
			continue
		}
		found := &skip{in: in, question: asked[0], check: check}
		found.check.Holds = !check.Holds
		if check.Passed {
			found.exit = in.First(func(e *effect.Effect) bool {
				return e.Is(effect.Return, effect.Jump) && e.Scope != nil && e.Scope.Node == check.If
			})
			if found.exit == nil || found.exit.Outcome == effect.Failure || found.exit.OnError() {
				continue
			}
		}
		if !doesInstead(check.If, m.After) {
			return found
		}
	}
	return nil
}

// conditionsOn counts the questions on the way to an effect. If there are as many as before, one has at most taken another's place.
func conditionsOn(e *effect.Effect) int {
	n := 0
	for _, check := range e.Checks {
		for _, atom := range change.Atoms(check.Cond) {
			if !effect.IsErrorTest(atom) {
				n += len(change.Atoms(e.In.Resolve(atom)))
			}
		}
	}
	return n
}

// widens reports whether so many new parts of an old condition can only make its branch run more often.
func widens(check effect.Check, added int) bool {
	cond, holds := check.Cond, check.Holds
	for cond.Is(syntax.Unary) && cond.Text == "!" {
		cond, holds = cond.Kid(0), !holds
	}
	return added < len(change.Atoms(cond)) && cond.Text == map[bool]string{true: "||", false: "&&"}[holds]
}

// dispatchedOn reports whether an effect was already one of several arms for the value that a question is about. A new
// arm for another value takes nothing away from it.
func dispatchedOn(e *effect.Effect, q question) bool {
	subject := q.Kid(0)
	if q.Is(syntax.Call) {
		subject = q.Kid(1)
	}
	for scope := e.Scope; scope != nil && subject != nil; scope = scope.Parent {
		if !scope.Node.Is(syntax.Switch) && !scope.Node.Is(syntax.If) {
			continue
		}
		for n := range scope.Node.Kid(1).All() {
			if n.Kind == subject.Kind && n.String() == subject.String() && (scope.Node.Is(syntax.Switch) || scope.Node.Kid(3) != nil) {
				return true
			}
		}
	}
	return false
}

// doesInstead reports whether the other branch of a statement does something of a like name.
func doesInstead(branching *syntax.Node, skipped *effect.Effect) bool {
	return skipped.In.First(func(e *effect.Effect) bool {
		if e == skipped || e.Scope == nil || e.Scope.Node != branching || skipped.Scope.Within(e.Scope) {
			return false
		}
		return e.IsCall() && skipped.IsCall() && sharesVerb(e.Name, skipped.Name) || e.Reach(2, func(x *effect.Effect) bool {
			return change.Key(x) == change.Key(skipped) || x.Kind == skipped.Kind && !x.Is(effect.Call, effect.Store)
		}) != nil
	}) != nil
}

func sharesVerb(a, b string) bool {
	first, second := phrase.Words(a), phrase.Words(b)
	return len(first) > 0 && len(second) > 0 && first[0] == second[0]
}

func (k *skip) places(skipped *effect.Effect) []place {
	if k.exit != nil {
		return at(k.exit, skipped)
	}
	return []place{{k.in, k.check.Cond.Line}, at(skipped)[0]}
}

func (k *skip) says(skipped *effect.Effect) string {
	if k.exit == nil {
		return say("When %s (%s), %s no longer %s.", when(k.check), k.places(skipped)[0], k.in, action(skipped))
	}
	leaves := "returns"
	if k.exit.Is(effect.Jump) {
		leaves = map[bool]string{true: "moves on", false: "leaves the loop"}[k.exit.Name == "continue"]
	}
	return say("When %s, %s now %s %s before it %s.", when(k.check), k.in, leaves, cite(k.exit), action(skipped))
}

package rule

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var flagNotReset = rule{name: "flag-not-reset", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, raised := range in.Of(effect.Store) {
		if !raises(raised) {
			continue
		}
		lowered := in.First(func(e *effect.Effect) bool {
			return undoesStore(raised, e) && !e.OnError() && !e.IsDeferred() && raised.Dominates(e) && e.Scope == raised.Scope
		})
		if raised.Target == "" || raised.SetsUp() || lowered == nil || in.First(func(e *effect.Effect) bool {
			return (e.OnError() || e.IsDeferred()) && e.Reach(1, func(x *effect.Effect) bool { return x.Is(effect.Store) && x.Target == raised.Target }) != nil
		}) != nil {
			continue
		}
		exit := in.First(func(e *effect.Effect) bool {
			between := raised.Precedes(e) && e.Index < lowered.Index && e.Frame() == raised.Frame()
			return between && (e.Is(effect.Return) && e.Outcome == effect.Failure || throws(in) && e.IsCall() && isAwaited(e) && handler(e) == nil && !named(timerWords, e.Name))
		})
		if exit == nil {
			continue
		}
		how := say("the return at %s skips that", at(exit)[0])
		if exit.IsCall() {
			how = say("if %s fails or is cancelled, that is skipped", exit)
		}
		found = append(found, hazard{
			key: raised.Target, weight: 66, places: at(raised, exit, lowered), subjects: []string{raised.Subject.String()},
			title:  say("A failure in %s leaves %s as if it were still at work", in, raised.Subject),
			detail: say("It %s and takes that back at the end %s, but %s.", action(raised), cite(lowered), how),
			trial:  say("make %s fail halfway, then call it again; it must work as on the first call", in),
		})
	}
	return found
}}

// raises reports whether a store is one that another can undo. Most are not, and need no search.
func raises(store *effect.Effect) bool {
	return literal(store.Value) == "true" || store.Node.Is(syntax.Assign) && store.Node.Text == "+="
}

// undoesStore reports whether one store lowers the flag or the count that another raised.
func undoesStore(raised, e *effect.Effect) bool {
	if !e.Is(effect.Store) || e.Target != raised.Target {
		return false
	}
	return literal(raised.Value) == "true" && literal(e.Value) == "false" || raised.Node.Is(syntax.Assign) && raised.Node.Text == "+=" && e.Node.Text == "-="
}

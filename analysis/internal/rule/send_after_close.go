package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var sendAfterClose = rule{name: "send-after-close", inspect: func(in *effect.Summary) []hazard {
	if in.Func.File.Language != syntax.Go {
		return nil
	}
	closes := func(e *effect.Effect) bool { return e.Is(effect.Signal) && e.Name == "close" }
	var found []hazard
	for _, e := range in.Where(func(e *effect.Effect) bool { return e.Target != "" && (e.Is(effect.Send) || closes(e)) }) {
		for _, other := range someUses(in.Package, e.Target) {
			send, closing := e, other
			if closes(e) {
				send, closing = other, e
			}
			if !send.Is(effect.Send) || !closes(closing) || send.In == closing.In || !closesAtAnyTime(closing) || !sendsAtAnyTime(send, closing) {
				continue
			}
			found = append(found, hazard{
				key: e.Target, weight: 62, places: at(e, other), subjects: []string{e.Subject.String()},
				title:  say("%s panics if it runs beside %s", send.In, closing.In),
				detail: say("%s %s. %s closes that channel %s, with no lock in common and without waiting for senders.", send.In, action(send), closing.In, cite(closing)),
				trial:  say("call %s while eight callers run %s; none may panic", closing.In, send.In),
			})
			break
		}
	}
	return found
}}

// closesAtAnyTime reports whether a channel is closed by a method that others call to stop, and that waits for no one first.
func closesAtAnyTime(closing *effect.Effect) bool {
	return stopMethod.MatchString(closing.In.Func.Name) && closing.Frame() == nil &&
		closing.In.First(func(e *effect.Effect) bool { return e.Index < closing.Index && e.Does(effect.Wait, effect.Receive) }) == nil
}

func sendsAtAnyTime(send, closing *effect.Effect) bool {
	return !mayShareLock(send, closing) && !slices.ContainsFunc(send.In.Effects, func(e *effect.Effect) bool { return e.Name == "recover" }) &&
		!closing.In.Any(2, func(e *effect.Effect) bool { return e == send })
}

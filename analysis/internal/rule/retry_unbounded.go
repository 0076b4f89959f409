package rule

import (
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
)

var pauseWords = phrase.List("sleep*, backoff*, wait*, delay*, pause*, throttl*, retry*, retrie*, attempt*, tries, limit*")

var retryUnbounded = rule{name: "retry-unbounded", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, call := range in.Effects {
		loop := call.Loop()
		if loop == nil || !effect.Endless(loop.Node) || loop.Node.Kid(2) != nil || !call.Does(effect.Network...) || !repeatsOnFailure(call) {
			continue
		}
		if in.First(func(e *effect.Effect) bool {
			return e.Scope.Within(loop) && (e.Does(effect.Sleep, effect.Timer, effect.Wait, effect.Receive, effect.Limit, effect.Clock) ||
				e.IsCall() && e != call && named(pauseWords, e.Spelling()) || e.Is(effect.Guard) && (ordered(e.Node) && !strings.Contains(e.Node.String(), "tatus") || mentions(stopWords, in, e.Node) && !effect.IsErrorTest(e.Node)))
		}) == nil {
			found = append(found, hazard{
				key: call.Name, weight: 80, places: at(call), subjects: []string{call.Spelling()},
				title:  say("%s now retries without end, and without a pause", in),
				detail: say("When %s fails, the loop calls it again at once. Nothing in the loop counts attempts, sleeps or looks at cancellation.", call),
				trial:  say("keep the other side down; %s must slow down, and give up or stop when told to", in),
			})
		}
	}
	return found
}}

// repeatsOnFailure reports whether a loop ends when a call succeeds, and goes round again on any failure.
func repeatsOnFailure(call *effect.Effect) bool {
	ends, givesUp := false, false
	for _, e := range call.In.Effects[call.Index:] {
		if e.Scope.Within(call.Loop()) && (e.Is(effect.Return) || e.Is(effect.Jump) && e.Name == "break") {
			ends = ends || !e.OnError() && e.Outcome != effect.Failure
			givesUp = givesUp || e.OnError() || e.Outcome == effect.Failure
		}
	}
	handled := call.In.First(func(e *effect.Effect) bool {
		return e.Index > call.Index && e.Scope.Within(call.Loop()) && (e.OnError() || e.Is(effect.Guard) && effect.IsErrorTest(e.Node))
	})
	return ends && !givesUp && handled != nil
}

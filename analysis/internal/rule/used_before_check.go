package rule

import (
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var usedBeforeCheck = rule{name: "used-before-check", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, call := range in.Effects {
		if call.Results == nil || len(call.Results.Kids) != 2 || !effect.IsError(call.Results.Kid(1)) || !call.Results.Kid(0).Is(syntax.Name) {
			continue
		}
		result, failure := call.Results.Kid(0), call.Results.Kid(1)
		var use *effect.Effect
		for _, e := range in.Effects[call.Index+1:] {
			if e.Node.Kid(0) == call.Results {
				continue
			}
			if e.Is(effect.Guard) && usesName(e.Node, result.Text) || !e.Is(effect.Guard) && e.Node.Kind != syntax.Block && usesName(e.Node, failure.Text) {
				break
			}
			if e.Is(effect.Guard) && usesName(e.Node, failure.Text) {
				if use != nil && effect.IsErrorTest(e.Node) && stopsAt(e) {
					found = append(found, hazard{
						key: call.Name, weight: 78, places: at(use, call, e), subjects: []string{call.Spelling()},
						title:  say("%s crashes when %s fails", in, code(call.Name)),
						detail: say("It %s before it tests %s %s, and after a failure %s has no value.", action(use), failure, cite(e), result),
						trial:  say("make %s fail; %s must report that, and not panic", code(call.Name), in),
					})
				}
				break
			}
			if use == nil && e.IsCall() && e.Node.Kid(0).Is(syntax.Field) && e.Node.Root() == result.Text && opens(call) {
				use = e
			}
		}
	}
	return found
}}

// opens reports whether a call returns a pointer or an interface, as far as can be told.
func opens(call *effect.Effect) bool {
	if call.Callee != nil {
		return len(call.Callee.Results) > 0 && strings.HasPrefix(call.Callee.Results[0].Type, "*")
	}
	return call.Is(effect.Remote, effect.RemoteWrite, effect.Connect, effect.Begin, effect.Query) || call.Target != ""
}

// stopsAt reports whether the branch of a test leaves the function.
func stopsAt(guard *effect.Effect) bool {
	return guard.In.First(func(e *effect.Effect) bool {
		return e.Is(effect.Return) && len(e.Checks) > 0 && e.Checks[len(e.Checks)-1].Cond == guard.Node && e.OnError()
	}) != nil
}

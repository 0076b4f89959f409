package rule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var retryWords = phrase.List("retry*, retrie*, attempt*, tries, backoff*")

var retryBudgetUnspent = rule{name: "retry-budget-unspent", inspect: func(in *effect.Summary) []hazard {
	return append(unspentInCall(in), unspentInLoop(in)...)
}}

func unspentInCall(in *effect.Summary) []hazard {
	var found []hazard
	for i, budget := range in.Func.Params {
		if !named(retryWords, budget.Name) || budget.Type != "" && !strings.Contains(budget.Type, "int") && budget.Type != "number" || len(in.Locals[budget.Name].Values) > 0 {
			continue
		}
		for _, call := range in.Effects {
			if call.Callee == in.Func && call.Is(effect.Call) && call.Node.Kid(i+1).String() == budget.Name && call.Node.Kid(0).Root() == cmp.Or(in.Func.Self, in.Func.Name) {
				found = append(found, hazard{
					key: "call", weight: 90, places: at(call), subjects: []string{budget.Name},
					title:  say("%s can now retry for ever", in),
					detail: say("It calls itself %s with %s unchanged, so a failure that lasts never uses up the budget.", cite(call), code(budget.Name)),
					trial:  say("make the step before that call fail every time; %s must give up within %s", in, code(budget.Name)),
				})
			}
		}
	}
	return found
}

func unspentInLoop(in *effect.Summary) []hazard {
	var found []hazard
	for _, jump := range in.Of(effect.Jump) {
		loop := jump.Loop()
		if jump.Name != "continue" || loop == nil || !loop.Node.Is(syntax.Loop) || loop.Node.Kid(2) != nil || !jump.OnError() {
			continue
		}
		counts := in.Where(func(e *effect.Effect) bool {
			return e.Is(effect.Bind) && e.Scope.Within(loop) && (e.Node.Text == "+=" || e.Node.Text == "-=") && named(retryWords, e.Subject.Text)
		})
		if len(counts) == 0 || slices.ContainsFunc(counts, func(e *effect.Effect) bool { return e.Precedes(jump) }) {
			continue
		}
		found = append(found, hazard{
			key: "loop " + lastQuestion(jump), weight: 78, places: at(jump, counts[0]), subjects: []string{counts[0].Subject.Text},
			title:  say("%s can now retry for ever", in),
			detail: say("After a failure it goes round again %s without counting the attempt in %s.", cite(jump), counts[0]),
			trial:  say("return that failure every time; %s must give up within its budget", in),
		})
	}
	return found
}

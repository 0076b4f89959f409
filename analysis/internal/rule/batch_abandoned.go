package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var failWords = phrase.List("fail*, error, reject*, nack, nak, abort*, exception")

var batchAbandoned = rule{name: "batch-abandoned", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, exit := range in.Of(effect.Return) {
		loop := exit.Loop()
		if loop == nil || !loop.Node.Is(syntax.Range) || exit.Scope == loop || len(exit.Node.Kids) > 0 || exit.Node.Is(syntax.Throw) {
			continue
		}
		items, batch := loop.Node.Kid(0), loop.Node.Kid(1)
		item := items.Kid(len(items.Kids) - 1).Last()
		failed := in.First(func(e *effect.Effect) bool {
			return e.Scope == exit.Scope && e.IsCall() && e.Dropped && named(failWords, e.Name) &&
				(e.Subject.String() == item || slices.ContainsFunc(e.Args(), func(n *syntax.Node) bool { return n.String() == item })) &&
				(e.Callee != nil || e.Subject.String() == item || e.Subject.Root() == in.Func.Self)
		})
		if failed == nil || usesName(exit.Scope.Body, batch.Root()) {
			continue
		}
		found = append(found, hazard{
			key: failed.Name, weight: 84, places: at(exit, failed), subjects: []string{batch.String(), failed.Spelling()},
			title:  say("When one item fails, the rest of %s gets no answer", batch),
			detail: say("%s %s for one item and returns %s. The other items are neither completed nor failed, so whoever waits for them waits for good.", in, action(failed), cite(exit)),
			trial:  "make the first item of a batch of three fail; all three must end with a result or an error",
		})
	}
	return found
}}

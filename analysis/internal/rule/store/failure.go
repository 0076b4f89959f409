package store

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// FailureLooksEmpty finds a query whose every failure is caught, unlogged, and answered with an empty collection.
func FailureLooksEmpty(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for try := range in.Func.Body().All() {
		if !try.Is(syntax.Try) || len(try.Kids) != 3 || !catchesAll(try.Kid(2)) {
			continue
		}
		handler := try.Kid(2).Kid(1)
		exit := handler.Kid(0)
		if len(handler.Kids) != 1 || !exit.Is(syntax.Return) || !exit.Kid(0).Is(syntax.New) || len(exit.Kid(0).Kids) > 0 {
			continue
		}
		query := in.First(func(e *effect.Effect) bool { return try.Kid(0).Holds(e.Node) && asksStore(e) })
		if query != nil {
			found = append(found, hazard.New(query.Name, query.Spelling()).On("exit", in, exit).At("query", query))
		}
	}
	return found
}

var queryWords = phrase.List("sql, query")

func asksStore(e *effect.Effect) bool {
	return e.Does(effect.Query, effect.Remote) || e.IsCall() && code.Awaited(e) && code.Named(queryWords, e.Name)
}

func catchesAll(handler *syntax.Node) bool {
	caught := handler.Kid(0).Kid(0)
	return caught == nil || slices.Contains([]string{"Exception", "BaseException", "Throwable"}, caught.Last())
}

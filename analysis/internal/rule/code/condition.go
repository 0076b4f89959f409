package code

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

// Conditions lists the parts of a function's conditions, but for those that only ask whether a call failed.
func Conditions(in *effect.Summary) []change.Item[*syntax.Node] {
	var items []change.Item[*syntax.Node]
	for _, e := range in.Effects {
		for _, atom := range change.Atoms(conditionIn(e)) {
			if !effect.IsErrorTest(atom) && !atom.Is(syntax.Literal) {
				items = append(items, change.Item[*syntax.Node]{Key: change.Predicate(in, atom), Value: atom})
			}
		}
	}
	return items
}

// conditionIn returns the condition that an effect tests, keeps in a local or returns, or nil.
func conditionIn(e *effect.Effect) *syntax.Node {
	value := e.Value
	if e.Is(effect.Return) {
		value = e.Node.Kid(0)
	}
	switch {
	case e.Is(effect.Guard):
		return e.Node
	case e.Is(effect.Bind, effect.Return) && slices.ContainsFunc(change.Atoms(value), Comparison):
		return value
	}
	return nil
}

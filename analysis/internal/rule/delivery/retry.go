package delivery

import (
	"cmp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// RetryBudgetUnspent finds a function that retries by calling itself with its count of attempts unchanged.
func RetryBudgetUnspent(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, call := range in.Of(effect.Call) {
		if call.Callee != in.Func || call.Node.Root() != cmp.Or(in.Func.Self, in.Func.Name) {
			continue
		}
		for i, budget := range in.Func.Params {
			given := in.Local(call.Node.Kid(i + 1))
			unchanged := given != nil && given.Name == budget.Name && len(given.Values) == 0
			if unchanged && isCount(budget.Type) && code.Named(code.RetryWords, budget.Name) {
				found = append(found, hazard.New("call", budget.Name).At("call", call).With("budget", budget.Name))
			}
		}
	}
	return found
}

func isCount(typeName string) bool {
	return typeName == "" || typeName == "number" || strings.Contains(typeName, "int")
}

var retryTest = phrase.List("retry, retriable, retryable, transient, recoverable")

// RetryNarrowed finds an error that has left the list in a function which says what is worth another attempt.
func RetryNarrowed(c *change.Change) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, d := range change.Diff(c, code.Conditions) {
		p := d.Pair
		if !p.Both() || len(d.Added) > 0 || !code.Named(retryTest, p.Head.Func.Name) || len(code.GainedCalls(c, p)) > 0 {
			continue
		}
		for _, atom := range d.Removed {
			listed := p.Base.Has(func(e *effect.Effect) bool {
				answer := e.Node.Kid(0)
				return e.Is(effect.Return) && answer.Is(syntax.Binary) && answer.Text == "||" && answer.Holds(atom)
			})
			if listed && atom.Text == "==" {
				found = append(found, hazard.New(change.Predicate(p.Base, atom), atom.String()).Near(p, atom.Line).On("lost", p.Base, atom))
			}
		}
	}
	return found
}

package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var filterBypassed = rule{name: "filter-bypassed", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	binds := in.Of(effect.Bind)
	for _, filtered := range binds {
		if filtered.Value.Last() != "append" || filtered.Loop() == nil || !isResult(in, filtered.Subject.Text) {
			continue
		}
		test := thresholdOf(filtered)
		for _, e := range binds {
			if test == nil || e.Subject.Text != filtered.Subject.Text || thresholdOf(e) != nil || e.Loop() == filtered.Loop() {
				continue
			}
			source := e.Value
			if source.Last() == "append" {
				source = in.Resolve(source.Kid(len(source.Kids) - 1))
			}
			if source.Is(syntax.Index) && source.Kid(1) == nil && source.Text != ":" {
				source = source.Kid(0)
			}
			if in.Target(source) != "" {
				found = append(found, hazard{
					key: in.Target(source), weight: 76, places: []place{at(e)[0], {in, test.Line}}, subjects: []string{source.String(), test.String()},
					title:  say("%s now hands out %s unchecked", in, source),
					detail: say("Its other items reach %s only past %s (%s). Those in %s get there %s with no such test.", e.Subject, test, place{in, test.Line}, source, cite(e)),
					trial:  say("put an item in %s that %s would hold back; %s must not return it", source, test, in),
				})
			}
		}
	}
	return found
}}

func isResult(in *effect.Summary, name string) bool {
	return slices.ContainsFunc(in.Func.Results, func(v syntax.Var) bool { return v.Name == name }) ||
		in.First(func(e *effect.Effect) bool { return e.Is(effect.Return) && e.Node.Kid(0).String() == name }) != nil
}

// thresholdOf returns a comparison with one of the function's parameters that an effect is behind, or nil.
func thresholdOf(e *effect.Effect) question {
	for _, check := range e.Checks {
		for _, q := range change.Atoms(check.Cond) {
			if ordered(q) && (e.In.IsParam(q.Kid(0).Root()) || e.In.IsParam(q.Kid(1).Root())) {
				return q
			}
		}
	}
	return nil
}

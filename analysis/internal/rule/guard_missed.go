package rule

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
)

var guardMissed = rule{name: "guard-missed", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	state := func(e *effect.Effect) bool {
		return e.Target != "" && e.Is(effect.Read, effect.AtomicLoad) && (named(stopWords, e.Spelling()) || named(stateWords, e.Name)) ||
			e.Callee != nil && (predicateName.MatchString(e.Name) || checkName.MatchString(e.Name))
	}
	for _, b := range unchecked(in, 3, state) {
		found = append(found, hazard{
			key: deed(b.deed), weight: 52 + 3*min(b.support, 6), places: b.places(), subjects: b.subjects(), detail: b.saysUnchecked(),
			title: say("%s skips the check on %s that the other callers make", in, code(b.kept.Name)),
			trial: say("call %s in a state that %s would refuse; nothing may change", in, code(b.kept.Name)),
		})
	}
	return found
}}

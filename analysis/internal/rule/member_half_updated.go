package rule

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
)

// follows names a step that can go with a change of state: a write of another field, or a call that makes one.
func follows(e *effect.Effect) string {
	if e.Is(effect.Store, effect.Signal) && e.Target != "" && !onlyTallies(e) || e.Is(effect.Call) && e.Callee != nil && e.Dropped && significant(e) {
		return deed(e)
	}
	return ""
}

var memberHalfUpdated = rule{name: "member-half-updated", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, b := range breaches(in, 1, changesMembers, follows) {
		derived := b.kept.Callee != nil && b.sibling.Precedes(b.kept) && b.kept.Follow().Any(0, func(e *effect.Effect) bool { return e.Target == b.deed.Target })
		// What goes with a removal need not go with an addition, unless it is computed from the members.
		if derived || b.support > 1 && (b.deed.Way == effect.Delete) == (b.sibling.Way == effect.Delete) {
			found = append(found, hazard{
				key: deed(b.deed), weight: 70 + 4*min(b.support, 3), places: b.places(), subjects: b.subjects(), detail: b.says(),
				title: say("%s changes %s, and what follows from it stays as it was", in, code(b.deed.Name)),
				trial: say("add and remove members through %s under load; no work may go to one that has left", in),
			})
		}
	}
	return found
}}

func changesMembers(e *effect.Effect) bool { return e.Is(effect.Store) && named(memberWords, e.Name) }

package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
)

var companionMissed = rule{name: "companion-missed", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	changesField := func(e *effect.Effect) bool { return e.Is(effect.Store) && !changesMembers(e) && !onlyTallies(e) }
	matters := func(e *effect.Effect) string {
		if e.Is(effect.Signal) && e.Target != "" || makesDurable(e) {
			return deed(e)
		}
		return ""
	}
	for _, b := range slices.Concat(breaches(in, 2, changesField, matters), breaches(in, 3, changesField, follows)) {
		if b.kept.Way == effect.Delete && b.deed.Way != effect.Delete || b.deed.Way == effect.InPlace || b.deed.Way == effect.Insert && b.sibling.Way == effect.Replace {
			// What goes with a removal or a fresh start need not go with an addition, nor with a change to another part.
			continue
		}
		if makesDurable(b.kept) && in.First(func(e *effect.Effect) bool { return e.Index > b.deed.Index && makesDurable(e) || e.Is(effect.Sync) }) != nil {
			// It saves in another way.
			continue
		}
		if b.kept.Is(effect.Commit) && !b.sibling.Scope.Within(b.kept.Scope) && !b.kept.IsDeferred() {
			// The other function commits only in some cases.
			continue
		}
		h := hazard{
			key: deed(b.deed), weight: 50 + 3*min(b.support, 6), places: b.places(), subjects: b.subjects(), detail: b.says(),
			title: say("%s changes %s and leaves %s behind", in, code(b.deed.Name), code(b.kept.Name)),
			trial: say("make the same change through %s and through %s; the state must end up the same", in, b.sibling.In),
		}
		switch {
		case b.kept.Is(effect.Signal) && b.kept.Name == "close":
			// A channel is closed once, so not every change can be meant to.
			h.weight = 30
		case b.kept.Is(effect.Signal):
			h.weight, h.surface, h.title = h.weight+14, "concurrency", say("%s changes %s and wakes no one", in, code(b.deed.Name))
		case makesDurable(b.kept) && (!b.kept.Is(effect.Call) || named(syncWords, b.kept.Name) || named(writeVerbs, b.kept.Name)):
			h.weight, h.surface, h.title = h.weight+14, "persistence", say("What %s does to %s is lost in a restart", in, code(b.deed.Name))
			h.trial = say("call %s, then crash and recover; the change must be there", in)
		default:
			// Two steps often go together with neither needing the other.
			h.weight = medium - 2
		}
		found = append(found, h)
	}
	return found
}}

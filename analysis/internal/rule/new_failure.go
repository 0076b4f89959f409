package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
)

var newFailure = rule{name: "new-failure", general: true, compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if p.Head == nil || inTransaction(p.Head) {
			continue
		}
		for _, call := range addedEffects(p) {
			if !reachesOut(call) || s.onBothSides(p, call) || s.moved[change.Key(call)] || !stopsOnFailure(call) {
				continue
			}
			if h, ok := halfDone(p, call); ok {
				found = append(found, h)
				break
			}
		}
	}
	return found
}}

// reachesOut reports whether a call depends on something outside the process, as far as can be told.
func reachesOut(e *effect.Effect) bool {
	return e.IsCall() && !e.OnError() && !e.IsDeferred() && (leavesProcess(e) || isAwaited(e) && significant(e) ||
		significant(e) && e.Callee == nil && commandVerb.MatchString(e.Name))
}

func leavesProcess(e *effect.Effect) bool {
	return e.Does(effect.Network...) || e.Does(effect.Durable...)
}

// halfDone says what a failure of the call leaves done, and what undone. That fits too many changes for a comment.
func halfDone(p *change.Pair, call *effect.Effect) (hazard, bool) {
	var done, skipped *effect.Effect
	for _, e := range p.Head.Effects {
		switch {
		case e.OnError() || e.IsDeferred():
			// The function cleans up after itself, and how well cannot be told.
			if e.Index > call.Index && significant(e) {
				return hazard{}, false
			}
		case e.Frame() != call.Frame() || within(call.Node, e.Node) || within(e.Node, call.Node) || e.Name == call.Name || e.Is(effect.Remote, effect.Connect) || e.Is(effect.Query) && !writesRows(e):
		case e.Precedes(call) && gravity(e) > gravity(done):
			done = e
		case call.Precedes(e) && gravity(e) > gravity(skipped) && !slices.Contains(p.Head.Sources(e.Node), call.Node):
			skipped = e
		}
	}
	h := hazard{
		weight: faint(p) + 2, places: at(call, done, skipped), subjects: []string{call.Spelling()},
		title:  say("If %s fails, %s stops halfway", code(call.Name), p.Head),
		detail: say("It %s%s.", nowIf(p), action(call)),
		trial:  say("fail %s once, then run %s again; the result must be that of one clean run", code(call.Name), p.Head),
	}
	switch {
	case done != nil && skipped != nil:
		h.detail += say(" That comes after it %s, which nothing here undoes, and before it %s.", action(done), action(skipped))
	case done != nil:
		h.detail += say(" That comes after it %s, which nothing here undoes.", action(done))
	case skipped != nil && p.Both():
		h.title = say("%s now gets to %s only if %s works", p.Head, code(skipped.Name), code(call.Name))
		h.detail += say(" A failure there ends it before it %s.", action(skipped))
	default:
		return hazard{}, false
	}
	return h, true
}

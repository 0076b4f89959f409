package rule

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
)

var newExit = rule{name: "new-exit", general: true, compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		var best *skip
		var skipped *effect.Effect
		for _, m := range s.matches[p] {
			if skip := s.newlySkipped(m); skip != nil && !tidiesUp(skip, m.After) && gravity(m.After) > gravity(skipped) {
				best, skipped = skip, m.After
			}
		}
		if best == nil || !significant(skipped) {
			continue
		}
		h := hazard{
			weight: graded(p, 2), places: best.places(skipped), subjects: []string{best.question.String(), skipped.Spelling()},
			title: say("%s can now skip the step that %s", p.Head, doing(skipped)), detail: best.says(skipped),
			trial: say("run %s while %s, then go on as usual; nothing that depends on %s may be lost or stuck", p.Head, when(best.check), code(skipped.Name)),
		}
		if presence(best.question) || asksForReceiver(best.question, skipped) {
			h.weight = faint(p)
		}
		found = append(found, h)
	}
	return found
}}

// tidiesUp reports whether an effect only ends work that the exit keeps from being started.
func tidiesUp(k *skip, e *effect.Effect) bool {
	return k.exit != nil && (e.IsDeferred() || e.OnError() || e.Later() && e.Frame() != k.exit.Frame())
}

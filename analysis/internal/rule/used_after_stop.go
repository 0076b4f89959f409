package rule

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
)

var usedAfterStop = rule{name: "used-after-stop", inspect: func(in *effect.Summary) []hazard {
	if !stopMethod.MatchString(in.Func.Name) {
		return nil
	}
	var found []hazard
	for _, cleared := range in.Of(effect.Store) {
		if literal(cleared.Value) != "nil" || cleared.Way != effect.Replace || cleared.Target == "" {
			continue
		}
		for _, use := range in.Package.Uses(cleared.Target) {
			if use.In == in || !use.IsCall() || use.Subject != use.Node.Kid(0).Kid(0) || use.SetsUp() || !use.In.Func.Exported || len(tested(use)) > 0 ||
				use.In.Any(2, func(e *effect.Effect) bool { return e.Is(effect.Store) && e.Target == cleared.Target }) {
				continue
			}
			found = append(found, hazard{
				key: cleared.Target, weight: 68, places: at(cleared, use), subjects: []string{cleared.Subject.String()},
				title:  say("A call of %s that overlaps %s now crashes", use.In, in),
				detail: say("%s %s. %s %s without looking.", in, action(cleared), use.In, action(use)),
				trial:  say("call %s while %s is running, and after it; that must return an error or a result", in, use.In),
			})
			break
		}
	}
	return found
}}

package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var concurrentMapRace = rule{name: "concurrent-map-race", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, put := range in.Effects {
		if !put.IsCall() || !concurrentMap(put) || len(put.Args()) != 2 || len(put.Held) > 0 || in.SaysLocked() {
			continue
		}
		value := put.Args()[1]
		kept := value.Is(syntax.Name) && !in.IsParam(value.Text) && in.First(func(e *effect.Effect) bool {
			return e.Index > put.Index && (e.IsCall() || e.Node.Is(syntax.Return)) && !within(put.Node, e.Node) && usesName(e.Node, value.Text)
		}) != nil
		h := hazard{
			key: put.Target, places: at(put), subjects: []string{put.Subject.String()},
			title: say("Two callers of %s can each end up with their own %s", in, value),
			trial: say("call %s from eight callers at once with one key; all must get the one value that is in %s", in, put.Subject),
		}
		switch looked := lookedUp(put); {
		case !kept, slices.ContainsFunc(in.Sources(value), effect.IsLog):
			// A metrics library hands every caller the same meter.
			continue
		case (put.Name == "putIfAbsent" || put.Name == "LoadOrStore") && put.Dropped:
			h.weight, h.detail = 80, say("It %s, ignores the value that may be there already, and goes on with its own.", action(put))
		case (put.Name == "put" || put.Name == "Store") && looked != nil:
			h.weight, h.places = 62, at(put, looked)
			h.detail = say("It %s, and if it finds nothing %s. Each call is atomic, but the two together are not.", action(looked), action(put))
		default:
			continue
		}
		found = append(found, h)
	}
	return found
}}

func concurrentMap(e *effect.Effect) bool {
	field := e.In.Package.Field(e.Target)
	return field != nil && (strings.HasSuffix(field.Type, "sync.Map") || strings.Contains(field.Type+madeAs(field), "Concurrent"))
}

// lookedUp returns the look-up in the same map whose result decides whether put runs, or nil.
func lookedUp(put *effect.Effect) *effect.Effect {
	return put.In.First(func(e *effect.Effect) bool {
		return e.Target == put.Target && slices.Contains([]string{"get", "containsKey", "Load"}, e.Name) && e.IsCall() && e.Precedes(put) &&
			slices.ContainsFunc(put.Checks, func(c effect.Check) bool { return slices.Contains(put.In.Sources(c.Cond), e.Node) })
	})
}

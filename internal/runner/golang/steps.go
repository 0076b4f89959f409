package golang

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
	"github.com/org/dtplan-action/internal/runner/golang/hook"
)

// syncs matches a line that deals with channels, locks, atomics, contexts or connections.
var syncs = regexp.MustCompile(`<-|^\s*(?:go|select)\b|\b(?:close|cancel)\(|\batomic\.|` +
	`\.(?:R?Lock|R?Unlock|Wait|Done|Signal|Broadcast|Add|Inc|Store|Load|Swap|CompareAndSwap|Write|Read|Flush|Send|Close|Stop)\(`)

func hookHolds(holds []runner.Hold) []hook.Hold {
	var spelled []hook.Hold
	for _, hold := range holds {
		spelled = append(spelled, hook.Hold{Place: golog.SpellPlace(hold.Place), Thread: hold.Thread, Arrival: hold.Arrival, For: hold.For})
	}
	return spelled
}

func (s *suite) readSteps(events []hook.Event) []runner.Step {
	var steps []runner.Step
	known := map[string]runner.Step{}
	for _, event := range events {
		if event.Kind != hook.EventStep || len(event.Stack) == 0 {
			continue
		}
		step, seen := known[event.Stack[0]]
		if !seen {
			for _, place := range golog.ReadPlaces(event.Stack) {
				step = runner.Step{Place: place, Syncs: syncs.MatchString(s.line(place)), Foreign: s.isForeign(place.File)}
			}
			known[event.Stack[0]] = step
		}
		step.Thread, step.At = event.Name, event.Duration
		steps = append(steps, step)
	}
	slices.SortStableFunc(steps, func(a, b runner.Step) int { return cmp.Compare(a.At, b.At) })
	return steps
}

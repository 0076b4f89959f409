package golang

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
	"github.com/org/dtplan-action/internal/runner/golang/hook"
)

// groups splits the tests into what runs in one go. Siblings that follow in their own order share one run of their
// parent, and so its set-up and its variables.
func (s *suite) groups(c runner.Conditions) [][]string {
	if c.Together {
		return [][]string{c.Tests}
	}
	var groups [][]string
	for i, test := range c.Tests {
		// State is watched either between groups or within the only one.
		apart := i == 0 || i == len(c.Tests)-1 && watches(c) && len(groups) > 1
		if apart || !s.follows(c.Tests[i-1], test) || slices.Contains(groups[len(groups)-1], test) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], test)
	}
	return groups
}

func (s *suite) follows(earlier, later string) bool {
	if golog.TopLevel(earlier) != golog.TopLevel(later) || earlier == later || strings.HasPrefix(later, earlier+"/") || strings.HasPrefix(earlier, later+"/") || s.parallel[earlier] {
		return false
	}
	return slices.Compare(s.position(golog.TopLevel(earlier), earlier), s.position(golog.TopLevel(later), later)) <= 0
}

// position returns a subtest's index among its siblings at each level, as far as that is known.
func (s *suite) position(ancestor, test string) []int {
	for i, child := range s.children[ancestor] {
		if child == test || strings.HasPrefix(test, child+"/") {
			return append([]int{i}, s.position(child, test)...)
		}
	}
	return nil
}

func (s *suite) request(c runner.Conditions, groups [][]string) hook.Request {
	request := hook.Request{
		Watch: c.Watch, Follow: c.Follow, Reset: c.Reset, Keep: c.Keep, Probe: map[string]bool{},
		Iteration: hookPin(c.Iteration), Random: hookPin(c.Random), Clock: c.Clock, Delay: hookPause(c.Delay), Stretch: hookPause(c.Stretch),
		Jitter: c.Jitter, BusyPort: c.BusyPort, Offline: c.Offline, Steps: c.Steps, Holds: hookHolds(c.Holds), Select: hookPin(c.Select),
	}
	request.Within = spellPlaces(c.Within)
	if e := c.Exempt; e != nil {
		request.Exempt = hook.Exemption{Places: spellPlaces(e.Sites), Clock: e.Clock, Zone: e.Zone}
	}
	if len(groups) == 1 && len(c.Tests) > 1 && !c.Together && watches(c) {
		request.First, request.Last = c.Tests[0], c.Tests[len(c.Tests)-1]
	}
	for _, kind := range c.Probe {
		request.Probe[string(kind)] = true
	}
	request.Probe[hook.KindPoll] = request.Probe[string(runner.SiteDeadline)]
	for _, tests := range groups {
		group := hook.Group{Pattern: runPattern(tests...)}
		for _, test := range tests {
			if !slices.Contains(group.Tests, golog.TopLevel(test)) {
				group.Tests = append(group.Tests, golog.TopLevel(test))
			}
		}
		if !strings.Contains(group.Pattern, "/") {
			// The hook picks the top-level tests. CI's own pattern may still pick among their subtests.
			group.Pattern = ""
			if !slices.ContainsFunc(tests, func(test string) bool { return !s.selects(test) }) {
				group.Pattern = s.call.Test["run"]
			}
		}
		request.Groups = append(request.Groups, group)
	}
	return request
}

func hookPin(pin *runner.Pin) *hook.Pin {
	if pin == nil {
		return nil
	}
	return &hook.Pin{Value: pin.Value, Else: pin.Else, Places: spellPlaces(pin.Sites)}
}

func spellPlaces(places []report.Place) map[string]bool {
	spelled := map[string]bool{}
	for _, place := range places {
		spelled[golog.SpellPlace(place)] = true
	}
	return spelled
}

func hookPause(pause *runner.Pause) *hook.Pause {
	if pause == nil {
		return nil
	}
	return &hook.Pause{Place: golog.SpellPlace(pause.Site), For: pause.For}
}

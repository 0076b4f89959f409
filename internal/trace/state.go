package trace

import (
	"slices"
	"sort"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// findState names the state through which earlier tests have their effect, and the line that writes it.
func (q *inquiry) findState(found *finding, after arm, effect sight) {
	if !q.can(runner.CanWatch) {
		q.untried("naming the state, which dtplan cannot watch under " + q.runner.Name)
		return
	}
	q.progress("looking for the state")
	defer func() { q.refused = false }()
	watched := arm{"watching state", after.Conditions}
	watched.Watch = true
	changes := q.try(watched).Changes
	tasks := slices.DeleteFunc(slices.Clone(changes), func(c runner.Change) bool { return c.Kind != runner.StateTask })
	suspects := without(changes, tasks...)

	if guilty := q.guiltyState(suspects, after, effect, found.rate); len(guilty) > 0 {
		for i := range guilty {
			q.findWrite(&guilty[i], changeNames(guilty), after, effect, found.rate)
		}
		found.State, q.result.State = guilty, changeNames(guilty)
		summary := "changes " + stateName(guilty[0].Name) + ", and nothing restores it"
		if effect == passed {
			summary = "sets " + stateName(guilty[0].Name) + ", which this test does not set for itself"
		} else if guilty[0].Kind == runner.StateFile {
			summary = "writes " + stateName(guilty[0].Name) + ", and nothing removes it"
		}
		q.rootAt(guilty[0].Place, guilty[0].Call, summary)
		for _, change := range guilty[1:] {
			q.relate(change.Place, "changes "+stateName(change.Name))
		}
		return
	}
	if len(tasks) > 0 && effect == failed && q.can(runner.CanReset) && !q.stopped() {
		q.blameTask(found, tasks)
		return
	}
	found.State = suspects
	if len(suspects) > 0 {
		q.note("The earlier run changes %s, but no reset was shown to undo its effect.", stateList(changeNames(suspects)))
	}
}

func (q *inquiry) blameTask(found *finding, tasks []runner.Change) {
	found.State, q.result.State = tasks, distinct(changeNames(tasks))
	q.rootAt(tasks[0].Place, tasks[0].Call, "starts work that is still running when the test has ended")
	for _, task := range tasks[1:min(len(tasks), 4)] {
		if task.Place != tasks[0].Place {
			q.relate(task.Place, "does the same")
		}
	}
	q.note("The guilty test is proven. That it does the harm through what it leaves running is inferred, since no reset can stop that.")
}

// findLeak explains tests that make the whole package fail.
func (q *inquiry) findLeak(found *finding) {
	culprits := found.Culprits
	q.result.Summary = "it fails outside any test once " + list(culprits) + verb(culprits, " has run", " have run")
	if !q.can(runner.CanWatch) || !q.can(runner.CanRepeat) {
		return
	}
	// State is compared before the last test. Of several, that one only keeps the process alive until the crash.
	c := runner.Conditions{Tests: culprits, Watch: true}
	if len(culprits) == 1 {
		c.Tests = []string{culprits[0], culprits[0]}
	}
	tasks := slices.DeleteFunc(q.try(arm{"watching state", c}).Changes, func(c runner.Change) bool { return c.Kind != runner.StateTask })
	q.refused = false
	if len(tasks) > 0 {
		q.blameTask(found, tasks)
		found.Cause, q.result.Cause = report.CauseLeak, report.CauseLeak
		leakers := c.Tests[:len(c.Tests)-1]
		q.result.Summary = list(leakers) + verb(leakers, " leaves ", " leave ") + stateList(q.result.State) + " running"
	}
}

func changeNames(changes []runner.Change) []string {
	var names []string
	for _, change := range changes {
		names = append(names, change.Name)
	}
	return names
}

// guiltyState returns the fewest suspects whose reset is proven to undo the effect.
func (q *inquiry) guiltyState(suspects []runner.Change, after arm, effect sight, rate float64) []runner.Change {
	if len(suspects) == 0 || !q.can(runner.CanReset) {
		return nil
	}
	undone := passed
	repeats := runsToSee(rate)
	if effect == passed {
		undone, repeats = failed, 1
	}
	resetting := func(label string, changes []runner.Change) arm {
		a := arm{label, after.Conditions}
		a.Reset = changeNames(changes)
		return a
	}
	cures := func(changes []runner.Change) bool {
		for range repeats {
			if q.try(resetting("resetting suspects", changes)).sight != undone {
				return false
			}
		}
		return true
	}
	// One at a time comes first: resetting an innocent suspect can do harm of its own.
	var guilty []runner.Change
	if i := slices.IndexFunc(suspects[:min(len(suspects), 12)], func(c runner.Change) bool { return cures([]runner.Change{c}) }); i >= 0 {
		guilty = suspects[i : i+1]
	} else if len(suspects) > 1 && cures(suspects) {
		guilty = minimize(suspects, cures, q.stopped)
	} else {
		return nil
	}
	reset := resetting(after.label+", with "+stateList(changeNames(guilty))+" reset", guilty)
	// Both arms watch, so that they differ in the reset alone.
	after.Watch, reset.Watch = true, true
	treated, control := after, reset
	if effect == passed {
		treated, control = reset, after
	}
	p, ok := q.prove(treated, control, rate)
	if !ok {
		return nil
	}
	if effect == passed {
		q.result.Evidence = append(q.result.Evidence, p.arms()[0])
	} else {
		q.result.Evidence = append(q.result.Evidence, p.arms()[1])
	}
	return slices.Clone(guilty)
}

// findWrite picks, among the writes to some state, the one that brings the effect on: with the state as it was just
// before that write the effect is absent, and just after it present.
func (q *inquiry) findWrite(change *runner.Change, all []string, after arm, effect sight, rate float64) {
	if !q.can(runner.CanRewind) || change.Kind == runner.StateFile {
		return
	}
	following := arm{"rewinding the writes", after.Conditions}
	following.Reset, following.Follow = []string{change.Name}, true
	writes := q.try(following).Writes
	if len(writes) == 0 {
		return
	}
	first := len(writes) - 1
	if len(all) == 1 {
		first = sort.Search(len(writes)-1, func(i int) bool {
			following.Keep = i + 1
			return q.shows(following, effect, runsToSee(rate))
		})
	}
	if !q.stopped() {
		change.Write = writes[first]
	}
}

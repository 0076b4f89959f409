package trace

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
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
	likely := slices.DeleteFunc(slices.Clone(suspects), func(c runner.Change) bool { return c.Incidental })
	suspects = append(slices.Clone(likely), without(suspects, likely...)...)

	if guilty := q.guiltyState(suspects, after, effect, found.rate); len(guilty) > 0 {
		write, singledOut := q.guiltyWrite(guilty, after, effect, found.rate)
		found.State, q.result.State = guilty, changeNames(guilty)
		if singledOut {
			q.rootAtWrite(write, guilty, effect)
		}
		return
	}
	if len(tasks) > 0 && effect == failed && q.can(runner.CanReset) && !q.stopped() {
		q.blameTask(found, tasks, suspects, after)
		return
	}
	found.State = likely
	if len(likely) > 0 {
		q.note("The earlier run changes %s, but no reset was shown to undo its effect.", stateList(changeNames(likely)))
	}
}

func (q *inquiry) rootAtWrite(write runner.Write, guilty []runner.Change, effect sight) {
	written := guilty[max(0, slices.Index(changeNames(guilty), write.State))]
	summary := "changes " + stateName(written.Name) + ", and nothing restores it"
	if effect == passed {
		summary = "sets " + stateName(written.Name) + ", which this test does not set for itself"
	} else if written.Kind == runner.StateFile {
		summary = "writes " + stateName(written.Name) + ", and nothing removes it"
	}
	q.rootAt(write.Place, write.Call, summary)
	for _, other := range without(guilty, written) {
		if q.result.Root != nil {
			q.relate(other.Place, "changes "+stateName(other.Name))
		}
	}
}

// blameTask lays the failure on work that was left running. Its line is the root if halting it ends the failure, with
// or without a reset of what it has changed by then, or if the failure's own report names that line.
func (q *inquiry) blameTask(found *finding, tasks, changed []runner.Change, after arm) {
	guilty := slices.DeleteFunc(slices.Clone(tasks), func(task runner.Change) bool {
		named := regexp.MustCompile(regexp.QuoteMeta(fmt.Sprintf("%s:%d", task.Place.File, task.Place.Line)) + `\b`)
		return task.Place.File == "" || !named.MatchString(q.shown.Message) && !experiment.Mentions([]report.Place{q.shown.Started}, task.Place)
	})
	if len(guilty) == 0 && q.can(runner.CanHalt) && len(after.Tests) > 1 {
		// A test may wait for ever on what was halted.
		after.Limit = 5*time.Second + 5*q.try(after).Elapsed
		halted := changeNames(q.guiltyState(slices.Concat(distinct(tasks), changed), after, failed, found.rate))
		guilty = slices.DeleteFunc(slices.Clone(tasks), func(task runner.Change) bool { return !slices.Contains(halted, task.Name) })
	}
	if len(guilty) == 0 {
		found.State, q.result.State = tasks, distinct(changeNames(tasks))
		q.note("The guilty test is proven. That it does the harm through what it leaves running is inferred, since no experiment stopped that.")
		return
	}
	found.State, q.result.State = guilty, distinct(changeNames(guilty))
	if !slices.ContainsFunc(guilty, func(task runner.Change) bool { return task.Place != guilty[0].Place }) {
		q.rootAt(guilty[0].Place, guilty[0].Call, "starts work that is still running when the test has ended")
	}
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
		q.blameTask(found, tasks, nil, arm{"after " + list(c.Tests), runner.Conditions{Tests: c.Tests}})
		q.refused = false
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
	repeats := experiment.RunsToSee(rate)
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
	if i := slices.IndexFunc(suspects[:min(len(suspects), oneByOne)], func(c runner.Change) bool { return cures([]runner.Change{c}) }); i >= 0 {
		guilty = suspects[i : i+1]
	} else if len(suspects) > 1 && cures(suspects) {
		guilty = experiment.Minimize(suspects, cures, q.stopped)
	} else {
		return nil
	}
	reset := resetting(after.label+", with "+stateList(changeNames(guilty))+" reset", guilty)
	// Both arms watch, so that they differ in the reset alone.
	after.Watch, reset.Watch = true, true
	evidence, ok := q.proveEffect(after, reset, effect, rate)
	if !ok {
		return nil
	}
	q.result.Evidence = append(q.result.Evidence, evidence)
	return slices.Clone(guilty)
}

package trace

import (
	"slices"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// companions returns the tests that can overlap the traced one.
func (q *inquiry) companions() []string {
	if !q.parallel[q.test] || !q.can(runner.CanParallel) {
		return nil
	}
	others := without(q.allTests(), q.test)
	// Only a run shows whether a test is parallel, and the replay of CI's order may have run just a few.
	if slices.ContainsFunc(others, func(test string) bool { _, seen := q.parallel[test]; return !seen }) {
		q.try(q.together("beside other tests", others))
	}
	return slices.DeleteFunc(others, func(test string) bool { return !q.parallel[test] })
}

func (q *inquiry) together(label string, others []string) arm {
	a := arm{label, q.after(others...)}
	a.Together = true
	return a
}

// interference looks for a test that breaks the traced one only while both are running.
func (q *inquiry) interference() *finding {
	others := q.companions()
	if len(others) == 0 || q.solo.Always() {
		return nil
	}
	q.progress("running it beside %s", report.Count(len(others), "test"))
	shaken := func(label string, others []string) arm {
		a := q.together(label, others)
		if q.can(runner.CanJitter) {
			a.Jitter = 1
		}
		return a
	}
	var whole experiment.Tally
	for runs := 0; runs < 100+300*q.round && whole.Failed < 5 && q.more(); runs++ {
		whole.Add(q.fails(shaken("beside other tests", others)))
	}
	if whole.Failed == 0 {
		return nil
	}
	has := func(tests []string) bool {
		return q.shows(shaken("while shrinking the company", tests), failed, experiment.RunsToSee(min(whole.Rate(), 0.5)))
	}
	culprits := experiment.Minimize(others, has, q.stopped)
	treated := shaken("beside "+list(culprits), culprits)
	control := treated
	control.label, control.Together = "one after the other", false
	// A rate taken from five failures can be twice the true one, and the proof would then give up too soon.
	p, ok := q.prove(treated, control, min(whole.Rate(), 0.5)/2)
	if !ok {
		return nil
	}
	found := q.accept(report.CauseParallel, "it fails while "+list(culprits)+verb(culprits, " runs", " run")+" beside it", p)
	found.Culprits, q.result.Polluters = culprits, culprits
	q.findPassingWrite(found)
	q.refused = false
	// State that fails it with nothing else running would do so under a lock too. Otherwise a data race between the
	// two is the earlier cause.
	if len(found.State) == 0 && q.can(runner.CanRace) {
		q.allow(0.05)
		if raced := q.detect(q.together("", culprits), 3); raced != nil {
			raced.Culprits, raced.State = culprits, found.State
			return raced
		}
		q.refused = false
	}
	return found
}

// findPassingWrite looks for state that the culprits change and put back, by running the traced test against the
// state as it stood after each write.
func (q *inquiry) findPassingWrite(found *finding) {
	if !q.can(runner.CanRewind) {
		return
	}
	following := arm{"rewinding the writes", q.after(found.Culprits...)}
	following.Follow = true
	var names []string
	for _, write := range q.try(following).Writes {
		names = append(names, write.State)
	}
	q.allow(0.1)
	for _, name := range distinct(names) {
		following.Reset, following.Keep = []string{name}, 0
		for i, write := range q.try(following).Writes {
			if following.Keep = i + 1; !q.more() {
				return
			}
			if !q.fails(following) {
				continue
			}
			held := following
			held.label = "with " + report.Code(name) + " held as that write leaves it"
			restored := following
			restored.Keep = 0
			p, ok := q.prove(held, restored, 1)
			if !ok {
				return
			}
			q.result.Evidence = append(q.result.Evidence, p.arms()[0])
			found.State, q.result.State = []runner.Change{{Name: name, Kind: runner.StateVariable, Write: write}}, []string{name}
			q.result.Summary = list(found.Culprits) + verb(found.Culprits, " changes ", " change ") + report.Code(name) + " while running beside it"
			q.rootAt(write.Place, write.Call, "changes "+report.Code(name)+" while other tests run")
			return
		}
	}
}

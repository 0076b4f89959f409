package trace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// Any test fails under a long enough delay, so there is a longest.
const (
	longestProvoked = 500 * time.Millisecond
	longestRecorded = 2500 * time.Millisecond
)

func (q *inquiry) sleep() *finding {
	if q.round > 0 {
		return nil
	}
	return q.outwait(runner.SiteSleep)
}

// deadline is never tried in a hunt: every time-out can be made to pass, and that is no fault.
func (q *inquiry) deadline() *finding {
	if q.hunting() || q.round < rounds-1 && (q.everPassed || !q.solo.Always()) {
		return nil
	}
	return q.outwait(runner.SiteDeadline)
}

// outwait holds up background work until the test fails, and then finds the wait whose lengthening cures it.
func (q *inquiry) outwait(kind runner.SiteKind) *finding {
	q.progress("delaying background work")
	waits, work := q.waitsAndWork(kind)
	if len(waits) > 0 && len(work) == 0 {
		// On a busy machine the run may have ended before the work began.
		waits, work = q.waitsAndWork(kind)
	}
	longest := longestRecorded
	if q.hunting() {
		longest = longestProvoked
	}
	var delays []time.Duration
	for _, wait := range waits {
		if wait.Duration < longest {
			delays = append(delays, min(longest, 2*wait.Duration+25*time.Millisecond).Round(time.Millisecond))
		}
	}
	if len(delays) == 0 {
		return nil
	}
	q.allow(0.15)
	delays = distinct([]time.Duration{slices.Min(delays), slices.Max(delays)})
	// A polling loop's bound is not known from one sleep, and a busy machine can swallow a short delay.
	if !q.hunting() && delays[len(delays)-1] < longestProvoked {
		delays = append(delays, longestProvoked)
	}
	attempts := 0
	for _, delay := range delays {
		for _, site := range work {
			if !q.more() || attempts == 3 {
				return nil
			}
			pause := runner.Pause{Site: site.Place, For: delay}
			if !q.failsDelayed(pause) {
				continue
			}
			if found := q.blameWait(pause, waits); found != nil {
				return found
			}
			attempts++
			if q.hunting() && q.failing == nil {
				q.want, q.test = runner.Failure{}, q.symptom.Test
			}
		}
	}
	return nil
}

func (q *inquiry) waitsAndWork(kind runner.SiteKind) (waits, work []runner.Site) {
	sites, _ := q.probe(q.after(), kind, runner.SiteWork)
	return ofKind(sites, kind), ofKind(sites, runner.SiteWork)
}

func (q *inquiry) delayed(label string, delay runner.Pause, stretch *runner.Pause) arm {
	a := arm{label, q.after()}
	a.Delay, a.Stretch = &delay, stretch
	return a
}

// failsDelayed also narrows a hunt to the subtest that fails, since each may have a sleep of its own.
func (q *inquiry) failsDelayed(pause runner.Pause) bool {
	const label = "with background work delayed"
	t := q.try(q.delayed(label, pause, nil))
	if t.sight == unseen || t.sight == passed || t.own.Part == "" || !q.hunting() {
		return t.sight == failed
	}
	q.test, q.want, q.shown = t.own.Part, runner.Failure{}, runner.Failure{}
	if q.fails(q.delayed(label, pause, nil)) {
		return true
	}
	q.test, q.want = q.symptom.Test, q.failure
	return false
}

func (q *inquiry) blameWait(delay runner.Pause, waits []runner.Site) *finding {
	// The wait nearest before the failing line is the likeliest.
	waits = slices.Clone(waits)
	slices.SortStableFunc(waits, func(a, b runner.Site) int { return q.distance(a.Place) - q.distance(b.Place) })
	for _, wait := range waits[:min(len(waits), 6)] {
		stretch := &runner.Pause{Site: wait.Place, For: 2*delay.For + 100*time.Millisecond}
		if !q.passes(q.delayed("with a wait lengthened", delay, stretch)) {
			continue
		}
		if q.failsAnyway(stretch) {
			return nil
		}
		label := fmt.Sprintf("with background work delayed by %s", delay.For)
		p, ok := q.prove(q.delayed(label, delay, nil), q.delayed("with that delay and the "+waitNoun(wait)+" lengthened", delay, stretch), 1)
		if !ok {
			return nil
		}
		found := q.acceptWait(p, wait, delay.Site)
		q.allow(0.05)
		q.result.Evidence = append(q.result.Evidence, reportArm("with no delay", q.count(arm{"with no delay", q.after()}, experiment.FirstLook)))
		q.note("The smallest delay seen to fail it is %s.", q.smallestDelay(delay))
		if q.test != q.symptom.Test {
			q.note("The subtest that fails is %s.", report.Code(q.test))
		}
		return found
	}
	return nil
}

func waitNoun(wait runner.Site) string {
	if wait.Kind == runner.SiteSleep {
		return "sleep"
	}
	return "deadline"
}

// acceptWait enters the proof that a wait is too short for the work at a place.
func (q *inquiry) acceptWait(p proof, wait runner.Site, work report.Place) *finding {
	length := wait.Duration.Round(time.Microsecond)
	cause, summary, root := report.CauseTimeout, "a slow machine misses its deadline", fmt.Sprintf("allows %s", length)
	switch wait.Kind {
	case runner.SiteSleep:
		cause, summary, root = report.CauseAsyncWait, "it sleeps and hopes that background work has ended", fmt.Sprintf("sleeps for %s instead of waiting for the work", length)
	case runner.SiteElapsed:
		root = "puts a bound on the time that has passed"
	}
	found := q.accept(cause, summary, p)
	found.Sites = []runner.Site{wait, {Kind: runner.SiteWork, Place: work}}
	q.rootAt(wait.Place, wait.Call, root)
	if _, err := os.Stat(filepath.Join(q.target.Root, work.File)); err == nil && work != wait.Place {
		q.relate(work, "the work that was delayed")
	}
	return found
}

// failsAnyway guards against blaming a wait for a test that fails unaided however long the wait is.
func (q *inquiry) failsAnyway(stretch *runner.Pause) bool {
	if q.solo.Failed == 0 {
		return false
	}
	a := arm{"with a wait lengthened", q.after()}
	a.Stretch = stretch
	return q.shows(a, failed, min(experiment.RunsToSee(q.solo.Rate()), 20))
}

func (q *inquiry) distance(wait report.Place) int {
	const far = 1 << 20
	nearest := far
	for _, place := range q.want.Places {
		if experiment.SameFile(place.File, wait.File) && place.Line >= wait.Line {
			nearest = min(nearest, place.Line-wait.Line)
		}
	}
	return nearest
}

func (q *inquiry) smallestDelay(delay runner.Pause) time.Duration {
	low, high := time.Duration(0), delay.For
	for high-low > max(time.Millisecond, high/10) && q.more() {
		delay.For = ((low + high) / 2).Round(time.Millisecond)
		if q.fails(q.delayed("with shorter delays", delay, nil)) {
			high = delay.For
		} else {
			low = delay.For
		}
	}
	return high
}

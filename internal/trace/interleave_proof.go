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

var ranOutOfTime = regexp.MustCompile(`(?i)timed? ?out|deadline|never satisfied|took too long`)

// judge finds what a hold that fails the test has to do with it: it may only outlast a sleep or a deadline.
func (v *interleaver) judge(found runner.Hold) *finding {
	least := v.shortest(found)
	// A busy machine can swallow a pause that is only just long enough.
	sure := lasting(least, max(found.For, min(2*least.For, longestProvoked)))
	if sure.For > found.For && !v.forces(v.holding("with a longer pause", sure)) {
		sure = found
	}
	watched := v.holding("watching it fail", sure)
	watched.Steps = true
	var failing schedule
	for run := 0; run < 3 && failing == nil; run++ {
		if t := v.try(watched); t.sight == failed {
			failing = scheduleOf(t.Steps)
		}
	}
	ahead, overtaken := overtaker(v.passing, failing, sure)
	wait, cured := v.curingWait(least, failing)
	cured = cured && (v.hunting() || !v.onlyDefersRead(wait, sure))
	switch {
	case cured && wait.Kind == runner.SiteSleep:
		return v.proveWait(least, wait)
	case v.hunting() && (cured || least.For > briefPause):
		return nil
	case cured:
		if v.outlasted++; v.missed == nil {
			v.missed = func() *finding { return v.proveWait(least, wait) }
		}
		return nil
	case v.inAll(least) > briefPause && ranOutOfTime.MatchString(v.want.Message+"\n"+v.shown.Message),
		least.For > briefPause && !overtaken && least.Thread == runner.TestThread:
		v.outlasted++
		v.note("It fails that way %s. Such a pause may only outlast a time limit, which proves nothing.", pauseLabel(least))
		return nil
	}
	control := v.holding("with no pause", lasting(least, 0))
	p, ok := v.prove(v.holding(pauseLabel(least), least), control, 0.8)
	if !ok {
		v.unheld = experiment.Tally{Failed: v.unheld.Failed + p.controlTally.Failed, Runs: v.unheld.Runs + p.controlTally.Runs}
		return nil
	}
	result := v.accept(report.CauseInterleaving, "", p)
	v.allow(0.1)
	if sure != least {
		longer := v.holding(fmt.Sprintf("with that pause at %s", sure.For), sure)
		if counted := v.count(longer, experiment.FirstLook); counted.Rate() >= result.rate {
			v.result.Evidence = append(v.result.Evidence, reportArm(longer.label, counted))
			result.Failing, result.rate = longer.Conditions, counted.Rate()
		}
	}
	v.explain(result, sure, ahead)
	return result
}

// stretched returns an arm with a hold, and a wait made longer than the hold.
func (v *interleaver) stretched(label string, hold runner.Hold, wait runner.Site) arm {
	a := v.holding(label, hold)
	a.Stretch = &runner.Pause{Site: wait.Place, For: hold.For*time.Duration(1+v.pauses(hold)) + 100*time.Millisecond}
	a.Limit = 0
	return a
}

// curingWait returns the sleep or deadline that a hold outlasts: the one that ends the failure when it is lengthened.
func (v *interleaver) curingWait(hold runner.Hold, failing schedule) (runner.Site, bool) {
	polls := func(s schedule, wait runner.Site) int {
		return len(s.where(func(p point) bool { return p.Place == wait.Place }))
	}
	waits := slices.DeleteFunc(slices.Clone(v.waits), func(wait runner.Site) bool {
		switch {
		case wait.Kind == runner.SiteSleep:
			return hold.Thread == runner.TestThread
		case wait.Polls:
			// A longer sleep between polls also hides a missing wait after the loop, so the loop must have been waiting.
			return polls(failing, wait) < polls(v.passing, wait)+3
		}
		return wait.Duration > v.inAll(hold)+v.took
	})
	slices.SortStableFunc(waits, func(a, b runner.Site) int { return v.distance(a.Place) - v.distance(b.Place) })
	for _, wait := range waits[:min(len(waits), 6)] {
		if v.streakOf(v.stretched("with a wait lengthened", hold, wait), passed, v.streak()+1) {
			return wait, true
		}
	}
	return runner.Site{}, false
}

// onlyDefersRead reports whether a longer timer cures the test just by making it read later. A deadline that was missed
// stays missed, however long the test waits once the timer has been set.
func (v *interleaver) onlyDefersRead(wait runner.Site, hold runner.Hold) bool {
	if wait.Kind != runner.SiteDeadline || wait.Polls {
		return false
	}
	set := v.passing[:v.passing.check(v.want)+1].nearest(wait.Place)
	if set < 0 {
		return false
	}
	v.allow(0.1)
	read, early := v.earlyRead(hold)
	return early && set < v.passing.index(read.Hold)
}

func (v *interleaver) proveWait(hold runner.Hold, wait runner.Site) *finding {
	p, ok := v.prove(v.holding(pauseLabel(hold), hold), v.stretched("with that pause and the "+waitNoun(wait)+" lengthened", hold, wait), 0.8)
	if !ok {
		return nil
	}
	return v.acceptWait(p, wait, hold.Place)
}

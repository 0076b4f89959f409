package trace

import (
	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// runAfter runs the traced test after others. If one of them ends the process or does not exist here, it goes on
// without that one, and returns those that were left.
func (q *inquiry) runAfter(before []string, label string, searching bool) (trial, []string) {
	for attempt := 0; ; attempt++ {
		c := q.after(before...)
		if searching && q.hunting() {
			// With no failure to go by, a slow package must not starve the other causes.
			c.Limit = max(q.allowed-q.spent, q.budget/20)
		}
		t := q.try(arm{label, c})
		ran := testNames(t.Results)
		if t.sight == unseen && t.Outside.Kind == runner.KindTimeout && !q.more() {
			q.cutOff = true
		}
		if t.sight != unseen || len(ran) == 0 || attempt == 20 || q.stopped() || searching && !q.more() {
			return t, before
		}
		last := t.Results[len(ran)-1]
		switch {
		case last.Test == q.test && len(ran) < len(c.Tests) && isSubsequence(ran[:len(ran)-1], before):
			before = ran[:len(ran)-1]
		case last.Status == runner.Failed && last.Test != q.test:
			before = without(before, last.Test)
		default:
			return t, before
		}
	}
}

// pollutedBy runs an order up to so many times and, if it fails, shrinks it to a proven polluter.
func (q *inquiry) pollutedBy(before []string, label string, tries int) *finding {
	for try := 1; try <= tries && len(before) > 0 && (try == 1 || q.more()); try++ {
		var t trial
		t, before = q.runAfter(before, label, true)
		if t.sight == unseen {
			return nil
		}
		if t.sight != failed || len(before) == 0 {
			continue
		}
		culprits, p, ok := q.shrinkOrder(before, label, failed, try == 1)
		if !ok {
			return nil
		}
		found := q.acceptPolluters(culprits, p)
		if q.test != "" && len(q.result.State) == 0 && !p.treatedTally.Always() && q.failsAfterAny(without(before, culprits...), found.rate) {
			r := q.result
			r.Cause, r.Proven, r.Summary, r.Evidence, r.P, r.Polluters, r.Root, r.Related = "", false, "", nil, 0, nil, nil, nil
			q.note("It fails more often after %s, but also after other tests, and no state was shown to matter. Earlier tests may only change its timing.", list(culprits))
			return nil
		}
		return found
	}
	return nil
}

// failsAfterAny is a second control for a polluter that only sometimes bites. Any earlier test warms the process up,
// which can be all that a race needs.
func (q *inquiry) failsAfterAny(innocent []string, rate float64) bool {
	q.allow(0.1)
	for run := 0; run < 4*experiment.RunsToSee(min(rate, 0.5)) && len(innocent) > 0 && q.more(); run++ {
		if q.try(arm{"after some other test", q.after(innocent[run%len(innocent)])}).sight == failed {
			return true
		}
	}
	return false
}

// shrinkOrder finds the fewest of the tests after which the traced one ends as wanted, and proves it.
func (q *inquiry) shrinkOrder(before []string, label string, want sight, steady bool) ([]string, proof, bool) {
	q.progress("shrinking %s", report.Count(len(before), "earlier test"))
	repeats := 1
	has := func(tests []string) bool {
		for range repeats {
			if t, _ := q.runAfter(tests, "while shrinking the order", false); t.sight == want || t.sight == unseen {
				return t.sight == want
			}
		}
		return false
	}
	prove := func(culprits []string, rate float64) (proof, bool) {
		after := arm{"after " + list(culprits), q.after(culprits...)}
		if want == passed {
			return q.prove(q.alone(), after, rate)
		}
		return q.prove(after, q.alone(), rate)
	}
	// A change in the test's own record means that the order may have had nothing to do with it.
	soloBefore := q.solo.Mixed()
	if steady {
		if culprit := experiment.Bisect(before, has); has(culprit) {
			if p, ok := prove(culprit, 1); ok || q.solo.Mixed() {
				return culprit, p, ok
			}
		}
	}
	var whole experiment.Tally
	for runs := 0; runs < 4 || runs < 60 && whole.Failed < 4 && q.more(); runs++ {
		t, _ := q.runAfter(before, label, false)
		whole.Add(t.sight == want)
		q.try(q.alone())
		if q.stopped() || q.solo.Mixed() && !soloBefore {
			q.allow(0.02)
			q.count(q.alone(), experiment.FirstLook)
			return nil, proof{}, false
		}
	}
	if whole.Failed == 0 || q.solo.Mixed() {
		return nil, proof{}, false
	}
	rate := whole.Rate()
	repeats = experiment.RunsToSee(min(rate, 0.8))
	culprits := experiment.Minimize(before, has, q.stopped)
	p, ok := prove(culprits, min(rate, 0.5))
	if ok && len(culprits) > 1 && want == failed && (rate < 1 || !p.treatedTally.Always()) {
		// A missed failure may have kept an innocent test in, and the proof has measured the rate better.
		repeats = 3 * experiment.RunsToSee(min(rate, p.treatedTally.Rate(), 0.5))
		if fewer := experiment.Minimize(culprits, has, q.stopped); len(fewer) < len(culprits) {
			culprits = fewer
			p, ok = prove(culprits, min(rate, 0.5))
		}
	}
	return culprits, p, ok
}

func (q *inquiry) acceptPolluters(culprits []string, p proof) *finding {
	found := q.accept(report.CausePolluter, "it fails after "+list(culprits), p)
	q.result.Polluters, found.Culprits = culprits, culprits
	if q.test == "" {
		q.findLeak(found)
		return found
	}
	q.findState(found, p.treated, failed)
	switch {
	case len(q.result.State) == 0:
	case found.State[0].Kind == runner.StateTask:
		q.result.Summary = list(culprits) + verb(culprits, " leaves ", " leave ") + stateList(q.result.State) + " running"
	case found.State[0].Kind == runner.StateFile:
		q.result.Summary = list(culprits) + verb(culprits, " leaves ", " leave ") + stateList(q.result.State) + " behind"
	default:
		q.result.Summary = list(culprits) + verb(culprits, " leaves ", " leave ") + stateList(q.result.State) + " changed"
	}
	return found
}

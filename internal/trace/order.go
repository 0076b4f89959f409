package trace

import (
	"math/rand/v2"
	"slices"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// order looks for earlier tests that break the traced one, or that it needs.
func (q *inquiry) order() *finding {
	if q.solo.always() {
		return q.brittle()
	}
	// What fails alone needs no polluter. Only CI's own order can still have made it worse.
	if q.solo.mixed() && (q.hunting() || q.round > 0) {
		return nil
	}
	q.progress("replaying the order")
	before := q.recordedOrder()
	for _, suspects := range q.knownPolluters(before) {
		if found := q.pollutedBy(suspects, "after a known polluter", 1); found != nil {
			return found
		}
	}
	if found := q.replay(without(before, q.test)); found != nil || q.solo.mixed() || q.test == "" {
		return found
	}
	repeats := q.failsOnRepeat(before)
	if repeats > 0 {
		// Another test that does the same harm is the earlier cause, and worth a longer look.
		q.allow(0.25)
	} else if found := q.earlierRound(before); found != nil {
		return found
	}
	known := q.symptom.Ordered || q.symptom.Seed != "" && repeats == 0
	if !known && (q.hunting() || q.symptom.Shuffled || repeats > 0 || q.round > 0) {
		if found := q.otherOrders(); found != nil {
			return found
		}
	}
	if repeats > 0 {
		return q.notIdempotent(repeats)
	}
	return nil
}

// replay runs what came before the traced test. Where that takes long, the likeliest polluters go by themselves.
func (q *inquiry) replay(before []string) *finding {
	label := "after the tests that come before it"
	if q.test == "" {
		label = "with all its tests"
	}
	slow := q.symptom.Took > q.budget/10
	if slow {
		if found := q.suspected(before); found != nil {
			return found
		}
	}
	if q.cutOff {
		return nil
	}
	found := q.pollutedBy(before, label, 10+30*q.round)
	if found != nil || !q.cutOff {
		return found
	}
	q.untried("the whole order, which did not end within its share of the budget")
	if slow {
		return nil
	}
	return q.suspected(before)
}

func (q *inquiry) suspected(before []string) *finding {
	if q.runner.Suspects == nil {
		return nil
	}
	return q.pollutedBy(q.runner.Suspects(q.suite, before), "after the tests that write shared state", 1)
}

// earlierRound looks among the tests that follow the traced one. They come before it if CI repeated the whole list,
// which a log that names only failures does not show.
func (q *inquiry) earlierRound(before []string) *finding {
	if s := q.symptom; q.hunting() || q.cutOff || s.Ordered || s.Shuffled && s.Seed == "" || !q.can(runner.CanRepeat) {
		return nil
	}
	later := without(without(q.listTests(q.symptom.Seed), before...), q.test)
	if len(later) == 0 {
		return nil
	}
	found := q.pollutedBy(append(later, before...), "as in a second round of all the tests", 1)
	if found != nil && !isSubsequence(found.Culprits, before) {
		q.note("It runs before %s, so it fails when the tests are repeated or run in another order.", list(without(found.Culprits, before...)))
	}
	return found
}

// allTests lists CI's selection in its unshuffled order.
func (q *inquiry) allTests() []string {
	if q.tests == nil {
		q.tests = q.listTests("")
	}
	return q.tests
}

func (q *inquiry) listTests(seed string) []string {
	tests, err := q.suite.Tests(q.ctx, q.test, seed)
	if err != nil && q.ctx.Err() == nil {
		q.untried("other orders, because the tests could not be listed: " + firstLine(err.Error()))
	}
	return tests
}

// recordedOrder returns what ran before the traced test in CI, as well as that can be told.
func (q *inquiry) recordedOrder() []string {
	s := q.symptom
	if s.Ordered && s.Seed == "" {
		return s.Before
	}
	tests := q.allTests()
	if s.Seed != "" {
		tests = q.listTests(s.Seed)
	}
	before := without(tests, q.test)
	// A parallel test waits until the serial ones have ended, wherever it stands in the list.
	if i := slices.Index(tests, q.test); i >= 0 && !q.parallel[q.test] {
		before = tests[:i]
	}
	if !s.Ordered {
		return before
	}
	logged := distinct(without(s.Before, q.test))
	here := slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return !slices.Contains(logged, test) })
	if len(here) == len(logged) && !slices.Contains(s.Before, q.test) && !q.parallel[q.test] && !isSubsequence(logged, before) {
		q.note("Seed %s gives another order here than in the log, so the log's order was used.", report.Code(s.Seed))
	}
	return s.Before
}

func isSubsequence(part, whole []string) bool {
	for _, item := range whole {
		if len(part) > 0 && part[0] == item {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// knownPolluters returns those of earlier failures that also ran before this one.
func (q *inquiry) knownPolluters(before []string) [][]string {
	var known [][]string
	for _, earlier := range q.finished {
		polluters := earlier.result.Polluters
		if q.round == 0 && earlier.symptom.Package == q.symptom.Package && earlier.result.SameAs == "" &&
			len(polluters) > 0 && isSubsequence(polluters, before) {
			known = append(known, polluters)
		}
	}
	return known
}

// otherOrders searches when CI's order is not known.
func (q *inquiry) otherOrders() *finding {
	q.progress("trying other orders")
	for _, order := range q.candidateOrders() {
		if !q.more() || q.solo.mixed() {
			break
		}
		if found := q.pollutedBy(order, "in other orders", 1); found != nil {
			if !q.hunting() {
				q.note("CI's order was not recovered from the log. This one fails in the same way.")
			}
			return found
		}
	}
	return nil
}

// candidateOrders returns what to run before the traced test: everything, in several orders, and then each test by
// itself, since a later test may clean up after an earlier one.
func (q *inquiry) candidateOrders() [][]string {
	others := without(q.allTests(), q.test)
	if len(others) < 2 {
		return [][]string{others}
	}
	reversed := slices.Clone(others)
	slices.Reverse(reversed)
	orders := [][]string{others, reversed}
	random := rand.New(rand.NewPCG(uint64(q.round), 0))
	for range min(len(others)-2, 2+6*q.round) {
		shuffled := slices.Clone(others)
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		orders = append(orders, shuffled)
	}
	singles := slices.Collect(slices.Chunk(others, 1))
	if q.round > 0 {
		slices.Reverse(singles)
	}
	return slices.Concat(orders[:2], singles, orders[2:])
}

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
		return q.acceptPolluters(culprits, p)
	}
	return nil
}

// shrinkOrder finds the fewest of the tests after which the traced one ends as wanted, and proves it.
func (q *inquiry) shrinkOrder(before []string, label string, want sight, steady bool) ([]string, proof, bool) {
	q.progress("shrinking %s", plural(len(before), "earlier test"))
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
	soloBefore := q.solo.mixed()
	if steady {
		if culprit := bisect(before, has); has(culprit) {
			if p, ok := prove(culprit, 1); ok || q.solo.mixed() {
				return culprit, p, ok
			}
		}
	}
	var whole tally
	for runs := 0; runs < 4 || runs < 60 && whole.failed < 4 && q.more(); runs++ {
		t, _ := q.runAfter(before, label, false)
		whole.add(t.sight == want)
		q.try(q.alone())
		if q.stopped() || q.solo.mixed() && !soloBefore {
			q.allow(0.02)
			q.count(q.alone(), firstLook)
			return nil, proof{}, false
		}
	}
	if whole.failed == 0 || q.solo.mixed() {
		return nil, proof{}, false
	}
	rate := whole.rate()
	repeats = runsToSee(min(rate, 0.8))
	culprits := minimize(before, has, q.stopped)
	p, ok := prove(culprits, min(rate, 0.5))
	if ok && len(culprits) > 1 && want == failed && (rate < 1 || !p.treatedTally.always()) {
		// A missed failure may have kept an innocent test in, and the proof has measured the rate better.
		repeats = 3 * runsToSee(min(rate, p.treatedTally.rate(), 0.5))
		if fewer := minimize(culprits, has, q.stopped); len(fewer) < len(culprits) {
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

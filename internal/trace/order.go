package trace

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// order looks for earlier tests that break the traced one, or that it needs.
func (q *inquiry) order() *finding {
	if q.solo.Always() {
		return q.brittle()
	}
	// What fails alone needs no polluter. Only CI's own order can still have made it worse.
	if q.solo.Mixed() && (q.hunting() || q.round > 0) {
		return nil
	}
	q.progress("replaying the order")
	before := q.recordedOrder()
	for _, suspects := range q.knownPolluters(before) {
		if found := q.pollutedBy(suspects, "after a known polluter", 1); found != nil {
			return found
		}
	}
	if found := q.replay(without(before, q.test)); found != nil || q.solo.Mixed() || q.test == "" {
		return found
	}
	repeats := q.failsOnRepeat(before)
	if repeats > 0 {
		// Another test that does the same harm is the earlier cause, and worth a longer look.
		q.allow(0.25)
	} else if found := q.earlierRound(before); found != nil {
		return found
	}
	known := q.symptom.Ordered || q.symptom.Seed != "" && !q.symptom.Spread && repeats == 0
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
		q.untried("other orders, because the tests could not be listed: " + experiment.FirstLine(err.Error()))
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
	if q.hunting() {
		// Replaying the usual order may have used up the step's share, and a hunted test mostly passes in that one.
		q.allow(0.1)
	}
	for _, order := range q.candidateOrders() {
		if !q.more() || q.solo.Mixed() {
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
	if q.runner.SeededOrders {
		return q.seededOrders()
	}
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

// seededOrders is candidateOrders for a runner that cannot run just any order.
func (q *inquiry) seededOrders() [][]string {
	const seeds = 8
	var orders [][]string
	for seed := range seeds {
		tests := q.listTests(strconv.Itoa(1 + seed + seeds*q.round))
		if i := slices.Index(tests, q.test); i > 0 && !slices.ContainsFunc(orders, func(order []string) bool { return slices.Equal(order, tests[:i]) }) {
			orders = append(orders, tests[:i])
		}
	}
	return slices.AppendSeq(orders, slices.Chunk(distinct(slices.Concat(orders...)), 1))
}

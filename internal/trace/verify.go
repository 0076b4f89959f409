package trace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

const (
	verifyRuns = 20
	// A flaky test fails with the patch and passes without it in at most one round of four, so after this many rounds
	// it is held against a sound patch about once in a million times.
	breakRounds = 10
)

var errBreaks = errors.New("it breaks")

func (q *inquiry) verify(found *finding, patch runner.Patch, originals map[string][]byte, fix *report.TraceFix) error {
	target := q.target
	target.Patch = patch.Files
	patched, err := q.open(q.ctx, q.runner, target)
	if err != nil {
		return fmt.Errorf("it does not build: %s", experiment.FirstLine(err.Error()))
	}
	defer patched.Close()

	forced := moveSites(found.Failing, func(file string) ([]byte, []byte) { return originals[file], patch.Files[file] })
	// The rarer the failure, the less twenty passes say.
	runs := max(verifyRuns, 2*experiment.RunsToSee(found.rate))
	if q.twin != nil && found.rate == 1 {
		// The patch has passed them all on a sibling.
		runs = experiment.FirstLook
	}
	held := 0
	for run := range runs {
		c := forced
		if run > 0 && found.Cause == report.CauseIteration {
			// A patch must hold for every order, not only the one that failed.
			c.Iteration = &runner.Pin{Value: int64(run - 1)}
		}
		t := q.runOn(patched, c)
		switch held += t.Held; {
		case q.err != nil:
			return q.err
		case t.sight == unseen:
			return errors.New("the test did not run")
		case t.sight != passed && found.Cause == report.CauseIteration && q.runOn(patched, found.Passing).own.Status == runner.Failed:
			return errors.New("the test then fails under the order that passed too, so it expects one that is not the sorted one; sort there, and change what it expects")
		case t.sight != passed:
			return fmt.Errorf("the test still fails: %s", report.Code(experiment.FirstLine(t.own.Message)))
		}
	}
	if len(forced.Holds) > 0 && held == 0 {
		return errors.New("the pause that failed the test is no longer reached, so its passes show nothing")
	}
	fix.Evidence = []report.TraceArm{{Condition: "patched, under the condition that failed", Runs: runs}}

	if q.twin != nil {
		return nil
	}

	// Other tests may pollute it too, and a patch that leaves one of them, or CI's run red, has not closed the chain.
	for _, other := range patch.OtherPolluters {
		if q.runOn(patched, q.after(other)).sight == failed {
			return fmt.Errorf("the test still fails after %s, which changes the same state", report.Code(other))
		}
	}
	if found.Cause == report.CausePolluter && q.failing != nil && len(q.failing.Tests) > len(forced.Tests) {
		for range 2 {
			if q.runOn(patched, q.failing.Conditions).sight == failed {
				return errors.New("the test still fails in the order that first failed, so another test pollutes it as well")
			}
		}
	}

	tests, spent := q.allTests(), q.spent
	if len(tests) == 0 {
		return errors.New("the rest of the package could not be listed")
	}
	if err := q.spares(patched, runner.Conditions{Tests: tests, Together: q.can(runner.CanParallel)}); err != nil {
		return err
	}
	fix.Evidence = append(fix.Evidence, report.TraceArm{Condition: "patched, with its whole package, counting any new failure", Runs: 1})

	runs = 0
	for _, order := range q.ordersAtRisk(found, q.spent-spent < q.budget/10) {
		before := q.result.Runs
		err := q.spares(patched, order.Conditions)
		switch {
		case errors.Is(err, errBreaks):
			return fmt.Errorf("%w %s", err, order.label)
		case q.refused:
			q.refused = false
		case err != nil:
			return err
		case q.result.Runs > before:
			runs++
		}
	}
	if runs > 0 {
		fix.Evidence = append(fix.Evidence, report.TraceArm{Condition: "patched, in other orders, counting any new failure", Runs: runs})
	}
	return nil
}

// ordersAtRisk returns the orders into which a patch may have moved the failure: the tests that it concerns the other
// way round, each of them alone and, if that is quick, the whole package backwards.
func (q *inquiry) ordersAtRisk(found *finding, whole bool) []arm {
	var orders []arm
	add := func(label string, tests ...string) {
		if q.can(runner.CanOrder) && !slices.ContainsFunc(orders, func(a arm) bool { return slices.Equal(a.Tests, tests) }) {
			orders = append(orders, arm{label, runner.Conditions{Tests: tests}})
		}
	}
	if others := without(found.Culprits, q.test); len(others) > 0 && q.test != "" {
		add("when "+report.Code(q.test)+" runs first", append([]string{q.test}, others...)...)
		for _, test := range q.after(others[:min(len(others), 4)]...).Tests {
			add("when that runs alone", test)
		}
	}
	if whole && q.runner.SeededOrders {
		for _, seed := range []string{"2", "3", "4"} {
			add("with seed "+seed, q.listTests(seed)...)
		}
	} else if backwards := slices.Clone(q.allTests()); whole && len(backwards) > 1 {
		slices.Reverse(backwards)
		add("when the package runs backwards", backwards...)
	}
	return orders
}

// spares checks that a patch fails no test under some conditions. Other tests may be flaky too, so only one that breaks
// in every round counts.
func (q *inquiry) spares(patched runner.Suite, c runner.Conditions) error {
	c.Limit = q.budget
	broken := q.newlyBroken(patched, c)
	for round := 1; round < breakRounds && len(broken) > 0; round++ {
		again := q.newlyBroken(patched, c)
		if q.stopped() && round > 1 {
			// With no time left, two rounds are reason enough to withhold a patch.
			return fmt.Errorf("%w %s", errBreaks, list(broken))
		}
		broken = slices.DeleteFunc(broken, func(test string) bool { return !slices.Contains(again, test) })
	}
	switch {
	case q.stopped():
		return errors.Join(errors.New("the rest of the package could not be run"), q.err)
	case len(broken) > 0:
		return fmt.Errorf("%w %s", errBreaks, list(broken))
	}
	return nil
}

// newlyBroken returns the tests that pass without the patch and not with it.
func (q *inquiry) newlyBroken(patched runner.Suite, c runner.Conditions) []string {
	const outside = "the package's set-up or tear-down"
	passing := func(suite runner.Suite) (names []string, clean bool) {
		t := q.runOn(suite, c)
		clean = t.Outside.Kind == "" && len(t.Results) >= len(c.Tests)
		if t.Outside.Kind == "" {
			names = append(names, outside)
		}
		for _, result := range t.Results {
			if result.Status == runner.Passed {
				names = append(names, result.Test)
			}
			clean = clean && (result.Status == runner.Passed || result.Status == runner.Skipped)
		}
		return names, clean
	}
	after, clean := passing(patched)
	if clean {
		return nil
	}
	before, _ := passing(q.suite)
	return without(before, after...)
}

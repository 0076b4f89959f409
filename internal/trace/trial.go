package trace

import (
	"errors"
	"slices"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// sight is what one run showed of the traced test.
type sight int

const (
	unseen sight = iota
	passed
	// failed is a failure with the symptom's signature, and failedOtherwise any other.
	failed
	failedOtherwise
)

type trial struct {
	runner.Outcome
	sight sight
	// own is the traced test's result.
	own runner.Result
	// started says that a process was begun, whatever came of it.
	started bool
	// impossible says that the runner cannot run the tests in that order.
	impossible bool
}

// arm is a condition with its name in the report.
type arm struct {
	label string
	runner.Conditions
}

func (q *inquiry) stopped() bool { return q.ctx.Err() != nil || q.err != nil || q.refused }

// more reports whether a search may go on. A proof, once begun, is bound only by the budget.
func (q *inquiry) more() bool { return !q.stopped() && q.spent < q.allowed }

// allow gives the coming search this share of the budget, counted in running time so that builds are not charged.
func (q *inquiry) allow(share float64) {
	q.allowed = q.spent + time.Duration(share*float64(q.budget))
}

func (q *inquiry) can(ability runner.Ability) bool {
	return slices.Contains(q.runner.Abilities, ability) && !slices.Contains(q.lost, ability)
}

// after returns the conditions under which the traced test follows these.
func (q *inquiry) after(tests ...string) runner.Conditions {
	if q.test == "" {
		return runner.Conditions{Tests: tests}
	}
	return runner.Conditions{Tests: append(slices.Clone(tests), q.test)}
}

func (q *inquiry) alone() arm {
	if q.test == "" {
		return arm{"with no test selected", q.after()}
	}
	return arm{"alone", q.after()}
}

// try makes one run and books it.
func (q *inquiry) try(a arm) trial {
	t := q.runOn(q.suite, a.Conditions)
	if t.sight == unseen {
		q.bookUnseen(a, t)
		return t
	}
	if t.sight == failedOtherwise && q.adopts(a.Conditions, t.own.Failure) {
		q.want, t.sight = t.own.Failure, failed
	}
	if t.sight == failed && q.shown.Kind == "" {
		q.shown = t.own.Failure
	}
	q.book(a, t)
	return t
}

// adopts reports whether a failure under these conditions becomes the signature, for want of a recorded one.
func (q *inquiry) adopts(c runner.Conditions, f runner.Failure) bool {
	if f.Kind == runner.KindTimeout {
		return false
	}
	// What is brought about on purpose may be any failure at all, so only a hunt takes it.
	return q.want.Kind == "" || experiment.Unsigned(q.want) && q.want.Kind != runner.KindTimeout && q.want.Kind != runner.KindRace && f.Kind != runner.KindRace &&
		plain(c) && len(distinct(c.Tests)) == len(c.Tests)
}

func (q *inquiry) fails(a arm) bool  { return q.try(a).sight == failed }
func (q *inquiry) passes(a arm) bool { return q.try(a).sight == passed }

func (q *inquiry) failsTwice(a arm) bool {
	if !q.fails(a) {
		return false
	}
	return q.fails(a)
}

func (q *inquiry) book(a arm, t trial) {
	i := slices.IndexFunc(q.result.Tried, func(tried report.TraceArm) bool { return tried.Condition == a.label })
	if i < 0 {
		i, q.result.Tried = len(q.result.Tried), append(q.result.Tried, report.TraceArm{Condition: a.label})
	}
	q.result.Tried[i].Runs++
	switch t.sight {
	case passed:
		q.everPassed = true
		if len(a.Tests) == 1 && len(a.Holds) == 0 {
			q.slowest = max(q.slowest, t.Elapsed)
		}
	case failed:
		q.result.Tried[i].Failed++
		// With no record to compare it with, a failure under any intervention may be the intervention's own.
		if q.failing == nil && natural(a.Conditions) && (!q.hunting() || plain(a.Conditions)) {
			q.failing, q.failure = &a, t.own.Failure
		}
	default:
		q.otherwise = t.own.Failure
	}
	if a.label == q.alone().label && t.sight != failedOtherwise {
		q.solo.Add(t.sight == failed)
		q.soloStreak++
		if t.sight == passed {
			q.soloStreak = 0
		}
	}
	for _, result := range t.Results {
		q.parallel[result.Test] = q.parallel[result.Test] || result.Parallel
	}
}

// bookUnseen keeps why a run did not count, so that the report can list a condition that never had one that did.
func (q *inquiry) bookUnseen(a arm, t trial) {
	why := "it was not seen to run"
	switch n := len(t.Results); {
	case t.impossible:
		why = runner.ErrNoSuchOrder.Error()
	case !t.started:
		return
	case q.ctx.Err() != nil:
		why = "the budget ran out"
	case t.own.Status == runner.Skipped:
		why = "it was skipped"
	case t.Outside.Kind == runner.KindTimeout:
		why = "the run did not end in time"
	case t.Outside.Kind != "":
		why = "the process ended first, with " + report.Code(experiment.FirstLine(t.Outside.Message))
	case n > 0 && t.Results[n-1].Status == runner.Failed:
		why = report.Code(t.Results[n-1].Test) + " ended the run"
	}
	if !slices.ContainsFunc(q.unseen, func(u unseenArm) bool { return u.label == a.label }) {
		q.unseen = append(q.unseen, unseenArm{a.label, why})
	}
}

type unseenArm struct{ label, why string }

// listUnseen names as not tried what was started and never counted.
func (q *inquiry) listUnseen() {
	for _, u := range q.unseen {
		if !slices.ContainsFunc(q.result.Tried, func(tried report.TraceArm) bool { return tried.Condition == u.label }) {
			q.untried(u.label + ", because " + u.why)
		}
	}
}

// plain reports whether the conditions are no more than a choice and an order of tests.
func plain(c runner.Conditions) bool {
	return natural(c) && c.Iteration == nil && c.Random == nil && c.Select == nil && !c.Race && !c.Watch && !c.Steps && len(c.Probe) == 0
}

// natural reports whether CI could have met these conditions unaided, so that a failure under them shows a flake.
func natural(c runner.Conditions) bool {
	return c.Delay == nil && c.Stretch == nil && c.Clock.IsZero() && c.Zone == "" && c.BusyPort == 0 && !c.Offline &&
		c.Jitter == 0 && len(c.Holds) == 0 && len(c.Reset) == 0 && !c.Follow
}

// runOn makes one run of any suite: the head's, the base's or a patched one.
func (q *inquiry) runOn(suite runner.Suite, c runner.Conditions) trial {
	if q.stopped() || !q.resetOutside(q.copies.of[suite]) {
		return trial{}
	}
	if c.Jitter != 0 {
		c.Jitter = int64(q.result.Runs + 1)
	}
	if c.Limit == 0 {
		c.Limit = q.limit(c)
	}
	outcome, err := suite.Run(q.ctx, c)
	switch {
	case q.ctx.Err() != nil:
		return trial{started: true}
	case errors.Is(err, runner.ErrNoSuchOrder):
		return trial{impossible: true}
	case errors.Is(err, errors.ErrUnsupported):
		q.refused = true
		q.untried(err.Error())
		return trial{}
	case err != nil:
		q.err = err
		return trial{}
	}
	q.result.Runs++
	q.spent += outcome.Elapsed
	pastLimit(c, &outcome)
	outcome.Outside.Message = q.lab.Back(outcome.Outside.Message)
	for i := range outcome.Results {
		q.seesHome = q.seesHome || q.target.Files.ComparesHomes(outcome.Results[i].Message)
		outcome.Results[i].Message = q.lab.Back(outcome.Results[i].Message)
	}
	t := trial{Outcome: outcome, own: q.ownResult(c, outcome), started: true}
	switch {
	case t.own.Status == runner.Passed:
		t.sight = passed
	case t.own.Status == runner.Failed && (len(c.Holds) > 0 || c.Delay != nil) && experiment.OtherCount(q.want, t.own.Failure):
		// One pause makes a count too low and another too high, at the same line and for different reasons.
		t.sight = failedOtherwise
	case t.own.Status == runner.Failed && q.want.Kind != "" && (experiment.SameFailure(q.want, t.own.Failure) || t.own.Besides.Kind != "" && experiment.SameFailure(q.want, t.own.Besides)):
		t.sight = failed
	case t.own.Status == runner.Failed:
		t.sight = failedOtherwise
	}
	return t
}

// pastLimit gives a run that was told to start no other test the time-out that it had.
func pastLimit(c runner.Conditions, outcome *runner.Outcome) {
	if outcome.Elapsed >= c.Limit && len(outcome.Results) < len(c.Tests) && outcome.Outside.Kind == "" {
		outcome.Outside = runner.Failure{Kind: runner.KindTimeout, Message: "it was still running when its time was up"}
	}
}

// ownResult returns the traced test's result, if it ran in the order asked for.
func (q *inquiry) ownResult(c runner.Conditions, outcome runner.Outcome) runner.Result {
	ran := testNames(outcome.Results)
	switch {
	case q.test == "" && outcome.Outside.Kind != "":
		return runner.Result{Status: runner.Failed, Failure: outcome.Outside}
	case c.Together && q.test != "":
		if i := slices.Index(ran, q.test); i >= 0 {
			return outcome.Results[i]
		}
	case !slices.Equal(ran, c.Tests):
	case q.test == "":
		return runner.Result{Status: runner.Passed}
	default:
		return outcome.Results[len(ran)-1]
	}
	return runner.Result{}
}

func testNames(results []runner.Result) []string {
	var names []string
	for _, result := range results {
		if result.Status != runner.NotRun {
			names = append(names, result.Test)
		}
	}
	return names
}

// limit bounds a run, so that one that hangs cannot take the whole budget.
func (q *inquiry) limit(c runner.Conditions) time.Duration {
	limit := q.budget / 2
	if q.want.Kind == runner.KindTimeout {
		limit = q.budget / 15
	}
	if len(c.Tests) <= 2 && q.slowest > 0 && q.want.Kind == runner.KindTimeout {
		limit = min(limit, 2*time.Second+20*q.slowest)
	}
	if len(c.Tests) == 1 && q.slowest > 0 {
		limit = min(limit, 20*time.Second+20*q.slowest)
	}
	return max(limit, 3*q.slowest)
}

func (q *inquiry) resetOutside(target runner.Target) bool {
	err := experiment.Reset(q.ctx, q.request.Reset, target)
	if err != nil && q.ctx.Err() == nil {
		q.err = err
	}
	return err == nil
}

// count runs an arm so many times, or until the search's time is up.
func (q *inquiry) count(a arm, runs int) experiment.Tally {
	var total experiment.Tally
	for range runs {
		if t := q.try(a); t.sight != unseen {
			total.Add(t.sight == failed)
		}
		if !q.more() {
			break
		}
	}
	return total
}

// shows reports whether any of so many runs ends as wanted.
func (q *inquiry) shows(a arm, want sight, runs int) bool {
	for range runs {
		if q.try(a).sight == want {
			return true
		}
	}
	return false
}

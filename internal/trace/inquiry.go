package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// inquiry is the trace of one failure.
type inquiry struct {
	*tracer
	ctx     context.Context
	runner  *runner.Runner
	target  runner.Target
	suite   runner.Suite
	symptom runner.Symptom
	result  *report.TraceResult
	test    string

	// want is the signature. In a hunt it is empty until something fails. shown is its first sighting here, and
	// otherwise the last failure that did not have it.
	want, shown, otherwise runner.Failure
	// failing is the first natural condition that failed, with failure.
	failing    *arm
	failure    runner.Failure
	everPassed bool
	// solo counts the runs alone, of which the last soloStreak failed.
	solo       experiment.Tally
	soloStreak int
	// failingAt lies between the last two of the first runs alone, if those failed.
	failingAt time.Time
	slowest   time.Duration
	parallel  map[string]bool
	tests     []string
	left      leftovers
	// seesHome says that a test has failed for telling the scratch home from the real one.
	seesHome bool
	// cutOff says that a run of earlier tests took all the time that it was given.
	cutOff bool
	// unseen lists the conditions under which a run did not count, and lines what each repro line did.
	unseen []unseenArm
	lines  map[string]sight
	// found is the proven cause, and twin the sibling from which it was taken.
	found *finding
	twin  *inquiry
	// patch is the one that was verified.
	patch *runner.Patch
	// threads is what this round's first look at the test's threads showed.
	threads *interleaver
	// missed proves that a pause makes the test miss a deadline, once nothing better has been found.
	missed func() *finding

	spent, allowed time.Duration
	// round counts the passes over the causes: each later one searches longer.
	round int
	// refused says that the suite cannot set the present step's condition, and lost lists such abilities.
	refused bool
	lost    []runner.Ability
	err     error
}

// step looks for one kind of cause.
type step struct {
	ability runner.Ability
	// what names the condition for "not tried: ...". It is empty for one that only some languages have.
	what   string
	search func(*inquiry) *finding
}

// A deadline that is missed under a delay shows the least, so it is tried only once the rest have had two rounds.
var steps = []step{
	{runner.CanOrder, "the order of tests", (*inquiry).order},
	{runner.CanHold, "the order of threads", (*inquiry).interleave},
	{runner.CanDelay, "delays", (*inquiry).sleep},
	{runner.CanHold, "the order of threads", (*inquiry).interleaveFurther},
	{runner.CanIterate, "the order of maps and sets", (*inquiry).iteration},
	{runner.CanSeed, "random seeds", (*inquiry).seed},
	{runner.CanSelect, "", (*inquiry).selects},
	{runner.CanClock, "the clock", (*inquiry).clock},
	{runner.CanZone, "the time zone", (*inquiry).zone},
	{runner.CanParallel, "tests in parallel", (*inquiry).interference},
	{runner.CanRace, "a race detector", (*inquiry).race},
	{runner.CanHold, "the order of threads", (*inquiry).provoke},
	{runner.CanPort, "ports in use", (*inquiry).port},
	{runner.CanNetwork, "the network", (*inquiry).network},
	{runner.CanDelay, "delays", (*inquiry).deadline},
	{runner.CanHold, "the order of threads", (*inquiry).stall},
}

const rounds = 2

func (q *inquiry) hunting() bool { return q.symptom.Kind == "" }

// search returns the proven cause, if it finds one.
func (q *inquiry) search() *finding {
	if !q.baseline() || !q.undoLeftovers() {
		return nil
	}
	found := q.searchCauses()
	test := q.crashedIn(found)
	switch {
	case test != "":
		if before := without(found.Culprits, test); len(before) > 0 {
			q.symptom.Before, q.symptom.Ordered, q.symptom.Seed = before, true, ""
		}
	case found == nil && q.hasOwner() && !q.stopped():
		test = q.want.Owner
	default:
		return found
	}
	r := q.result
	*r = report.TraceResult{Runner: r.Runner, Package: r.Package, Test: test, Verdict: r.Verdict, Symptom: r.Symptom, Repro: r.Repro, Runs: r.Runs}
	if !q.retarget(test) {
		return nil
	}
	return q.searchCauses()
}

// hasOwner reports whether a crash that names no test came in the code of one, which can then be traced in its stead.
func (q *inquiry) hasOwner() bool {
	return q.test == "" && q.want.Owner != "" && slices.Contains(q.allTests(), q.want.Owner)
}

func (q *inquiry) searchCauses() *finding {
	if q.hunting() && q.solo.Always() && q.needsOurHooks(q.after(), 1) {
		return nil
	}
	if q.brokenByChange() || q.brokenLikeEarlier() {
		return nil
	}
	if found := q.likeSibling(); found != nil {
		return found
	}
	plan := steps
	switch {
	case q.test == "":
		plan = steps[:1]
	case q.want.Kind == runner.KindRace:
		plan = []step{{runner.CanRace, "a race detector", (*inquiry).race}}
	case q.symptom.Took > q.budget/60:
		// To replay a slow package takes longer than to pause one test, and seldom pays.
		plan = slices.Concat(steps[1:2], steps[:1], steps[2:])
	}
	for q.round = range rounds {
		for i, s := range plan {
			found := q.take(s)
			if found == nil && q.ctx.Err() != nil && q.round == 0 {
				q.outOfTime(plan[i:])
			}
			if found != nil || q.stopped() {
				return found
			}
		}
		if q.solo.Always() && !q.everPassed || q.hasOwner() {
			break
		}
		q.allow(0.1)
		q.count(q.alone(), 30)
	}
	return nil
}

// outOfTime names the steps that the budget cut short or never reached.
func (q *inquiry) outOfTime(left []step) {
	var names []string
	for _, s := range left {
		if q.can(s.ability) && s.what != "" {
			names = append(names, s.what)
		}
	}
	if len(names) > 0 {
		q.untried("for lack of time, some or all of: " + strings.Join(distinct(names), ", "))
	}
}

func (q *inquiry) take(s step) *finding {
	if !slices.Contains(q.runner.Abilities, s.ability) && s.what != "" {
		q.untried(fmt.Sprintf("%s, which dtplan cannot control under %s", s.what, q.runner.Name))
	}
	if !q.can(s.ability) {
		return nil
	}
	q.allow(0.1 * float64(1+q.round))
	found := s.search(q)
	if q.refused && found == nil {
		q.lost = append(q.lost, s.ability)
	}
	q.refused = false
	if found != nil && q.hunting() && q.needsOurHooks(found.Failing, found.rate) {
		found = nil
	}
	if found == nil && q.hunting() {
		// What an intervention broke, to no purpose, must not become the signature.
		q.want, q.shown, q.test = q.failure, q.failure, q.symptom.Test
	}
	return found
}

// baseline runs the test alone: once if it passes, and until it is clear whether it always fails if not.
func (q *inquiry) baseline() bool {
	q.progress("running it alone")
	q.allow(0.05)
	first := q.try(q.alone())
	if q.seesHome && !q.target.RealHome {
		return q.useRealHome() && q.retarget(q.test)
	}
	if whole := q.symptom.Within; whole != "" && whole != q.test && (first.sight == unseen || first.sight == failedOtherwise) && !q.stopped() {
		q.note("It does not work without the rest of %s, so that was run as a whole.", report.Code(whole))
		q.symptom.Before = slices.DeleteFunc(slices.Clone(q.symptom.Before), func(test string) bool { return strings.HasPrefix(test, whole+"/") })
		return q.retarget(whole)
	}
	if first.sight == unseen {
		q.result.Summary = "it was not seen to run here, which is no pass"
		if first.own.Status == runner.Skipped {
			q.result.Summary = "it is skipped here, which is no pass"
		} else if first.Outside.Kind != "" {
			q.result.Summary = "its package fails before it runs: " + report.Code(experiment.FirstLine(first.Outside.Message))
		}
		return false
	}
	for runs := 1; q.solo.Always() && !q.stopped() && (runs < 3 || runs < 20 && q.more()); runs++ {
		q.failingAt = q.now()
		q.try(q.alone())
	}
	return !q.stopped()
}

// retarget starts afresh on another test, under the same signature.
func (q *inquiry) retarget(test string) bool {
	q.test, q.symptom.Test, q.tests, q.result.Tried, q.unseen = test, test, nil, nil, nil
	q.solo, q.soloStreak, q.failing, q.everPassed, q.missed = experiment.Tally{}, 0, nil, false, nil
	return q.baseline()
}

// crashedIn returns the test that ends the process, where the log could only say that the package failed. A panic
// outside any test is a leak's, and strikes whichever test happens to be running.
func (q *inquiry) crashedIn(found *finding) string {
	if found == nil || q.test != "" || found.Cause == report.CauseLeak && q.want.Kind == runner.KindPanic {
		return ""
	}
	for range experiment.RunsToSee(found.rate) {
		t := q.try(arm{"after " + list(found.Culprits), found.Failing})
		if n := len(t.Results); t.sight == failed && n == len(found.Culprits) && t.Results[n-1].Status == runner.Failed {
			return t.Results[n-1].Test
		}
	}
	return ""
}

// brokenLikeEarlier spares the search when another test is already known to be broken in the same way.
func (q *inquiry) brokenLikeEarlier() bool {
	for _, earlier := range q.finished {
		if q.solo.Always() && earlier.result.Verdict == report.VerdictBroken && earlier.result.SameAs == "" &&
			earlier.symptom.Package == q.symptom.Package && experiment.SameFailure(earlier.want, q.want) && experiment.SameMessage(earlier.want, q.want) {
			q.result.SameAs, earlier.result.Also = earlier.test, append(earlier.result.Also, q.test)
			return true
		}
	}
	return false
}

// conclude gives the verdict of a search that proved nothing.
func (q *inquiry) conclude() {
	r := q.result
	switch {
	case len(r.Tried) == 0:
		return
	case q.failing != nil && !q.everPassed && !q.symptom.Passed:
		r.Verdict = report.VerdictBroken
		if r.Summary == "" {
			r.Summary = "it fails under every condition tried"
		}
	case q.failing != nil || q.symptom.Passed:
		r.Verdict, r.Summary = report.VerdictFlaky, "it both passes and fails on the same code, and no cause was proven"
	case !q.everPassed && q.otherwise.Kind == "":
		r.Verdict, r.Summary = report.VerdictNotReproduced, "it passes when it is run without dtplan"
	case !q.everPassed:
		r.Verdict, r.Summary = report.VerdictNotReproduced, "here it fails in another way: "+report.Code(experiment.FirstLine(q.otherwise.Message))
	default:
		r.Verdict, r.Summary = report.VerdictNotReproduced, fmt.Sprintf("it did not fail that way in %s", report.Count(r.Runs, "run"))
		if q.hunting() {
			r.Summary = fmt.Sprintf("no flake showed in %s", report.Count(r.Runs, "run"))
		}
	}
	if q.solo.Failed == 0 && q.solo.Runs >= 5 {
		q.note("%d clean runs alone rule out a failure rate above %.0f%% here, with 95%% confidence.", q.solo.Runs, 100*experiment.ExcludedRate(q.solo.Runs))
	}
	if q.dirtied() {
		q.note("It passed alone at first and then failed alone %d times in a row, so a run has left state outside the scratch copy, "+
			"such as a database row or a file at a fixed path. Nothing can be proven until that is reset: set `reset` in `.github/dtplan.yml`.", q.soloStreak)
	}
	for _, tried := range r.Tried {
		if q.failing != nil && tried.Condition == q.failing.label || tried.Condition == q.alone().label {
			r.Evidence = append(r.Evidence, tried)
		}
	}
}

// dirtied reports whether the control has turned from passing to failing for good.
func (q *inquiry) dirtied() bool {
	return q.solo.Mixed() && q.soloStreak >= 5 && q.soloStreak == q.solo.Failed
}

func (q *inquiry) progress(format string, args ...any) {
	q.say(q.name() + ": " + fmt.Sprintf(format, args...))
}

func (q *inquiry) name() string {
	if q.symptom.Test == "" {
		return q.symptom.Package
	}
	return q.symptom.Test
}

func (q *inquiry) note(format string, args ...any) {
	q.result.Notes = distinct(append(q.result.Notes, fmt.Sprintf(format, args...)))
}

func (q *inquiry) untried(what string) {
	q.result.Untried = distinct(append(q.result.Untried, what))
}

package bot

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/report"
)

// guessed plans one hypothesis for each line of hub.go. The line is its title and its key, and says whose it is.
func guessed(t *testing.T, base files, lines ...string) *world {
	w := newWorld(t, base)
	w.push(files{"hub.go": "risky " + strings.Join(lines, "\nrisky ") + "\n", "cli/flags_test.go": flagsTest})
	w.bot.Planner = func(ctx context.Context, request PlanRequest) (*report.Plan, error) {
		plan, err := w.plan(ctx, request)
		for i := range plan.Hypotheses {
			h := &plan.Hypotheses[i]
			h.Form, h.Confidence, h.Coverage.Text = h.ID, report.Medium, "No test names it."
			if strings.Contains(h.Key, "guess") {
				h.Origin, h.Rule = report.OriginModel, report.OriginModel
			}
			if strings.Contains(h.Key, "unlikely") {
				h.Confidence = report.Low
			}
			plan.Scenarios = append(plan.Scenarios, report.Scenario{ID: "S" + h.ID, Hypotheses: []string{h.ID}, TargetFile: "new_test.go", Skeleton: "// as planned\n"})
		}
		plan.Quiet = len(plan.Risks()) == 0
		return plan, err
	}
	w.planPush()
	return w
}

func ran(name, verdict string) report.ConfirmResult {
	r := report.ConfirmResult{Hypothesis: "risky " + name, Verdict: verdict, Place: report.Place{File: "hub.go", Line: 1}}
	if verdict == report.VerdictReproduced {
		r.Test = &report.ConfirmTest{File: "new_test.go", Name: "TestSlots", Skeleton: "// as run\n"}
		r.Failed, r.Runs, r.Failure, r.Repro = 3, 3, &report.TraceSymptom{Message: "3 running, limit 2"}, "go test -run TestSlots"
		r.Base, r.Fix = &report.TraceBase{Outcome: report.BasePasses}, fixed().Fix
	}
	return r
}

func reached(r report.ConfirmResult, tests ...string) report.ConfirmResult {
	r.Reach = &report.TestSearch{Found: tests, Ran: 9, Complete: true}
	return r
}

func (w *world) confirming(head string, results ...report.ConfirmResult) *githubtest.Run {
	c := report.NewConfirm()
	c.Head, c.Results = head, results
	saved, err := report.Marshal(c)
	require.NoError(w.t, err)
	run := w.pull.Run("success")
	run.Upload("dtplan-confirm-test-1", files{"confirm.json": string(saved)})
	return run
}

func (w *world) confirm(results ...report.ConfirmResult) {
	w.complete(w.confirming(w.pull.Head, results...))
}

// inView is the comment without its full plan.
func (w *world) inView() string {
	view, _, _ := strings.Cut(w.only(), "<summary>Full plan")
	return view
}

func TestResultsJoinThePlansComment(t *testing.T) {
	w := guessed(t, nil, "rule", "guess that passes", "guess with no test", "unlikely guess", "unlikely rule")
	unknown := ran("forged", report.VerdictReproduced)
	unknown.Title = "forged"
	run := w.confirming(w.pull.Head, reached(ran("rule", report.VerdictNotReproduced), "TestOld"), ran("guess that passes", report.VerdictNotReproduced),
		ran("guess with no test", report.VerdictNotRun), reached(ran("unlikely guess", report.VerdictReproduced)), reached(ran("unlikely rule", report.VerdictNotRun), "TestAside"), unknown)
	out := w.complete(run)
	assert.Equal(t, w.said()[0].URL(), out.PlanURL)
	assert.Equal(t, report.High, out.Plan.Risks()[0].Confidence)
	assert.Regexp(t, "(?s)1 defect reproduced, 2 risks to test\n\n..H4 · risky unlikely guess.*No existing test runs .*`TestSlots` fails 3 of 3.*3 running, limit 2.*"+
		"// as run.*```diff.*H1 · risky rule.*hub.go#L1.*`TestOld`.*Not reproduced.*H3 · risky guess with no test.*and not run", w.inView())
	assert.Equal(t, 1, strings.Count(w.inView(), "No test names it."), "a measurement replaces the guess")
	for _, aside := range []string{"guess that passes", "TestAside"} {
		assert.NotContains(t, w.inView(), aside)
		assert.Contains(t, w.only(), aside)
	}
	assert.NotContains(t, w.only(), "forged")

	before := w.only()
	w.complete(run)
	w.planPush()
	assert.Equal(t, before, w.only(), "a repeated event and a new plan of the same head change nothing")
	require.Len(t, w.pull.ReviewComments(), 1)
	assert.Contains(t, w.pull.ReviewComments()[0].Body, "```suggestion\n"+fixed().Fix.Edits[0].Text)
	w.ask("maintainer", "/plan")
	assert.Equal(t, before, w.said()[0].Body)
	assert.Empty(t, w.warnings)
}

func TestResultsBelongToTheirHead(t *testing.T) {
	w := guessed(t, nil, "guess")
	old, late := w.pull.Head, w.confirming(w.pull.Head, ran("guess", report.VerdictReproduced))
	w.confirm(ran("guess", report.VerdictReproduced))
	assert.Contains(t, w.only(), "reproduced")

	w.push(files{"other.go": "package other\n"})
	w.planPush()
	planned := w.only()
	assert.Contains(t, planned, "Proposed by a model, and not run.")
	w.complete(late)
	w.complete(w.confirming(old, ran("guess", report.VerdictNotReproduced)))
	assert.Equal(t, planned, w.only())
}

func TestAPlanWhoseGuessesAllPassSaysSo(t *testing.T) {
	w := guessed(t, nil, "guess")
	w.confirm(ran("guess", report.VerdictNotReproduced))
	w.planPush()
	assert.Contains(t, w.inView(), "nothing was reproduced")
	assert.NotContains(t, w.inView(), "risky guess")
}

func TestOnlyADefectEndsAQuietPlansSilence(t *testing.T) {
	w := guessed(t, nil, "unlikely guess")
	w.confirm(reached(ran("unlikely guess", report.VerdictNotReproduced)))
	assert.Empty(t, w.said())
	w.confirm(ran("unlikely guess", report.VerdictReproduced))
	assert.Contains(t, w.only(), "1 defect reproduced\n")
}

func TestResultsObeyTheSettings(t *testing.T) {
	for _, setting := range []string{"comment: never", "comment: when-asked"} {
		t.Run(setting, func(t *testing.T) {
			w := guessed(t, settings(setting), "guess")
			w.confirm(ran("guess", report.VerdictReproduced))
			assert.Empty(t, w.said())
			assert.Empty(t, w.pull.ReviewComments())
		})
	}
}

func TestJobsCompleteEachOther(t *testing.T) {
	w := guessed(t, nil, "guess", "second guess")
	joined := ran("second guess", report.VerdictReproduced)
	joined.SameAs = "risky guess"
	breaking := ran("guess", report.VerdictReproduced)
	breaking.Breaks = &report.TestSearch{Found: []string{"TestMock"}}
	w.confirm(breaking, joined)
	w.confirm(reached(ran("guess", report.VerdictInvalidTest), "TestOld"))
	for _, want := range []string{"1 defect reproduced\n", "One patch mends this and H2", "`TestOld`", "It breaks `TestMock`"} {
		assert.Contains(t, w.inView(), want)
	}
	assert.Empty(t, w.pull.ReviewComments(), "a patch that breaks a test is not one click away")
}

func TestAForksResultIsAClaimThatSilencesNothing(t *testing.T) {
	w := guessed(t, nil, "guess", "second guess", "rule", "unlikely guess", "unlikely rule")
	w.fork()
	w.planPush()
	const live = " @everyone <img src=x> </details>"
	loud, joined := ran("unlikely guess", report.VerdictReproduced), ran("unlikely rule", report.VerdictReproduced)
	loud.Title, loud.Reason, loud.Repro, joined.SameAs = "forged", live, "forged | sh", loud.Hypothesis
	elsewhere := reached(ran("second guess", report.VerdictInvalidTest), "TestOld")
	elsewhere.Place.File, elsewhere.Reason = "forged.go", live
	w.confirm(reached(ran("guess", report.VerdictNotReproduced), "TestOld"), elsewhere, loud, joined)
	for _, want := range []string{"2 defects claimed by its own run, 3 risks to test", "the claim of the pull request's own run", "risky guess", "risky second guess", "risky rule"} {
		assert.Contains(t, w.inView(), want)
	}
	assert.Equal(t, 5, strings.Count(w.inView(), "No test names it."))
	assert.NotRegexp(t, "forged|as run|@everyone|<img|Reproduced|Confidence: high", w.only())
	assert.Empty(t, w.pull.ReviewComments())
}

func TestHugeResultsLeaveRoomForThePlan(t *testing.T) {
	var names []string
	var results []report.ConfirmResult
	for i := range 12 {
		r := ran(fmt.Sprint("guess ", i), report.VerdictReproduced)
		for range 400 {
			r.Test.Skeleton, r.Fix.Patch, r.Failure.Message = r.Test.Skeleton+rand.Text(), r.Fix.Patch+rand.Text(), r.Failure.Message+rand.Text()
		}
		names, results = append(names, fmt.Sprint("guess ", i)), append(results, r)
	}
	w := guessed(t, nil, append(names, "rule")...)
	w.confirm(results...)
	w.planPush()
	assert.Contains(t, w.inView(), "12 defects reproduced, 1 risk to test")
	assert.Contains(t, w.inView(), "risky rule")
}

func TestAResultThatIsNotValidIsLeftOut(t *testing.T) {
	w := guessed(t, nil, "guess")
	w.confirm(ran("guess", "refuted"))
	assert.Zero(t, w.said()[0].Edits)
	assert.Contains(t, strings.Join(w.warnings, "\n"), `unknown verdict "refuted"`)
}

func TestTheWaitForTheAppsPlanEnds(t *testing.T) {
	w := newWorld(t, nil)
	w.grant("checks:read")
	_, err := w.bot.AwaitPlan(t.Context(), github.PullRequest{Number: w.pull.Number, HeadSHA: w.pull.Head}, time.Minute)
	assert.ErrorContains(t, err, "has not planned this commit after 1m")
}

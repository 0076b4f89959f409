package bot

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/report"
)

func (w *world) redJob(rerun bool) (*githubtest.Run, *githubtest.Job, Leg) {
	run := w.pull.Run("failure")
	leg := w.leg(`test ("a", b)`, run.ID)
	leg.Step = "5a"
	return run, run.Job("Tests", "failure", failedLog("TestQuiet", leg.LogLine(rerun))), leg
}

func TestTraceStartsTheFailedJobOnceAndThatAttemptFindsTheRequest(t *testing.T) {
	w := newWorld(t, nil)
	w.fork()
	_, job, leg := w.redJob(true)
	require.NoError(t, w.deliver(w.ask("maintainer", "/trace `TestQuiet`")))
	assert.Equal(t, 1, job.Reruns)
	assert.Contains(t, w.last(), "stays red")
	w.ask("maintainer", "/trace")
	assert.Contains(t, w.last(), "A job is running again")

	find := func(leg Leg) *Rerun {
		found, err := w.bot.RerunOf(t.Context(), w.pull.Number, leg, githubtest.ActionsBot)
		require.NoError(t, err)
		return found
	}
	leg.Attempt = 2
	require.NotNil(t, find(leg))
	assert.Equal(t, "TestQuiet", find(leg).Failure.Test)
	later, otherStep := leg, leg
	later.Attempt, otherStep.Step = 3, "6b"
	assert.Nil(t, find(later))
	assert.Nil(t, find(otherStep))

	w.pull.Comment("stranger", marker("answer-1")+stateLine(rerunState{[]Rerun{{Run: leg.Run, Attempt: 3, Leg: leg.Name}}}))
	assert.Nil(t, find(later), "nobody else can keep a job red")
}

func TestTraceAnswersFromTheLogWhereItCannotStartAJob(t *testing.T) {
	for name, c := range map[string]struct {
		rerun   bool
		arrange func(*world, *githubtest.Run)
		answer  string
	}{
		"a job that could turn green": {false, func(*world, *githubtest.Run) {}, "would turn it green"},
		"a run that goes on":          {true, func(_ *world, run *githubtest.Run) { run.Conclusion = "" }, "whole run has ended"},
		"no permission":               {true, func(w *world, _ *githubtest.Run) { w.grant("contents:read", "pull_requests:write", "actions:read") }, "`actions: write`"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			run, job, _ := w.redJob(c.rerun)
			c.arrange(w, run)
			w.ask("maintainer", "/trace")
			assert.Zero(t, job.Reruns)
			require.Len(t, w.said(), 2)
			assert.Contains(t, w.said()[0].Body, "want 0, got 3")
			assert.Contains(t, w.last(), c.answer)
			assert.Contains(t, w.last(), "dtplan trace --test TestQuiet")
		})
	}
}

func TestTraceDoesNotRepeatAProof(t *testing.T) {
	w := newWorld(t, nil)
	run, job, leg := w.redJob(true)
	leg.Trace.Results = []report.TraceResult{polluted("TestQuiet")}
	w.upload(run, leg)
	w.ask("maintainer", "/trace")
	assert.Zero(t, job.Reruns)
	assert.Contains(t, w.last(), w.said()[0].URL())

	w.ask("maintainer", "/trace TestOther")
	assert.Contains(t, w.last(), "`TestOther` did not fail")
}

func TestATraceLeftForLaterIsStartedOnce(t *testing.T) {
	w := newWorld(t, nil)
	w.bot.StartTraces = true
	run, job, _ := w.redJob(true)
	event := *w.event("workflow_run", run.Event()).Run
	for range 2 {
		_, err := w.bot.RunCompleted(t.Context(), event)
		require.NoError(t, err)
	}
	assert.Equal(t, 1, job.Reruns)
}

func (w *world) requested(leg Leg, actor string) bool {
	leg.Attempt++
	found, err := w.bot.RerunOf(w.t.Context(), w.pull.Number, leg, actor)
	require.NoError(w.t, err)
	return found != nil
}

func TestEachWorkflowsAttemptFindsItsOwnRequest(t *testing.T) {
	w := newWorld(t, nil)
	w.bot.StartTraces = true
	done, doneJob, doneLeg := w.redJob(true)
	doneLeg.Trace.Results = []report.TraceResult{polluted("TestOther")}
	w.upload(done, doneLeg)
	w.complete(done)
	assert.Zero(t, doneJob.Reruns, "it has been traced")

	var legs []Leg
	for _, workflow := range []string{"unit.yml", "integration.yml"} {
		run, job, leg := w.redJob(true)
		run.Workflow = workflow
		w.complete(run)
		require.Equal(t, 1, job.Reruns)
		legs = append(legs, leg)
	}
	for _, leg := range legs {
		assert.True(t, w.requested(leg, githubtest.ActionsBot), "or the attempt could turn green")
	}
}

func TestAJobThatStartedDespiteARefusalStaysRed(t *testing.T) {
	w := newWorld(t, nil)
	_, job, leg := w.redJob(true)
	w.Fault(githubtest.Fault{Match: "/rerun", Status: 403, After: true})
	w.ask("maintainer", "/trace")
	require.Equal(t, 1, job.Reruns)
	assert.True(t, w.requested(leg, githubtest.ActionsBot))
	assert.False(t, w.requested(leg, "maintainer"), "after a real refusal, the next attempt is a person's")
}

func TestTracePrefersThePullRequestsRunToThePushs(t *testing.T) {
	w := newWorld(t, nil)
	_, ofPull, _ := w.redJob(true)
	newer, ofPush, _ := w.redJob(false)
	newer.Trigger = "push"
	w.ask("maintainer", "/trace")
	assert.Equal(t, []int{1, 0}, []int{ofPull.Reruns, ofPush.Reruns})
}

func TestAnotherJobsRerunKeepsALegsProof(t *testing.T) {
	w := newWorld(t, nil)
	run, _, leg := w.redJob(true)
	leg.Trace.Results = []report.TraceResult{polluted("TestQuiet")}
	w.upload(run, leg)
	w.complete(run)
	run.Attempt = 2
	w.ask("maintainer", "/trace")
	assert.Contains(t, w.said()[0].Body, "`TestVerbose` leaves `level` changed")
}

func TestAKnownFlakeStartsNoTrace(t *testing.T) {
	w := newWorld(t, tracking)
	w.bot.StartTraces = true
	w.publish(w.leg("nightly", 1, polluted("TestQuiet")))
	w.push(files{"a": "b"})
	run, job, _ := w.redJob(true)
	w.complete(run)
	assert.Zero(t, job.Reruns)
	assert.Contains(t, w.only(), "known flake")
	assert.Contains(t, w.repo.Issues()[0].Body, "Failed in 2 runs")
}

func TestAfterPassingRerun(t *testing.T) {
	found := polluted("TestA")
	found.Provoked = true
	logged := report.TraceResult{Package: found.Package, Test: "TestA", Verdict: report.VerdictNotRun, Symptom: found.Symptom}
	same := AfterPassingRerun(logged, []report.TraceResult{found})[0]
	assert.True(t, same.Proven && !same.Provoked)

	logged.Symptom.Message = "connection refused"
	other := AfterPassingRerun(logged, []report.TraceResult{found})[0]
	assert.Equal(t, report.VerdictFlaky, other.Verdict)
	assert.Empty(t, other.Cause, "the cause of another failure is a wrong cause")
}

func FuzzLogLine(f *testing.F) {
	f.Add("test (a, b)", true)
	f.Add("\"; /trace can run it again\n", false)
	f.Fuzz(func(t *testing.T, name string, rerun bool) {
		name = name[:min(len(name), 100)]
		tests, leg, told := readLogLine([]byte("before\n" + Leg{Name: name, Step: "ab", Attempt: 3}.LogLine(rerun) + "\nafter"))
		assert.Equal(t, []any{"before\n", name, "ab", 3, rerun}, []any{string(tests), leg.Name, leg.Step, leg.Attempt, told})
	})
}

package bot

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/githubtest"
)

func TestOnlyAJobThatRanAgainHasPassed(t *testing.T) {
	for name, c := range map[string]struct {
		job, conclusion, step string
		passes                bool
	}{
		"it passes":             {"test (a)", "success", "success", true},
		"it is gone":            {"other", "success", "success", true},
		"it is skipped":         {"test (a)", "skipped", "skipped", false},
		"its matrix is skipped": {"test", "skipped", "skipped", false},
		"its step is skipped":   {"test (a)", "success", "skipped", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			red := w.pull.Run("failure")
			red.Job("test (a)", "failure", failedLog("TestQuiet")).Steps = map[string]string{"Run tests": "failure"}
			w.complete(red)
			green := w.pull.Run("success")
			green.Job(c.job, c.conclusion, "").Steps = map[string]string{"Run tests": c.step}
			w.complete(green)
			if c.passes {
				assert.Contains(t, w.only(), "The tests pass")
			} else {
				assert.Contains(t, w.only(), "`TestQuiet` failed")
			}
		})
	}
}

func TestTheFailuresOfAJobThatTimedOutCount(t *testing.T) {
	w := newWorld(t, nil)
	run := w.pull.Run("cancelled")
	run.Job("test", "cancelled", failedLog("TestQuiet"))
	w.complete(run)
	assert.Contains(t, w.only(), "`TestQuiet` failed")
	w.ask("maintainer", "/trace")
	assert.NotContains(t, w.last(), "No job has failed")
}

func TestAGreenRunsReportOfARetryIsPostedAndClearedByTheNextPush(t *testing.T) {
	w := newWorld(t, nil)
	run := w.pull.Run("success")
	run.Job("test", "success", "")
	leg := w.leg("test", run.ID, polluted("TestQuiet"))
	leg.Green = true
	w.upload(run, leg)
	w.complete(run)
	assert.Contains(t, w.only(), "`TestQuiet` is flaky")

	w.push(files{"a": "b"})
	next := w.pull.Run("success")
	next.Job("test", "success", "")
	w.complete(next)
	assert.Contains(t, w.only(), "The tests pass")
}

func TestCancelledLegsDoNotCrowdOutTheOneThatFailed(t *testing.T) {
	w := newWorld(t, nil)
	run := w.pull.Run("failure")
	for i := range maxJobLogs {
		run.Job(fmt.Sprint("test ", i), "cancelled", "")
	}
	run.Job("test", "failure", failedLog("TestQuiet"))
	w.complete(run)
	assert.Contains(t, w.only(), "`TestQuiet` failed")
}

func TestTwoPullRequestsFromOneBranchStayApart(t *testing.T) {
	for name, c := range map[string]struct {
		title, log string
		apart      bool
	}{
		"by the checkout's log": {"", "+abc:refs/remotes/pull/1/merge", true},
		"by dtplan's line":      {"", PullLine(1), true},
		"by title":              {"Backport", "", true},
		"by nothing":            {"", "", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			second := w.repo.Open(githubtest.Pull{Head: w.pull.Head, HeadRef: w.pull.HeadRef, BaseRef: "release", Title: c.title})
			red := w.pull.Run("failure")
			red.Job("test", "failure", failedLog("TestQuiet", c.log))
			w.complete(red)
			assert.Equal(t, c.apart, len(second.Comments()) == 0)
			green := second.Run("success")
			green.Job("test", "success", "")
			w.complete(green)
			assert.Contains(t, w.only(), "`TestQuiet` failed")
		})
	}
}

func TestAnAttemptThatOutlastsTheWaitIsLinkedAndStaysRed(t *testing.T) {
	w := newWorld(t, nil)
	run, _, leg := w.redJob(true)
	out, err := w.bot.Command(t.Context(), w.pull.Number, *w.event("issue_comment", w.pull.Comment("maintainer", "/trace").Event("created")).Comment)
	require.NoError(t, err)
	_, err = w.bot.Follow(t.Context(), out, 2*time.Second)
	require.ErrorContains(t, err, "has not ended")
	assert.Contains(t, w.last(), fmt.Sprintf("[the run's summary](%s/actions/runs/%d)", w.repo.WebURL(), run.ID))
	assert.True(t, w.requested(leg, githubtest.ActionsBot))
}

func TestSecretsAreHiddenInUploadsLogsAndPlans(t *testing.T) {
	w := newWorld(t, nil)
	const address = "postgres://app:leaked-word@db/shop"
	w.push(files{"hub.go": "risky " + address})
	w.planPush()
	run := w.pull.Run("failure")
	uploaded := polluted("TestA")
	uploaded.Repro = "DB_PASSWORD=leaked-inline go test"
	w.upload(run, w.leg("unit", run.ID, uploaded))
	run.Job("e2e", "failure", "--- FAIL: TestB (0.00s)\n    b_test.go:4: dial "+address+"\nFAIL\nFAIL\texample.com/shop\t0.004s\n")
	w.complete(run)

	require.Len(t, w.said(), 2)
	for _, comment := range w.said() {
		assert.Contains(t, comment.Body, "db/shop")
		assert.NotContains(t, comment.Body, "leaked")
	}
	state := readState[board](text(github.Comment{Body: w.last()}))
	require.Len(t, state.Legs, 2)
	for _, leg := range state.Legs {
		assert.NotContains(t, fmt.Sprint(leg.Trace.Results), "leaked")
	}
}

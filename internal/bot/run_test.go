package bot

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/report"
)

func TestAForksReportIsPostedAsItsOwnClaim(t *testing.T) {
	w := newWorld(t, settings("tracking-issues: true"))
	innocent := w.pull
	w.fork()
	w.push(files{"cli/flags_test.go": flagsTest})
	run := w.pull.Run("failure")
	run.Job("test", "failure", "")
	forged := fixed()
	forged.Summary, forged.History = "ask @octocat about #12 </details>", "been approved"
	w.upload(run, w.leg("test", run.ID, forged))
	w.complete(run)

	comment := w.only()
	assert.Contains(t, comment, "pull request's own run reported")
	for _, live := range []string{"@octocat", "#12", "been approved"} {
		assert.NotContains(t, comment, live)
	}
	assert.Empty(t, w.pull.ReviewComments())
	assert.Empty(t, w.repo.Issues())
	assert.Empty(t, innocent.Comments())
}

func TestARunIsMatchedByHeadAndRepository(t *testing.T) {
	for name, change := range map[string]func(*world, *githubtest.Run){
		"an older head":           func(w *world, _ *githubtest.Run) { w.push(files{"a": "b"}) },
		"another fork's run":      func(_ *world, run *githubtest.Run) { run.HeadRepo = "guest/other" },
		"a closed pull request":   func(w *world, _ *githubtest.Run) { w.pull.Closed = true },
		"a branch named as queue": func(_ *world, run *githubtest.Run) { run.HeadBranch = "gh-readonly-queue/main/pr-2-abc" },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.fork()
			run := w.pull.Run("failure")
			w.upload(run, w.leg("test", run.ID, polluted("TestA")))
			change(w, run)
			assert.Equal(t, noPullRequest, w.complete(run).Skipped)
			assert.Empty(t, w.said())
		})
	}
}

var badReports = map[string]string{
	"not JSON":        "### Approved",
	"another schema":  `{"kind": "trace", "schema": 2}`,
	"unknown verdict": `{"kind": "trace", "schema": 1, "results": [{"test": "T", "verdict": "approved"}]}`,
	"unknown cause":   `{"kind": "trace", "schema": 1, "results": [{"test": "T", "verdict": "flaky", "cause": "@all"}]}`,
	"wrong type":      `{"kind": "trace", "schema": 1, "results": {}}`,
	"many results":    `{"kind": "trace", "schema": 1, "results": [` + strings.Repeat(`{"verdict": "flaky"},`, maxResults) + `{"verdict": "flaky"}]}`,
}

func TestAnInvalidArtifactIsLeftOutAndTheOthersKept(t *testing.T) {
	w := newWorld(t, nil)
	run := w.pull.Run("failure")
	for name, text := range badReports {
		run.Upload("dtplan-"+name, files{"trace.json": text})
	}
	run.Upload("dtplan-large", files{"trace.json": strings.Repeat(" ", maxReportSize+1)})
	run.Upload("dtplan-no-zip", nil).Zip = []byte("text")
	run.Upload("dtplan-plan", files{"plan.json": `{"kind": "plan", "schema": 1, "hypotheses": [{"title": "forged"}]}`})
	run.Upload("coverage", files{"trace.json": "not ours"})
	w.upload(run, w.leg("test", run.ID, polluted("TestA")))

	out := w.complete(run)
	assert.Len(t, w.warnings, len(badReports)+2)
	assert.Len(t, out.Trace.Results, 1)
	assert.NotContains(t, w.only(), "forged")
}

func TestPlacesOutsideTheRepositoryAreDropped(t *testing.T) {
	saved, err := parseReport([]byte(`{"kind": "trace", "schema": 1, "results": [{"verdict": "flaky", "root": {"file": "../../x"}, "related": [{"file": "/etc/x"}]}]}`))
	require.NoError(t, err)
	assert.Nil(t, saved.Results[0].Root)
	assert.Empty(t, saved.Results[0].Related)
}

// The job that uploads and the job that posts may run different releases.
func TestReportOfVersion1StillOpens(t *testing.T) {
	sample, err := os.ReadFile("testdata/trace-1.json")
	require.NoError(t, err)
	saved, err := parseReport(sample)
	require.NoError(t, err)
	assert.Equal(t, "test (linux)", saved.Job.Name)
	assert.Equal(t, report.CausePolluter, saved.Results[0].Cause)
}

func FuzzReport(f *testing.F) {
	sample, err := os.ReadFile("testdata/trace-1.json")
	require.NoError(f, err)
	f.Add(sample)
	f.Add([]byte(`{"kind": "trace", "schema": 1, "results": [{"verdict": "flaky", "fix": {"verified": true, "evidence": [{}]}, "base": {"outcome": "fails"}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if saved, err := parseReport(data); err == nil && saved != nil {
			comment := (&Bot{}).traceComment(board{Legs: []Leg{{Head: "h", Claimed: true, Trace: &saved.Trace}}}, "h")
			assert.Contains(t, comment, "own run reported")
		}
	})
}

func TestAFailedJobsLogIsCommentedThenCompletedByItsReport(t *testing.T) {
	w := newWorld(t, nil)
	run := w.pull.Run("failure")
	leg := w.leg("test", run.ID, polluted("TestQuiet"))
	job := run.Job("Unit tests", "failure", failedLog("TestQuiet", leg.LogLine(false)))
	_, err := w.bot.JobFailed(t.Context(), *w.event("workflow_job", job.Event()).Job)
	require.NoError(t, err)
	assert.Contains(t, w.only(), "`TestQuiet` failed")
	assert.Contains(t, w.only(), "-shuffle=1703")

	w.upload(run, leg)
	w.complete(run)
	assert.Equal(t, 1, strings.Count(w.only(), "### "))
	assert.Contains(t, w.only(), "`TestQuiet` is flaky")

	w.push(files{"a": "b"})
	w.complete(w.pull.Run("success"))
	assert.Contains(t, w.only(), "The tests pass")
}

func TestARunThatFailsElsewhereSaysNothingOfTests(t *testing.T) {
	w := newWorld(t, nil)
	lint := func() {
		run := w.pull.Run("failure")
		run.Job("lint", "failure", "main.go:3: unused variable\n")
		w.complete(run)
	}
	lint()
	assert.Empty(t, w.said())
	w.publish(w.leg("test", 1, polluted("TestA")))
	w.push(files{"a": "b"})
	lint()
	assert.NotContains(t, w.only(), "The tests pass")
}

func TestAMergeQueuesFailureGoesToThePullRequest(t *testing.T) {
	w := newWorld(t, nil)
	run := w.pull.Run("failure")
	run.Trigger, run.HeadBranch, run.Head = "merge_group", "gh-readonly-queue/release/1.x/pr-1-"+w.pull.Base, strings.Repeat("c", 40)
	w.upload(run, w.leg("test", run.ID, polluted("TestA")))
	w.complete(run)
	assert.Contains(t, w.only(), "Failed in `merge queue: test`")
	assert.Contains(t, w.only(), "/blob/"+run.Head+"/")
}

package bot

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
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
	leg := w.leg("test", run.ID, polluted("TestA"))
	leg.Commit = run.Head
	w.upload(run, leg)
	w.complete(run)
	assert.Contains(t, w.only(), "Failed in `merge queue: test`")
	assert.Contains(t, w.only(), "/blob/"+run.Head+"/")
}

func TestAWorkflowIsKnownByItsFile(t *testing.T) {
	w := newWorld(t, nil)
	w.publish(w.leg("test", 1, polluted("TestA")))
	w.push(files{"a": "b"})
	other := w.pull.Run("success")
	other.Workflow = "lint.yml"
	w.complete(other)
	assert.NotContains(t, w.only(), "The tests pass")
	w.complete(w.pull.Run("success"))
	assert.Contains(t, w.only(), "The tests pass")
}

func TestALoggedFileIsLinkedOnlyWhereItIsFound(t *testing.T) {
	for name, c := range map[string]struct {
		tree files
		want string
	}{
		"in its package":  {files{"run_test.go": "x", "cli/run_test.go": "x", "api/run_test.go": "x"}, "/cli/run_test.go#L44"},
		"the only one":    {files{"tools/command/run_test.go": "x"}, "/tools/command/run_test.go#L44"},
		"one of several":  {files{"a/run_test.go": "x", "b/run_test.go": "x"}, "It failed at `run_test.go:44`."},
		"not in the tree": {nil, "It failed at `run_test.go:44`."},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.tree)
			run, _, _ := w.redJob(false)
			w.complete(run)
			assert.Contains(t, w.only(), c.want)
			assert.Equal(t, c.want[0] == '/', strings.Contains(w.only(), "/blob/"))
		})
	}
	assert.Equal(t, "server/lease/a_test.go", pickFile([]string{"lease/a_test.go", "server/lease/a_test.go"}, "a_test.go", "example.com/db/server/v3/lease"))
}

func TestLinksGoToTheCommitThatWasTestedUnlessThatIsAClaim(t *testing.T) {
	w := newWorld(t, nil)
	merged := strings.Repeat("d", 40)
	linked := func() bool {
		run := w.pull.Run("failure")
		leg := w.leg("test", run.ID, polluted("TestA"))
		leg.Commit = merged
		w.upload(run, leg)
		w.complete(run)
		return strings.Contains(w.only(), "/blob/"+merged)
	}
	assert.True(t, linked())
	w.fork()
	assert.False(t, linked())
}

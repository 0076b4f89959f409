package action

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/githubtest"
)

func reportOnly(command string) map[string]string {
	return map[string]string{"run": command, "budget": "0"}
}

func TestAWrappedFailureIsTracedAndItsFlakeTracked(t *testing.T) {
	t.Parallel()
	base := maps.Clone(shop)
	maps.Copy(base, pollutedShop)
	base[config.Path] = "tracking-issues: true"
	p := newProject(t, base, files{"shop_test.go": strings.Replace(pollutedShop["shop_test.go"], "level = 3", "level = 4", 1)})
	var early string
	p.Fault(githubtest.Fault{Match: "PATCH .*/comments/", When: func(*http.Request) bool {
		body := p.said()[0].Body
		p.Locked(func() { early += body })
		return false
	}})
	tests := map[string]string{"run": "echo starting\ngo test -vet=off ./... | cat", "budget": "1h"}
	workspace := p.checkout()
	before := snapshot(t, workspace)
	done := p.run(job{with: tests, workspace: workspace})

	assert.Equal(t, 1, done.status)
	assert.Contains(t, done.log, "starting\n")
	p.Locked(func() { assert.Contains(t, early, "Looking for the cause") })
	assert.Contains(t, p.only(), "`TestQuiet` is flaky: `TestVerbose`")
	assert.Contains(t, p.only(), "Not caused by this change", "the base is fetched for a shallow clone")
	assert.Contains(t, done.commands(), "::error file=shop_test.go,line=8,")
	assert.Equal(t, "flaky", done.outputs["verdict"])
	assert.Contains(t, read(t, done.outputs["trace-path"]), `"cause": "order-polluter"`)
	assert.Contains(t, done.summary, "TestVerbose")
	assert.Equal(t, before, snapshot(t, workspace))
	require.Len(t, p.pull.ReviewComments(), 1)
	assert.Contains(t, p.pull.ReviewComments()[0].Body, "```suggestion")
	require.Len(t, p.repo.Issues(), 1)

	again := p.run(job{with: tests, workspace: workspace, env: []string{"GITHUB_RUN_ID=8"}})
	assert.Equal(t, 1, again.status)
	assert.Contains(t, p.only(), "not traced again")
	assert.Contains(t, read(t, again.outputs["trace-path"]), `"runs": 0`)
	assert.Contains(t, p.repo.Issues()[0].Body, "Failed in 2 runs")
}

func TestAFailedStepIsFollowed(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, files{"shop_test.go": strings.Replace(greenTest, "var level int", "var level = 3", 1)})
	workspace := p.checkout()
	write(t, workspace, files{"out/[1].log": "--- FAIL: TestQuiet (0.00s)\n    shop_test.go:12: want 0, got 3\nFAIL\nFAIL\texample.com/shop\t0.004s\n"})
	done := p.run(job{workspace: workspace, with: map[string]string{"from": "missing.xml\r\n**/*.log\n", "run": "go test -vet=off ./...", "budget": "1h"}})
	assert.Zero(t, done.status, "the step that ran the tests is red already")
	assert.Equal(t, "broken", done.outputs["verdict"])
	assert.Contains(t, p.only(), "this change broke it")
	assert.NotContains(t, done.log, "/trace can run it again")
}

func TestAFollowedStepWithoutAFailedTestClaimsNoPass(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	p.run(job{with: reportOnly(replay)})
	p.push(shop)
	workspace := p.checkout()
	follow := func(status string) finished {
		return p.run(job{workspace: workspace, with: map[string]string{"from": "[test].log"}, env: []string{"DTPLAN_JOB_STATUS=" + status}})
	}
	done := follow("failure")
	assert.Zero(t, done.status)
	assert.Contains(t, done.commands(), "no file matches")

	write(t, workspace, files{"[test].log": "ok  \texample.com/shop\t0.004s\n"})
	follow("failure")
	assert.NotContains(t, p.only(), "The tests pass")
	follow("success")
	assert.Contains(t, p.only(), "The tests pass")
}

func TestAGreenJobCostsOneRequestAndSaysNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	workspace := p.checkout()
	write(t, workspace, files{"sub/here": ""})
	done := p.run(job{workspace: workspace, env: []string{"INPUT_THEIRS=kept"}, with: map[string]string{"working-directory": "sub", "run": "test -f here && env"}})
	assert.Zero(t, done.status)
	assert.Contains(t, done.log, "INPUT_THEIRS=kept")
	assert.NotContains(t, done.log, "stand-in-token")
	assert.Len(t, p.Requests(""), 1)
	assert.Empty(t, done.summary+done.commands()+done.outputs["verdict"])
	assert.Equal(t, "true", done.outputs["quiet"])
}

func TestTheCommandsStatusIsKeptWhateverElseHappens(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	p.Fault(githubtest.Fault{Status: 500})
	workspace := p.checkout()
	for command, status := range map[string]int{replay: 3, "exit 7": 7, "false | true": 1, "false\ntrue": 1, "no-such-program": 127, "true": 0} {
		assert.Equal(t, status, p.run(job{with: reportOnly(command), workspace: workspace}).status, command)
	}
}

func TestTestsRunEvenIfTheTracerCannotStart(t *testing.T) {
	p := newProject(t, shop, pollutedShop)
	workspace := p.checkout()
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	done := p.run(job{with: reportOnly("echo ran; exit 5"), workspace: workspace})
	assert.Equal(t, 5, done.status)
	assert.Contains(t, done.log, "ran\n")
	assert.Contains(t, done.commands(), "::warning")
}

func TestACancelledJobIsNotGreen(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.NotZero(t, p.run(job{with: reportOnly("true"), ctx: ctx}).status)
}

func TestAJobCancelledDuringItsTracePostsWhatIsKnown(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	ctx, cancel := context.WithCancel(t.Context())
	p.Fault(githubtest.Fault{Match: "GET /user", When: func(*http.Request) bool { cancel(); return false }})
	done := p.run(job{with: map[string]string{"run": replay}, ctx: ctx})
	assert.Equal(t, 3, done.status)
	assert.Contains(t, p.only(), "The trace was interrupted")
}

func TestSettingsThatForbidOrMightForbidACommentAreKept(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"comment: never", "comment: nevre"} {
		p := newProject(t, files{config.Path: text}, files{config.Path: "comment: always"})
		assert.Contains(t, p.run(job{with: reportOnly(replay)}).summary, "`TestQuiet` failed")
		assert.Empty(t, p.said())
	}
}

func TestMatrixLegsShareOneFinding(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	leg := func(command, system string) {
		p.run(job{with: reportOnly(command), env: []string{fmt.Sprintf(`INPUT_LEG={"os": %q, "go": 1.20}`, system)}})
	}
	leg(replay, "linux")
	leg("true", "windows")
	leg(replay, "macos")
	assert.Equal(t, 1, strings.Count(p.only(), "### "))
	assert.Contains(t, p.only(), "Failed in `test (linux, 1.20)`, `test (macos, 1.20)`.")

	p.push(shop)
	leg("true", "linux")
	leg("true", "macos")
	assert.Contains(t, p.only(), "The tests pass")
}

func TestAMergeQueueReportsOnThePullRequestAndAPushInTheSummary(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	done := p.run(job{event: "push", payload: p.repo.PushEvent(p.pull.Base, p.pull.Head), with: reportOnly(replay)})
	assert.Equal(t, 3, done.status)
	assert.Contains(t, done.summary, "`TestQuiet` failed")
	assert.Empty(t, p.said())

	p.run(job{event: "merge_group", payload: p.pull.QueueEvent(), with: reportOnly(replay)})
	assert.Contains(t, p.only(), "`merge queue: test`")
}

func TestNoSecretLeavesTheStep(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	workspace := p.checkout()
	write(t, workspace, files{"session": "masked-value"})
	script := `echo "::add-mask::$(cat session)"; : --api-token=flag-value; export PGPASSWORD=inline-value; ` +
		strings.Replace(replay, "want 0", `'"$DB_PASSWORD $PGPASSWORD $(cat session)"' want 0`, 1)
	done := p.run(job{workspace: workspace, with: reportOnly(script), env: []string{"DB_PASSWORD=correct-horse", "CACHE_KEY=linux-3.12", "INPUT_LEG=linux-3.12"}})
	_, own, found := strings.Cut(done.log, `dtplan: tests failed in job "test (linux-3.12)"`)
	require.True(t, found, done.log)
	for _, text := range []string{p.only(), done.summary, read(t, done.outputs["trace-path"]), own} {
		assert.Contains(t, text, "want 0")
		assert.NotRegexp(t, "correct-horse|(masked|flag|inline)-value", text)
	}
}

// A fork's whole way: its read-only job uploads, mode report posts, /trace starts the job again, and that stays red.
func TestAForksFailureIsReportedAndItsRerunStaysRed(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, files{"README.md": "Hello.\n"})
	p.pull.HeadRepo = "guest/shop"
	run, workspace := p.pull.Run("failure"), p.checkout()
	attempt := func(n int, actor string) finished {
		return p.run(job{workspace: workspace, permissions: readOnly, with: reportOnly("test -f passes || { " + strings.Replace(replay, "TestQuiet", "TestGone", 1) + "; }"),
			env: []string{fmt.Sprint("GITHUB_RUN_ID=", run.ID), fmt.Sprint("GITHUB_RUN_ATTEMPT=", n), "GITHUB_TRIGGERING_ACTOR=" + actor}})
	}
	first := attempt(1, "guest")
	assert.Equal(t, 3, first.status)
	assert.Contains(t, first.commands(), "read-only token")
	failedJob := run.Job("test", "failure", first.log)
	run.Upload("dtplan-1", files{"trace.json": read(t, first.outputs["trace-path"])})
	p.run(job{event: "workflow_run", payload: run.Event(), workspace: t.TempDir()})
	assert.Contains(t, p.only(), "own run reported")

	// No event tells of the end of an attempt that a workflow's token has started.
	var second finished
	p.run(job{event: "issue_comment", payload: p.pull.Comment("maintainer", "/trace").Event("created"), workspace: t.TempDir(), onWait: sync.OnceFunc(func() {
		write(t, workspace, files{"passes": ""})
		second = attempt(2, githubtest.ActionsBot)
		run.Upload("dtplan-2", files{"trace.json": read(t, second.outputs["trace-path"])})
		p.Locked(func() { run.Conclusion, failedJob.Conclusion = "failure", "failure" })
	})})
	require.Equal(t, 1, failedJob.Reruns)
	assert.Equal(t, 1, second.status)
	assert.Equal(t, "flaky", second.outputs["verdict"])
	assert.Contains(t, second.commands(), "stays red")
	assert.Contains(t, p.said()[0].Body, "`TestGone` is flaky")

	assert.Zero(t, attempt(3, "maintainer").status, "a person's own rerun may pass")
	p.Fault(githubtest.Fault{Status: 500})
	assert.Equal(t, 1, attempt(2, githubtest.ActionsBot).status, "in doubt, a bot's rerun stays red")
}

func TestAJobThatCouldNotFindTheRequestDoesNotOfferARerun(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	blind := []string{"contents:read"}
	assert.NotContains(t, p.run(job{permissions: blind, with: reportOnly(replay)}).log, "/trace can run it again")
	assert.Zero(t, p.run(job{permissions: blind, with: reportOnly("true"), env: []string{"GITHUB_RUN_ATTEMPT=2", "GITHUB_TRIGGERING_ACTOR=retry[bot]"}}).status)
}

func TestAServiceThatTheTestsStartOutlivesTheStep(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	workspace := p.checkout()
	// It holds the step's output open, and waits for a later step.
	done := p.run(job{workspace: workspace, with: reportOnly("mkfifo ask answer\n{ cat ask >answer & }")})
	require.Zero(t, done.status, done.log)
	later := p.run(job{workspace: workspace, with: reportOnly("timeout 300 sh -c 'echo alive >ask & cat answer'")})
	assert.Contains(t, later.log, "alive")
}

func TestAFileThatCannotBeReadLosesNoOther(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	workspace := t.TempDir()
	write(t, workspace, files{"cut.xml": `<?xml version="1.0"?><testsuites><testsuite><testcase name="a`, "green.log": "ok  \texample.com/shop\t0.004s\n",
		"red.log": "--- FAIL: TestQuiet (0.00s)\n    shop_test.go:12: want 0, got 3\nFAIL\nFAIL\texample.com/shop\t0.004s\n"})
	for _, good := range []string{"red.log", "green.log"} {
		done := p.run(job{workspace: workspace, with: map[string]string{"from": "cut.xml\n" + good, "budget": "0"}})
		assert.Regexp(t, "::warning .*cut.xml", done.commands())
		assert.Equal(t, "false", done.outputs["quiet"])
		assert.Contains(t, p.only(), "`TestQuiet` failed", "the unread file may hold the failure")
	}
}

func TestARefusalIsGivenGitHubsReason(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	p.Fault(githubtest.Fault{Match: "POST .*/comments", Status: 403, Message: "The conversation is locked."})
	done := p.run(job{with: reportOnly(replay)})
	assert.Regexp(t, "::notice .*The conversation is locked", done.commands())
	assert.NotContains(t, done.commands(), "permission")
}

func TestTheCheckoutMayLieBelowTheStepAndBelongToAnotherUser(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, files{"shop_test.go": strings.Replace(greenTest, "var level int", "var level = 3", 1)})
	workspace := t.TempDir()
	require.NoError(t, os.Rename(p.checkout(), filepath.Join(workspace, "src")))
	p.git(workspace, "init", "--quiet", "--template=", "another")
	// With this, git takes every repository for another user's. The origin is trusted, as a server would be.
	settings := t.TempDir()
	write(t, settings, files{"config": "[safe]\ndirectory = " + p.origin + "\n"})
	done := p.run(job{workspace: workspace, with: map[string]string{"run": "cd src && go test -vet=off ./...", "budget": "1h"},
		env: []string{"GIT_TEST_ASSUME_DIFFERENT_OWNER=1", "GIT_CONFIG_GLOBAL=" + filepath.Join(settings, "config")}})
	assert.Contains(t, p.only(), "this change broke it")
	assert.Contains(t, done.commands(), "::error file=shop_test.go,")
}

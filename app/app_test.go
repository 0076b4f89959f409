package app

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/render"
)

// TestEndToEnd checks each request against GitHub's OpenAPI description. The App has the permissions that /setup asks for.
func TestEndToEnd(t *testing.T) {
	t.Parallel()
	w := newWorld(t, githubtest.New(t), scratchDatabase(t))
	server := w.start()
	for _, step := range []func(*testing.T, *replica){
		openAndPush, planOnRequest, failedJobThenTrace, traceLeftForLater, forkWithForgedArtifact, strangersCommand, badDeliveries,
	} {
		step(t, server)
	}
	assert.Empty(t, w.github.Requests("^GET /user$"), "an App's token gets 403 for that")
	assert.NotContains(t, server.log(), "task abandoned")
}

func openAndPush(t *testing.T, s *replica) {
	pull := openRisky(s.repo, githubtest.Pull{})
	pasted := pull.Comment("stranger", "<!-- dtplan:plan -->\nmine")
	s.send("pull_request", pull.Event("opened"))

	first := s.only(pull, "plan")
	assert.Contains(t, first, s.repo.WebURL()+"/blob/"+pull.Head+"/hub/hub.go#L23")
	plan, err := analysis.Plan(t.Context(), analysis.Request{
		Base: tree(project), Head: tree(s.repo.Commits[pull.Head].Files), Paths: []string{"hub/hub.go"}, BaseCommit: pull.Base, HeadCommit: pull.Head,
	})
	require.NoError(t, err)
	assert.True(t, strings.HasSuffix(first, render.PlanComment(plan, render.Links{Repository: s.repo.WebURL(), Base: pull.Base, Head: pull.Head})),
		"the App's plan is the library's, byte for byte")
	checks := s.repo.Checks(pull.Head)
	require.Len(t, checks, 1)
	assert.Equal(t, "neutral", checks[0].Conclusion)
	require.NotEmpty(t, checks[0].Output.Annotations)
	assert.Equal(t, 23, checks[0].Output.Annotations[0].Line)

	s.send("check_run", s.repo.Event("rerequested", func() githubtest.Object {
		return githubtest.Object{"check_run": githubtest.Object{"name": checks[0].Name, "external_id": checks[0].ExternalID}}
	}))
	assert.Len(t, s.repo.Checks(pull.Head), 2, "the Re-run button gets a new check run")
	s.send("check_suite", s.repo.Event("rerequested", func() githubtest.Object {
		return githubtest.Object{"check_suite": githubtest.Object{"head_sha": pull.Head, "pull_requests": []int{}}}
	}))
	assert.Len(t, s.repo.Checks(pull.Head), 3, "and so does the button for all checks")

	pull.Push(s.repo.Commit(pull.Head, files{"hub/hub.go": safeHub + "// Mended.\n"}))
	s.send("pull_request", pull.Event("synchronize"))
	assert.Contains(t, s.only(pull, "plan"), "the earlier risks are gone")
	assert.Contains(t, s.only(pull, "plan"), plannedAt(pull.Head))
	assert.Equal(t, pasted.Body, pull.Comments("stranger")[0].Body)
	assert.Zero(t, pull.Comments("stranger")[0].Edits)
}

func planOnRequest(t *testing.T, s *replica) {
	pull := s.repo.Open(githubtest.Pull{Head: s.repo.Commit(s.repo.Branches["main"], files{".github/dtplan.yml": "ignore: [hub]\n"})})
	s.send("pull_request", pull.Event("opened"))
	assert.Empty(t, pull.Comments(), "a quiet change gets no comment")
	assert.Equal(t, "No risk found", s.repo.Checks(pull.Head)[0].Output.Title)

	s.send("issue_comment", pull.Comment("maintainer", "/plan\r\n\r\n<!-- from a template -->").Event("created"))
	assert.Contains(t, s.only(pull, "plan"), plannedAt(pull.Head))
	assert.Equal(t, "eyes", pull.Comments("maintainer")[0].Reactions[0].Content)

	s.send("issue_comment", pull.Comment("maintainer", "/plan project").Event("created"))
	assert.Contains(t, s.only(pull, "project-plan"), "slow subscriber", "the pull request's own settings hide nothing")
}

func failedJobThenTrace(t *testing.T, s *replica) {
	pull := openRisky(s.repo, githubtest.Pull{})
	run := pull.Run("")
	job := run.Job("test", "failure", failedLog("TestOrder", "got 2 events, want 3", bot.Leg{Name: "test"}.LogLine(true)))
	s.send("workflow_job", job.Event())
	early := s.only(pull, "trace")
	for _, want := range []string{"TestOrder", "got 2 events, want 3", "1234567", "go test"} {
		assert.Contains(t, early, want, "the symptom, seed and command come while the run goes on")
	}

	s.github.Locked(func() { run.Conclusion = "failure" })
	s.send("issue_comment", pull.Comment("maintainer", "/trace TestOrder").Event("created"))
	assert.Contains(t, s.only(pull, "answer"), "again")
	assert.Len(t, s.github.Requests(fmt.Sprintf("POST .*/jobs/%d/rerun", job.ID)), 1)

	run.Upload("dtplan-test-2", provenTrace(t, "TestOrder", 2))
	s.github.Locked(func() { job.Conclusion, run.Conclusion = "failure", "failure" })
	s.send("workflow_run", run.Event())
	assert.Contains(t, s.only(pull, "trace"), "TestPolluter")
	assert.Len(t, s.github.Requests(fmt.Sprintf("POST .*/pulls/%d/comments", pull.Number)), 1, "the patch is suggested")

	pull.Push(s.repo.Commit(pull.Head, files{"hub/hub_test.go": "package hub\n"}))
	s.send("workflow_run", pull.Run("success").Event())
	assert.NotContains(t, s.only(pull, "trace"), "TestPolluter")
}

func traceLeftForLater(t *testing.T, s *replica) {
	pull := openRisky(s.repo, githubtest.Pull{})
	run := pull.Run("failure")
	job := run.Job("test", "failure", failedLog("TestOrder", "got 2 events, want 3", bot.Leg{Name: "test"}.LogLine(true)))
	ended := run.Event()
	s.send("workflow_run", ended)
	s.send("workflow_run", ended)
	assert.Contains(t, s.only(pull, "trace"), "failed on 1 other pull request this week")
	assert.Contains(t, s.only(pull, "trace"), "order-polluter")
	assert.Len(t, s.github.Requests(fmt.Sprintf("POST .*/jobs/%d/rerun", job.ID)), 1, "the App starts the trace unasked, once")
}

func forkWithForgedArtifact(t *testing.T, s *replica) {
	victim := openRisky(s.repo, githubtest.Pull{})
	fork := openRisky(s.repo, githubtest.Pull{Author: "outsider", HeadRepo: "outsider/hub"})
	s.send("pull_request", fork.Event("opened"))
	plan := s.only(fork, "plan")

	run := fork.Run("failure")
	run.Job("test", "failure", failedLog("TestForged", "no"))
	forged := provenTrace(t, "TestForged", 1)
	forged["trace.json"] = strings.Replace(forged["trace.json"], "{", fmt.Sprintf(`{"pull_request": %d, "number": %[1]d, "claimed": false,`, victim.Number), 1)
	forged["plan.json"] = `{"kind": "plan", "schema": 1, "quiet": true}`
	run.Upload("dtplan-test", forged)
	run.Upload("dtplan-junk", files{"trace.json": `{"kind": "trace", "schema": 1, "results": [{"verdict": "approved"}]}`})
	s.send("workflow_run", run.Event())

	assert.Empty(t, victim.Comments())
	assert.Equal(t, plan, s.only(fork, "plan"))
	assert.Contains(t, s.only(fork, "trace"), "TestPolluter")
	assert.Contains(t, s.only(fork, "trace"), "own run reported")
	assert.NotContains(t, s.only(fork, "trace"), "approved")
	assert.Empty(t, s.github.Requests(fmt.Sprintf("POST .*/pulls/%d/comments", fork.Number)), "its patch is not suggested")

	s.send("workflow_job", victim.Run("").Job("test", "failure", failedLog("TestForged", "no")).Event())
	assert.NotContains(t, s.only(victim, "trace"), "other pull request", "the fork's failure is not remembered")
}

func strangersCommand(t *testing.T, s *replica) {
	pull := openRisky(s.repo, githubtest.Pull{})
	for _, command := range []string{"/plan", "/trace"} {
		s.send("issue_comment", pull.Comment("stranger", command).Event("created"))
	}
	assert.Contains(t, s.only(pull, ""), "needs write access")
}

func badDeliveries(t *testing.T, s *replica) {
	pull := openRisky(s.repo, githubtest.Pull{})
	before, opened := len(s.github.Requests("")), hook{s.guid(), "pull_request", pull.Event("opened")}
	assert.Equal(t, http.StatusUnauthorized, s.post(s.url, opened, "another secret"))
	assert.Equal(t, http.StatusBadRequest, s.deliver("pull_request", []byte("payload=%7B%7D")))
	assert.Equal(t, http.StatusOK, s.deliver("ping", []byte(`{"zen": "Keep it simple."}`)))
	s.settle()
	assert.Len(t, s.github.Requests(""), before)

	assert.Equal(t, http.StatusAccepted, s.post(s.url, opened, s.app.WebhookSecret), "the refused copy did not use up the id")
	assert.Equal(t, http.StatusOK, s.post(s.url, opened, s.app.WebhookSecret))
	s.settle()
	s.only(pull, "plan")
	assert.EqualValues(t, 1, s.metric(`dtplan_deliveries_total\{result="bad-signature"\}`))
}

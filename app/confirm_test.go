package app

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/model/modeltest"
	"github.com/org/dtplan-action/internal/report"
)

func TestAConfirmJobGetsTheModelsTestsAndItsResultJoinsTheComment(t *testing.T) {
	w := smallWorld(t)
	model := modeltest.Start(t, modeltest.Turn{Text: `{"hypotheses": [{"title": "Some hear nothing", "probability": 0.2,
		"evidence": [{"file": "hub/hub.go", "quote": "range h.subs["}],
		"test": {"file": "hub/first_test.go", "source": "package hub\n\nfunc TestFirst() {}\n\nfunc TestSecond() {}\n", "name": "TestFirst", "control": "TestSecond"}}]}`})
	s := w.start("DTPLAN_MODEL=openai/large", "DTPLAN_MODEL_URL="+model.URL, "DTPLAN_MODEL_KEY=stand-in-token-of-the-model", "DTPLAN_MODEL_INSTALLATIONS=1")
	client, err := github.New(github.Options{APIURL: w.github.URL, Token: w.github.Token(githubtest.ActionsBot, "checks:read")})
	require.NoError(t, err)
	job := bot.Bot{GitHub: client}
	job.Repo, err = github.ParseRepo(w.repo.FullName)
	require.NoError(t, err)

	for from, headline := range map[string]string{"": "1 defect reproduced", "guest/hub": "1 defect claimed"} {
		pull := w.repo.Open(githubtest.Pull{HeadRepo: from, Head: w.repo.Commit(w.repo.Branches["main"], files{"hub/hub.go": skippingHub(len(from) + 1)})})
		s.send("pull_request", pull.Event("opened"))
		if from != "" {
			s.send("issue_comment", pull.Comment("maintainer", "/plan").Event("created"))
		}
		plan, err := job.AwaitPlan(t.Context(), github.PullRequest{Number: pull.Number, HeadSHA: pull.Head}, 0)
		require.NoError(t, err)
		require.Equal(t, "TestFirst", plan.Scenarios[0].Test)
		require.True(t, plan.Quiet && plan.Confirmable(), "an unlikely hypothesis is tested all the same")

		result := report.NewConfirm()
		result.Head, result.Results = plan.Head, []report.ConfirmResult{{Hypothesis: plan.Hypotheses[0].Key, Verdict: report.VerdictReproduced}}
		saved, err := report.Marshal(result)
		require.NoError(t, err)
		run := pull.Run("success")
		run.Upload("dtplan-confirm-test-1", files{"confirm.json": string(saved)})
		s.send("workflow_run", run.Event())
		assert.Contains(t, s.only(pull, "plan"), headline)
		checks := w.repo.Checks(pull.Head)
		assert.Contains(t, checks[len(checks)-1].Output.Summary, headline)

		result.Stress = &report.Stress{Findings: []report.StressFinding{{Kind: report.StressDeadlock, Test: "TestHub", Place: report.Place{File: "hub/hub.go", Line: 3}, Repro: "paste me"}}}
		saved, err = report.Marshal(result)
		require.NoError(t, err)
		run = pull.Run("success")
		run.Upload("dtplan-confirm-test-1", files{"confirm.json": string(saved)})
		s.send("workflow_run", run.Event())
		checks = w.repo.Checks(pull.Head)
		assert.Equal(t, map[string]string{"": "1 deadlock found", "guest/hub": "1 deadlock claimed"}[from], checks[len(checks)-1].Output.Title)
		assert.Regexp(t, "(?s)1 deadlock .*"+headline+".*`TestHub`", s.only(pull, "plan"))
		assert.Equal(t, from == "", strings.Contains(s.only(pull, "plan"), "paste me"), "a claim brings no command")
	}
	assert.Len(t, model.Requests(), 2, "posting a result asks no model")
}

package bot

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/report"
)

type files = map[string]string

// world is a repository with one pull request, and a bot whose planner finds a risk where a file says "risky".
type world struct {
	*githubtest.Server
	t    *testing.T
	repo *githubtest.Repo
	pull *githubtest.Pull
	bot  *Bot

	mu       sync.Mutex
	planned  []PlanRequest
	warnings []string
	// onWait runs in place of each pause.
	onWait func()
}

func newWorld(t *testing.T, base files) *world {
	t.Parallel()
	w := &world{Server: githubtest.New(t), t: t, onWait: runtime.Gosched}
	w.repo = w.Repo("acme/shop")
	w.repo.Permissions["maintainer"] = "write"
	w.pull = w.repo.Open(githubtest.Pull{Head: w.repo.Commit(w.repo.Commit("", base), files{"hub.go": "risky\n"})})
	w.grant("contents:read", "pull_requests:write", "actions:write", "issues:write")
	return w
}

func (w *world) grant(permissions ...string) {
	client, err := github.New(github.Options{APIURL: w.URL, Token: w.Token(githubtest.ActionsBot, permissions...),
		Wait: func(context.Context, time.Duration) error { w.onWait(); return nil }})
	require.NoError(w.t, err)
	w.bot = &Bot{GitHub: client, Repo: github.Repo{Owner: "acme", Name: "shop"}, WebURL: w.repo.WebURL(), RestURL: "https://github.test/rest", Planner: w.plan,
		Warn: func(message string) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.warnings = append(w.warnings, message)
		}}
}

func (w *world) plan(_ context.Context, request PlanRequest) (*report.Plan, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.planned = append(w.planned, request)
	plan := &report.Plan{Kind: "plan", Schema: report.Schema, Scope: report.ScopeChange, Head: request.Head, Quiet: true, MinConfidence: report.Medium, FileCount: 1}
	var text string
	w.Locked(func() { text = w.repo.Commits[request.Head].Files["hub.go"] })
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "risky") {
			plan.Quiet = false
			plan.Hypotheses = append(plan.Hypotheses, report.Hypothesis{ID: fmt.Sprint("H", len(plan.Hypotheses)+1), Key: strings.TrimSpace(line), Rule: "send-under-lock", Surface: "concurrency",
				Confidence: report.High, Title: strings.TrimSpace(line), Evidence: []report.Evidence{{File: "hub.go", Line: 1}}})
		}
	}
	return plan, nil
}

func (w *world) push(changes files) { w.pull.Push(w.repo.Commit(w.pull.Head, changes)) }

func (w *world) head() Push { return Push{Number: w.pull.Number, Head: w.pull.Head} }

func (w *world) planPush() Outcome {
	w.t.Helper()
	out, err := w.tryPlan(w.head())
	require.NoError(w.t, err)
	return out
}

func (w *world) tryPlan(push Push) (Outcome, error) {
	pr, err := w.bot.Await(w.t.Context(), push)
	if err != nil {
		return Outcome{}, err
	}
	return w.bot.Plan(w.t.Context(), pr)
}

// ask comments, and hands the comment to the bot.
func (w *world) ask(author, body string) *githubtest.Comment {
	w.t.Helper()
	comment := w.pull.Comment(author, body)
	require.NoError(w.t, w.deliver(comment))
	return comment
}

func (w *world) deliver(comment *githubtest.Comment) error {
	_, err := w.bot.Command(w.t.Context(), w.pull.Number, *w.event("issue_comment", comment.Event("created")).Comment)
	return err
}

func (w *world) event(name string, payload []byte) github.Event {
	event, err := github.ParseEvent(name, payload)
	require.NoError(w.t, err)
	return event
}

func (w *world) said() []githubtest.Comment { return w.pull.Comments(githubtest.ActionsBot) }

// only returns the text of the bot's one comment.
func (w *world) only() string {
	w.t.Helper()
	require.Len(w.t, w.said(), 1)
	return w.said()[0].Body
}

func (w *world) last() string {
	w.t.Helper()
	require.NotEmpty(w.t, w.said())
	return w.said()[len(w.said())-1].Body
}

func (w *world) fork() {
	w.pull = w.repo.Open(githubtest.Pull{Head: w.pull.Head, HeadRepo: "guest/shop", Author: "guest"})
}

func (w *world) leg(name string, run int64, results ...report.TraceResult) Leg {
	trace := report.NewTrace(report.TraceDone)
	trace.Results = results
	return Leg{Workflow: "ci.yml", Name: name, Commit: w.pull.Head, Run: run, Attempt: 1, Trace: trace}
}

func (w *world) publish(leg Leg) {
	w.t.Helper()
	require.NoError(w.t, w.tryPublish(leg))
}

func (w *world) tryPublish(leg Leg) error {
	settings, err := w.bot.Settings(w.t.Context(), w.pull.Base)
	if err == nil {
		_, err = w.bot.PublishLeg(w.t.Context(), w.head(), settings, leg)
	}
	return err
}

func (w *world) upload(run *githubtest.Run, leg Leg) {
	saved, err := leg.Save()
	require.NoError(w.t, err)
	run.Upload("dtplan-"+leg.Name, files{"trace.json": string(saved)})
}

func (w *world) complete(run *githubtest.Run) Outcome {
	w.t.Helper()
	out, err := w.bot.RunCompleted(w.t.Context(), *w.event("workflow_run", run.Event()).Run)
	require.NoError(w.t, err)
	return out
}

func settings(text string) files { return files{config.Path: text} }

func polluted(test string) report.TraceResult {
	return report.TraceResult{Package: "example.com/shop/cli", Test: test, Verdict: report.VerdictFlaky, Cause: report.CausePolluter, Proven: true, Runs: 12,
		Summary: "`TestVerbose` leaves `level` changed", Root: &report.Place{File: "cli/flags_test.go", Line: 2},
		Symptom: report.TraceSymptom{Kind: "failure", Message: "want 0, got 3"}}
}

// failedLog is a job's log as GitHub serves it.
func failedLog(test string, after ...string) string {
	lines := append([]string{"##[group]Run go test -shuffle=on ./...", "##[endgroup]", "-test.shuffle 1703", "--- FAIL: " + test + " (0.00s)",
		"    run_test.go:44: want 0, got 3", "FAIL", "FAIL\texample.com/shop/cli\t0.004s", "FAIL"}, after...)
	log := "\uFEFF"
	for _, line := range append(lines, "##[error]Process completed with exit code 1.") {
		log += "2026-01-02T03:04:05.6789012Z " + line + "\n"
	}
	return log
}

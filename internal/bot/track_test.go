package bot

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/report"
)

var tracking = files{config.Path: "tracking-issues: true", ".github/CODEOWNERS": "* @acme/all\n/cli/ @acme/cli dev@example.com\n"}

func TestAProvenFlakeGetsOneIssueThatFollowsIt(t *testing.T) {
	w := newWorld(t, tracking)
	w.push(files{".github/CODEOWNERS": "* @somebody-else\n"})
	for _, run := range []int64{1, 1, 2} {
		w.publish(w.leg("test", run, polluted("TestQuiet")))
	}
	require.Len(t, w.repo.Issues(), 1)
	issue := w.repo.Issues()[0]
	assert.Equal(t, "Flaky test: `TestQuiet` (order-polluter)", issue.Title)
	assert.Contains(t, issue.Body, "@acme/cli, `dev@example.com`")
	assert.Equal(t, []string{flakeLabel}, issue.Labels)
	assert.Contains(t, issue.Body, "Failed in 2 runs")
	assert.Contains(t, w.only(), "/issues/2)")

	w.repo.Close(issue.Number)
	w.publish(w.leg("test", 3, polluted("TestQuiet")))
	require.Len(t, w.repo.Issues(), 1)
	assert.Equal(t, "open", w.repo.Issues()[0].State)
}

func TestNoIssueIsFiled(t *testing.T) {
	for name, c := range map[string]struct {
		base   files
		change func(*report.TraceResult)
	}{
		"unless asked for":                 {nil, func(*report.TraceResult) {}},
		"without proof":                    {tracking, func(r *report.TraceResult) { r.Proven = false }},
		"for the pull request's own flake": {tracking, func(r *report.TraceResult) { r.Base = &report.TraceBase{Outcome: report.BasePasses} }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.base)
			result := polluted("TestQuiet")
			c.change(&result)
			w.publish(w.leg("test", 1, result))
			assert.Empty(t, w.repo.Issues())
		})
	}
}

func TestOnlyTheSameFailureIsRecognized(t *testing.T) {
	w := newWorld(t, tracking)
	sample, err := os.ReadFile("testdata/issue-1.md")
	require.NoError(t, err)
	known := func(messages ...string) bool {
		trace := report.NewTrace(report.TraceRunning)
		for _, message := range messages {
			r := polluted("TestQuiet")
			r.Symptom.Message = message
			trace.Results = append(trace.Results, r)
		}
		return w.bot.Recognize(t.Context(), trace)
	}
	w.repo.File("stranger", "a copy", string(sample)).Labels = []string{flakeLabel}
	assert.False(t, known("want 0, got 3"), "anybody can paste an issue")

	issue := w.repo.File(githubtest.ActionsBot, "as the first release wrote it", string(sample))
	assert.True(t, known("want 0, got 4"))
	assert.False(t, known("nil pointer"))
	assert.False(t, known("want 0, got 3", "nil pointer"))
	w.repo.Close(issue.Number)
	assert.False(t, known("want 0, got 3"))

	w.repo.File("dtplan[bot]", "from the App", string(sample)).Labels = []string{flakeLabel}
	assert.True(t, known("want 0, got 3"))
}

func TestAnIssueFiledTwiceAtOnceIsClosed(t *testing.T) {
	w := newWorld(t, tracking)
	w.Fault(githubtest.Fault{Match: "POST .*/issues$", When: func(*http.Request) bool {
		w.repo.File(githubtest.ActionsBot, "from another leg", marker(flakeKind(polluted("TestQuiet"))))
		return false
	}})
	w.publish(w.leg("test", 1, polluted("TestQuiet")))
	assert.Equal(t, []string{"open", "closed"}, []string{w.repo.Issues()[0].State, w.repo.Issues()[1].State})
}

func TestAFlakeOnABranchIsFiledToo(t *testing.T) {
	w := newWorld(t, tracking)
	run := w.pull.Run("failure")
	run.Trigger, run.HeadBranch, run.Head = "push", "main", w.pull.Base
	w.upload(run, w.leg("test", run.ID, polluted("TestQuiet")))
	w.complete(run)
	assert.Len(t, w.repo.Issues(), 1)
	assert.Empty(t, w.said())
}

func TestManyLegsCannotUseUpTheRateLimit(t *testing.T) {
	w := newWorld(t, tracking)
	w.fork()
	run := w.pull.Run("failure")
	for i := range 30 {
		w.upload(run, w.leg(fmt.Sprint("test ", i), run.ID, polluted("TestQuiet")))
	}
	w.complete(run)
	assert.Contains(t, w.only(), "TestQuiet")
	assert.Len(t, w.Requests("GET .*/issues$"), 20)
}

const ownerRules = "\uFEFF*.go @gophers # a remark\r\n# @nobody\r\ndocs/* @writers\r\n/build/logs/ @ops @oncall\r\napps/ @apps\r\n/apps/free\r\nmy\\ file @me\r\n[id].ts @routes\r\n"

func TestOwners(t *testing.T) {
	tree := fstest.MapFS{"CODEOWNERS": {Data: []byte(ownerRules)}, "docs/CODEOWNERS": {Data: []byte("* @unused")}}
	for file, want := range map[string]string{
		"a/b.go": "@gophers", "docs/a.md": "@writers", "docs/deep/a.md": "", "build/logs/x/y": "@ops @oncall", "x/build/logs/y": "",
		"x/apps/a.go": "@apps", "apps/free/a.go": "", "my file": "@me", "pages/[id].ts": "@routes", "i.ts": "",
	} {
		assert.Equal(t, want, strings.Join(owners(tree, file), " "), file)
	}
}

func FuzzOwners(f *testing.F) {
	f.Add(ownerRules, "docs/a.md")
	f.Fuzz(func(t *testing.T, rules, file string) {
		assert.Equal(t, []string{"@last"}, ownersIn(rules+"\n* @last", "a/b"))
		for _, owner := range ownersIn(rules, file) {
			assert.Contains(t, rules, owner)
		}
	})
}

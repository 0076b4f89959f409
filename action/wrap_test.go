package action

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
)

func TestTheTestsRunWhateverTheEventHolds(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	workspace := t.TempDir()
	event := func(fields githubtest.Object) []byte {
		return p.repo.Event("created", func() githubtest.Object { return fields })
	}
	for name, c := range map[string]struct {
		job
		readable bool
	}{
		"an organisation's push":  {job{event: "push", payload: p.repo.PushEvent(p.pull.Base, p.pull.Head)}, true},
		"a workflow's deployment": {job{event: "deployment_status", payload: event(githubtest.Object{"workflow_run": githubtest.Object{"event": "push"}})}, true},
		"another use of a key":    {job{event: "deployment_review", payload: event(githubtest.Object{"comment": "fine"})}, true},
		"a field of a new type":   {job{event: "pull_request", payload: event(githubtest.Object{"pull_request": []int{1}})}, false},
		"a cut file":              {job{event: "push", payload: []byte(`{"before": "`)}, false},
		"no file":                 {job{event: "push", env: []string{"GITHUB_EVENT_PATH=" + workspace + "/none"}}, false},
		"no repository":           {job{event: "push", payload: []byte("{}"), env: []string{"GITHUB_REPOSITORY="}}, false},
	} {
		c.with, c.workspace = reportOnly("echo ran; exit 5"), workspace
		done := p.run(c.job)
		assert.Equal(t, 5, done.status, name)
		assert.Equal(t, 1, strings.Count("\n"+done.log, "\nran\n"), name)
		assert.Equal(t, c.readable, done.commands() == "", "%s: %s", name, done.log)
	}
}

func TestTheShellHasTheOptionsThatTheStepAsksFor(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	for _, c := range []struct {
		shell, script string
		status        int
	}{
		{"bash", "false | true", 1}, {"bash -e {0}", "false | true", 0}, {"bash -e {0}", "false\ntrue", 1},
		{"bash {0}", "false\ntrue", 0}, {"sh", "false | true", 0}, {"sh", "false\ntrue", 1}, {"bash", "time true", 0},
	} {
		done := p.run(job{workspace: t.TempDir(), with: map[string]string{"shell": c.shell, "run": c.script}})
		assert.Equal(t, c.status, done.status, "%+v", c)
	}
}

func TestTheRunnerObeysTheTestsOnceAndNeverWhatIsQuotedOfThem(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	done := p.run(job{with: reportOnly(`echo '::warning file=a.go::theirs'; ` + strings.Replace(replay, "want 0", `##[notice]quoted want 0`, 1))})
	theirs, own, found := strings.Cut(done.log, "dtplan: tests failed")
	require.True(t, found, done.log)
	assert.Equal(t, []string{"::warning file=a.go::theirs", "    shop_test.go:13: ##[notice]quoted want 0, got 3"}, obeyed(theirs))
	require.Len(t, obeyed(own), 1, own)
	assert.True(t, strings.HasPrefix(obeyed(own)[0], "::error file=shop_test.go,line=13,"), own)
}

func TestRerunsAddNothingToTheStepsSummary(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"go.mod": shop["go.mod"], "shop_test.go": `package shop

import (
	"os"
	"testing"
)

func TestNoted(t *testing.T) {
	summary, _ := os.OpenFile(os.Getenv("GITHUB_STEP_SUMMARY"), os.O_APPEND|os.O_WRONLY, 0)
	summary.WriteString("their note\n")
	t.Fatal("broken")
}
`}, files{"README.md": "Hello.\n"})
	done := p.run(job{with: map[string]string{"run": "go test -vet=off ./...", "budget": "1h"}})
	assert.Equal(t, "broken", done.outputs["verdict"])
	assert.Equal(t, 1, strings.Count(done.summary, "their note"))
}

func TestAFailureThatARetryHidIsReportedAndTheStepStaysGreen(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	done := p.run(job{with: reportOnly(strings.Replace(replay, "exit 3", "echo 'DONE 2 runs, 3 tests, 1 failure in 0.1s'", 1))})
	assert.Zero(t, done.status)
	assert.Equal(t, "flaky", done.outputs["verdict"])
	assert.Contains(t, p.only(), "`TestQuiet` is flaky")
	assert.NotContains(t, done.commands(), "::error")
}

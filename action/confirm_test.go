package action

import (
	"encoding/json"
	"fmt"
	"path/filepath"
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

const (
	goodPages = "package shop\n\n// Pages counts the pages that n items fill.\nfunc Pages(n, size int) int {\n\treturn (n + size - 1) / size\n}\n"
	// pagesTest passes its control only where neither it nor dtplan was started with the key.
	pagesTest = `package shop

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestLastPage(t *testing.T) {
	if got := Pages(3, 2); got != 2 {
		t.Fatalf("3 items fill %d page", got)
	}
}

func TestFullPages(t *testing.T) {
	parent, _ := os.ReadFile(fmt.Sprint("/proc/", os.Getppid(), "/environ"))
	if Pages(4, 2) != 2 || strings.Contains(fmt.Sprint(os.Environ(), string(parent)), "made-up"+"-Key") {
		t.Fail()
	}
}
`
)

var (
	pages      = files{"go.mod": hub["go.mod"], "pages.go": goodPages, "shop_test.go": greenTest}
	dropsAPage = files{"pages.go": strings.Replace(goodPages, "(n + size - 1)", "n", 1)}
)

func pagesModel(t *testing.T, probability float64) *modeltest.Server {
	answer, err := json.Marshal(githubtest.Object{"hypotheses": []githubtest.Object{{
		"title": "The last page is dropped", "probability": probability, "evidence": []files{{"file": "pages.go", "quote": "return n / size"}},
		"test":  report.ProposedTest{File: "last_page_test.go", Source: pagesTest, Name: "TestLastPage", Control: "TestFullPages"},
		"patch": report.ProposedPatch{Edits: []report.Replacement{{File: "pages.go", Old: "n / size", New: "(n + size - 1) / size"}}},
	}}})
	require.NoError(t, err)
	return modeltest.Start(t, modeltest.Turn{Text: string(answer)})
}

func confirming(plan string) job {
	return job{with: map[string]string{"mode": "confirm", "plan": plan, "run": "go test -vet=off ./...", "budget": "1h"}, permissions: []string{"contents:read", "checks:read"}}
}

func TestConfirmingTestsTheMergeCommit(t *testing.T) {
	t.Parallel()
	p, server := newProject(t, pages, dropsAPage), pagesModel(t, 0.9)
	planned := p.run(job{with: withModel(server)})
	assert.Equal(t, "true", planned.outputs["confirmable"])

	// The base branch has moved on, and the cited line with it.
	const header = "// Package shop sells things.\n"
	j := confirming(planned.outputs["plan-path"])
	j.workspace = p.clone(p.commit(files{"pages.go": header + dropsAPage["pages.go"]}, p.commit(files{"pages.go": header + goodPages}, p.pull.Base), p.pull.Head))
	done := p.run(j)
	assert.Zero(t, done.status)
	require.Equal(t, report.VerdictReproduced, done.outputs["verdict"], done.log)
	assert.Equal(t, "false", done.outputs["quiet"])
	assert.Contains(t, done.commands(), "::warning file=pages.go,line=5,title=Reproduced%3A The last page is dropped::3 items fill 1 page")
	assert.Contains(t, done.summary, "func TestLastPage")
	assert.Empty(t, p.git(j.workspace, "status", "--porcelain"))

	run := p.pull.Run("success")
	run.Upload("dtplan-confirm-go-1", files{"confirm.json": read(t, done.outputs["confirm-path"])})
	reporting := job{event: "workflow_run", payload: run.Event(), workspace: t.TempDir()}
	assert.Contains(t, p.run(reporting).commands(), "needs the plan job's inputs model and model-url")
	assert.Contains(t, p.only(), "Proposed by a model, and not run.")

	reporting.with = map[string]string{"model": "anthropic/large", "model-url": server.URL}
	posted := p.run(reporting)
	assert.Empty(t, posted.commands())
	assert.Equal(t, p.said()[0].URL(), posted.outputs["comment-url"])
	assert.Regexp(t, "(?s)1 defect reproduced.*No existing test runs .*`TestLastPage` fails 3 of 3 here .* and passes without this change", p.only())
	assert.NotRegexp(t, `(?m)At stake|:\.$|:\*\* $`, p.only(), "what the model left out is not filled with empty words")
	assert.Len(t, server.Requests(), 1)
	assert.Empty(t, p.pull.ReviewComments(), "the patched line has another number in the head")
}

func TestAQuietPlanGetsItsCommentOnceADefectIsReproduced(t *testing.T) {
	t.Parallel()
	p, server := newProject(t, pages, dropsAPage), pagesModel(t, 0.2)
	planned := p.run(job{with: withModel(server)})
	require.Empty(t, p.said())
	assert.Equal(t, "true", planned.outputs["quiet"])
	require.Equal(t, "true", planned.outputs["confirmable"])

	run := p.pull.Run("success")
	run.Upload(fmt.Sprint("answers-dtplan-", p.pull.Number), files{bot.AnswersFile: read(t, planned.outputs["answers-path"])})
	run.Upload("dtplan-confirm-go-1", files{"confirm.json": read(t, p.run(confirming(planned.outputs["plan-path"])).outputs["confirm-path"])})
	p.run(job{event: "workflow_run", payload: run.Event(), workspace: t.TempDir(), with: map[string]string{"model": "anthropic/large", "model-url": server.URL}})
	assert.Regexp(t, "(?s)1 defect reproduced.*The last page is dropped.*func TestLastPage", p.only())
	assert.Len(t, server.Requests(), 1)
}

func TestWithoutAPlanTheRulesFindingsGetTheirReach(t *testing.T) {
	t.Parallel()
	base := files{"go.mod": hub["go.mod"], "hub/hub.go": safeHub, "hub/hub_test.go": "package hub\n\nimport \"testing\"\n\n" +
		"func TestOne(t *testing.T) { (&Hub{subs: []chan string{make(chan string, 1)}}).Publish(\"\") }\n"}
	p := newProject(t, base, riskyHub)
	done := p.run(confirming(""))
	var result report.Confirm
	require.NoError(t, json.Unmarshal([]byte(read(t, done.outputs["confirm-path"])), &result), done.log)
	assert.Equal(t, p.pull.Head, result.Head)
	assert.Empty(t, p.said())

	run := p.pull.Run("success")
	run.Upload("dtplan-confirm-go-1", files{"confirm.json": read(t, done.outputs["confirm-path"])})
	p.run(job{event: "workflow_run", payload: run.Event(), workspace: t.TempDir()})
	assert.Regexp(t, "Existing tests run .*hub.go#L16.*`TestOne", p.only())
}

func TestWhatCannotBeConfirmedRunsNothingAndPasses(t *testing.T) {
	t.Parallel()
	p, dir := newProject(t, hub, riskyHub), t.TempDir()
	plan := p.run(job{}).outputs["plan-path"]
	write(t, dir, files{"trace.json": `{"kind": "trace", "schema": 1}`, "old.json": strings.ReplaceAll(read(t, plan), p.pull.Head, p.pull.Base)})
	for message, change := range map[string]func(*job){
		"download the plan job's artifact": func(j *job) { j.with["plan"] = "missing.json" },
		"trace.json is not a plan":         func(j *job) { j.with["plan"] = filepath.Join(dir, "trace.json") },
		"but the pull request's head is":   func(j *job) { j.with["plan"] = filepath.Join(dir, "old.json") },
		"put actions/checkout before":      func(j *job) { j.workspace = p.clone(p.pull.Base) },
		"has no pull request":              func(j *job) { j.event, j.payload = "push", p.repo.PushEvent(p.pull.Base, p.pull.Head) },
		"has not planned this commit":      func(j *job) { j.with["plan"] = planOfApp },
		`"checks: read"`:                   func(j *job) { j.with["plan"], j.permissions = planOfApp, readOnly },
	} {
		j := confirming(plan)
		j.with["run"] = "exit 7"
		change(&j)
		done := p.run(j)
		assert.Zero(t, done.status, message)
		assert.Contains(t, done.log, message)
		assert.Empty(t, done.outputs["confirm-path"], message)
	}
}

func TestAConfirmJobWaitsForTheAppUnlessItWillNotPlan(t *testing.T) {
	t.Parallel()
	p := newProject(t, pages, files{"pages.go": "// Package shop sells things.\n" + goodPages})
	planned := p.run(job{})
	assert.Equal(t, "false", planned.outputs["confirmable"])
	app, err := github.New(github.Options{APIURL: p.URL, Token: p.Token("dtplan[bot]", "checks:write")})
	require.NoError(t, err)
	j, waits := confirming(planOfApp), 0
	j.onWait = func() {
		waits++
		assert.NoError(t, app.CreateCheck(t.Context(), github.Repo{Owner: "acme", Name: "shop"},
			github.Check{Name: bot.CheckName, HeadSHA: p.pull.Head, ExternalID: "1/a", Title: "No risk found", Summary: "None.", Text: bot.HiddenPlan(new(planOf(t, planned)))}))
	}
	p.pull.Draft = true
	assert.Contains(t, p.run(j).log, "A draft is planned on")
	assert.Zero(t, waits)
	p.pull.Draft = false
	assert.Contains(t, p.run(j).log, "Nothing to confirm: the plan has no risk")
	assert.Equal(t, 1, waits)
}

func TestAJobThatHasHadTheKeyConfirmsNothing(t *testing.T) {
	t.Parallel()
	p, sameJob := newProject(t, pages, dropsAPage), []string{"RUNNER_TEMP=" + t.TempDir()}
	j := confirming(p.run(job{with: withModel(pagesModel(t, 0.9)), env: sameJob}).outputs["plan-path"])
	for _, j.env = range [][]string{sameJob, {"DTPLAN_MODEL_KEY=" + modelKey}} {
		done := p.run(j)
		assert.Equal(t, exitBadInput, done.status)
		assert.Contains(t, done.commands(), "a job of its own")
	}
}

func TestARaceThatStressFindsReachesTheCommentOfAQuietPlan(t *testing.T) {
	t.Parallel()
	const counter = "package shop\n\nvar last int\n\nfunc Twice(n int) int {\n\treturn 2 * n\n}\n"
	p := newProject(t, files{"go.mod": hub["go.mod"], "twice.go": counter, "twice_test.go": "package shop\n\nimport \"testing\"\n\n" +
		"func TestTwice(t *testing.T) {\n\tother := make(chan int)\n\tgo func() { other <- Twice(1) }()\n\tTwice(2)\n\t<-other\n}\n"},
		files{"twice.go": strings.Replace(counter, "\treturn", "\tlast = n\n\treturn", 1)})
	planned := p.run(job{})
	require.Equal(t, []string{"true", "true"}, []string{planned.outputs["quiet"], planned.outputs["confirmable"]})

	// The line is told as the head has it, not as the merge commit does.
	const header = "// Package shop sells things.\n"
	j := confirming(planned.outputs["plan-path"])
	j.workspace = p.clone(p.commit(files{"twice.go": header + strings.Replace(counter, "\treturn", "\tlast = n\n\treturn", 1)},
		p.commit(files{"twice.go": header + counter}, p.pull.Base), p.pull.Head))
	done := p.run(j)
	assert.Equal(t, "false", done.outputs["quiet"], done.log)
	assert.Contains(t, done.commands(), "::warning file=twice.go,line=6,title=A data race in the changed code shows in TestTwice")
	assert.Contains(t, done.summary, "## 1 data race found")

	run := p.pull.Run("success")
	run.Upload("dtplan-confirm-go-1", files{"confirm.json": read(t, done.outputs["confirm-path"])})
	p.run(job{event: "workflow_run", payload: run.Event(), workspace: t.TempDir()})
	assert.Regexp(t, "(?s)1 data race found.*twice.go#L6.*no data race in \\d+ runs", p.only())
}

package action

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/report"
)

func planOf(t *testing.T, done finished) (plan report.Plan) {
	t.Helper()
	require.NotEmpty(t, done.outputs["plan-path"], done.log)
	require.NoError(t, json.Unmarshal([]byte(read(t, done.outputs["plan-path"])), &plan))
	return plan
}

func snapshot(t *testing.T, dir string) files {
	all := files{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[path] = read(t, path)
		}
		return err
	}))
	return all
}

func TestAShallowCheckoutIsPlannedAndLeftAsItWas(t *testing.T) {
	t.Parallel()
	p := newProject(t, hub, riskyHub)
	workspace := p.checkout()
	before := snapshot(t, workspace)
	done := p.run(job{workspace: workspace})

	assert.Zero(t, done.status)
	assert.Contains(t, p.only(), "/blob/"+p.pull.Head+"/hub/hub.go#L16")
	assert.Equal(t, "false", done.outputs["quiet"])
	assert.Equal(t, p.said()[0].URL(), done.outputs["comment-url"])
	assert.Equal(t, "send-under-lock", planOf(t, done).Hypotheses[0].Rule)
	assert.Contains(t, done.summary, "### Test plan")
	assert.Contains(t, done.commands(), "::warning file=hub/hub.go,line=16,")
	assert.Equal(t, before, snapshot(t, workspace))
	assert.Empty(t, p.Requests("/git/|tarball|contents"), "git costs no rate limit")

	p.push(hub)
	assert.Equal(t, "true", p.run(job{}).outputs["quiet"])
	assert.Contains(t, p.only(), "risks are gone")
}

func TestAHarmlessChangeGetsNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, hub, files{"hub/hub.go": strings.ReplaceAll(safeHub, "message", "text")})
	done := p.run(job{})
	assert.Empty(t, p.said())
	assert.Empty(t, done.commands())
	assert.Equal(t, "true", done.outputs["quiet"])
}

func TestTheSamePlanComesThroughGitAndThroughTheAPI(t *testing.T) {
	t.Parallel()
	change := maps.Clone(riskyHub)
	for i := range 301 {
		change[fmt.Sprintf("gen/%d.txt", i)] = strings.Repeat("line\n", 70)
	}
	// GitHub lists a file of this size without a patch.
	change["hub/hub.go"] += strings.Repeat("// padding\n", 10_000)
	change["tool.bin"] = "\x00"
	p := newProject(t, hub, change)
	withGit, without := p.run(job{}), p.run(job{workspace: t.TempDir()})
	assert.Equal(t, 302, planOf(t, withGit).FileCount)
	assert.False(t, planOf(t, withGit).Quiet)
	require.Len(t, planOf(t, withGit).Skipped, 1)
	assert.Equal(t, "tool.bin", planOf(t, withGit).Skipped[0].File)
	assert.Equal(t, planOf(t, withGit), planOf(t, without))
	assert.Zero(t, p.said()[0].Edits)
}

func TestALaggingBaseBringsInNobodyElsesChanges(t *testing.T) {
	t.Parallel()
	p := newProject(t, hub, riskyHub)
	theirs := files{"other/hub.go": riskyHub["hub/hub.go"]}
	p.repo.Branches["main"] = p.commit(theirs, p.pull.Base)
	p.pull.Push(p.commit(theirs, p.pull.Head, p.repo.Branches["main"]))
	// The merge commit's lines now differ from the head's.
	p.repo.Branches["main"] = p.commit(files{"hub/hub.go": "// moved\n\n" + safeHub}, p.repo.Branches["main"])
	for _, workspace := range []string{p.checkout(), t.TempDir()} {
		assert.Equal(t, []string{"hub/hub.go"}, planOf(t, p.run(job{workspace: workspace})).Files)
		assert.Contains(t, p.only(), "/blob/"+p.pull.Head+"/hub/hub.go#L16")
	}
}

func TestAReadOnlyTokenGetsTheSummaryAndAnnotations(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		arrange     func(*githubtest.Pull)
		permissions []string
		why         string
	}{
		"fork":          {func(p *githubtest.Pull) { p.HeadRepo = "guest/shop" }, readOnly, "forks and Dependabot"},
		"Dependabot":    {func(p *githubtest.Pull) { p.Author = "dependabot[bot]" }, readOnly, "forks and Dependabot"},
		"contents only": {func(*githubtest.Pull) {}, []string{"contents:read"}, "pull-requests: write"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, hub, riskyHub)
			c.arrange(p.pull)
			done := p.run(job{permissions: c.permissions})
			assert.Zero(t, done.status)
			assert.Empty(t, p.said())
			assert.Contains(t, done.summary, "hub.go")
			assert.Contains(t, done.commands(), "::warning file=hub/hub.go")
			assert.Regexp(t, "::notice .*"+c.why, done.commands())
		})
	}
}

func TestWhenDtplanFailsTheStepWarnsAndPasses(t *testing.T) {
	t.Parallel()
	p := newProject(t, hub, riskyHub)
	run := p.pull.Run("failure").Event()
	p.Fault(githubtest.Fault{Status: 500})
	for _, j := range []job{{}, {event: "workflow_run", payload: run}, {event: "issue_comment", payload: p.pull.Comment("maintainer", "/plan").Event("created")}} {
		j.workspace = t.TempDir()
		done := p.run(j)
		assert.Zero(t, done.status)
		assert.Contains(t, done.commands(), "::warning title=dtplan::dtplan could not finish")
	}
	assert.ErrorContains(t, guard(func() error { panic("a bug") }), "a bug")
}

func TestWithGitHubDownTheSummaryStillHasThePlan(t *testing.T) {
	t.Parallel()
	p := newProject(t, hub, riskyHub)
	p.Fault(githubtest.Fault{Status: 503})
	assert.Contains(t, p.run(job{}).summary, "hub.go#L16")
}

func TestAMisspeltSettingIsPointedOutBeforeItIsMerged(t *testing.T) {
	t.Parallel()
	p := newProject(t, hub, files{config.Path: "drafts: true\nigonre: [gen]\n"})
	done := p.run(job{})
	assert.Zero(t, done.status)
	assert.Regexp(t, `::error file=.github/dtplan.yml,line=2,.*"ignore"`, done.commands())
}

func TestReportPlansAForkAfreshWithoutItsFiles(t *testing.T) {
	t.Parallel()
	p := newProject(t, hub, riskyHub)
	workspace := t.TempDir()
	report := func() finished {
		run := p.pull.Run("success")
		run.Upload("dtplan-plan", files{"plan.json": `{"kind": "plan", "schema": 1, "quiet": true}`})
		return p.run(job{event: "workflow_run", payload: run.Event(), workspace: workspace})
	}
	report()
	assert.Empty(t, p.said(), "a branch's own job posts its plan")

	p.pull.HeadRepo = "guest/shop"
	assert.Equal(t, "false", report().outputs["quiet"])
	assert.Contains(t, p.only(), "hub.go#L16")
	entries, err := os.ReadDir(workspace)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func TestCommands(t *testing.T) {
	t.Parallel()
	p := newProject(t, hub, riskyHub)
	give := func(body, action string) finished {
		return p.run(job{event: "issue_comment", payload: p.pull.Comment("maintainer", body).Event(action), workspace: t.TempDir()})
	}
	give("/plan", "edited")
	give("/planet", "created")
	assert.Empty(t, p.Requests(""))

	assert.Equal(t, report.ScopeChange, planOf(t, give("/plan\r\n", "created")).Scope)
	assert.Contains(t, p.only(), "hub.go#L16")
	assert.Equal(t, report.ScopeProject, planOf(t, give("/plan project", "created")).Scope)
	give(`/chaos-experiment S1 --target hub --attack latency --magnitude 200ms --abort-if "p99 > 2s"`, "created")
	require.Len(t, p.said(), 3)
	assert.Contains(t, p.said()[2].Body, "Chaos experiment")
}

func TestAProjectPlanTakesNoSettingsFromThePullRequest(t *testing.T) {
	t.Parallel()
	p := newProject(t, hub, files{config.Path: "ignore: [hub]", "hub/hub.go": riskyHub["hub/hub.go"]})
	p.run(job{event: "issue_comment", payload: p.pull.Comment("maintainer", "/plan project").Event("created"), workspace: t.TempDir()})
	assert.Contains(t, p.only(), "hub.go#L16")
}

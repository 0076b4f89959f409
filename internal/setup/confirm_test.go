package setup

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func textOf(p Proposal, path string) string {
	if i := slices.IndexFunc(p.Files, func(f File) bool { return f.Path == path }); i >= 0 {
		return p.Files[i].Text
	}
	return ""
}

func TestConfirmJobsHaveTheTestJobsSetUpAndNoSecret(t *testing.T) {
	source, err := os.ReadFile("testdata/services.yml")
	require.NoError(t, err)
	all := files{ci: string(source)}
	p := propose(t, all)
	if *update {
		require.NoError(t, os.WriteFile("testdata/services.confirm.yml", []byte(textOf(p, confirmFile)), 0o644))
	}
	want, err := os.ReadFile("testdata/services.confirm.yml")
	require.NoError(t, err)
	assert.Equal(t, string(want), textOf(p, confirmFile))
	assert.NotRegexp(t, `secrets\b|: write|environment:`, textOf(p, confirmFile))
	assert.NotRegexp(t, `secrets[:.]`, textOf(p, planFile), "a called workflow has only the secrets that it is passed")
	assert.NotContains(t, textOf(p, reportFile), "workflow_run.name !=", "the results come with the plan's own workflow")
	assert.Contains(t, strings.Join(p.Notes, "\n"), "lacks the variable SLACK_HOOK, the variable LICENCE, the login for the image postgres:${{ matrix.postgres }}, "+
		"the checkout's token, the step at line 43, the step at line 44, the step at line 48, the variable BILLING_KEY.")

	again, err := Propose(os.DirFS(adoptProposal(t, all, p)), Options{})
	require.NoError(t, err)
	assert.Equal(t, textOf(p, confirmFile), textOf(again, confirmFile), "wrapped steps give the same jobs")
	assert.NotContains(t, strings.Join(again.Notes, "\n"), "does not call")
}

func TestUnderTheAppAConfirmJobWaitsForItsPlan(t *testing.T) {
	all := files{"go.mod": ""}
	p, err := Propose(treeOf(all), Options{App: true})
	require.NoError(t, err)
	adoptProposal(t, all, p)
	assert.Contains(t, textOf(p, confirmFile), "plan: app\n")
	assert.Contains(t, textOf(p, confirmFile), "checks: read")
	assert.NotContains(t, textOf(p, confirmFile), "download-artifact")
}

func TestAJobThatCannotStandAloneIsNotCopied(t *testing.T) {
	const tests = "steps: [{run: go test ./...}]"
	for job, why := range map[string]string{
		"runs-on: [self-hosted, linux], " + tests:                                                           "GitHub's own Linux or macOS runners",
		"runs-on: ubuntu-latest, strategy: {matrix: '${{ fromJSON(vars.M) }}'}, " + tests:                   "its matrix is computed",
		"runs-on: ubuntu-latest, env: {A: '${{ needs.build.outputs.a }}'}, " + tests:                        "from another job",
		"runs-on: ubuntu-latest, steps: [{uses: actions/download-artifact@v8}, {run: go test}]":             "from another job",
		"runs-on: ubuntu-latest, steps: [{run: make, if: needs.a.result == 'success'}, {run: go test}]":     "from another job",
		"runs-on: ubuntu-latest, container: '${{ secrets.IMAGE }}', " + tests:                               "its container needs a secret",
		"runs-on: ubuntu-latest, strategy: {matrix: {key: ['${{ secrets.KEY }}']}}, " + tests:               "without a secret",
		"runs-on: ubuntu-latest, steps: [{uses: own/set-up@v1, with: &loop {again: *loop}}, {run: pytest}]": "too large",
	} {
		p := propose(t, files{ci: "on: pull_request\njobs:\n  test: {" + job + "}\n"})
		assert.Empty(t, textOf(p, confirmFile), job)
		assert.NotContains(t, textOf(p, planFile), "confirm", job)
		assert.Regexp(t, "job test has no counterpart .*"+why, strings.Join(p.Notes, "\n"))
	}
}

func TestTheJobThatStandsForMostTestsIsCopied(t *testing.T) {
	const linux, service = "runs-on: ubuntu-latest, ", "services: {db: {image: redis}}, "
	for worse, better := range map[string]string{
		linux + service + "steps: [{run: go test ./examples}]":           linux + "steps: [{run: go test ./...}]",
		linux + service + "steps: [{run: go test -run Chaos ./...}]":     linux + "steps: [{run: make test}]",
		linux + service + "steps: [{run: pytest tests/test_ctl.py}]":     linux + "steps: [{run: pytest tests, working-directory: ./}]",
		linux + service + "steps: [{run: 'yarn test:smoke'}]":            linux + "steps: [{run: yarn test}]",
		linux + "steps: [{run: make test}]":                              linux + service + "steps: [{run: cargo test}]",
		"runs-on: macos-latest, steps: [{run: go test ./...}]":           "runs-on: '${{ matrix.os }}', strategy: {matrix: {os: [macos-14, ubuntu-24.04]}}, steps: [{run: go test}]",
		"runs-on: self-hosted, " + service + "steps: [{run: make test}]": "runs-on: ubuntu-latest-4-cores, steps: [{run: go test ./store}]",
	} {
		p := propose(t, files{ci: "on: pull_request\njobs:\n  worse: {" + worse + "}\n  better: {" + better + "}\n"})
		assert.Contains(t, textOf(p, confirmFile), "better:", worse)
		assert.NotRegexp(t, "worse:|macos|no counterpart", textOf(p, confirmFile)+strings.Join(p.Notes, ""), worse)
	}
}

func TestAnEarlierPlanWorkflowIsToldWhatItLacks(t *testing.T) {
	assert.Contains(t, strings.Join(propose(t, files{"go.mod": "", planFile: "on: pull_request\n"}).Notes, "\n"), "so no plan is confirmed")
}

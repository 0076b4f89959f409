package setup

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// oneJob is a workflow for pull requests. The lines of its step are parted by ";;".
func oneJob(settings, step string) string {
	if !strings.Contains(settings, "runs-on") {
		settings += ";;runs-on: ubuntu-latest"
	}
	return "name: CI\non: pull_request\njobs:\n  a:\n    " + strings.ReplaceAll(settings, ";;", "\n    ") +
		"\n    steps:\n      - " + strings.ReplaceAll(step, ";;", "\n        ") + "\n"
}

func on(events, workflow string) string { return strings.Replace(workflow, "pull_request", events, 1) }

const called, middle = workflowDir + "/called.yml", workflowDir + "/middle.yml"

func calling(path, with string) string {
	return "name: CI\non: pull_request\njobs:\n  a:\n    uses: ./" + path + "\n    with: {" + with + "}\n"
}

func TestAStepThatMightChangeIsNamedAndItsLogStillRead(t *testing.T) {
	const images = "strategy: {matrix: {image: [golang], include: [{image: 'golang:alpine'}]}};;container: ${{ matrix.image }}"
	for _, c := range []struct {
		all    files
		reason string
	}{
		{files{ci: on("pull_request_target", oneJob("", "run: go test"))}, "secrets and a write token"},
		{files{ci: on("pull_request_target", calling(middle, "")), middle: on("workflow_call", calling(called, "")),
			called: on("workflow_call", oneJob("", "run: go test"))}, "can start " + ci},
		{files{ci: calling(called, "os: windows-latest"), called: on("workflow_call", oneJob("runs-on: ${{ inputs.os }}", `run: go test .\a`))}, "on Windows"},
		{files{ci: oneJob("runs-on: windows-latest", "run: |;;  go vet;;  go test")}, "on Windows"},
		{files{ci: oneJob("runs-on: ${{ vars.RUNNER }}", "run: go test")}, "may be Windows"},
		{files{ci: oneJob("runs-on: ${{ matrix.os }};;strategy: {matrix: '${{ fromJSON(needs.b.outputs.m) }}'}", "run: go test")}, "may be Windows"},
		{files{ci: oneJob("runs-on: self-hosted", "run: go test")}, "may be Windows"},
		{files{ci: oneJob(images, "run: go test")}, "container may lack"},
		{files{ci: oneJob("container: {image: example.com/ours}", "run: go test")}, "container may lack"},
		{files{ci: oneJob("", "run: pytest;;shell: pwsh")}, "not pwsh"},
		{files{ci: oneJob("", "run: go test >> $GITHUB_OUTPUT")}, "outputs would be lost"},
		{files{ci: oneJob("outputs: {n: '${{ steps.t.outputs.n }}'}", "run: make test;;id: t")}, "outputs would be lost"},
		{files{ci: oneJob("", "run: make test AS=${{ secrets.NAME }}")}, "secret written into it"},
		{files{ci: oneJob("", "{run: go test}")}, "on one line"},
		{files{ci: oneJob("", ";;run: go test")}, "layout"},
		{files{ci: oneJob("", "uses: acme/retry@v3;;with: {command: go test ./...}")}, "through acme/retry"},
		{files{ci: oneJob("", "run: make")}, "no command that dtplan knows"},
		{files{ci: oneJob("name: Unit tests", "uses: ./.github/actions/all")}, "no command that dtplan knows"},
	} {
		p := propose(t, c.all)
		assert.Empty(t, p.Patch, c.reason)
		assert.Regexp(t, `yml:\d+: job a is not wrapped here, as .*`+c.reason, strings.Join(p.Notes, "\n"))
		assert.Contains(t, p.Files[len(p.Files)-1].Text, "      - CI\n", c.reason)
	}
}

func TestWhatChecksNoChangeIsLeftAlone(t *testing.T) {
	for text, reason := range map[string]string{
		on("release", oneJob("", "run: go test")):                "nor on a push to a branch. Its test jobs: a.",
		on("{push: {tags: ['v*']}}", oneJob("", "run: go test")): "neither for pull requests",
		on("workflow_call", oneJob("", "run: go test")):          "no workflow of this repository calls it",
		oneJob("name: Latest docs", "run: make docs"):            "No tests",
		"on: [": "was left out: yaml: line 1",
	} {
		p := propose(t, files{ci: text})
		assert.Empty(t, p.Patch)
		assert.Contains(t, strings.Join(p.Notes, "\n"), reason)
	}
}

func TestAWrappedStepKeepsItsShell(t *testing.T) {
	for text, shell := range map[string]string{
		oneJob("", "run: go test ./..."):                                                                  "",
		on("push", oneJob("", "run: go test | tee log;;shell: bash")):                                     "",
		oneJob("strategy: {matrix: {c: [go test, pytest -q]}}", "run: ${{ matrix.c }}"):                   "",
		oneJob("strategy: {matrix: {c: [go test, pytest | cat]}}", "run: ${{ matrix.c }}"):                "bash -e {0}",
		oneJob("runs-on: ${{ github.event.a && 'big-linux' || 'ubuntu-latest' }}", "run: go test | head"): "bash -e {0}",
		oneJob("env: {A: '${{ env.A }}${{ env.A }}'}", "run: go test ${{ env.A }}"):                       "bash -e {0}",
		oneJob("container: node:24", "run: npm test | cat"):                                               "sh",
		oneJob("defaults: {run: {shell: 'bash -el {0}'}}", "run: pytest"):                                 "bash -el {0}",
	} {
		p := propose(t, files{ci: text})
		assert.Equal(t, shell != "" && !strings.Contains(text, "shell:"), strings.Contains(strings.Join(p.Notes, ""), "without pipefail"), text)
		require.Contains(t, p.Patch, actionRef, text)
		_, got, _ := strings.Cut(p.Patch, "+          shell: ")
		got, _, _ = strings.Cut(got, "\n")
		assert.Equal(t, shell, got, text)
	}
}

func TestAdviceOnPermissionsNamesTheCallers(t *testing.T) {
	p := propose(t, files{ci: calling(called, ""), called: on("workflow_call", oneJob("permissions: {contents: read}", "run: go test"))})
	assert.Contains(t, strings.Join(p.Notes, "\n"), "Grant it to the calling job in "+ci+" first")
}

func TestARepositorysPinsAreKept(t *testing.T) {
	pin := "@" + strings.Repeat("a", 40) + " # v7.0.1\n"
	p := propose(t, files{ci: oneJob("", "run: go test") + "      - uses: actions/upload-artifact" + pin + "      - uses: actions/checkout" + pin})
	assert.Contains(t, p.Patch, "+      - uses: actions/upload-artifact"+pin)
	assert.Contains(t, p.Files[0].Text, "actions/checkout"+pin)
	assert.Contains(t, p.Notes[len(p.Notes)-1], "Pin "+downloadRef+" and "+actionRef+" too")
}

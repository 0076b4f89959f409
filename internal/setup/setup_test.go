package setup

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/testtool"
)

var update = flag.Bool("update", false, "rewrite the expected patch")

type files = map[string]string

const ci = workflowDir + "/ci.yml"

func treeOf(all files) fstest.MapFS {
	tree := fstest.MapFS{}
	for path, text := range all {
		tree[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func propose(t *testing.T, all files) Proposal {
	t.Helper()
	p, err := Propose(treeOf(all), Options{})
	require.NoError(t, err)
	return p
}

func sample(t testing.TB) string {
	text, err := os.ReadFile("testdata/ci.yml")
	require.NoError(t, err)
	return string(text)
}

// adopt does all that a proposal says in a new repository, has actionlint check it, and returns its folder.
func adopt(t *testing.T, all files) string {
	t.Helper()
	return adoptProposal(t, all, propose(t, all))
}

func adoptProposal(t *testing.T, all files, p Proposal) string {
	t.Helper()
	dir := t.TempDir()
	tree := treeOf(all)
	for _, file := range p.Files {
		tree[file.Path] = &fstest.MapFile{Data: []byte(file.Text)}
	}
	require.NoError(t, os.CopyFS(dir, tree))
	for _, args := range [][]string{{"git", "init", "--quiet"}, {"git", "apply", "--allow-empty"}, {testtool.Need(t, "actionlint"), "-shellcheck=", "-pyflakes="}} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(p.Patch)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	again, err := Propose(os.DirFS(dir), Options{})
	require.NoError(t, err)
	assert.Empty(t, again.Patch)
	assert.NotContains(t, strings.Join(again.Notes, "\n"), "on.workflow_run.workflows")
	return dir
}

var monorepo = files{
	"services/api/go.mod": "", "services/api/internal/tool/go.mod": "", "services/API/go.mod": "", "examples/demo/go.mod": "", "${{ x }}/go.mod": "",
	"my client/pyproject.toml": "[project]\n[project.optional-dependencies]\ndocs = []\ntest = []\n[dependency-groups]\nlint = []\n[tool.x]\ndev = 1\n", "my client/tests/a.py": "",
	"web/package.json": "\uFEFF" + `{"devDependencies": {"vitest": "1"}}`, "web/pnpm-lock.yaml": "", "site/package.json": "{}",
	"Cargo.toml": "", "pom.xml": "",
}

func TestLanguagesAndTheirTestCommands(t *testing.T) {
	names, jobs := detect(treeOf(monorepo), config.Config{Tests: []config.TestCommand{{Path: "services/api", Run: "make api"}}})
	assert.Equal(t, []string{"Go", "Python", "JavaScript", "Rust", "Java"}, names)
	var got []string
	for _, job := range jobs {
		got = append(got, job.ID+": "+strings.Join(append(job.Install, job.Run), "; ")+" in "+job.RunIn)
	}
	assert.Equal(t, []string{
		"go-services-api: go test ./... in services/API",
		"go-services-api-2: make api in .",
		"python-my-client: pip install pytest -e '.[test]'; python -m pytest in my client",
		"javascript-web: npm install --global corepack && corepack enable; pnpm install --frozen-lockfile; pnpm exec vitest run in web",
		"rust: cargo test --workspace --no-fail-fast in .",
	}, got)
}

func TestNewWorkflowsPassActionlint(t *testing.T) {
	for name, all := range map[string]files{
		"empty":    {},
		"monorepo": monorepo,
		"tracking": {config.Path: "tracking-issues: true", "uv.lock": "", "pytest.ini": "", "package.json": `{"scripts": {"test": "jest"}}`},
	} {
		t.Run(name, func(t *testing.T) { adopt(t, all) })
	}
}

func TestOnlyJobsThatRunNoCodeMayWrite(t *testing.T) {
	type permissions = map[string]string
	for _, file := range propose(t, monorepo).Files {
		var w struct {
			Permissions permissions
			Jobs        map[string]struct{ Permissions permissions }
		}
		require.NoError(t, yaml.Unmarshal([]byte(file.Text), &w))
		assert.NotNil(t, w.Permissions, file.Path)
		runsCode := strings.Contains(file.Text, " run: ")
		assert.Equal(t, file.Path == testFile || file.Path == confirmFile, runsCode)
		assert.Equal(t, !runsCode, strings.Contains(file.Text, ": write"), file.Path)
		assert.Equal(t, strings.Count(file.Text, "actions/checkout"), strings.Count(file.Text, "persist-credentials: false"))
		assert.NotContains(t, file.Text, "pull_request_target:")
		assert.NotContains(t, file.Text, "issues: ")
		assert.False(t, file.Path == reportFile && strings.Contains(file.Text, "actions/checkout"))
	}
}

func TestExistingTestStepsGetAPatch(t *testing.T) {
	p := propose(t, files{"go.mod": "", ci: sample(t)})
	if *update {
		require.NoError(t, os.WriteFile("testdata/ci.patch", []byte(p.Patch), 0o644))
	}
	want, err := os.ReadFile("testdata/ci.patch")
	require.NoError(t, err)
	assert.Equal(t, string(want), p.Patch)
	require.Len(t, p.Notes, 2)
	assert.Contains(t, p.Notes[0], "ci.yml:30: job unit is not wrapped here, as on Windows")
	assert.Contains(t, p.Notes[1], "still read from its log")
	require.Len(t, p.Files, 3)
	assert.Contains(t, p.Files[2].Text, `- "C\\+\\+ and Go"`)
}

func TestThePatchAppliesHoweverTheFileWasSaved(t *testing.T) {
	patched := func(text string) string {
		result, err := os.ReadFile(filepath.Join(adopt(t, files{ci: text}), ci))
		require.NoError(t, err)
		return string(result)
	}
	clean := patched(sample(t))
	assert.Equal(t, strings.ReplaceAll(clean, "\n", "\r\n"), patched(strings.ReplaceAll(sample(t), "\n", "\r\n")))
	assert.Equal(t, "\uFEFF"+clean, patched("\uFEFF"+sample(t)))
	assert.Equal(t, clean, patched(strings.TrimSuffix(sample(t), "\n")))
}

func TestTheCallerOfATestWorkflowIsWatched(t *testing.T) {
	p := propose(t, files{
		ci:                        "on: pull_request\njobs:\n  all:\n    uses: ./.github/workflows/test.yml\n",
		workflowDir + "/test.yml": "name: Called\non: {workflow_call: {inputs: {db: {type: string}}}}\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: cargo test\n",
		reportFile:                "on:\n  workflow_run:\n    workflows: [dtplan]\n",
	})
	assert.Contains(t, p.Patch, "leg: ${{ toJSON(inputs) }}")
	assert.Contains(t, p.Patch, "name: dtplan-test-${{ job.check_run_id }}")
	assert.Contains(t, p.Notes, reportFile+`: add ".github/workflows/ci.yml" to on.workflow_run.workflows, or its failures are not posted.`)
}

func TestTestsThatCannotBeTracedArePointedOut(t *testing.T) {
	notes := func(script string) string {
		return strings.Join(propose(t, files{
			"package.json": `{"scripts": {"test": "` + script + `"}}`,
			ci:             "on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm test\n",
		}).Notes, "\n")
	}
	assert.Contains(t, notes("mocha"), "cannot be traced")
	assert.NotContains(t, notes("jest"), "cannot be traced")
}

func TestWhatCountsAsATestCommand(t *testing.T) {
	for _, script := range []string{"go test ./...", "CGO_ENABLED=0 go test", "uv run pytest -q", "npm ci && npm run test:unit", "npx jest", "make -C x unit-test", "make test-race", "make build test", "make test/race", "./scripts/test.sh -v", "cargo +nightly test", "cargo nextest run", "ginkgo -r", "go test -cover -count=1", "hatch run test:cov"} {
		assert.True(t, runsTests(script), script)
	}
	for _, script := range []string{"pip install \\\n  pytest", "# go test", "echo go test", "go test -bench=. ./...", "go test -c", "ginkgo version", "cargo test --no-run", "make latest", "test -f x", "tox -e lint", "pnpm test:types", "yarn test:setupdb", "make -C tests/e2e image", "cp a ./test", "go vet ./test", "hatch run test:typing", "hatch run test:python -m ensurepip --upgrade"} {
		assert.False(t, runsTests(script), script)
	}
}

func FuzzWorkflow(f *testing.F) {
	f.Add(sample(f))
	f.Add("jobs:\r  a:\r    steps:\r      - run: go test\r")
	f.Add("jobs:\n a: &j\n  steps:\n  - &s\n    run: go test\n  - *s\n b: *j\n")
	f.Fuzz(func(t *testing.T, text string) {
		if w, err := parseWorkflow(ci, text); err == nil {
			w.findTests()
			new(Proposal).confirmJobs([]*workflow{w}, false)
			if patch, _ := w.patch(false, nil); patch != "" {
				assert.Contains(t, patch, actionRef)
			}
		}
	})
}

func TestOnlyJobsThatRunNoCodeGetTheModelsKey(t *testing.T) {
	all := files{"go.mod": ""}
	p, err := Propose(treeOf(all), Options{Model: "openai/small:8b", ModelURL: "https://models.example.com/v1"})
	require.NoError(t, err)
	adoptProposal(t, all, p)
	keys := map[string]int{}
	for _, file := range p.Files {
		keys[file.Path] = strings.Count(file.Text, "secrets.")
	}
	assert.Equal(t, map[string]int{planFile: 1, reportFile: 1, testFile: 0, confirmFile: 0}, keys)
}

package action

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/sandbox"
)

// stepVariable makes the test binary a step of a workflow.
const stepVariable = "DTPLAN_TEST_STEP"

// TestMain lets the test binary be a step, or the process that parses.
func TestMain(m *testing.M) {
	if sandbox.IsChild(os.Getenv) || os.Getenv(stepVariable) != "" {
		os.Exit(Main(context.Background(), os.Environ(), os.Stdout))
	}
	os.Exit(m.Run())
}

type files = map[string]string

var (
	readWrite = []string{"contents:read", "pull_requests:write", "actions:write", "issues:write"}
	readOnly  = []string{"contents:read", "pull_requests:read"}
)

// project is a git repository, and the stand-in's copy of it.
type project struct {
	*githubtest.Server
	t      *testing.T
	origin string
	repo   *githubtest.Repo
	pull   *githubtest.Pull
}

// newProject opens a pull request that makes a change to base.
func newProject(t *testing.T, base, change files) *project {
	p := &project{Server: githubtest.New(t), t: t, origin: t.TempDir()}
	p.repo = p.Repo("acme/shop")
	p.repo.Permissions["maintainer"] = "write"
	p.git(p.origin, "init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	p.git(p.origin, "config", "uploadpack.allowAnySHA1InWant", "true")
	p.pull = p.repo.Open(githubtest.Pull{Head: p.commit(change, p.commit(base))})
	return p
}

func (p *project) git(dir string, args ...string) string { return gitIn(p.t, dir, "", args...) }

func gitIn(t *testing.T, dir, input string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(input), cleanEnv()
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "git %v: %s", args, out)
	return strings.TrimSpace(string(out))
}

// cleanEnv keeps a real workflow, which may be running these tests, out of them.
func cleanEnv() []string {
	env := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test",
		"GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_EMAIL=test@example.com"}
	for _, entry := range os.Environ() {
		if !workflowVariable.MatchString(entry) {
			env = append(env, entry)
		}
	}
	return env
}

var workflowVariable = regexp.MustCompile(`^(GITHUB_|INPUT_|RUNNER_|ACTIONS_|GIT_)`)

// commit adds a commit with its parents' files and the changes.
func (p *project) commit(changes files, parents ...string) string {
	commit := githubtest.Commit{Parents: parents, Files: files{}}
	branch := "refs/commits/" + rand.Text()
	stream := "commit " + branch + "\ncommitter test <test@example.com> 1800000000 +0000\ndata 0\n"
	for i, parent := range parents {
		if i == 0 {
			stream += "from " + parent + "\n"
			maps.Copy(commit.Files, p.repo.Commits[parent].Files)
		} else {
			stream += "merge " + parent + "\n"
		}
	}
	maps.Copy(commit.Files, changes)
	var tree strings.Builder
	for path, text := range changes {
		fmt.Fprintf(&tree, "M 100644 inline %s\ndata %d\n%s\n", path, len(text), text)
	}
	gitIn(p.t, p.origin, stream+tree.String(), "fast-import", "--quiet")
	commit.SHA = p.git(p.origin, "rev-parse", branch)
	p.repo.Add(commit)
	return commit.SHA
}

func (p *project) push(changes files) { p.pull.Push(p.commit(changes, p.pull.Head)) }

// checkout does what actions/checkout does by default: it clones the merge commit alone.
func (p *project) checkout() string {
	changes := maps.Clone(p.repo.Commits[p.pull.Head].Files)
	maps.DeleteFunc(changes, func(path, text string) bool { return p.repo.Commits[p.pull.Base].Files[path] == text })
	return p.clone(p.commit(changes, p.repo.Branches["main"], p.pull.Head))
}

func (p *project) clone(commit string) string {
	dir := p.t.TempDir()
	p.git(dir, "init", "--quiet", "--template=")
	p.git(dir, "remote", "add", "origin", "file://"+p.origin)
	p.git(dir, "fetch", "--quiet", "--depth=1", "origin", commit)
	p.git(dir, "checkout", "--quiet", commit)
	return dir
}

func (p *project) said() []githubtest.Comment { return p.pull.Comments(githubtest.ActionsBot) }

func (p *project) only() string {
	p.t.Helper()
	require.Len(p.t, p.said(), 1)
	return p.said()[0].Body
}

// job describes one use of the Action. By default it follows a push to the pull request, and may write.
type job struct {
	event       string
	payload     []byte
	with        map[string]string
	env         []string
	permissions []string
	// workspace is empty for a fresh checkout.
	workspace string
	ctx       context.Context
	// onWait runs in place of each pause.
	onWait func()
}

type finished struct {
	status       int
	log, summary string
	outputs      map[string]string
}

// environment returns the variables that the runner would set, with its files in temp.
func (p *project) environment(j job, temp string) []string {
	if j.event == "" {
		j.event, j.payload = "pull_request", p.pull.Event("synchronize")
	}
	if j.permissions == nil {
		j.permissions = readWrite
	}
	if j.workspace == "" {
		j.workspace = p.checkout()
	}
	write(p.t, temp, files{"event.json": string(j.payload), "outputs": "", "summary": ""})
	env := append(cleanEnv(), "GITHUB_EVENT_NAME="+j.event, "GITHUB_EVENT_PATH="+filepath.Join(temp, "event.json"),
		"GITHUB_OUTPUT="+filepath.Join(temp, "outputs"), "GITHUB_STEP_SUMMARY="+filepath.Join(temp, "summary"), "RUNNER_TEMP="+temp,
		"GITHUB_WORKSPACE="+j.workspace, "GITHUB_REPOSITORY=acme/shop", "GITHUB_API_URL="+p.URL, "GITHUB_SERVER_URL=https://github.test",
		"GITHUB_WORKFLOW_REF=acme/shop/.github/workflows/ci.yml@refs/pull/1/merge", "GITHUB_JOB=test", "GITHUB_RUN_ID=7", "INPUT_GITHUB-TOKEN="+p.Token(githubtest.ActionsBot, j.permissions...))
	for name, value := range j.with {
		env = append(env, "INPUT_"+strings.ToUpper(name)+"="+value)
	}
	return append(env, j.env...)
}

func (p *project) run(j job) finished {
	p.t.Helper()
	if j.ctx == nil {
		j.ctx = p.t.Context()
	}
	temp := p.t.TempDir()
	var log bytes.Buffer
	done := finished{outputs: map[string]string{}}
	noPauses := github.Options{Wait: func(context.Context, time.Duration) error {
		if j.onWait != nil {
			j.onWait()
		}
		return nil
	}}
	done.status = run(j.ctx, newWorkflow(p.environment(j, temp), &log), noPauses)
	done.log, done.summary = log.String(), read(p.t, filepath.Join(temp, "summary"))
	for line := range strings.Lines(read(p.t, filepath.Join(temp, "outputs"))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		done.outputs[name] = value
	}
	return done
}

// obeyed returns the lines of a log that the runner would take for commands.
func obeyed(log string) (commands []string) {
	resume := ""
	for _, line := range strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' }) {
		token, stops := strings.CutPrefix(line, "::stop-commands::")
		switch {
		case resume != "":
			if line == resume {
				resume = ""
			}
		case stops:
			resume = "::" + token + "::"
		case strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##["):
			commands = append(commands, line)
		}
	}
	return commands
}

func (f finished) commands() string { return strings.Join(obeyed(f.log), "\n") }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func write(t *testing.T, dir string, all files) {
	t.Helper()
	for path, text := range all {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o644))
	}
}

const safeHub = `package hub

import "sync"

// Hub fans messages out. A slow subscriber never blocks the others.
type Hub struct {
	mu   sync.Mutex
	subs []chan string
}

func (h *Hub) Publish(message string) {
	h.mu.Lock()
	subs := h.subs
	h.mu.Unlock()
	for _, sub := range subs {
		sub <- message
	}
}
`

var (
	hub      = files{"go.mod": "module example.com/shop\n\ngo 1.24\n", "hub/hub.go": safeHub}
	riskyHub = files{"hub/hub.go": strings.Replace(safeHub, "\th.mu.Unlock()", "\tdefer h.mu.Unlock()", 1)}
)

const (
	greenTest = "package shop\n\nimport \"testing\"\n\nvar level int\n\nfunc TestVerbose(t *testing.T) {\n}\n\n" +
		"func TestQuiet(t *testing.T) {\n\tif level != 0 {\n\t\tt.Fatalf(\"want 0, got %d\", level)\n\t}\n}\n"
	// replay stands in for a test command where no trace is wanted, and costs no compilation.
	replay = `printf -- '--- FAIL: TestQuiet (0.00s)\n    shop_test.go:13: want 0, got 3\nFAIL\nFAIL\texample.com/shop\t0.004s\nFAIL\n'; exit 3`
)

var (
	shop         = files{"go.mod": hub["go.mod"], "shop_test.go": greenTest}
	pollutedShop = files{"shop_test.go": strings.Replace(greenTest, "(t *testing.T) {\n}", "(t *testing.T) {\n\tlevel = 3\n}", 1)}
)

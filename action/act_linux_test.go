package action

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/setup"
	"github.com/org/dtplan-action/internal/testtool"
)

const insideVariable = "DTPLAN_TEST_NAMESPACE"

// isolated runs the test again where there is no network but loopback, and reports whether this is that run.
// act looks up the machine's outbound address whenever it starts.
func isolated(t *testing.T) bool {
	if os.Getenv(insideVariable) != "" {
		require.NoError(t, exec.Command("ip", "link", "set", "lo", "up").Run())
		interfaces, err := net.Interfaces()
		require.NoError(t, err)
		for _, each := range interfaces {
			require.False(t, each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0, "%s is up", each.Name)
		}
		return true
	}
	testtool.Need(t, "act")
	testtool.Need(t, "ip")
	unshare := []string{"unshare", "--net"}
	if os.Getuid() != 0 {
		unshare = append(unshare, "--map-root-user")
	}
	if exec.Command(unshare[0], append(unshare[1:], "true")...).Run() != nil {
		testtool.Missing(t, "the right to make a network namespace")
	}
	// Modules cannot be fetched from in there.
	require.NoError(t, exec.Command("go", "list", "-deps", "../cmd/dtplan").Run())
	again := exec.Command(unshare[0], append(unshare[1:], os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")...)
	again.Env = append(os.Environ(), insideVariable+"=1")
	out, err := again.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS: "+t.Name())
	return false
}

// act runs a job of these steps on a push to the pull request. They find the Action at ./.action.
func (p *project) act(steps string) (log string, green bool) {
	t, dir, workspace := p.t, p.t.TempDir(), p.checkout()
	// The link leads run.sh to the real source, whose packages are in the build cache.
	scripts, err := filepath.Abs(".")
	require.NoError(t, err)
	write(t, workspace, files{".action/action.yml": read(t, "../action.yml")})
	require.NoError(t, os.Symlink(scripts, filepath.Join(workspace, ".action/action")))
	write(t, dir, files{"ci.yml": `name: CI
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        db: [postgres]
    steps:
      - run: cp -a "$CHECKOUT/." .
` + steps})
	return p.actOn(dir, "pull_request", p.pull.Event("synchronize"), "-W", "ci.yml", "--env", "CHECKOUT="+workspace)
}

// actOn runs the workflows of a folder on an event.
func (p *project) actOn(dir, event string, payload []byte, args ...string) (log string, green bool) {
	t, state := p.t, p.t.TempDir()
	write(t, state, files{"event.json": string(payload)})
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOENV").Output()
	require.NoError(t, err)
	goPaths := strings.Split(string(goEnv), "\n")
	cmd := exec.Command("act", event, "-e", filepath.Join(state, "event.json"), "-P", "ubuntu-latest=-self-hosted", "--no-cache-server",
		"--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1", "--container-daemon-socket", "-", "--action-offline-mode",
		"-s", "GITHUB_TOKEN="+p.Token(githubtest.ActionsBot, readWrite...),
		"--env", "GITHUB_API_URL="+p.URL, "--env", "GITHUB_SERVER_URL=https://github.test", "--env", "GITHUB_REPOSITORY=acme/shop")
	cmd.Args, cmd.Dir = append(cmd.Args, args...), dir
	cmd.Env = append(cleanEnv(), "ACT_DISABLE_VERSION_CHECK=1", "XDG_CACHE_HOME="+state, "XDG_CONFIG_HOME="+state, "XDG_STATE_HOME="+state,
		"GOCACHE="+goPaths[0], "GOMODCACHE="+goPaths[1], "GOENV="+goPaths[2], "GOPROXY=off")
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

func TestActionYMLUnderAct(t *testing.T) {
	t.Parallel()
	if !isolated(t) {
		return
	}
	t.Run("two pushes leave one comment", func(t *testing.T) {
		const steps = `      - id: dtplan
        uses: ./.action
      - run: echo "quiet=${{ steps.dtplan.outputs.quiet }} at ${{ steps.dtplan.outputs.comment-url }} changed=[$(git status --porcelain -- . ':!.action')]"
`
		p := newProject(t, hub, riskyHub)
		log, green := p.act(steps)
		require.True(t, green, log)
		require.Len(t, p.said(), 1, log)
		assert.Contains(t, log, "Building dtplan from source")
		assert.Contains(t, log, "quiet=false at "+p.said()[0].URL()+" changed=[]")

		p.push(files{"hub/hub.go": "// Package hub is new.\n" + riskyHub["hub/hub.go"]})
		log, green = p.act(steps)
		require.True(t, green, log)
		assert.Contains(t, p.only(), "/blob/"+p.pull.Head+"/hub/hub.go#L17")
	})
	t.Run("a red job stays red", func(t *testing.T) {
		p := newProject(t, shop, pollutedShop)
		log, green := p.act(`      - id: dtplan
        uses: ./.action
        with:
          run: go test -vet=off ./... 2>&1 | tee test.log
          budget: 1h
      - if: failure()
        id: followed
        uses: ./.action
        with:
          from: test.log
          budget: 0
      - if: failure()
        run: echo "wrapped=${{ steps.dtplan.outcome }} followed=${{ steps.followed.outcome }} verdict=${{ steps.dtplan.outputs.verdict }}"
`)
		assert.False(t, green, log)
		assert.Contains(t, log, "wrapped=failure followed=success verdict=flaky")
		assert.Equal(t, 1, strings.Count(log, "Building dtplan from source"))
		assert.Contains(t, p.only(), "`TestQuiet` is flaky: `TestVerbose`")
		assert.Contains(t, p.only(), "Failed in `test (postgres)`.")
	})
}

// standIns do the work of the other actions that "dtplan init" names. Artifacts are folders in $ARTIFACTS.
var standIns = map[string]string{
	"actions/checkout@v7":          `cp -a "$CHECKOUT/." .`,
	"actions/setup-go@v6":          `env >"$ARTIFACTS/set-up.env"`,
	"actions/upload-artifact@v7":   `mkdir "$ARTIFACTS/${{ inputs.name }}" && cp "${{ inputs.path }}" "$ARTIFACTS/${{ inputs.name }}"`,
	"actions/download-artifact@v8": `cp -r "$ARTIFACTS/${{ inputs.name }}" "${{ inputs.path }}"`,
}

func TestTheWorkflowsOfInitPlanConfirmAndLeaveOneComment(t *testing.T) {
	r := newRelease(t)
	if !isolated(t) {
		return
	}
	p, server, artifacts := newProject(t, pages, dropsAPage), pagesModel(t, 0.9), t.TempDir()
	dir := p.clone(p.pull.Base)
	proposal, err := setup.Propose(os.DirFS(dir), setup.Options{Model: "anthropic/large", ModelURL: server.URL})
	require.NoError(t, err)
	for _, file := range proposal.Files {
		// On a busy machine, the default budget would make this a timed test.
		write(t, dir, files{file.Path: strings.Replace(file.Text, "mode: confirm\n", "mode: confirm\n          budget: 1h\n", 1)})
	}

	// The release's binary is this one, which saves each job a build.
	self, err := os.Executable()
	require.NoError(t, err)
	r.pack(archiveName, fmt.Sprintf("%s=1 exec %q", stepVariable, self))
	r.publish()
	write(t, r.action, files{"action.yml": read(t, "../action.yml")})
	args := []string{"-s", "DTPLAN_MODEL_KEY=" + modelKey, "--env", "CHECKOUT=" + p.checkout(), "--env", "ARTIFACTS=" + artifacts,
		"--no-skip-checkout", "--local-repository", "org/dtplan-action@v1=" + r.action}
	for name, script := range standIns {
		action := t.TempDir()
		write(t, action, files{"action.yml": "inputs: {name: {}, path: {}}\nruns:\n  using: composite\n  steps:\n    - shell: bash\n      run: " + script + "\n"})
		args = append(args, "--local-repository", name+"="+action)
	}

	log, green := p.actOn(dir, "pull_request", p.pull.Event("opened"), append(args, "-W", ".github/workflows/dtplan.yml")...)
	require.True(t, green, log)
	assert.Contains(t, p.only(), "Proposed by a model, and not run.", log)
	require.Len(t, server.Requests(), 1)
	assert.Equal(t, modelKey, server.Requests()[0].Key)
	assert.NotContains(t, read(t, filepath.Join(artifacts, "set-up.env")), modelKey)

	run := p.pull.Run("success")
	uploaded, _ := filepath.Glob(filepath.Join(artifacts, "*", "*"))
	require.Len(t, uploaded, 3, "the answer, the plan and the result: %s", log)
	for _, file := range uploaded {
		assert.NotContains(t, read(t, file), modelKey)
		run.Upload(filepath.Base(filepath.Dir(file)), files{filepath.Base(file): read(t, file)})
	}
	log, green = p.actOn(dir, "workflow_run", run.Event(), append(args, "-W", ".github/workflows/dtplan-report.yml")...)
	require.True(t, green, log)
	assert.Regexp(t, "(?s)1 defect reproduced.*`TestLastPage` fails 3 of 3.*func TestLastPage.*```diff", p.only(), log)
	require.Len(t, p.pull.ReviewComments(), 1)
	assert.Contains(t, p.pull.ReviewComments()[0].Body, "```suggestion\n\treturn (n + size - 1) / size\n```")
	assert.Len(t, server.Requests(), 1)
}

package action

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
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
	write(t, dir, files{"event.json": string(p.pull.Event("synchronize")), "ci.yml": `name: CI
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
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOENV").Output()
	require.NoError(t, err)
	goPaths := strings.Split(string(goEnv), "\n")
	cmd := exec.Command("act", "pull_request", "-W", "ci.yml", "-e", "event.json", "-P", "ubuntu-latest=-self-hosted", "--no-cache-server",
		"--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1", "--container-daemon-socket", "-", "--action-offline-mode",
		"-s", "GITHUB_TOKEN="+p.Token(githubtest.ActionsBot, readWrite...),
		"--env", "GITHUB_API_URL="+p.URL, "--env", "GITHUB_SERVER_URL=https://github.test", "--env", "GITHUB_REPOSITORY=acme/shop", "--env", "CHECKOUT="+workspace)
	cmd.Dir = dir
	cmd.Env = append(cleanEnv(), "ACT_DISABLE_VERSION_CHECK=1", "XDG_CACHE_HOME="+dir, "XDG_CONFIG_HOME="+dir, "XDG_STATE_HOME="+dir,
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

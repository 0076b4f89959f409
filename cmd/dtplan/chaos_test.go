//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/chaos/toxitest"
	"github.com/org/dtplan-action/internal/proc"
)

// injectedRun starts a run of a quarter of an hour, and returns once its fault is on.
func injectedRun(t *testing.T, server *toxitest.Server) (cmd *exec.Cmd, progress string, rest io.ReadCloser) {
	var plan bytes.Buffer
	require.Zero(t, run(t.Context(), []string{"chaos", "design", "--target=checkout", "--hypothesis=error_rate < 1%", "--attack=latency",
		"--magnitude=10ms", "--abort-if=error_rate > 5%"}, &console{stdout: &plan, stderr: os.Stderr}))
	cmd = exec.CommandContext(t.Context(), "dtplan", "chaos", "run", "-", "--toxiproxy", server.URL, "--proxy=payment",
		"--command=error_rate=echo 0", "--interval=50ms", "--timeout=1m")
	cmd.Dir, cmd.Stdin, cmd.Env = t.TempDir(), &plan, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	rest, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	for lines := bufio.NewScanner(rest); !strings.Contains(progress, "injected") && lines.Scan(); {
		progress += lines.Text() + "\n"
	}
	require.Len(t, server.Toxics(), 1, progress)
	return cmd, progress, rest
}

func TestChaosRunRollsBackOnASignal(t *testing.T) {
	t.Parallel()
	server := toxitest.Start(t)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGTSTP} {
		cmd, _, progress := injectedRun(t, server)
		// As when a terminal goes away, nobody reads the progress any more.
		require.NoError(t, progress.Close())
		require.NoError(t, cmd.Process.Signal(signal))
		assert.EqualError(t, cmd.Wait(), "exit status 1")
		assert.Empty(t, server.Toxics(), signal)
	}
}

func TestTheFaultOfAKilledRunIsRemoved(t *testing.T) {
	t.Parallel()
	server := toxitest.Start(t)
	killed, _, _ := injectedRun(t, server)
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	assert.Eventually(t, func() bool { return len(server.Toxics()) == 0 }, time.Minute, 10*time.Millisecond)
}

func TestChaosRunRemovesWhatALostMachineLeft(t *testing.T) {
	t.Parallel()
	server := toxitest.Start(t)
	const left = "dtplan-checkout-latency-until-1"
	_, err := server.Proxy.Toxics.AddToxicJson(strings.NewReader(`{"name":"` + left + `","type":"latency"}`))
	require.NoError(t, err)
	next, progress, _ := injectedRun(t, server)
	assert.Contains(t, progress, "Removed "+left)
	require.NoError(t, next.Process.Signal(syscall.SIGTERM))
	require.Error(t, next.Wait())
	assert.Empty(t, server.Toxics())
}

func TestChaosExampleHolds(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	// These limits hold on the busiest machine.
	cmd := exec.Command("../../examples/chaos/run.sh", "--hypothesis=p99 < 20s when payment slows", "--abort-if=p99 > 30s OR error_rate > +1pp", "--traffic-share=100%")
	cmd.Env = append(os.Environ(), "OUT="+out, "DTPLAN=dtplan")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	postmortem, err := os.ReadFile(filepath.Join(out, "postmortem.md"))
	require.NoError(t, err)
	assert.Regexp(t, `(?s)Outcome: held.*Landed.*Rolled back.*Recovered.*Chart of`, string(postmortem))
}

func TestTheScheduledWorkflowFailsAndWritesUpAnAbortedRun(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../../examples/chaos/scheduled.yml")
	require.NoError(t, err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ ID, Run string } }
	}
	require.NoError(t, yaml.Unmarshal(text, &workflow))
	server, dir := toxitest.Start(t), t.TempDir()
	var plan bytes.Buffer
	require.Zero(t, run(t.Context(), []string{"chaos", "design", "--target=checkout", "--hypothesis=no more than 1% of requests fail", "--attack=dependency-failure",
		"--traffic-share=1", "--duration-min=1", "--abort-if=error_rate > 50%", "--format=markdown"}, &console{stdout: &plan, stderr: os.Stderr}))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "chaos"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "chaos/plan.md"), plan.Bytes(), 0o644))
	statuses := map[string]int{}
	for _, step := range workflow.Jobs["experiment"].Steps {
		if step.ID != "" {
			result, err := proc.Run(t.Context(), proc.Command{Args: proc.Shell(strings.Replace(step.Run, "--probe", "--timeout=1m --probe", 1)), Dir: dir,
				Env: append(os.Environ(), "TOXIPROXY_URL="+server.URL, "PROBE_URL=http://{proxy}/", "GITHUB_STEP_SUMMARY=summary.md")})
			require.NoError(t, err)
			t.Logf("%s", result.Output)
			statuses[step.ID] = result.Status
		}
	}
	assert.Equal(t, map[string]int{"run": exitNo, "postmortem": 0}, statuses)
	assert.Empty(t, server.Toxics())
	summary, err := os.ReadFile(filepath.Join(dir, "summary.md"))
	require.NoError(t, err)
	assert.Regexp(t, `(?s)Outcome: aborted.*No\. At .*error.?_rate was`, string(summary))
}

func TestChaosDesignAsksForWhatIsMissing(t *testing.T) {
	var asked bytes.Buffer
	request := chaos.Request{Target: "checkout"}
	askForMissing(&console{stdin: strings.NewReader("p99 < 1s\nlag\nlatency\n200 ms\nnone\np99 > 2s\n"), stderr: &asked}, &request)
	assert.Equal(t, chaos.Request{Target: "checkout", Hypothesis: "p99 < 1s", Attack: "latency", Magnitude: "200 ms", AbortIf: "p99 > 2s"}, request)
	assert.Regexp(t, `(?s)^What should stay true.*unknown attack "lag".*no abort criteria`, asked.String())
}

package golang_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang"
	"github.com/org/dtplan-action/internal/runner/runnertest"
	"github.com/org/dtplan-action/internal/trace"
)

// timingFixture returns a module whose dependency is in a module cache, and the environment that has that cache.
func timingFixture(t *testing.T) (dir string, files map[string]string, env []string) {
	dir, files = extract(t, "timing.txtar")
	const module = "module example.com/courier\n"
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	file, err := packer.Create("example.com/courier@v1.0.0/courier.go")
	require.NoError(t, err)
	_, err = file.Write([]byte(files["_courier/courier.go"]))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	proxy := t.TempDir()
	versions := filepath.Join(proxy, "example.com/courier/@v")
	require.NoError(t, os.MkdirAll(versions, 0o700))
	for name, text := range map[string]string{"v1.0.0.zip": archive.String(), "v1.0.0.mod": module, "v1.0.0.info": `{"Version":"v1.0.0"}`} {
		require.NoError(t, os.WriteFile(filepath.Join(versions, name), []byte(text), 0o600))
	}
	env = append(os.Environ(), "GOPROXY=file://"+proxy, "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOMODCACHE="+t.TempDir())
	download := exec.Command("go", "mod", "download", "example.com/courier")
	download.Dir, download.Env = dir, env
	output, err := download.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return dir, contents(t, dir), env
}

func TestTracesInterleavings(t *testing.T) {
	t.Parallel()
	dir, files, env := timingFixture(t)
	flakes := []struct{ test, message, cause, says, patch string }{
		{"TestReceipt", "no receipt", report.CauseInterleaving, "what `shop.Till.Ring.func1` has yet to do", "; till.Receipts() != 1 && time.Now()"},
		{"TestOneChime", "chimed again", report.CauseInterleaving, "when `shop.TestOneChime.func1` gets to", ""},
		{"TestShutterIsStillUp", "shut already", report.CauseInterleaving, "before the test gets past", ""},
		{"TestLastOrder", "not served", report.CauseInterleaving, "which case a `select` takes", ""},
		{"TestParcel", "not logged", report.CauseInterleaving, "`example.com/courier@v1.0.0/courier.go:11`", "; !van.Logged() && time.Now()"},
		{"TestQuickSale", "too slow", report.CauseTimeout, "misses its deadline", ""},
	}
	var log strings.Builder
	for _, f := range flakes {
		before, _, _ := strings.Cut(files["till_test.go"], f.message)
		fmt.Fprintf(&log, "--- FAIL: %s (0.00s)\n    till_test.go:%d: %s\nFAIL\texample.com/shop\t0.1s\n", f.test, 1+strings.Count(before, "\n"), f.message)
	}
	pauses := golang.Runner
	pauses.Abilities = []runner.Ability{runner.CanDelay, runner.CanHold, runner.CanForeign, runner.CanSelect}
	got, err := trace.Run(t.Context(), trace.Request{Dir: dir, Env: env, Budget: time.Hour, Runners: []runner.Runner{pauses}, Logs: []trace.Log{{Data: []byte(log.String())}}})
	require.NoError(t, err)
	require.Len(t, got.Results, len(flakes))
	for i, f := range flakes {
		t.Run(f.test, func(t *testing.T) {
			result := got.Results[i]
			require.Equal(t, f.cause, result.Cause, "%+v", result)
			assert.True(t, result.Proven && result.ReproChecked, "%+v", result)
			assert.Contains(t, result.Summary, f.says)
			assert.Equal(t, markedRoot(files, f.test), result.Root)
			assert.Equal(t, f.patch != "", result.Fix.Verified, result.Fix.Blocker)
			assert.Contains(t, result.Fix.Patch, f.patch)
		})
	}
	assert.Equal(t, files, contents(t, dir), "the user's files are as they were")
}

func TestPausesBreakNoSoundTestAndHideNoRace(t *testing.T) {
	t.Parallel()
	dir, _, env := timingFixture(t)
	suite, err := golang.Runner.Open(t.Context(), runnertest.InCopy(t, runner.Target{Root: dir, Dir: dir, Env: env, Package: "example.com/shop",
		Command: []string{"go", "test", "-race", "."}}))
	require.NoError(t, err)
	for test, want := range map[string]string{"TestPollsForTheReceipt": "", "TestWaitsInABubble": "", "TestRacesUnderPauses": runner.KindRace} {
		watched, err := suite.Run(t.Context(), runner.Conditions{Tests: []string{test}, Steps: true})
		require.NoError(t, err)
		byThread := map[string][]runner.Hold{}
		for _, step := range watched.Steps {
			if hold := (runner.Hold{Place: step.Place, Thread: step.Thread, For: 5 * time.Millisecond}); !slices.Contains(byThread[step.Thread], hold) {
				byThread[step.Thread] = append(byThread[step.Thread], hold)
			}
		}
		require.Len(t, byThread, 2, test)
		for thread, holds := range byThread {
			outcome, err := suite.Run(t.Context(), runner.Conditions{Tests: []string{test}, Holds: holds})
			require.NoError(t, err)
			assert.Positive(t, outcome.Held)
			assert.Equal(t, want, outcome.Results[0].Kind, "%s with %q held: %s", test, thread, outcome.Results[0].Message)
		}
	}
}

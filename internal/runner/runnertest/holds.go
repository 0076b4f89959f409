package runnertest

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// StaysSound holds each thread of a test in turn, at all its steps, and wants the test to pass.
func StaysSound(t *testing.T, suite runner.Suite, test string, threads ...string) {
	t.Helper()
	result, watched := Last(t, suite, runner.Conditions{Tests: []string{test}, Steps: true})
	require.Equal(t, runner.Passed, result.Status, "%s: %s", test, result.Message)
	holds := map[string][]runner.Hold{}
	for _, step := range watched.Steps {
		holds[step.Thread] = append(holds[step.Thread], runner.Hold{Place: step.Place, Thread: step.Thread, For: 15 * time.Millisecond})
	}
	for _, thread := range append(slices.Clone(threads), runner.TestThread) {
		require.Contains(t, holds, thread, test)
		result, held := Last(t, suite, runner.Conditions{Tests: []string{test}, Holds: holds[thread]})
		require.Equal(t, runner.Passed, result.Status, "%s with %q held: %s", test, thread, result.Message)
		require.Positive(t, held.Held, test)
	}
}

// ReadsEarly wants a hold to fail a test, and a wait before the read to mend that. It returns the patch for the read.
func ReadsEarly(t *testing.T, suite runner.Suite, test string, hold runner.Hold, read report.Place) runner.Patch {
	t.Helper()
	failed, _ := Last(t, suite, runner.Conditions{Tests: []string{test}, Holds: []runner.Hold{hold}})
	require.Equal(t, runner.Failed, failed.Status, test)
	waited, _ := Last(t, suite, runner.Conditions{Tests: []string{test}, Holds: []runner.Hold{hold, {Place: read, For: 3 * hold.For, Waits: true}}})
	require.Equal(t, runner.Passed, waited.Status, "%s: %s", test, waited.Message)
	patches, blocker := suite.Patches(t.Context(), runner.Diagnosis{Test: test, Cause: report.CauseInterleaving, Failure: failed.Failure,
		Sites: []runner.Site{{Kind: runner.SiteRead, Place: read}}})
	require.NotEmpty(t, patches, blocker)
	return patches[0]
}

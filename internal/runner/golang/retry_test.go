package golang

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/internal/runner"
)

func TestFailureInAGreenRunIsAFlakeOnlyIfItWasRunAgain(t *testing.T) {
	const failed = "--- FAIL: TestA (0.00s)\n    a_test.go:4: red\nFAIL\nFAIL\texample.com/a\t0.1s\n"
	args := []string{"go", "test", "./..."}
	flakes := func(log string, calls ...runner.Call) int {
		symptoms, _ := retried(t.Context(), runner.Target{Calls: calls}, log)
		return len(symptoms)
	}
	assert.Equal(t, 1, flakes(failed+"DONE 2 runs, 3 tests, 1 failure in 0.2s\n"))
	assert.Equal(t, 1, flakes(failed, runner.Call{Args: args, Failed: true}, runner.Call{Args: args}))
	assert.Zero(t, flakes(failed, runner.Call{Args: args, Failed: true}), "its status was only ignored")
	assert.Zero(t, flakes(failed, runner.Call{Args: args}), "a test only printed it")
}

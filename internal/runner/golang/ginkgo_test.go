package golang_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang"
	"github.com/org/dtplan-action/internal/trace"
)

func TestGinkgo(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "ginkgo"))))
	files := contents(t, dir)
	run := func(t *testing.T, test string, logs []trace.Log, command ...string) *report.Trace {
		// The other conditions would each have Ginkgo and all that it imports compiled again.
		tests, specs := golang.Runner, golang.Ginkgo
		specs.Abilities = []runner.Ability{runner.CanOrder, runner.CanWatch, runner.CanReset, runner.CanRewind}
		tests.Abilities = []runner.Ability{runner.CanOrder, runner.CanRepeat}
		got, err := trace.Run(t.Context(), trace.Request{Dir: dir, Budget: time.Hour, Test: test, Logs: logs, Runners: []runner.Runner{tests, specs},
			Command: append([]string{"go", "test", "-vet=off", "./stock"}, command...)})
		require.NoError(t, err)
		require.NotEmpty(t, got.Results, "%+v", got)
		return got
	}

	t.Run("specs that others pollute", func(t *testing.T) {
		recorded, err := txtar.ParseFile(filepath.Join("testdata", "ginkgo.txtar"))
		require.NoError(t, err)
		got := run(t, "", []trace.Log{{Name: "junit.xml", Data: recorded.Files[len(recorded.Files)-1].Data}}, "-ginkgo.skip", "weighed")
		require.Len(t, got.Results, 2)
		byCause := map[string]report.TraceResult{}
		for _, result := range got.Results {
			require.True(t, result.Proven && result.ReproChecked, "%+v", result)
			assert.Contains(t, result.Repro, "-ginkgo.seed=")
			byCause[result.Polluters[0]] = result
		}
		label, shelf := byCause["an export is in pounds"], byCause["a shelf takes a box"]
		assert.Equal(t, "wrong unit", label.Symptom.Message)
		assert.Equal(t, markedRoot(files, "a label names the unit (kg)"), label.Root)
		assert.True(t, label.Fix.Verified, label.Fix.Blocker)
		assert.Contains(t, label.Fix.Patch, "DeferCleanup(func() { unit = oldUnit })")
		assert.Equal(t, "panic: not empty", shelf.Symptom.Message)
		assert.Equal(t, []string{"Describe.boxes"}, shelf.State)
		assert.Equal(t, markedRoot(files, "a shelf starts empty"), shelf.Root)
	})
	t.Run("a retry that passes", func(t *testing.T) {
		got := run(t, "", nil, "-v", "-ginkgo.focus=weighed")
		assert.Zero(t, got.ExitStatus)
		result := got.Results[0]
		assert.Equal(t, []string{"is weighed", report.VerdictFlaky}, []string{result.Test, result.Verdict})
		assert.True(t, result.ReproChecked && !result.Proven, "%+v", result)
		assert.Contains(t, result.Repro, "-ginkgo.flake-attempts=1")
	})
	for _, healthy := range []string{"a delivery is then unpacked", "TestStock"} {
		t.Run("a hunt in "+healthy, func(t *testing.T) {
			result := run(t, healthy, nil, "-ginkgo.focus=delivery").Results[0]
			assert.Equal(t, report.VerdictNotReproduced, result.Verdict, "%+v", result)
		})
	}
	assert.Equal(t, files, contents(t, dir), "the user's files are as they were")
}

package confirm_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/confirm"
	"github.com/org/dtplan-action/internal/report"
)

const benchTest = `package pool

import (
	"testing"
	"time"
)

func TestOdd%[1]d(t *testing.T) {
	if time.Sleep(300 * time.Millisecond); Half(1) != 1 {
		t.Error("rounded down")
	}
}

func TestEven%[1]d(t *testing.T) {
	if time.Sleep(300 * time.Millisecond); Half(2) != 1 {
		t.Error("not half")
	}
}
`

// BenchmarkThreeHypotheses compares confirming with one build plus twice the time of the same runs, made directly:
// for each hypothesis, its control once and its test three times.
func BenchmarkThreeHypotheses(b *testing.B) {
	plan, tests := new(report.Plan), map[string]string{}
	for i := range 3 {
		id, file := fmt.Sprint("H", i), fmt.Sprintf("half%d_test.go", i)
		tests[file] = fmt.Sprintf(benchTest, i)
		plan.Hypotheses = append(plan.Hypotheses, report.Hypothesis{ID: id, Evidence: []report.Evidence{{File: "pool.go", Line: 3}}})
		plan.Scenarios = append(plan.Scenarios, report.Scenario{
			Hypotheses: []string{id}, TargetFile: file, Skeleton: tests[file], Test: fmt.Sprint("TestOdd", i), Control: fmt.Sprint("TestEven", i),
		})
	}
	checkout := func(more map[string]string) string {
		dir := b.TempDir()
		for _, files := range []map[string]string{more, {"go.mod": "module pool\n\ngo 1.24\n", "pool.go": "package pool\n\nfunc Half(n int) int { return n / 2 }\n"}} {
			for name, text := range files {
				require.NoError(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
			}
		}
		return dir
	}
	timed := func(dir string, args ...string) time.Duration {
		command, started := exec.Command(args[0], args[1:]...), time.Now()
		command.Dir = dir
		_ = command.Run() // The tests are meant to fail.
		return time.Since(started)
	}
	confirming := func() time.Duration {
		dir := checkout(nil)
		started := time.Now()
		result, err := confirm.Run(b.Context(), confirm.Request{Plan: plan, Root: dir, Head: os.DirFS(dir), Budget: time.Hour})
		require.NoError(b, err)
		require.Len(b, result.Defects(), 3)
		return time.Since(started)
	}
	// Neither side is to pay for the standard library.
	confirming()
	timed(checkout(tests), "go", "test", "-c")
	var took, allowed time.Duration
	for b.Loop() {
		dir := checkout(tests)
		allowed += timed(dir, "go", "test", "-c", "-vet=off")
		require.FileExists(b, filepath.Join(dir, "pool.test"))
		for _, s := range plan.Scenarios {
			for _, name := range []string{s.Control, s.Test, s.Test, s.Test} {
				allowed += 2 * timed(dir, "./pool.test", "-test.run", name)
			}
		}
		took += confirming()
	}
	b.ReportMetric(float64(took)/float64(allowed), "of-allowed")
	require.LessOrEqual(b, took, allowed)
}

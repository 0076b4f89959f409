package cargo_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/all"
	"github.com/org/dtplan-action/internal/runner/cargo"
	"github.com/org/dtplan-action/internal/runner/runnertest"
	"github.com/org/dtplan-action/internal/testtool"
)

func withCargo(t *testing.T, p *runnertest.Project) *runnertest.Project {
	testtool.Need(t, "cargo")
	p.Env = append(p.Env, "CARGO_NET_OFFLINE=true", "CARGO_TARGET_DIR="+t.TempDir(), "CARGO_PROFILE_DEV_DEBUG=0")
	p.Shell(t, "cargo generate-lockfile")
	return p
}

func TestTraces(t *testing.T) {
	t.Parallel()
	runnertest.Each(t, "testdata/traces/*.txtar", func(t *testing.T, p *runnertest.Project) { withCargo(t, p).Trace(t) })
}

func TestLogs(t *testing.T) {
	t.Parallel()
	runnertest.Each(t, "testdata/logs/*.txtar", func(t *testing.T, p *runnertest.Project) { withCargo(t, p).Read(t, all.Runners) })
}

func TestConditions(t *testing.T) {
	t.Parallel()
	suite := withCargo(t, runnertest.Unpack(t, "testdata/conditions.txtar")).Open(t, cargo.Runner, "demo", nil)
	run := func(c runner.Conditions, tests ...string) runner.Outcome {
		c.Tests = tests
		outcome, err := suite.Run(t.Context(), c)
		require.NoError(t, err)
		return outcome
	}
	var none runner.Conditions

	require.Empty(t, run(none, "missing").Results, "a name that matches nothing is not run")
	require.Equal(t, runner.Skipped, run(none, "ignored").Results[0].Status)
	require.Equal(t, runner.Passed, run(none, "should_panic").Results[0].Status)
	exited := run(none, "exits", "should_panic").Results
	require.Len(t, exited, 1, "later tests are not run")
	require.Equal(t, runner.KindExit, exited[0].Kind)

	twice := run(runner.Conditions{Watch: true}, "counts", "counts")
	require.Equal(t, runner.Failed, twice.Results[1].Status)
	require.Len(t, twice.Changes, 1)
	require.Equal(t, "demo::NAMES", twice.Changes[0].Name)
	require.Equal(t, 7, twice.Changes[0].Place.Line)
	require.Equal(t, runner.Passed, run(runner.Conditions{Reset: []string{"demo::NAMES"}}, "counts", "counts").Results[1].Status)

	patches, _ := suite.Patches(t.Context(), runner.Diagnosis{Test: "plain", Cause: report.CauseParallel, Culprits: []string{"counts"}})
	locked := string(patches[0].Files["src/lib.rs"])
	require.Contains(t, locked, "fn counts_too() {\n    let _serial", "a test that writes the same static takes the lock too")
	require.NotContains(t, locked, "fn walks() {\n    let _serial")

	passing := run(runner.Conditions{Follow: true}, "colours", "plain")
	require.Equal(t, runner.Passed, passing.Results[1].Status)
	require.Len(t, passing.Writes, 2)
	at := func(line int) report.Place { return report.Place{File: "src/lib.rs", Line: line} }
	require.Equal(t, runner.Write{State: "$DEMO_COLOUR", Place: at(17), Call: at(24)}, passing.Writes[0])
	held := run(runner.Conditions{Follow: true, Reset: []string{"$DEMO_COLOUR"}, Keep: 1}, "colours", "plain")
	require.Equal(t, runner.Failed, held.Results[1].Status, "the state is as the first write left it")

	walk := func(seed int64) string {
		return run(runner.Conditions{Iteration: &runner.Pin{Value: seed}}, "walks").Results[0].Message
	}
	require.Equal(t, walk(1), walk(1))
	require.NotEqual(t, walk(1), walk(2))

	require.Equal(t, "day 20000", run(runner.Conditions{Clock: time.Unix(20000*86400, 0)}, "dates").Results[0].Message)

	plain, err := suite.Tests(t.Context(), "counts", "")
	require.NoError(t, err)
	shuffled, err := suite.Tests(t.Context(), "counts", "7")
	require.NoError(t, err)
	require.ElementsMatch(t, plain, shuffled)
	require.NotEqual(t, plain, shuffled)
}

func FuzzReadLog(f *testing.F) {
	f.Add("     Running unittests (target/debug/deps/a-0123456789abcdef)\nrunning 1 test\ntest b ... FAILED\n---- b stdout ----\nthread 'b' panicked at 'x', a.rs:1:2\n")
	f.Add("  TRY 1 FAIL [ 0.1s] a::b c\nthread 'c' (7) panicked at a.rs:1:2:\nboom\n Summary 1 tests run: \nerror: x\nerror: could not compile `a`\n")
	f.Add("demo\nb\nthread 'b' panicked at a.rs:1:2:\nboom\n")
	runnertest.FuzzReaders(f, cargo.Runner)
}

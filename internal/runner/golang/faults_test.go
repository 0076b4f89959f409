package golang_test

import (
	"fmt"
	"os"
	"os/exec"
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

func goTest(dir string, args ...string) string {
	cmd := exec.Command("go", append([]string{"test", "-vet=off", "-parallel=2"}, args...)...)
	cmd.Dir = dir
	output, _ := cmd.CombinedOutput()
	return string(output)
}

func TestReadsWhatGoTestPrints(t *testing.T) {
	t.Parallel()
	dir, _ := extract(t, "failures.txtar")
	for _, format := range []string{"-v=false", "-v", "-json"} {
		t.Run(format, func(t *testing.T) {
			log := goTest(dir, format, "-count=2", "./...")
			var got []string
			byTest := map[string]runner.Symptom{}
			for _, s := range golang.Runner.ReadLog(log) {
				got, byTest[s.Test] = append(got, fmt.Sprintf("%s %s %s %q", strings.TrimPrefix(s.Package, "example.com/m/"), s.Test, s.Kind, s.Message)), s
			}
			// Without -v, nothing tells which test was running when another's goroutine crashed.
			crashed, exited := "TestInnocent", "TestExits"
			if format == "-v=false" {
				crashed, exited = "", ""
			}
			require.ElementsMatch(t, []string{
				`plain TestTable/a/b_c failure "first line\nsecond line"`,
				`plain Example failure "got:\none\nwant:\ntwo"`,
				`turns TestLeft failure "left"`,
				`turns TestRight failure "right begins\nright"`,
				`panics TestOuter/inner panic "panic: boom"`,
				`leak ` + crashed + ` panic "panic: late"`,
				`exits ` + exited + ` exit "giving up"`,
				`steps TestSteps/use failure "used twice"`,
				`setup  exit "no database"`,
				`unbuilt  build "undefined: missing"`,
			}, got, log)
			assert.Equal(t, []report.Place{{File: "a_test.go", Line: 15}}, byTest["TestTable/a/b_c"].Places)
			assert.Equal(t, 9, byTest["TestOuter/inner"].Places[0].Line)
			if format != "-v=false" {
				assert.Equal(t, []string{"TestPasses", "TestTable/fine"}, byTest["TestTable/a/b_c"].Before)
				assert.ElementsMatch(t, []string{"TestLeft", "TestRight"}, byTest["TestLeft"].Before)
				assert.True(t, byTest["TestLeft"].Passed)
			}
		})
	}
}

func openPackage(t *testing.T, dir, pkg string, command ...string) (runner.Suite, error) {
	return golang.Runner.Open(t.Context(), runnertest.InCopy(t, runner.Target{Root: dir, Dir: dir, Env: os.Environ(), Package: "example.com/m/" + pkg, Command: command}))
}

func TestNotRunIsNeverAPass(t *testing.T) {
	t.Parallel()
	dir, _ := extract(t, "failures.txtar")
	suite, err := openPackage(t, dir, "panics")
	require.NoError(t, err)
	for name, tests := range map[string][]string{
		"after a panic":              {"TestOuter", "TestLater"},
		"a filter that matches none": {"TestOuter", "TestMissing"},
		"a subtest that is not":      {"TestOuter/missing", "TestOuter"},
	} {
		outcome, err := suite.Run(t.Context(), runner.Conditions{Tests: tests})
		require.NoError(t, err)
		require.Len(t, outcome.Results, 1, name)
		assert.Equal(t, runner.Result{Test: "TestOuter", Status: runner.Failed, Part: "TestOuter/inner", Failure: runner.Failure{
			Kind: runner.KindPanic, Message: "panic: boom", Places: []report.Place{{File: "panics/a_test.go", Line: 9}}}}, outcome.Results[0], name)
	}
}

func TestFailFastLeavesLaterTestsUnrun(t *testing.T) {
	t.Parallel()
	dir, _ := extract(t, "failures.txtar")
	symptoms := golang.Runner.ReadLog(goTest(dir, "-v", "-failfast", "-count=2", "./plain"))
	require.NotEmpty(t, symptoms)
	assert.Equal(t, "TestTable/a/b_c", symptoms[0].Test)
	assert.False(t, symptoms[0].Passed, "its second round did not run, which is no pass")
}

func TestHangIsCutOff(t *testing.T) {
	t.Parallel()
	dir, _ := extract(t, "failures.txtar")
	suite, err := openPackage(t, dir, "turns")
	require.NoError(t, err)
	outcome, err := suite.Run(t.Context(), runner.Conditions{Tests: []string{"TestLeft"}, Limit: time.Second})
	require.NoError(t, err)
	assert.Equal(t, runner.KindTimeout, outcome.Outside.Kind)
}

func TestFailuresThatTheLogPinsOnNoOneTest(t *testing.T) {
	t.Parallel()
	dir, _ := extract(t, "failures.txtar")
	got, err := trace.Run(t.Context(), trace.Request{Dir: dir, Budget: time.Hour, Command: []string{"go", "test", "-vet=off", "-count=2", "./leak", "./setup", "./unbuilt", "./exits", "./steps"}})
	require.NoError(t, err)
	require.Len(t, got.Results, 5)
	leak, setup, unbuilt, exits, steps := got.Results[0], got.Results[1], got.Results[2], got.Results[3], got.Results[4]

	assert.Equal(t, []string{"TestExits", report.CausePolluter}, []string{exits.Test, exits.Cause})
	assert.Equal(t, []string{"TestStrict", "exits.strict"}, append(exits.Polluters, exits.State...))
	assert.Equal(t, []string{"TestSteps/use", report.CauseNonIdempotent}, []string{steps.Test, steps.Cause})

	assert.Equal(t, report.CauseLeak, leak.Cause)
	assert.Contains(t, leak.Polluters, "TestLeaks")
	assert.Equal(t, &report.Place{File: "leak/a_test.go", Line: 10}, leak.Root)

	assert.Equal(t, []string{"example.com/m/setup", "", report.VerdictBroken}, []string{setup.Package, setup.Test, setup.Verdict})

	assert.Equal(t, report.VerdictBuildFailed, unbuilt.Verdict)
	assert.Equal(t, "undefined: missing", unbuilt.Symptom.Message)
	assert.Zero(t, unbuilt.Runs)
}

func TestListsTestsAsGoWouldRunThem(t *testing.T) {
	t.Parallel()
	dir, _ := extract(t, "order.txtar")
	args := []string{"-run", "o|Suite/first", "-skip", "Lock", "-shuffle=11", "."}
	var want []string
	for line := range strings.Lines(goTest(dir, append(args, "-v")...)) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "=== RUN   "); ok && !strings.Contains(name, "/") {
			want = append(want, name)
		}
	}
	require.Greater(t, len(want), 5)
	suite, err := golang.Runner.Open(t.Context(), runnertest.InCopy(t, runner.Target{Root: dir, Dir: dir, Env: os.Environ(), Package: "example.com/shop",
		Command: append([]string{"go", "test"}, args...)}))
	require.NoError(t, err)
	got, err := suite.Tests(t.Context(), "TestLoad", "11")
	require.NoError(t, err)
	assert.Equal(t, want, got)

	writers := []string{"TestVerbose", "TestMovesRegion", "TestAddsPrice", "TestLoad", "TestWanders", "TestSwitchesMode"}
	assert.Equal(t, writers, golang.Runner.Suspects(suite, append([]string{"TestQuiet", "TestNoPrices", "TestSuite/adds"}, writers...)))
}

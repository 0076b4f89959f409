package pytest_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/all"
	"github.com/org/dtplan-action/internal/runner/pytest"
	"github.com/org/dtplan-action/internal/runner/runnertest"
	"github.com/org/dtplan-action/internal/testtool"
)

// withPytest loads no third-party plugin unless an archive names it.
func withPytest(t *testing.T, p *runnertest.Project) *runnertest.Project {
	p.Env = append(p.Env, "PATH="+testtool.Installed(t, "pytest/bin")+":"+os.Getenv("PATH"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
		"PYTHONDONTWRITEBYTECODE=1", "TZ=UTC", "CI=", "COLUMNS=200", "OUTSIDE="+t.TempDir())
	return p
}

func TestTraces(t *testing.T) {
	t.Parallel()
	runnertest.Each(t, "testdata/traces/*.txtar", func(t *testing.T, p *runnertest.Project) { withPytest(t, p).Trace(t) })
}

func TestLogs(t *testing.T) {
	t.Parallel()
	runnertest.Each(t, "testdata/logs/*.txtar", func(t *testing.T, p *runnertest.Project) { withPytest(t, p).Read(t, all.Runners) })
}

func TestState(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"state", "roots", "libraries"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			withPytest(t, runnertest.Unpack(t, "testdata/"+name+".txtar")).States(t, pytest.Runner, ".")
		})
	}
}

func TestAFrameworksStartUpIsNoSuspect(t *testing.T) {
	t.Parallel()
	suite := withPytest(t, runnertest.Unpack(t, "testdata/libraries.txtar")).Open(t, pytest.Runner, ".", nil)
	for polluter, want := range map[string]string{"test_counts": "the Django cache", "test_commits": "the Django test database"} {
		victim := map[string]string{"test_counts": "test_has_no_count", "test_commits": "test_has_a_shelf"}[polluter]
		_, watched := runnertest.Last(t, suite, runner.Conditions{Tests: []string{"test_a.py::" + polluter, "test_a.py::" + victim}, Watch: true})
		var suspects []string
		for _, change := range watched.Changes {
			if !change.Incidental {
				suspects = append(suspects, change.Name)
			}
		}
		require.Equal(t, []string{want}, suspects)
	}
}

func TestIDsThatChange(t *testing.T) {
	t.Parallel()
	p := withPytest(t, runnertest.Unpack(t, "testdata/conditions.txtar"))
	const source = `import os, pytest
@pytest.mark.parametrize("key", ["fixed", "a %d" % os.getpid(), "b %d" % os.getpid(), "b %d" % (os.getpid() + 1)])
def test_key(key):
    assert key[0] != "a"
`
	suite := p.Open(t, pytest.Runner, ".", map[string][]byte{"test_all.py": []byte(source)})
	told, _ := runnertest.Last(t, suite, runner.Conditions{Tests: []string{"test_all.py::test_key[a 0]"}, Zone: "Asia/Tokyo"})
	require.Equal(t, runner.Failed, told.Status, "the case that looks alike is run, in any process")
	_, err := suite.Run(t.Context(), runner.Conditions{Tests: []string{"test_all.py::test_key[b 0]"}})
	require.ErrorContains(t, err, "2 cases could be the one")
}

func TestWrappers(t *testing.T) {
	t.Parallel()
	runnertest.Each(t, "testdata/wrappers/*.txtar", func(t *testing.T, p *runnertest.Project) {
		p.Env = append(withPytest(t, p).Env, "UV_CACHE_DIR="+t.TempDir(), "TOX_WORK_DIR="+t.TempDir(), "VIRTUALENV_OVERRIDE_APP_DATA="+t.TempDir(),
			"VIRTUALENV_NO_SEED=1", "TOOLS="+testtool.Installed(t, "pytest"),
			"PATH="+testtool.Installed(t, "pytest/bin")+":"+testtool.Installed(t, "wrappers/bin")+":"+os.Getenv("PATH"))
		p.States(t, pytest.Runner, ".")
	})
}

func TestConditions(t *testing.T) {
	t.Parallel()
	p := withPytest(t, runnertest.Unpack(t, "testdata/conditions.txtar"))
	suite := p.Open(t, pytest.Runner, ".", nil)
	run := func(c runner.Conditions, tests ...string) runner.Outcome {
		for _, test := range tests {
			c.Tests = append(c.Tests, "test_all.py::"+test)
		}
		outcome, err := suite.Run(t.Context(), c)
		require.NoError(t, err)
		return outcome
	}
	var none runner.Conditions

	require.Empty(t, run(none, "test_missing").Results, "a name that matches nothing is not run")
	require.Equal(t, runner.Skipped, run(none, "test_skipped").Results[0].Status)

	exited := run(none, "test_exits", "test_passes").Results
	require.Len(t, exited, 1, "later tests are not run")
	require.Equal(t, runner.KindExit, exited[0].Kind)
	require.Contains(t, exited[0].Message, "status 7")

	// On a loaded machine the limit may pass before the test has started.
	cut := run(runner.Conditions{Limit: 200 * time.Millisecond}, "test_hangs")
	require.True(t, cut.Outside.Kind == runner.KindTimeout || cut.Results[0].Kind == runner.KindTimeout, "%+v", cut)
	require.Equal(t, runner.Passed, run(none, "test_passes").Results[0].Status, "a time-out does not spoil later runs")

	at := time.Date(2031, 3, 1, 5, 0, 0, 0, time.UTC)
	require.Contains(t, run(runner.Conditions{Clock: at}, "test_tells_the_date").Results[0].Message, "2031-03-01")
	require.Contains(t, run(runner.Conditions{Clock: at, Zone: "America/Los_Angeles"}, "test_tells_the_date").Results[0].Message, "2031-02-28")

	exempt := &runner.Exemption{Sites: []report.Place{{File: "test_all.py", Line: 28}}, Clock: at.AddDate(1, 0, 0)}
	require.Contains(t, run(runner.Conditions{Clock: at, Exempt: exempt}, "test_tells_the_date").Results[0].Message, "2032-03-01")

	busy := run(runner.Conditions{BusyPort: 18099, Probe: []runner.SiteKind{runner.SiteListen}}, "test_listens")
	require.Contains(t, busy.Results[0].Message, "Address already in use")
	require.Equal(t, 18099, busy.Sites[0].Port)

	cures := func(test, cause string, sites []runner.Site, failing, passing runner.Conditions) {
		t.Helper()
		failed := run(failing, test).Results[0]
		require.Equal(t, runner.Failed, failed.Status, test)
		patches, blocker := suite.Patches(t.Context(), runner.Diagnosis{Test: failed.Test, Cause: cause, Failure: failed.Failure, Sites: sites, Passing: passing})
		require.NotEmpty(t, patches, blocker)
		failing.Tests = []string{failed.Test}
		cured, _ := runnertest.Last(t, p.Open(t, pytest.Runner, ".", patches[0].Files), failing)
		require.Equal(t, runner.Passed, cured.Status, "%s: %s", test, cured.Message)
	}
	cures("test_listens", report.CausePort, busy.Sites, runner.Conditions{BusyPort: 18099}, none)

	sites := run(runner.Conditions{Probe: []runner.SiteKind{runner.SiteSleep, runner.SiteWork}}, "test_sleeps").Sites
	sleep := sites[slices.IndexFunc(sites, func(s runner.Site) bool { return s.Kind == runner.SiteSleep })]
	work := &runner.Pause{Site: report.Place{File: sleep.Place.File, Line: sleep.Place.Line - 1}, For: time.Second}
	cures("test_sleeps", report.CauseAsyncWait, []runner.Site{sleep}, runner.Conditions{Delay: work}, none)

	low, high := runner.Conditions{Random: &runner.Pin{Value: 1}, Probe: []runner.SiteKind{runner.SiteRandom}}, runner.Conditions{Random: &runner.Pin{Value: 2}}
	cures("test_draws", report.CauseSeed, run(low, "test_draws").Sites, high, low)
}

func TestClockPatchUsesTheProjectsOwnLibrary(t *testing.T) {
	t.Parallel()
	p := withPytest(t, runnertest.Unpack(t, "testdata/conditions.txtar"))
	// Each library is an empty module, as only the patch's text is looked at.
	for library, want := range map[string]string{
		"freezegun":    "  + from freezegun import freeze_time\n  + @freeze_time(\"2031-03-01 05:00:00\")\n",
		"time_machine": "  + import time_machine\n  + @time_machine.travel(\"2031-03-01 05:00:00\")\n",
		"other":        "the project uses neither freezegun nor time-machine; pass the time in as an argument",
	} {
		suite := p.Open(t, pytest.Runner, ".", map[string][]byte{library + ".py": nil, "conftest.py": []byte("import " + library)})
		patches, got := suite.Patches(t.Context(), runner.Diagnosis{Test: "test_all.py::test_tells_the_date", Cause: report.CauseClock,
			Failure: runner.Failure{Message: "assert False"},
			Passing: runner.Conditions{Clock: time.Date(2031, 3, 1, 5, 0, 0, 0, time.UTC)}})
		for _, patch := range patches {
			got += p.Added(patch)
			require.Contains(t, string(patch.Files["test_all.py"]), "05:00:00\")\ndef test_tells_the_date")
		}
		require.Equal(t, want, got)
	}
}

func FuzzReadLog(f *testing.F) {
	f.Add("=== FAILURES ===\n___ T.t[1] ___\nE   boom\na.py:3: Error\n=== short test summary info ===\nFAILED a.py::T::t[1] - boom\nERROR b.py\n")
	f.Add("[gw1] [ 50%] FAILED a.py::t \nImportError while loading conftest '/x/conftest.py'.\n")
	f.Add("Using --randomly-seed=7\na.py::t[a - b] PASSED\na.py::B::u RERUN\na.py::B::u PASSED\n")
	f.Add("tests.test_a.TestB\ntest_c[1]\nE   boom\ntests/test_a.py:3: in test_c\n")
	runnertest.FuzzReaders(f, pytest.Runner)
}

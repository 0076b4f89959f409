package pytest_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/all"
	"github.com/org/dtplan-action/internal/runner/pytest"
	"github.com/org/dtplan-action/internal/runner/runnertest"
)

// withPytest loads no third-party plugin unless an archive names it.
func withPytest(t *testing.T, p *runnertest.Project) *runnertest.Project {
	p.Env = append(p.Env, "PATH="+runnertest.Tool(t, "pytest/bin")+":"+os.Getenv("PATH"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
		"PYTHONDONTWRITEBYTECODE=1", "TZ=UTC", "CI=", "COLUMNS=200")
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

func TestConditions(t *testing.T) {
	t.Parallel()
	suite := withPytest(t, runnertest.Unpack(t, "testdata/conditions.txtar")).Open(t, pytest.Runner, ".", nil)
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

	busy := run(runner.Conditions{BusyPort: 18099, Probe: []runner.SiteKind{runner.SiteListen}}, "test_listens")
	require.Contains(t, busy.Results[0].Message, "Address already in use")
	require.Equal(t, 18099, busy.Sites[0].Port)
}

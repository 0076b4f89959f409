package script_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/all"
	"github.com/org/dtplan-action/internal/runner/runnertest"
	"github.com/org/dtplan-action/internal/runner/script"
)

// installed links each package by itself, so that the caches in node_modules are the project's own.
func installed(t *testing.T, p *runnertest.Project) *runnertest.Project {
	modules := filepath.Join(p.Dir, "node_modules")
	require.NoError(t, os.MkdirAll(modules, 0o755))
	for _, name := range []string{"jest", "vitest", ".bin"} {
		require.NoError(t, os.Symlink(runnertest.Tool(t, "jest/node_modules/"+name), filepath.Join(modules, name)))
	}
	p.Env = append(p.Env, "PATH="+filepath.Join(modules, ".bin")+":"+os.Getenv("PATH"), "TZ=UTC", "npm_config_update_notifier=false")
	return p
}

func TestTraces(t *testing.T) {
	t.Parallel()
	runnertest.Each(t, "testdata/traces/*.txtar", func(t *testing.T, p *runnertest.Project) { installed(t, p).Trace(t) })
}

func TestLogs(t *testing.T) {
	t.Parallel()
	runnertest.Each(t, "testdata/logs/*.txtar", func(t *testing.T, p *runnertest.Project) { installed(t, p).Read(t, all.Runners) })
}

func last(t *testing.T, suite runner.Suite, c runner.Conditions) (runner.Result, runner.Outcome) {
	t.Helper()
	outcome, err := suite.Run(t.Context(), c)
	require.NoError(t, err)
	require.Len(t, outcome.Results, len(c.Tests), "%+v", outcome)
	return outcome.Results[len(c.Tests)-1], outcome
}

// TestState takes the steps of a trace once each, since a whole proof for every sort of state would take minutes.
// Each "case" line holds a polluter, its victim and the state, with " | " between.
func TestState(t *testing.T) {
	t.Parallel()
	runnertest.Each(t, "testdata/state/*.txtar", func(t *testing.T, p *runnertest.Project) {
		framework := script.Jest
		if strings.Contains(p.Settings("command")[0], "vitest") {
			framework = script.Vitest
		}
		suite := installed(t, p).Open(t, framework, p.Settings("package")[0], nil)
		var out strings.Builder
		for _, line := range p.Settings("case") {
			fields := strings.Split(line, " | ")
			tests, name := fields[:2], fields[2]
			polluted, watched := last(t, suite, runner.Conditions{Tests: tests, Watch: true})
			require.Equal(t, runner.Failed, polluted.Status, line)
			i := slices.IndexFunc(watched.Changes, func(c runner.Change) bool { return c.Name == name })
			require.GreaterOrEqual(t, i, 0, "%s is not among %v", name, watched.Changes)
			reset, _ := last(t, suite, runner.Conditions{Tests: tests, Reset: []string{name}})
			require.Equal(t, runner.Passed, reset.Status, "%s: %s", line, reset.Message)

			followed, err := suite.Run(t.Context(), runner.Conditions{Tests: tests, Reset: []string{name}, Follow: true})
			require.NoError(t, err)
			require.Len(t, followed.Writes, 1, line)
			watched.Changes[i].Write = followed.Writes[0]

			fmt.Fprintf(&out, "%s: written at %v, fails at %v\n", name, watched.Changes[i].Place, polluted.Places)
			patches, blocker := suite.Patches(t.Context(), runner.Diagnosis{Test: tests[1], Cause: report.CausePolluter, Culprits: tests[:1], State: watched.Changes[i : i+1]})
			out.WriteString(added(t, p, patches, blocker))
		}
		p.Want(t, out.String())
	})
}

// added lists the lines that the first patch brings.
func added(t *testing.T, p *runnertest.Project, patches []runner.Patch, blocker string) string {
	if len(patches) == 0 {
		return "  no patch: " + blocker + "\n"
	}
	var out strings.Builder
	for name, content := range patches[0].Files {
		old, err := os.ReadFile(filepath.Join(p.Dir, name))
		require.NoError(t, err)
		for line := range strings.Lines(string(content)) {
			if !strings.Contains("\n"+string(old), "\n"+line) {
				out.WriteString("  + " + line)
			}
		}
	}
	return out.String()
}

func TestConditions(t *testing.T) {
	t.Parallel()
	p := installed(t, runnertest.Unpack(t, "testdata/conditions.txtar"))
	suite := p.Open(t, script.Jest, "all.test.js", nil)
	run := func(c runner.Conditions, tests ...string) (runner.Result, runner.Outcome) {
		c.Tests = tests
		return last(t, suite, c)
	}

	missing, err := suite.Run(t.Context(), runner.Conditions{Tests: []string{"missing"}})
	require.NoError(t, err)
	require.Empty(t, missing.Results, "a name that matches nothing is not run")

	order, _ := run(runner.Conditions{}, "a › one", "b › two", "a one", "tells (.*) 'a/b'")
	require.Contains(t, order.Message, "enter a, one, two, enter a, one", "any order, with a block entered twice and a report's spelling")

	draw := func(seed int64) string {
		result, _ := run(runner.Conditions{Random: &runner.Pin{Value: seed}}, "draws")
		return result.Message
	}
	first := draw(1)
	require.Equal(t, first, draw(1))
	require.NotEqual(t, first, draw(2))

	dated, _ := run(runner.Conditions{Clock: time.Date(2031, 3, 1, 5, 0, 0, 0, time.UTC), Zone: "America/Los_Angeles"}, "dates")
	require.Contains(t, dated.Message, "Feb 28 2031")

	busy, outcome := run(runner.Conditions{BusyPort: 18098, Probe: []runner.SiteKind{runner.SiteListen}}, "listens")
	require.Contains(t, busy.Message, "EADDRINUSE")
	require.Equal(t, 18098, outcome.Sites[0].Port)

	_, outcome = run(runner.Conditions{Probe: []runner.SiteKind{runner.SiteSleep, runner.SiteWork}}, "sleeps")
	require.Equal(t, []runner.SiteKind{runner.SiteWork, runner.SiteSleep}, []runner.SiteKind{outcome.Sites[0].Kind, outcome.Sites[1].Kind})
	delay := runner.Conditions{Delay: &runner.Pause{Site: outcome.Sites[0].Place, For: 200 * time.Millisecond}}
	delayed, _ := run(delay, "sleeps")
	require.Equal(t, runner.Failed, delayed.Status)
	patches, _ := suite.Patches(t.Context(), runner.Diagnosis{Test: "sleeps", Cause: report.CauseAsyncWait, Sites: outcome.Sites[1:]})
	suite = p.Open(t, script.Jest, "all.test.js", patches[0].Files)
	waited, _ := run(delay, "sleeps")
	require.Equal(t, runner.Passed, waited.Status, waited.Message)
}

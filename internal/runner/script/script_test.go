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
	"github.com/org/dtplan-action/internal/testtool"
)

// installed links each package by itself, so that the caches in node_modules are the project's own.
func installed(t *testing.T, p *runnertest.Project) *runnertest.Project {
	modules := filepath.Join(p.Dir, "node_modules")
	require.NoError(t, os.MkdirAll(modules, 0o755))
	for _, name := range []string{"jest", "vitest", ".bin"} {
		require.NoError(t, os.Symlink(testtool.Installed(t, "jest/node_modules/"+name), filepath.Join(modules, name)))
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

func TestState(t *testing.T) {
	t.Parallel()
	runnertest.Each(t, "testdata/state/*.txtar", func(t *testing.T, p *runnertest.Project) {
		framework := script.Jest
		if strings.Contains(p.Settings("command")[0], "vitest") {
			framework = script.Vitest
		}
		installed(t, p).States(t, framework, p.Settings("package")[0])
	})
}

// TestSelection runs the older jest, whose modules are laid out otherwise.
func TestSelection(t *testing.T) {
	t.Parallel()
	p := runnertest.Unpack(t, "testdata/selection.txtar")
	require.NoError(t, os.MkdirAll(filepath.Join(p.Dir, "node_modules"), 0o755))
	require.NoError(t, os.Symlink(testtool.Installed(t, "jest29/node_modules/jest"), filepath.Join(p.Dir, "node_modules", "jest")))
	p.Env = append(p.Env, "TZ=UTC")
	suite := p.Open(t, script.Jest, "unit/b.test.js", nil)

	tests, err := suite.Tests(t.Context(), "passes", "")
	require.NoError(t, err)
	require.Equal(t, []string{"unit/a.test.js › writes", "passes", "is in UTC", "fails after passes"}, tests, "a file that CI left out is no suspect")
	tests, err = suite.Tests(t.Context(), "fails after passes", "")
	require.NoError(t, err)
	require.NotContains(t, tests, "unit/a.test.js › writes", "nor is any other file, where the test's own explains the failure")

	east := runner.Conditions{Tests: []string{"is in UTC"}, Zone: "Asia/Kolkata"}
	moved, _ := runnertest.Last(t, suite, east)
	require.Equal(t, runner.Failed, moved.Status)
	manifest := map[string][]byte{"package.json": []byte(`{"scripts": {"test": "TZ=UTC jest unit/"}, "jest": {"transform": {}}}`)}
	pinned, _ := runnertest.Last(t, p.Open(t, script.Jest, "unit/b.test.js", manifest), east)
	require.Equal(t, runner.Passed, pinned.Status, "the script's own zone outranks a forced one")
}

func TestConditions(t *testing.T) {
	t.Parallel()
	p := installed(t, runnertest.Unpack(t, "testdata/conditions.txtar"))
	suite := p.Open(t, script.Jest, "all.test.js", nil)
	run := func(c runner.Conditions, tests ...string) (runner.Result, runner.Outcome) {
		c.Tests = tests
		return runnertest.Last(t, suite, c)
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
	mapped, _ := run(runner.Conditions{Random: &runner.Pin{Value: 1}}, "draws inside a stack")
	require.Equal(t, runner.Passed, mapped.Status, "the library of source maps does this: %s", mapped.Message)

	dated, zoned := run(runner.Conditions{Clock: time.Date(2031, 3, 1, 5, 0, 0, 0, time.UTC), Zone: "America/Los_Angeles",
		Probe: []runner.SiteKind{runner.SiteZone}}, "dates")
	require.Len(t, zoned.Sites, 1, "what a library formats is not the project's use of the zone")
	require.Equal(t, dated.Places[0], zoned.Sites[0].Place)
	require.Contains(t, dated.Message, "Feb 28 2031")

	exempted, _ := run(runner.Conditions{Clock: time.Date(2031, 3, 1, 5, 0, 0, 0, time.UTC), Zone: "America/Los_Angeles",
		Exempt: &runner.Exemption{Sites: dated.Places, Zone: "UTC"}}, "dates")
	require.Contains(t, exempted.Message, "Mar 01 2031")
	none, blocker := suite.Patches(t.Context(), runner.Diagnosis{Test: "dates", Cause: report.CauseTimezone})
	require.Empty(t, none)
	require.Contains(t, blocker, "may be a real bug")

	disturbed, watched := run(runner.Conditions{Watch: true}, "polls", "is left alone")
	require.Equal(t, runner.Failed, disturbed.Status)
	timers := slices.DeleteFunc(watched.Changes, func(c runner.Change) bool { return c.Kind != runner.StateTask })
	require.Len(t, timers, 1, "a timer that was cleared is none")
	require.Equal(t, report.Place{File: "all.test.js", Line: 59}, timers[0].Place)
	halted, _ := run(runner.Conditions{Reset: []string{timers[0].Name}}, "polls", "is left alone")
	require.Equal(t, runner.Passed, halted.Status, halted.Message)

	busy, outcome := run(runner.Conditions{BusyPort: 18098, Probe: []runner.SiteKind{runner.SiteListen}}, "listens")
	require.Contains(t, busy.Message, "EADDRINUSE")
	require.Equal(t, 18098, outcome.Sites[0].Port)
	free, _ := suite.Patches(t.Context(), runner.Diagnosis{Test: "listens", Cause: report.CausePort, Sites: outcome.Sites})
	listened, _ := runnertest.Last(t, p.Open(t, script.Jest, "all.test.js", free[0].Files), runner.Conditions{Tests: []string{"listens"}, BusyPort: 18098})
	require.Equal(t, runner.Passed, listened.Status, listened.Message)

	_, outcome = run(runner.Conditions{Probe: []runner.SiteKind{runner.SiteSleep, runner.SiteWork}}, "sleeps")
	require.Equal(t, []runner.SiteKind{runner.SiteWork, runner.SiteSleep}, []runner.SiteKind{outcome.Sites[0].Kind, outcome.Sites[1].Kind})
	delay := runner.Conditions{Delay: &runner.Pause{Site: outcome.Sites[0].Place, For: time.Second}}
	delayed, _ := run(delay, "sleeps")
	require.Equal(t, runner.Failed, delayed.Status)
	patches, _ := suite.Patches(t.Context(), runner.Diagnosis{Test: "sleeps", Cause: report.CauseAsyncWait, Sites: outcome.Sites[1:]})
	suite = p.Open(t, script.Jest, "all.test.js", patches[0].Files)
	waited, _ := run(delay, "sleeps")
	require.Equal(t, runner.Passed, waited.Status, waited.Message)
}

func TestRetries(t *testing.T) {
	t.Parallel()
	p := installed(t, runnertest.Unpack(t, "testdata/retries.txtar"))
	var got strings.Builder
	for _, line := range p.Settings("run") {
		log, _ := runner.Clean(p.Shell(t, line))
		target := runner.Target{Dir: p.Dir, Command: strings.Fields(line)}
		for _, r := range []runner.Runner{script.Jest, script.Vitest} {
			symptoms, note := r.Retried(t.Context(), target, log)
			for _, s := range symptoms {
				fmt.Fprintf(&got, "%s: %s | %s | %v\n", line, s.Package, s.Test, s.Places)
			}
			if note != "" {
				fmt.Fprintf(&got, "%s: %s\n", line, note)
			}
		}
	}
	p.Want(t, got.String())
}

func FuzzReadLog(f *testing.F) {
	f.Add("FAIL a.test.js\n  ● a › b\n\n    boom\n      at f (a.test.js:1:2)\nSeed: -4\nTests: 1 failed\n")
	f.Add("⎯⎯ Failed Tests 2 ⎯⎯\n FAIL  a.test.ts > b\n FAIL  a.test.ts [ a.test.ts ]\nError: x\n ❯ a.test.ts:3:4\n⎯⎯ Unhandled Rejection ⎯⎯\n")
	f.Add("web:test: FAIL a.test.js\napi:test: ok\nweb:test:   ● a\nweb:test:\n")
	f.Add("a.test.ts\nb > c\nError: x\n ❯ a.test.ts:3:4\n    at f (/ci/a.test.js:1:2)\n")
	runnertest.FuzzReaders(f, script.Jest, script.Vitest)
}

package trace

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// threaded is a test that starts workers, and checks their work at line 7. Worker w runs the lines of "w<w>.x".
type threaded struct {
	workers, lines int
	// Worker 0 signals at line signal, and writes at line write. A pause of needs between them fails the test.
	signal, write int
	needs         time.Duration
	foreign       bool
}

func workerLine(worker, line int) report.Place {
	return report.Place{File: fmt.Sprintf("w%d.x", worker), Line: line}
}

func (m threaded) late(c runner.Conditions) bool {
	var lag time.Duration
	for _, hold := range c.Holds {
		switch {
		case hold.Thread == "worker0" && hold.Place.Line > m.signal && hold.Place.Line <= m.write:
			lag += hold.For
		case hold.Thread == runner.TestThread && hold.Place.Line <= 6:
			lag -= hold.For
		}
	}
	return lag >= m.needs
}

// ofWorkers drops the pauses of the test, for a result that no later read mends.
func ofWorkers(c runner.Conditions) runner.Conditions {
	c.Holds = slices.DeleteFunc(slices.Clone(c.Holds), func(hold runner.Hold) bool { return hold.Thread == runner.TestThread })
	return c
}

func (m threaded) simulate(fails func(runner.Conditions) bool) *simulation {
	s := simulate(0, func(_ []string, c runner.Conditions) bool { return fails(c) })
	s.abilities = []runner.Ability{runner.CanHold, runner.CanForeign, runner.CanDelay}
	s.amend = func(c runner.Conditions, outcome *runner.Outcome) {
		outcome.Held = len(c.Holds)
		add := func(step runner.Step) {
			if step.At = time.Duration(len(outcome.Steps)); c.Steps && (c.Foreign || !step.Foreign) {
				outcome.Steps = append(outcome.Steps, step)
			}
		}
		add(runner.Step{Place: report.Place{File: "a_test.x", Line: 5}})
		for line := 1; line <= m.lines && c.Steps; line++ {
			for w := range m.workers {
				add(runner.Step{Place: workerLine(w, line), Thread: fmt.Sprint("worker", w), Syncs: line == m.signal, Foreign: m.foreign})
			}
		}
		add(runner.Step{Place: report.Place{File: "a_test.x", Line: 6}})
		add(runner.Step{Place: report.Place{File: "a_test.x", Line: 7}})
	}
	return s
}

func TestNamesTheTwoStepsThatRace(t *testing.T) {
	m := threaded{workers: 3, lines: 200, signal: 90, write: 95, needs: 4 * time.Millisecond}
	result := m.simulate(m.late).trace(t, t.TempDir())
	require.Equal(t, report.CauseInterleaving, result.Cause)
	assert.Equal(t, "it reads at `a_test.x:6` what `worker0` has yet to do at `w0.x:95`", result.Summary)
	assert.Equal(t, []report.TraceRelated{
		{File: "a_test.x", Line: 6, Role: "the test reads the result here"}, {File: "w0.x", Line: 90, Role: "this has already let the test go on"},
	}, result.Related)
	assert.Equal(t, []report.TraceArm{
		{Condition: "with `worker0` paused for 5ms before `w0.x:95`", Failed: 5, Runs: 5}, {Condition: "with no pause", Runs: 5},
	}, result.Evidence[:2])
	assert.Contains(t, result.Notes[0], "looks like the test's")
	assert.True(t, result.ReproChecked)
	assert.Contains(t, result.Repro, "@w0.x:95,in=worker0")
}

func TestRootIsTheLastStepOfAWideWindow(t *testing.T) {
	m := threaded{workers: 1, lines: 300, signal: 20, write: 60, needs: time.Millisecond}
	// The step that seems to deal with another thread is tried early, and lies in the middle of the window.
	s := m.simulate(m.late)
	amend := s.amend
	s.amend = func(c runner.Conditions, outcome *runner.Outcome) {
		amend(c, outcome)
		for i, step := range outcome.Steps {
			outcome.Steps[i].Syncs = step.Place.Line == 40
		}
	}
	assert.Equal(t, workerLine(0, 60), *s.trace(t, t.TempDir()).Root)
}

func TestResultThatStaysWrongMayBeTheProducts(t *testing.T) {
	m := threaded{workers: 2, lines: 20, signal: 4, write: 5, needs: time.Millisecond}
	result := m.simulate(func(c runner.Conditions) bool { return m.late(ofWorkers(c)) }).trace(t, t.TempDir())
	assert.Equal(t, workerLine(0, 5), *result.Root)
	assert.Contains(t, result.Notes[0], "may be the product's")
}

func TestTheOtherSideIsBlamedOnlyIfHoldingItCures(t *testing.T) {
	m := threaded{workers: 2, lines: 20, signal: 4, write: 5, needs: time.Millisecond}
	for matters, want := range map[bool]string{
		true: "it fails when `worker1` gets to `w1.x:5` before `worker0` gets past `w0.x:5`", false: "it fails when `worker0` is late at `w0.x:5`",
	} {
		result := m.simulate(func(c runner.Conditions) bool {
			return m.late(ofWorkers(c)) && (!matters || !slices.ContainsFunc(c.Holds, func(h runner.Hold) bool { return h.Thread == "worker1" }))
		}).trace(t, t.TempDir())
		assert.Equal(t, want, result.Summary)
	}
}

func TestPauseInADependencyIsRootedInTheTest(t *testing.T) {
	m := threaded{workers: 2, lines: 20, signal: 4, write: 5, needs: time.Millisecond, foreign: true}
	result := m.simulate(m.late).trace(t, t.TempDir())
	assert.Contains(t, result.Summary, "`w0.x:5`")
	assert.Equal(t, report.Place{File: "a_test.x", Line: 6}, *result.Root)
	assert.Empty(t, result.Related)
}

func TestPauseThatOutlastsAWaitIsNoInterleaving(t *testing.T) {
	m := threaded{workers: 1, lines: 20, write: 20, needs: 80 * time.Millisecond}
	wait := runner.Site{Kind: runner.SiteDeadline, Place: report.Place{File: "a_test.x", Line: 5}, Duration: m.needs}
	s := m.simulate(func(c runner.Conditions) bool { return m.late(c) && c.Stretch == nil })
	s.sites = func() []runner.Site { return []runner.Site{wait} }
	assert.Equal(t, report.CauseInterleaving, s.trace(t, t.TempDir()).Cause, "a timer that only makes the test read later")

	s.fails = func(_ []string, c runner.Conditions) bool { return m.late(ofWorkers(c)) && c.Stretch == nil }
	result := s.trace(t, t.TempDir())
	assert.Equal(t, report.CauseTimeout, result.Cause)
	assert.Equal(t, wait.Place, *result.Root)

	s.sites = nil
	amend := s.amend
	s.amend = func(c runner.Conditions, outcome *runner.Outcome) {
		amend(c, outcome)
		outcome.Results[0].Message = "timed out"
	}
	result = s.trace(t, t.TempDir())
	assert.False(t, result.Proven, "a deadline that the runner cannot see")
	assert.Contains(t, result.Notes[0], "proves nothing")
}

func TestPausesInALoopAddUpToADeadline(t *testing.T) {
	const turns = 40
	wait := runner.Site{Kind: runner.SiteDeadline, Place: report.Place{File: "a_test.x", Line: 5}, Duration: time.Second}
	m := threaded{workers: 1, lines: turns}
	s := m.simulate(func(c runner.Conditions) bool {
		return c.Stretch == nil && slices.ContainsFunc(c.Holds, func(hold runner.Hold) bool {
			return hold.Thread == "worker0" && hold.Arrival == 0 && turns*hold.For >= wait.Duration
		})
	})
	s.sites = func() []runner.Site { return []runner.Site{wait} }
	amend := s.amend
	s.amend = func(c runner.Conditions, outcome *runner.Outcome) {
		amend(c, outcome)
		for i, step := range outcome.Steps {
			if step.Thread == "worker0" {
				outcome.Steps[i].Place = workerLine(0, 1)
			}
		}
	}
	assert.Equal(t, report.CauseTimeout, s.trace(t, t.TempDir()).Cause)
}

func TestPauseThatMissesTheMarkOnTheOtherSideIsNoCause(t *testing.T) {
	for provoked, proven := range map[string]bool{"got 30, want 10": true, "got 6, want 10": false} {
		m := threaded{workers: 1, lines: 5, signal: 2, write: 3, needs: time.Millisecond}
		s := m.simulate(m.late)
		amend := s.amend
		s.amend = func(c runner.Conditions, outcome *runner.Outcome) {
			amend(c, outcome)
			outcome.Results[0].Message = provoked
		}
		s.symptoms[0].Message = "got 21, want 10"
		assert.Equal(t, proven, s.trace(t, t.TempDir()).Proven, provoked)
	}
}

func TestCrashThatNamesNoTestIsTracedInItsOwner(t *testing.T) {
	m := threaded{workers: 1, lines: 5, signal: 2, write: 3, needs: time.Millisecond}
	s := m.simulate(m.late)
	s.abilities = append(s.abilities, runner.CanOrder)
	s.symptoms[0].Test, s.symptoms[0].Owner = "", victim
	result := s.trace(t, t.TempDir())
	assert.Equal(t, []string{victim, report.CauseInterleaving}, []string{result.Test, result.Cause})
}

func TestThreadThatStartsAfterTheLastPauseOvertakesNothing(t *testing.T) {
	hold := runner.Hold{Place: report.Place{File: "a_test.x", Line: 5}, Thread: runner.TestThread, For: longPause}
	run := func(second, worker time.Duration) schedule {
		steps := []runner.Step{{Place: hold.Place}, {Place: hold.Place, At: second}, {Place: workerLine(0, 1), Thread: "worker0", At: worker}}
		slices.SortFunc(steps, func(a, b runner.Step) int { return int(a.At - b.At) })
		return scheduleOf(steps)
	}
	for worker, want := range map[time.Duration]bool{longPause / 2: true, 3 * longPause / 2: true, 2*longPause + 1: false} {
		_, overtaken := overtaker(run(1, 2), run(longPause, worker), hold)
		assert.Equal(t, want, overtaken, worker)
	}
}

func TestHuntProvokesOnlyWithBriefPauses(t *testing.T) {
	for needs, proven := range map[time.Duration]bool{2 * time.Millisecond: true, 20 * time.Millisecond: false} {
		m := threaded{workers: 1, lines: 20, write: 20, needs: needs}
		request := m.simulate(m.late).request(t.TempDir())
		request.Logs, request.Test = nil, victim
		trace, err := Run(t.Context(), request)
		require.NoError(t, err)
		result := trace.Results[0]
		assert.Equal(t, []bool{proven, proven, proven}, []bool{result.Proven, result.Provoked, result.Verdict == report.VerdictFlaky}, needs)
	}
}

func TestPatchMustStillMeetThePause(t *testing.T) {
	m := threaded{workers: 1, lines: 5, signal: 2, write: 3, needs: time.Millisecond}
	s, patched := m.simulate(m.late), false
	s.patches = []runner.Patch{{Summary: "start no worker", Files: map[string][]byte{"a_test.x": []byte("check\n")}}}
	s.patched = func([]string, runner.Conditions) bool { patched = true; return false }
	assert.True(t, s.trace(t, t.TempDir()).Fix.Verified)

	amend := s.amend
	s.amend, patched = func(c runner.Conditions, outcome *runner.Outcome) {
		if !patched {
			amend(c, outcome)
		}
	}, false
	assert.Contains(t, s.trace(t, t.TempDir()).Fix.Blocker, "no longer reached")
}

func TestFindsThePauseThoughRunsAreNoisy(t *testing.T) {
	t.Parallel()
	const traces = 200
	dir, found, wrong, flukes := t.TempDir(), 0, 0, 0
	for seed := range traces {
		random := rand.New(rand.NewPCG(uint64(seed), 6))
		m := threaded{workers: 1 + random.IntN(3), lines: 40, signal: random.IntN(35), needs: time.Millisecond}
		m.write = m.signal + 1 + random.IntN(5)
		unaided := []float64{0, 0.05, 0.2, 0.5}[seed%4]
		result := m.simulate(func(c runner.Conditions) bool {
			return m.late(c) && random.Float64() < 0.97 || random.Float64() < unaided
		}).trace(t, dir)
		switch root := result.Root; {
		case root != nil && root.File == "w0.x" && root.Line > m.signal && root.Line <= m.write:
			found++
		case result.Proven:
			wrong++
		}
		if m.simulate(func(runner.Conditions) bool { return random.Float64() < 0.1+1.5*unaided }).trace(t, dir).Proven {
			flukes++
		}
	}
	t.Logf("of %d, %d found the pause and %d named another; with no pause to find, %d proved one", traces, found, wrong, flukes)
	assert.GreaterOrEqual(t, found, traces*9/10)
	assert.LessOrEqual(t, wrong+flukes, traces/100)
}

// runsToFindPause returns the most runs before the proof, over pauses all along one of two threads with n lines in all.
func runsToFindPause(t testing.TB, dir string, n int) (worst int) {
	for write := 1; write <= n/2; write += 1 + n/16 {
		m := threaded{workers: 2, lines: n / 2, signal: write - 1, write: write, needs: time.Millisecond}
		s := m.simulate(m.late)
		request := s.request(dir)
		request.Files = copyOf(t, dir)
		request.Progress = func(line string) {
			if strings.Contains(line, "comparing") {
				worst = max(worst, s.runs)
			}
		}
		trace, err := Run(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, workerLine(0, write), *trace.Results[0].Root)
	}
	return worst
}

func TestOnePauseTakesLogarithmicRuns(t *testing.T) {
	dir := t.TempDir()
	for _, n := range []int{20, 200, 2000} {
		assert.LessOrEqual(t, float64(runsToFindPause(t, dir, n)), 15+4*math.Log2(float64(n)), "%d sites", n)
	}
}

func BenchmarkRunsToFindPause(b *testing.B) {
	for _, n := range []int{10, 100, 1000, 10000} {
		b.Run(fmt.Sprint("sites=", n), func(b *testing.B) {
			dir, worst := b.TempDir(), 0
			for b.Loop() {
				worst = runsToFindPause(b, dir, n)
			}
			b.ReportMetric(float64(worst), "worst-runs")
			b.ReportMetric(float64(worst)/math.Log2(float64(n)), "x-log2(n)")
		})
	}
}

func TestPausesAreSpelledAsTheyAreRead(t *testing.T) {
	holds := []runner.Hold{
		{Place: report.Place{File: "a:1,b_test.go", Line: 3}, For: time.Millisecond},
		{Place: report.Place{File: "example.com/dep@v1.0.0/net.go", Line: 316}, Thread: "dep.List.listen.func1", Arrival: 2, For: time.Second},
	}
	read, err := readForce(writeForce(runner.Conditions{Holds: holds}))
	require.NoError(t, err)
	assert.Equal(t, holds, read.Holds)
	for _, bad := range []string{"a.go:3", "5ms@a.go", "5ms@a.go:3,arrival=0", "5ms@a.go:3,on=x"} {
		_, err := readForce([]string{"pause=" + bad})
		assert.ErrorContains(t, err, "write it as 50ms@FILE:LINE", bad)
	}
}

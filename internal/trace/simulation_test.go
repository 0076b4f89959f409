package trace

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

const victim = "victim"

// simulation is a suite whose truth is known. Only the victim and those in others can fail.
type simulation struct {
	tests []string
	// fails decides one run of the victim, given the tests that ran before it.
	fails     func(before []string, c runner.Conditions) bool
	others    []string
	abilities []runner.Ability
	symptoms  []runner.Symptom
	patches   []runner.Patch
	// patched stands in for fails once a patch is applied.
	patched func(before []string, c runner.Conditions) bool
	runs    int
	onRun   func()
	// sites answers a probe.
	sites func() []runner.Site
	// amend has the last word on a run's outcome, and repro is the line that sets any conditions.
	amend func(runner.Conditions, *runner.Outcome)
	repro string
	// each is how long a test takes.
	each time.Duration
}

var simulatedFailure = runner.Failure{Kind: runner.KindFailure, Message: "want 1, got 2", Places: []report.Place{{File: "a_test.x", Line: 7}}}

// simulate returns a suite of n innocent tests and then the victim, which failed in that order.
func simulate(n int, fails func(before []string, c runner.Conditions) bool) *simulation {
	s := &simulation{fails: fails, abilities: []runner.Ability{runner.CanOrder, runner.CanRepeat}}
	for i := range n {
		s.tests = append(s.tests, fmt.Sprint("test", i))
	}
	s.symptoms = []runner.Symptom{{Package: "pkg", Test: victim, Failure: simulatedFailure, Before: s.tests, Ordered: true}}
	s.tests = append(slices.Clip(s.tests), victim)
	return s
}

func after(tests ...string) func([]string, runner.Conditions) bool {
	return func(before []string, _ runner.Conditions) bool {
		return !slices.ContainsFunc(tests, func(test string) bool { return !slices.Contains(before, test) })
	}
}

func (s *simulation) request(dir string) Request {
	return Request{Dir: dir, Env: []string{}, Logs: []Log{{Name: "log"}}, Runners: []runner.Runner{{
		Name: "simulation", Overlays: true, Abilities: s.abilities,
		ReadLog: func(string) []runner.Symptom { return s.symptoms },
		Find: func(_ context.Context, _ runner.Target, test string) ([]runner.Symptom, error) {
			return []runner.Symptom{{Package: "pkg", Test: test}}, nil
		},
		Open: func(_ context.Context, target runner.Target) (runner.Suite, error) {
			if target.Patch != nil {
				patched := *s
				patched.fails = s.patched
				return &patched, nil
			}
			return s, nil
		},
	}}}
}

var madeCopies sync.Map

// copyOf makes one copy for all the traces of a test, which may be thousands.
func copyOf(t testing.TB, dir string) *scratch.Copy {
	key := t.Name() + dir
	if files, made := madeCopies.Load(key); made {
		return files.(*scratch.Copy)
	}
	files, err := scratch.New(t.Context(), t.TempDir(), scratch.Source{Root: dir, Env: []string{}})
	require.NoError(t, err)
	t.Cleanup(files.Close)
	madeCopies.Store(key, files)
	return files
}

func (s *simulation) trace(t testing.TB, dir string) report.TraceResult {
	t.Helper()
	request := s.request(dir)
	request.Files = copyOf(t, dir)
	trace, err := Run(t.Context(), request)
	require.NoError(t, err)
	require.NotEmpty(t, trace.Results)
	return trace.Results[0]
}

func (s *simulation) Tests(context.Context, string, string) ([]string, error) { return s.tests, nil }
func (s *simulation) Repro(context.Context, runner.Conditions) string         { return s.repro }
func (s *simulation) Command() (string, []string)                             { return ".", []string{"simulate"} }
func (s *simulation) Close() error                                            { return nil }

func (s *simulation) Patches(context.Context, runner.Diagnosis) ([]runner.Patch, string) {
	return s.patches, ""
}

func (s *simulation) Run(_ context.Context, c runner.Conditions) (runner.Outcome, error) {
	if s.runs++; s.onRun != nil {
		s.onRun()
	}
	outcome := runner.Outcome{Elapsed: 100 * time.Millisecond, Results: make([]runner.Result, len(c.Tests))}
	if len(c.Probe) > 0 && s.sites != nil {
		outcome.Sites = s.sites()
	}
	for i, test := range c.Tests {
		if outcome.Elapsed += s.each; outcome.Elapsed > c.Limit {
			outcome.Outside = runner.Failure{Kind: runner.KindTimeout}
			outcome.Results = append(outcome.Results[:i], runner.Result{Test: test, Status: runner.Failed, Failure: outcome.Outside})
			break
		}
		outcome.Results[i] = runner.Result{Test: test, Status: runner.Passed, Parallel: slices.Contains(s.abilities, runner.CanParallel)}
		if (test == victim || slices.Contains(s.others, test)) && s.fails(c.Tests[:i], c) {
			outcome.Results[i].Status, outcome.Results[i].Failure = runner.Failed, simulatedFailure
		}
	}
	if s.amend != nil {
		s.amend(c, &outcome)
	}
	return outcome, nil
}

var simulations = flag.Int("simulations", 200, "how many seeded suites to trace for each rate")

func TestRandomFailureBlamesNoTest(t *testing.T) {
	t.Parallel()
	dir, blamed := t.TempDir(), 0
	for seed := range *simulations {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		rate := []float64{0.02, 0.1, 0.3, 0.5, 0.9}[seed%5]
		result := simulate(5+random.IntN(45), func([]string, runner.Conditions) bool { return random.Float64() < rate }).trace(t, dir)
		if result.Proven || len(result.Polluters)+len(result.Needs) > 0 {
			blamed++
		}
	}
	t.Logf("%d of %d simulations proved a cause", blamed, *simulations)
	require.LessOrEqual(t, blamed, *simulations/100)
}

func TestFindsPolluterThatSeldomBites(t *testing.T) {
	t.Parallel()
	dir, found, wrong := t.TempDir(), 0, 0
	for seed := range *simulations {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		n := 5 + random.IntN(45)
		polluter := fmt.Sprint("test", random.IntN(n))
		result := simulate(n, func(before []string, _ runner.Conditions) bool {
			return slices.Contains(before, polluter) && random.Float64() < 0.3
		}).trace(t, dir)
		switch {
		case result.Proven && slices.Equal(result.Polluters, []string{polluter}):
			found++
			// Both rates are given.
			require.Positive(t, result.Evidence[0].Failed)
			require.Zero(t, result.Evidence[1].Failed)
			require.Equal(t, result.Evidence[0].Runs, result.Evidence[1].Runs)
		case result.Proven:
			wrong++
		}
	}
	t.Logf("%d of %d simulations found the polluter, and %d named another test too", found, *simulations, wrong)
	require.GreaterOrEqual(t, found, *simulations*9/10)
	require.LessOrEqual(t, wrong, *simulations/100)
}

// runsBeforeProof traces one polluter at a position among n tests.
func runsBeforeProof(t testing.TB, dir string, n, position int) int {
	polluter := fmt.Sprint("test", position)
	s, runs := simulate(n-1, after(polluter)), 0
	request := s.request(dir)
	request.Progress = func(line string) {
		if runs == 0 && strings.Contains(line, "comparing") {
			runs = s.runs
		}
	}
	trace, err := Run(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, []string{polluter}, trace.Results[0].Polluters)
	return runs
}

func TestOnePolluterTakesLogarithmicRuns(t *testing.T) {
	dir := t.TempDir()
	for n, most := range map[int]int{8: 7, 100: 10, 1000: 13} {
		for position := 0; position < n-1; position += 1 + n/40 {
			require.LessOrEqual(t, runsBeforeProof(t, dir, n, position), most, "n = %d, polluter at %d", n, position)
		}
	}
}

func BenchmarkRunsToFindPolluter(b *testing.B) {
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			dir, worst, total := b.TempDir(), 0, 0
			for b.Loop() {
				worst, total = 0, 0
				for position := range n - 1 {
					runs := runsBeforeProof(b, dir, n, position)
					worst, total = max(worst, runs), total+runs
				}
			}
			b.ReportMetric(float64(worst)/math.Log2(float64(n)), "x-log2(n)")
			b.ReportMetric(float64(worst), "worst-runs")
			b.ReportMetric(float64(total)/float64(n-1), "mean-runs")
		})
	}
}

func TestATestThatOnlyNeedsAWarmProcessBlamesNobody(t *testing.T) {
	t.Parallel()
	dir, blamed := t.TempDir(), 0
	for seed := range 50 {
		random := rand.New(rand.NewPCG(uint64(seed), 7))
		if simulate(4, func(before []string, _ runner.Conditions) bool { return len(before) > 0 && random.Float64() < 0.4 }).trace(t, dir).Proven {
			blamed++
		}
	}
	require.LessOrEqual(t, blamed, 2)
}

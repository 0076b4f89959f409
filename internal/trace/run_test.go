package trace

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

func never([]string, runner.Conditions) bool  { return false }
func always([]string, runner.Conditions) bool { return true }

func TestTwoTestsThatOnlyTogetherBreakAThird(t *testing.T) {
	result := simulate(40, after("test3", "test31")).trace(t, t.TempDir())
	assert.Equal(t, report.CausePolluter, result.Cause)
	assert.Equal(t, []string{"test3", "test31"}, result.Polluters)
	assert.Less(t, result.P, 0.01)
}

func TestCleanersDoNotHideAPolluter(t *testing.T) {
	// Whichever of the two ran last decides.
	s := simulate(30, func(before []string, _ runner.Conditions) bool {
		return slices.Index(before, "test4") > slices.Index(before, "test20") || slices.Contains(before, "test25")
	})
	result := s.trace(t, t.TempDir())
	assert.Contains(t, [][]string{{"test4"}, {"test25"}}, result.Polluters)
}

func TestAHuntsSymptomIsThatOfTheProvenCause(t *testing.T) {
	s := simulate(8, after("test2"))
	s.amend = func(c runner.Conditions, outcome *runner.Outcome) {
		if last := &outcome.Results[len(outcome.Results)-1]; last.Status == runner.Failed && len(c.Tests) > 2 {
			last.Message = "want 1, got what several tests left"
		}
	}
	request := s.request(t.TempDir())
	request.Logs, request.Test = nil, victim
	trace, err := Run(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, []string{"test2"}, trace.Results[0].Polluters)
	assert.Equal(t, simulatedFailure.Message, trace.Results[0].Symptom.Message)
}

func TestInterferenceByATestThatStartedLater(t *testing.T) {
	s := simulate(1, func(_ []string, c runner.Conditions) bool { return c.Together && slices.Contains(c.Tests, "later") })
	s.tests, s.abilities = append(s.tests, "later"), append(s.abilities, runner.CanParallel)
	result := s.trace(t, t.TempDir())
	assert.Equal(t, report.CauseParallel, result.Cause)
	assert.Equal(t, []string{"later"}, result.Polluters)
}

func TestBrittleTestIsNotCalledBroken(t *testing.T) {
	result := simulate(20, func(before []string, _ runner.Conditions) bool { return !slices.Contains(before, "test6") }).trace(t, t.TempDir())
	assert.Equal(t, report.CauseBrittle, result.Cause)
	assert.Equal(t, []string{"test6"}, result.Needs)
}

func TestVerdictsWithoutACause(t *testing.T) {
	broken := simulate(5, always).trace(t, t.TempDir())
	assert.Equal(t, report.VerdictBroken, broken.Verdict)
	assert.False(t, broken.Proven)

	sound := simulate(5, never).trace(t, t.TempDir())
	assert.Equal(t, report.VerdictNotReproduced, sound.Verdict)
	assert.Contains(t, sound.Notes[0], "rule out a failure rate above")
	assert.Contains(t, sound.Untried, "the clock, which dtplan cannot control under simulation")
}

func TestShuffledLogWithNoSeed(t *testing.T) {
	s := simulate(12, after("late"))
	s.tests = append(s.tests, "late")
	s.symptoms[0].Before, s.symptoms[0].Ordered, s.symptoms[0].Shuffled = nil, false, true
	result := s.trace(t, t.TempDir())
	assert.Equal(t, []string{"late"}, result.Polluters)
	assert.Contains(t, result.Notes[0], "CI's order was not recovered")
}

func TestLogsOrderOutranksItsSeed(t *testing.T) {
	s := simulate(3, after("late"))
	s.tests = append(s.tests, "late")
	s.symptoms[0].Before, s.symptoms[0].Seed = []string{"late", "test1"}, "7"
	result := s.trace(t, t.TempDir())
	assert.Equal(t, []string{"late"}, result.Polluters)
	assert.Contains(t, result.Notes[0], "gives another order here than in the log")
}

func TestPolluterFromAnEarlierRound(t *testing.T) {
	s := simulate(12, after("late"))
	s.tests = append(s.tests, "late", "later")
	s.symptoms[0].Before, s.symptoms[0].Ordered, s.symptoms[0].Seed = nil, false, "7"
	result := s.trace(t, t.TempDir())
	assert.Equal(t, []string{"late"}, result.Polluters)
	assert.Contains(t, result.Notes[0], "It runs before `late`")
}

func TestSuiteThatIsTooSlowToReplay(t *testing.T) {
	for _, took := range []time.Duration{0, 40 * time.Minute} {
		s := simulate(2400, after("test1700"))
		s.each, s.symptoms[0].Took = time.Second, took
		result := s.trace(t, t.TempDir())
		assert.Equal(t, report.VerdictNotReproduced, result.Verdict)
		assert.Contains(t, result.Untried, "the whole order, which did not end within its share of the budget")

		request := s.request(t.TempDir())
		request.Runners[0].Suspects = func(_ runner.Suite, tests []string) []string { return tests[1695:1705] }
		trace, err := Run(t.Context(), request)
		require.NoError(t, err)
		assert.Equal(t, []string{"test1700"}, trace.Results[0].Polluters)
	}
}

func TestReportHoldsAThousandFailures(t *testing.T) {
	var log []byte
	for i := range 1500 {
		log = fmt.Appendf(log, "--- FAIL: Test%d (0.00s)\n", i)
	}
	trace, err := Read(Log{Data: log})
	require.NoError(t, err)
	assert.Len(t, trace.Results, 1000)
	assert.Contains(t, trace.Notes[0], "Of 1500 failures")
}

func TestLogsThatCannotBeRead(t *testing.T) {
	for want, data := range map[string][]byte{
		"job.log: ":                        make([]byte, MaxLog+1),
		"job.log is an archive":            []byte("PK\x03\x04"),
		"runner that dtplan does not know": []byte(`<testsuite name="a b"><testcase classname="C D" name="e"><failure/></testcase></testsuite>`),
	} {
		_, err := Read(Log{Name: "job.log", Data: data})
		assert.ErrorAs(t, err, new(InputError))
		assert.ErrorContains(t, err, want)
	}
}

func TestDirtiedControlProvesNothing(t *testing.T) {
	dirty := false
	result := simulate(8, func(before []string, _ runner.Conditions) bool {
		dirty = dirty || slices.Contains(before, "test2")
		return dirty
	}).trace(t, t.TempDir())
	assert.False(t, result.Proven)
	assert.Contains(t, fmt.Sprint(result.Notes), "state outside the scratch copy")
}

func TestResetCommandRunsBetweenRuns(t *testing.T) {
	dir := t.TempDir()
	row := filepath.Join(t.TempDir(), "row")
	request := simulate(4, func(before []string, _ runner.Conditions) bool {
		if slices.Contains(before, "test2") {
			require.NoError(t, os.WriteFile(row, nil, 0o600))
		}
		_, err := os.Stat(row)
		return err == nil
	}).request(dir)
	request.Reset, request.Env = `rm -f "$ROW"`, append(os.Environ(), "ROW="+row)
	trace, err := Run(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, []string{"test2"}, trace.Results[0].Polluters)
}

func TestManyFailuresAreGroupedAndStopWithWhatIsKnown(t *testing.T) {
	s := simulate(20, after("test9"))
	for i := range 30 {
		other := s.symptoms[0]
		other.Test = fmt.Sprint("other", i)
		s.symptoms, s.others, s.tests = append(s.symptoms, other), append(s.others, other.Test), append(s.tests, other.Test)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s.onRun = func() {
		if s.runs == 100 {
			stop()
		}
	}
	request := s.request(t.TempDir())
	request.Symptoms = func(early *report.Trace) {
		assert.Len(t, early.Results, 31)
		assert.Zero(t, s.runs, "the failures are published before anything is rerun")
	}
	trace, err := Run(ctx, request)
	require.NoError(t, err)
	assert.Equal(t, report.TraceInterrupted, trace.Status)
	assert.Equal(t, 100, s.runs)
	require.Len(t, trace.Results, 31)
	assert.Contains(t, trace.Results[0].Also, "other0")
	assert.Equal(t, victim, trace.Results[1].SameAs)
	assert.Equal(t, report.VerdictNotRun, trace.Results[30].Verdict)
}

func TestBudgetEndsTheTrace(t *testing.T) {
	request := simulate(5, never).request(t.TempDir())
	request.Budget = time.Nanosecond
	trace, err := Run(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, report.TraceOutOfBudget, trace.Status)
	assert.Equal(t, report.VerdictNotRun, trace.Results[0].Verdict)
}

func TestEveryConditionIsProvenAgainstAControl(t *testing.T) {
	every := []runner.Ability{runner.CanOrder, runner.CanRepeat, runner.CanIterate, runner.CanSeed, runner.CanClock, runner.CanZone, runner.CanNetwork}
	for cause, fails := range map[string]func([]string, runner.Conditions) bool{
		report.CauseNonIdempotent: after(victim),
		report.CauseIteration:     func(_ []string, c runner.Conditions) bool { return c.Iteration != nil && c.Iteration.Value%8 == 5 },
		report.CauseSeed:          func(_ []string, c runner.Conditions) bool { return c.Random != nil && c.Random.Value == 17 },
		report.CauseClock: func(_ []string, c runner.Conditions) bool {
			return c.Clock.Second() == 59 && c.Clock.Nanosecond() == 5e8
		},
		report.CauseTimezone: func(_ []string, c runner.Conditions) bool { return c.Zone == "Asia/Kolkata" },
		report.CauseNetwork:  func(_ []string, c runner.Conditions) bool { return c.Offline },
	} {
		s := simulate(6, fails)
		s.abilities, s.symptoms[0].Ordered = every, false
		result := s.trace(t, t.TempDir())
		require.Equal(t, cause, result.Cause)
		assert.Equal(t, []int{5, 5, 0, 5}, []int{result.Evidence[0].Failed, result.Evidence[0].Runs, result.Evidence[1].Failed, result.Evidence[1].Runs}, cause)
		assert.True(t, result.ReproChecked, cause)
	}
}

func TestBadMomentThatIsOverBeforeTheClockIsMoved(t *testing.T) {
	// A copy listens for signals, so it cannot be made inside the bubble.
	dir := t.TempDir()
	copyOf(t, dir)
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		s := simulate(1, func(_ []string, c runner.Conditions) bool {
			return cmp.Or(c.Clock, time.Now()).Sub(start).Abs() < 3*time.Second
		})
		s.abilities = append(s.abilities, runner.CanIterate, runner.CanSeed, runner.CanClock)
		s.onRun = func() { time.Sleep(100 * time.Millisecond) }
		assert.Equal(t, report.CauseClock, s.trace(t, dir).Cause)
	})
}

func TestSleepIsBlamedThoughTheMachineStalls(t *testing.T) {
	// The first look ends before the work has begun, and the first delay is swallowed.
	probes, delays := 0, 0
	s := simulate(1, func(_ []string, c runner.Conditions) bool {
		if c.Delay != nil {
			delays++
		}
		return c.Delay != nil && c.Stretch == nil && delays > 1
	})
	s.abilities = append(s.abilities, runner.CanDelay)
	s.sites = func() []runner.Site {
		probes++
		sites := []runner.Site{{Kind: runner.SiteSleep, Duration: 60 * time.Millisecond}, {Kind: runner.SiteWork}}
		return sites[:min(probes, 2)]
	}
	assert.Equal(t, report.CauseAsyncWait, s.trace(t, t.TempDir()).Cause)
}

func TestFindsInterferenceThatSeldomBites(t *testing.T) {
	t.Parallel()
	dir, late := t.TempDir(), 0
	for seed := range *simulations {
		random := rand.New(rand.NewPCG(uint64(seed), 5))
		s := simulate(1, func(_ []string, c runner.Conditions) bool { return c.Together && random.Float64() < 0.25 })
		s.abilities = append(s.abilities, runner.CanParallel)
		result := s.trace(t, dir)
		require.Equal(t, report.CauseParallel, result.Cause, "seed %d", seed)
		// Only a second round runs it alone again.
		if result.Tried[0].Runs > 1 {
			late++
		}
	}
	assert.LessOrEqual(t, late, *simulations/100, "proofs that were given up too soon")
}

func TestRandomFailureIsNotLaidOnAnyCondition(t *testing.T) {
	t.Parallel()
	dir, proven := t.TempDir(), 0
	for seed := range 200 {
		random := rand.New(rand.NewPCG(uint64(seed), 3))
		rate := 0.05 + 0.9*random.Float64()
		s := simulate(6, func([]string, runner.Conditions) bool { return random.Float64() < rate })
		s.abilities = append(s.abilities, runner.CanIterate, runner.CanSeed, runner.CanClock, runner.CanZone, runner.CanNetwork)
		if s.trace(t, dir).Proven {
			proven++
		}
	}
	t.Logf("%d of 200 proved a cause", proven)
	assert.LessOrEqual(t, proven, 2)
}

func TestOnlyAVerifiedPatchIsApplied(t *testing.T) {
	for name, test := range map[string]struct {
		patched func([]string, runner.Conditions) bool
		blocker string
	}{
		"it works":             {never, ""},
		"the test still fails": {after("test1"), "the test still fails"},
		"CI's order still fails, by another polluter": {after("test2"), "still fails in the order that first failed"},
		"another known polluter still fails it": {func(before []string, _ runner.Conditions) bool {
			return slices.Equal(before, []string{"test0"})
		}, "still fails after `test0`"},
		"it moves the failure to another order": {func(before []string, c runner.Conditions) bool {
			return c.Tests[len(before)] == "last" && !slices.Contains(before, victim)
		}, "it breaks `last` when the package runs backwards"},
		"it breaks another": {func(before []string, _ runner.Conditions) bool { return slices.Contains(before, victim) }, "it breaks `last`"},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "a_test.x")
			require.NoError(t, os.WriteFile(file, []byte("set\ncheck\n"), 0o600))
			s := simulate(3, func(before []string, c runner.Conditions) bool {
				return slices.Contains(before, "test1") && !slices.Contains(before, victim)
			})
			s.tests, s.others, s.patched = append(s.tests, "last"), []string{"last"}, test.patched
			s.patches = []runner.Patch{{Summary: "restore it", OtherPolluters: []string{"test0"}, Files: map[string][]byte{"a_test.x": []byte("set\nrestore\ncheck\n")}}}
			request := s.request(filepath.Dir(file))
			request.Fix = true
			trace, err := Run(t.Context(), request)
			require.NoError(t, err)
			fix := trace.Results[0].Fix
			text, _ := os.ReadFile(file)
			assert.Contains(t, fix.Blocker, test.blocker)
			assert.Equal(t, test.blocker == "", trace.Closed())
			assert.Equal(t, test.blocker == "", string(text) != "set\ncheck\n")
		})
	}
}

func TestFlakyNeighbourIsNotHeldAgainstAPatch(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for seed := range 200 {
		random := rand.New(rand.NewPCG(uint64(seed), 4))
		withNeighbour := func(victimFails func([]string, runner.Conditions) bool) func([]string, runner.Conditions) bool {
			return func(before []string, c runner.Conditions) bool {
				if c.Tests[len(before)] == "last" {
					return random.IntN(2) == 0
				}
				return victimFails(before, c)
			}
		}
		s := simulate(3, withNeighbour(after("test1")))
		s.tests, s.others, s.patched = append(s.tests, "last"), []string{"last"}, withNeighbour(never)
		s.patches = []runner.Patch{{Summary: "restore it", Files: map[string][]byte{"a_test.x": []byte("restore\n")}}}
		fix := s.trace(t, dir).Fix
		require.True(t, fix.Verified, "seed %d: %s", seed, fix.Blocker)
	}
}

func TestSecretsStayOutOfTheReport(t *testing.T) {
	s := simulate(2, after("test0"))
	s.symptoms[0].Message = "dial postgres://app:hunter22@db failed with s3cr3t-value"
	request := s.request(t.TempDir())
	request.Env = []string{"DB_PASSWORD=s3cr3t-value", "GITHUB_TOKEN=abcdefgh"}
	open := request.Runners[0].Open
	request.Runners[0].Open = func(ctx context.Context, target runner.Target) (runner.Suite, error) {
		assert.Contains(t, target.Env, "DB_PASSWORD=s3cr3t-value")
		assert.NotContains(t, target.Env, "GITHUB_TOKEN=abcdefgh")
		return open(ctx, target)
	}
	trace, err := Run(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, "dial postgres://app:[redacted]@db failed with [$DB_PASSWORD]", trace.Results[0].Symptom.Message)
}

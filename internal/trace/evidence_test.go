package trace

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

func at(lines ...int) (places []report.Place) {
	for _, line := range lines {
		places = append(places, report.Place{File: "a_test.x", Line: line})
	}
	return places
}

func last(o *runner.Outcome) *runner.Result { return &o.Results[len(o.Results)-1] }

func TestZoneThatReallyFailedIsTheEvidence(t *testing.T) {
	for own, want := range map[string]string{"Asia/Kathmandu": "TZ=Asia/Kathmandu", "UTC": "TZ=Asia/Kolkata"} {
		lines := map[string][]report.Place{"Asia/Kathmandu": at(11, 14), "Asia/Kolkata": at(11, 14), "America/Los_Angeles": at(14)}
		s := simulate(0, never)
		s.abilities, s.symptoms[0].Places = append(s.abilities, runner.CanZone), at(11, 14)
		s.amend = func(c runner.Conditions, o *runner.Outcome) {
			if c.Zone == "" {
				c.Zone = own
			}
			if places := lines[c.Zone]; places != nil {
				last(o).Status, last(o).Failure = runner.Failed, runner.Failure{Kind: runner.KindFailure, Message: simulatedFailure.Message, Places: places}
			}
		}
		request := s.request(t.TempDir())
		request.Env = []string{"TZ=" + own}
		trace, err := Run(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, report.CauseTimezone, trace.Results[0].Cause)
		assert.Contains(t, trace.Results[0].Evidence[0].Condition, want)
	}
}

func TestProvokedFailureDoesNotExplainAnUnsignedOne(t *testing.T) {
	for name, fails := range map[string]func([]string, runner.Conditions) bool{
		"a second run": after(victim),
		"no network":   func(_ []string, c runner.Conditions) bool { return c.Offline },
		"a polluter":   after("test1"),
	} {
		s := simulate(3, fails)
		s.abilities = append(s.abilities, runner.CanNetwork)
		s.symptoms[0].Failure, s.symptoms[0].Ordered = runner.Failure{Kind: runner.KindFailure}, false
		assert.Equal(t, name == "a polluter", s.trace(t, t.TempDir()).Proven, name)
	}
}

func TestSecondRunDoesNotExplainAFailedFirstRun(t *testing.T) {
	result := simulate(3, after(victim)).trace(t, t.TempDir())
	assert.False(t, result.Proven)
	assert.Contains(t, result.Notes[0], "the log shows it failing on its first run")
}

func TestRaceExplainsOnlyAFailureThatComesWithIt(t *testing.T) {
	for _, together := range []bool{false, true} {
		s := simulate(1, never)
		s.abilities = append(s.abilities, runner.CanRace)
		s.amend = func(c runner.Conditions, o *runner.Outcome) {
			if c.Race {
				last(o).Status, last(o).Failure = runner.Failed, runner.Failure{Kind: runner.KindRace, Race: at(3, 7), Places: at(3, 7)}
			}
			if c.Race && together {
				last(o).Besides = simulatedFailure
			}
		}
		result := s.trace(t, t.TempDir())
		assert.Equal(t, together, result.Proven)
		assert.Contains(t, result.Notes[0], map[bool]string{false: "not shown to go with this failure", true: "came with this failure"}[together])
	}
}

func TestHuntWithdrawsWhatOnlyOurHooksFail(t *testing.T) {
	for name, fails := range map[string]func([]string, runner.Conditions) bool{
		"always":          always,
		"on a second run": after(victim),
		"when pinned":     func(_ []string, c runner.Conditions) bool { return c.Iteration != nil },
	} {
		s := simulate(2, fails)
		s.abilities, s.repro = append(s.abilities, runner.CanIterate), "true"
		request := s.request(t.TempDir())
		request.Logs, request.Test, request.Env = nil, victim, os.Environ()
		trace, err := Run(t.Context(), request)
		require.NoError(t, err)
		result := trace.Results[0]
		assert.Equal(t, []any{report.VerdictNotReproduced, "", false}, []any{result.Verdict, result.Cause, result.Proven}, name)
	}
}

func TestWhatWasStartedIsListed(t *testing.T) {
	s := simulate(3, never)
	s.amend = func(c runner.Conditions, o *runner.Outcome) {
		if slices.Contains(c.Tests, "test1") {
			*o = runner.Outcome{Outside: runner.Failure{Kind: runner.KindExit, Message: "bye"}}
		}
	}
	assert.Contains(t, s.trace(t, t.TempDir()).Untried, "after the tests that come before it, because the process ended first, with `bye`")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s = simulate(3, never)
	s.abilities = append(s.abilities, runner.CanZone)
	s.onRun = func() {
		if s.runs == 2 {
			stop()
		}
	}
	trace, err := Run(ctx, s.request(t.TempDir()))
	require.NoError(t, err)
	assert.Equal(t, []string{"for lack of time, some or all of: the order of tests, the time zone",
		"after the tests that come before it, because the budget ran out"}, trace.Results[0].Untried)
}

// writing returns a suite whose polluter writes one variable on lines 1, 2 and so on. harms says whether the value of
// each write fails the victim.
func writing(harms []bool, rewinds bool) *simulation {
	s := simulate(1, func(before []string, c runner.Conditions) bool {
		return len(before) > 0 && before[0] == "test0" && (len(c.Reset) == 0 || c.Keep > 0 && harms[c.Keep-1])
	})
	if s.abilities = append(s.abilities, runner.CanWatch, runner.CanReset); rewinds {
		s.abilities = append(s.abilities, runner.CanRewind)
	}
	s.amend = func(_ runner.Conditions, o *runner.Outcome) {
		for i := range harms {
			o.Writes = append(o.Writes, runner.Write{State: "mode", Place: at(i + 1)[0]})
		}
		o.Changes = []runner.Change{{Name: "mode", Kind: runner.StateVariable, Write: o.Writes[0]}}
	}
	return s
}

func TestRootIsTheWriteThatBringsTheFailureOn(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(6, 6)), t.TempDir()
	for range 100 {
		var harms []bool
		for range random.IntN(oneByOne) {
			harms = append(harms, random.IntN(2) == 0)
		}
		harms, want := append(harms, true), 1
		for i, harm := range harms {
			if !harm {
				want = i + 2
			}
		}
		require.Equal(t, &at(want)[0], writing(harms, true).trace(t, dir).Root, harms)
	}
}

func TestLaterWritesThatAddComplaintsAreNotTheRoot(t *testing.T) {
	s := writing([]bool{false, true, true}, true)
	s.symptoms[0].Places = at(7, 9)
	listWrites := s.amend
	s.amend = func(c runner.Conditions, o *runner.Outcome) {
		if listWrites(c, o); last(o).Status == runner.Failed && c.Keep != 2 {
			last(o).Places = at(7, 9)
		}
	}
	assert.Equal(t, &at(2)[0], s.trace(t, t.TempDir()).Root)
}

func TestNoRootWithoutAnExperiment(t *testing.T) {
	result := writing([]bool{false, true}, false).trace(t, t.TempDir())
	assert.Equal(t, []string{"mode"}, result.State)
	assert.Nil(t, result.Root)

	for _, exempts := range []bool{false, true} {
		s := simulate(0, func(_ []string, c runner.Conditions) bool {
			return c.Zone == "Asia/Kolkata" && (c.Exempt == nil || !slices.Contains(c.Exempt.Sites, at(2)[0]))
		})
		s.sites = func() []runner.Site {
			return []runner.Site{{Kind: runner.SiteZone, Place: at(1)[0]}, {Kind: runner.SiteZone, Place: at(2)[0]}}
		}
		var want *report.Place
		if s.abilities = append(s.abilities, runner.CanZone); exempts {
			s.abilities, want = append(s.abilities, runner.CanExempt), &at(2)[0]
		}
		result := s.trace(t, t.TempDir())
		assert.True(t, result.Proven)
		assert.Equal(t, want, result.Root)
	}
}

func TestGreenCommandIsTracedOnlyForRetries(t *testing.T) {
	for _, retried := range []bool{false, true} {
		s := simulate(3, after("test1"))
		s.symptoms[0].Passed = retried
		request := s.request(t.TempDir())
		request.Logs, request.Command, request.Env = nil, []string{"true"}, os.Environ()
		trace, err := Run(t.Context(), request)
		require.NoError(t, err)
		assert.Zero(t, trace.ExitStatus)
		assert.Equal(t, !retried, trace.Green())
		if retried {
			assert.Equal(t, []string{"test1"}, trace.Results[0].Polluters)
			assert.Contains(t, trace.Notes[0], "1 test passed only on a retry")
		}
	}
}

func TestLogThatEndsEarlyIsNoPass(t *testing.T) {
	for log, want := range map[string]string{
		"ok  \texample.com/a\t0.1s\n=== RUN   TestB\n":                                                                       "TestB",
		"running 2 tests\ntest a ... ok\ntest b has been running for over 60 seconds\n":                                      "b",
		"{\n  \"Action\": \"output\",\n  \"Package\": \"example.com/a\",\n  \"Output\": \"--- FAIL: TestC (0.00s)\\n\"\n}\n": "TestC",
	} {
		trace, err := Read(Log{Data: []byte(log)})
		require.NoError(t, err)
		require.Len(t, trace.Results, 1, log)
		assert.Equal(t, want, trace.Results[0].Test)
	}
	for status, want := range map[int]string{1: "", 137: report.VerdictNotRun} {
		log := fmt.Appendf(nil, "ok  \texample.com/a\t0.1s\n##[error]Process completed with exit code %d.\n", status)
		trace, err := Run(t.Context(), Request{Dir: t.TempDir(), Logs: []Log{{"job.log", log}}})
		require.NoError(t, err)
		assert.Equal(t, want, trace.Verdict())
	}
}

func TestAHuntAmongSlowTestsReachesOtherOrders(t *testing.T) {
	s := simulate(1, after("later"))
	s.tests, s.each = append(s.tests, "later"), experiment.DefaultBudget/75
	dir := t.TempDir()
	request := s.request(dir)
	request.Logs, request.Test, request.Files = nil, victim, copyOf(t, dir)
	trace, err := Run(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, []string{"later"}, trace.Results[0].Polluters)
}

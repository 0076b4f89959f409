package bot

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/report"
)

func TestTheTraceCommentIsApartFromThePlanAndSaysWhenTestsPass(t *testing.T) {
	w := newWorld(t, nil)
	w.publish(w.leg("test", 1))
	assert.Empty(t, w.said(), "a pass alone is no news")

	w.planPush()
	w.publish(w.leg("test", 2, polluted("TestQuiet")))
	assert.Contains(t, w.last(), "`TestQuiet` is flaky")
	assert.Contains(t, w.last(), "/blob/"+w.pull.Head+"/cli/flags_test.go#L2")

	w.push(files{"cli/flags_test.go": "mended\n"})
	w.publish(w.leg("test", 3))
	require.Len(t, w.said(), 2)
	assert.Zero(t, w.said()[0].Edits)
	assert.Contains(t, w.last(), "The tests pass")
	assert.Contains(t, w.last(), "passed at `"+w.pull.Head[:7])
}

func TestOneLegsPassDoesNotClearAnothersFailure(t *testing.T) {
	w := newWorld(t, nil)
	w.publish(w.leg("test (linux)", 1, polluted("TestQuiet")))
	w.publish(w.leg("test (macos)", 1))
	assert.Contains(t, w.only(), "Failed in `test (linux)`.")

	w.push(files{"a": "b"})
	w.publish(w.leg("test (macos)", 2))
	assert.Contains(t, w.only(), "no result yet from `test (linux)`")
	w.publish(w.leg("test (linux)", 2))
	assert.Contains(t, w.only(), "The tests pass")
}

func TestLegsThatFinishTogetherAreAllKept(t *testing.T) {
	w := newWorld(t, nil)
	// A pause lasts until the turn is free, however slow the machine.
	free := sync.NewCond(&sync.Mutex{})
	w.Fault(githubtest.Fault{When: func(*http.Request) bool {
		free.L.Lock()
		defer free.L.Unlock()
		free.Broadcast()
		return false
	}})
	w.onWait = func() {
		free.L.Lock()
		defer free.L.Unlock()
		for slices.ContainsFunc(w.said(), func(c githubtest.Comment) bool { return len(c.Reactions) > 0 }) {
			free.Wait()
		}
	}
	var legs sync.WaitGroup
	for i := range 6 {
		legs.Go(func() {
			assert.NoError(t, w.tryPublish(w.leg(fmt.Sprintf("test (%d)", i), 1, polluted("TestShared"), polluted(fmt.Sprint("TestOnly", i)))))
			free.L.Lock()
			defer free.L.Unlock()
			free.Broadcast()
		})
	}
	legs.Wait()
	comment := w.only()
	assert.Equal(t, 1, strings.Count(comment, "`TestShared` is flaky"))
	assert.Contains(t, comment, "Failed in `test (0)`, `test (1)`, `test (2)`, `test (3)`, `test (4)`, `test (5)`.")
	for i := range 6 {
		assert.Contains(t, comment, fmt.Sprint("TestOnly", i))
	}
	assert.Empty(t, w.said()[0].Reactions)
}

func TestTheTurnOfAKilledJobIsTakenOver(t *testing.T) {
	w := newWorld(t, nil)
	w.publish(w.leg("one", 1, polluted("TestA")))
	_, _, err := w.bot.GitHub.React(t.Context(), w.bot.Repo, w.said()[0].ID, "eyes")
	require.NoError(t, err)
	w.publish(w.leg("two", 1, polluted("TestB")))
	assert.Contains(t, w.only(), "TestB")
	assert.Empty(t, w.said()[0].Reactions)
}

func TestResultsMayComeTwiceAndInAnyOrder(t *testing.T) {
	t.Parallel()
	result := func(name string, attempt int, status string, results ...report.TraceResult) Leg {
		return Leg{Workflow: "CI", Name: name, Head: "h", Run: 1, Attempt: attempt, Trace: &report.Trace{Status: status, Results: results}}
	}
	logged := report.TraceResult{Test: "TestA", Verdict: report.VerdictNotRun}
	legs := []Leg{
		result("a", 1, report.TraceRead, logged), result("a", 1, report.TraceDone, polluted("TestA")), result("b", 1, report.TraceDone),
		result("c", 1, report.TraceRead, logged), result("c", 2, report.TraceDone, polluted("TestC")),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		order := slices.Concat(legs, legs)
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		var state board
		for _, leg := range order {
			state.record(leg)
		}
		require.Equal(t, []Leg{legs[1], legs[4]}, state.Legs)
	}
}

func TestAJobThatPassesWhenRunAgainShowsAFlake(t *testing.T) {
	w := newWorld(t, nil)
	w.publish(w.leg("test", 1, report.TraceResult{Test: "TestA", Verdict: report.VerdictBroken, Summary: "this change broke it"}))
	again := w.leg("test", 1)
	again.Attempt = 2
	w.publish(again)
	assert.Contains(t, w.only(), "`TestA` is flaky: it failed, then passed")
	assert.NotContains(t, w.only(), "broke it")
}

func TestAnOlderHeadsTraceIsNotPosted(t *testing.T) {
	w := newWorld(t, nil)
	old := w.head()
	w.push(files{"a": "b"})
	settings, err := w.bot.Settings(t.Context(), w.pull.Base)
	require.NoError(t, err)
	out, err := w.bot.PublishLeg(t.Context(), old, settings, w.leg("test", 1, polluted("TestA")))
	require.NoError(t, err)
	assert.Contains(t, out.Skipped, "newer push")
	assert.Empty(t, w.said())
}

func TestAHugeTraceStillFits(t *testing.T) {
	w := newWorld(t, nil)
	random := rand.New(rand.NewPCG(3, 4))
	var results []report.TraceResult
	for i := range 150 {
		r := polluted(fmt.Sprint("Test", i))
		for range 125 {
			r.Symptom.Message += fmt.Sprintf("%016x", random.Uint64())
		}
		results = append(results, r)
	}
	w.publish(w.leg("test", 1, results...))
	assert.Less(t, len(w.only()), 65_000)
	assert.Contains(t, w.only(), "`Test0` is flaky")
	assert.Contains(t, w.only(), "left out to fit")
}

// The sample is a comment as the first release wrote it. Pull requests outlive upgrades, so it must always be read.
func TestStateOfVersion1StillOpens(t *testing.T) {
	w := newWorld(t, nil)
	sample, err := os.ReadFile("testdata/trace-comment-1.md")
	require.NoError(t, err)
	w.pull.Comment(githubtest.ActionsBot, strings.ReplaceAll(string(sample), "\n", "\r\n"))
	w.publish(w.leg("lint", 2))
	assert.Contains(t, w.only(), "no result yet from `test (linux)`")
	assert.Contains(t, w.only(), "`TestQuiet` is flaky")
}

func FuzzReadState(f *testing.F) {
	f.Add(stateLine(board{Legs: []Leg{{Name: "a"}}}))
	f.Add(statePrefix + "AAAA" + stateSuffix)
	f.Fuzz(func(t *testing.T, text string) {
		state := readState[board](text)
		assert.Len(t, readState[board](stateLine(state)).Legs, len(state.Legs))
	})
}

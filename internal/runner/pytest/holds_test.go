package pytest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/pytest"
	"github.com/org/dtplan-action/internal/runner/runnertest"
)

func TestHolds(t *testing.T) {
	t.Parallel()
	p := withPytest(t, runnertest.Unpack(t, "testdata/holds.txtar"))
	suite := p.Open(t, pytest.Runner, ".", nil)
	const loop = "test_all.py::TestLoop::"
	at := func(file string, line int) report.Place { return report.Place{File: file, Line: line} }

	runnertest.StaysSound(t, suite, "test_all.py::test_signals_last", "Store.signal_last")
	runnertest.StaysSound(t, suite, loop+"test_takes_turns", "Store.compute")
	runnertest.StaysSound(t, suite, loop+"test_timers_keep_their_order", "Store.tick")
	runnertest.StaysSound(t, suite, loop+"test_waiters_keep_their_order", "Store.follow")
	runnertest.StaysSound(t, suite, "test_all.py::test_waits_for_the_woken", "follow", "follow.wakeup")

	woken, _ := runnertest.Last(t, suite, runner.Conditions{Tests: []string{"test_all.py::test_takes_the_lock_first"},
		Holds: []runner.Hold{{Place: at("test_all.py", 76), Thread: "follow.wakeup", For: time.Minute}}})
	require.Equal(t, runner.Failed, woken.Status, "a thread that wakes late does not hold the lock")

	delayed, _ := runnertest.Last(t, suite, runner.Conditions{Tests: []string{loop + "test_takes_turns"},
		Delay: &runner.Pause{Site: at("store.py", 19), For: 20 * time.Millisecond}})
	require.Equal(t, runner.Passed, delayed.Status, "a task starts in its turn: %s", delayed.Message)

	reply := runner.Hold{Place: at("store.py", 28), Thread: "Store.receive", Arrival: 2, For: 300 * time.Millisecond}
	patch := runnertest.ReadsEarly(t, suite, loop+"test_replies_race", reply, at("test_all.py", 51))
	require.Contains(t, p.Added(patch), "while not (store.saved == [b\"a\"]) and time.monotonic() < deadline:\n  +             await asyncio.sleep(0.01)")

	pool := runner.Hold{Place: at("test_all.py", 57), Thread: "ThreadPoolExecutor", For: 500 * time.Millisecond}
	patch = runnertest.ReadsEarly(t, suite, "test_all.py::test_pool_races", pool, at("test_all.py", 59))
	require.Contains(t, string(patch.Files["test_all.py"]), "await asyncio.sleep(0.01)\n            count = len(saved)\n        assert count == 1")

	_, blocker := suite.Patches(t.Context(), runner.Diagnosis{Test: "test_all.py::test_takes", Cause: report.CauseInterleaving,
		Sites: []runner.Site{{Kind: runner.SiteRead, Place: at("test_all.py", 66)}}})
	require.Contains(t, blocker, "repeat the call of `pop`")
}

package live

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

func approved(t *testing.T, r chaos.Request) *chaos.Spec {
	r.Target = "checkout"
	e, err := chaos.Design(r)
	require.NoError(t, err)
	spec, err := chaos.Approve(e)
	require.NoError(t, err)
	return spec
}

func happened(run *report.ChaosRun, event string) bool {
	return slices.ContainsFunc(run.Events, func(e report.ChaosEvent) bool { return e.Event == event })
}

// world stands in for the proxy and the target, so that times are exact.
type world struct {
	sync.Mutex
	injected, removed time.Time
	missed            bool
	hypothesis        string
	injectErr, stuck  error
	// p99 is given the time since the injection, which is negative before it. A negative result is a failed reading.
	p99 func(since time.Duration, on bool) time.Duration
}

const interval = 2 * time.Second

func (w *world) prepare(context.Context) (string, []string, error) { return "", nil, nil }
func (w *world) hits() (int64, bool)                               { return map[bool]int64{false: 1}[w.missed], true }
func (w *world) holds(context.Context) error                       { return nil }
func (w *world) close()                                            {}

func (w *world) inject(context.Context, chaos.Toxic) error {
	w.injected = time.Now()
	return w.injectErr
}

func (w *world) remove(context.Context) error {
	w.Lock()
	defer w.Unlock()
	w.removed = time.Now()
	return w.stuck
}

func (w *world) read(ctx context.Context, _ string) (criteria.Values, error) {
	start, since := time.Now(), time.Since(w.injected)
	if w.injected.IsZero() {
		since = -1
	}
	w.Lock()
	latency := w.p99(since, since >= 0 && w.removed.IsZero())
	w.Unlock()
	if latency < 0 {
		return nil, errors.New("the metrics are down")
	}
	select {
	case <-time.After(latency):
	case <-ctx.Done():
	}
	return criteria.Values{"p99": time.Since(start).Seconds()}, nil
}

func (w *world) run(ctx context.Context, t *testing.T, abortIf, killFile string) *report.ChaosRun {
	spec := approved(t, chaos.Request{Hypothesis: cmp.Or(w.hypothesis, "p99 < 500ms"), SteadyState: "p99 < 500ms", Attack: "latency", Magnitude: "200ms", AbortIf: abortIf})
	r, err := New(spec, Options{Upstream: "1", Commands: []string{"p99=true"}, Requests: 1, Interval: interval, Wait: 10 * time.Second, KillFile: killFile})
	require.NoError(t, err)
	r.proxy, r.measure = w, func(ctx context.Context, _ string) (criteria.Values, error) {
		return readAll(ctx, []source{w.read}, "", r.options.Timeout)
	}
	return r.Run(ctx, r.Header(), func(report.ChaosEvent) {})
}

// turning is a target whose p99 changes from a moment under the fault until the rollback.
func turning(at, to time.Duration) func(time.Duration, bool) time.Duration {
	return func(since time.Duration, on bool) time.Duration {
		if on && since >= at {
			return to
		}
		return 50 * time.Millisecond
	}
}

func TestOutcomes(t *testing.T) {
	neverRecovers := func(since time.Duration, on bool) time.Duration {
		return map[bool]time.Duration{true: 700 * time.Millisecond}[since >= 0 && !on]
	}
	for name, c := range map[string]struct {
		world           *world
		outcome, reason string
		lasts           time.Duration
	}{
		"holds":          {&world{p99: turning(0, 250*time.Millisecond)}, "held", "450 readings", 15 * time.Minute},
		"is refuted":     {&world{p99: turning(time.Minute, 700*time.Millisecond)}, "refuted", "p99 was 700ms", 15 * time.Minute},
		"never recovers": {&world{p99: neverRecovers}, "refuted", "did not come back", 15 * time.Minute},
		"misses":         {&world{p99: turning(0, 0), missed: true}, "inconclusive", "hit any traffic", 15 * time.Minute},
		"has no measure": {&world{p99: turning(0, 0), hypothesis: "no order is lost"}, "inconclusive", "no measure for `no order is lost`", 15 * time.Minute},
		"is half read":   {&world{p99: turning(0, 0), hypothesis: "p99 < 500ms and no order is lost"}, "inconclusive", "no measure for", 15 * time.Minute},
		"has no source":  {&world{p99: turning(0, 0), hypothesis: "lost == 0"}, "inconclusive", "Nothing measures `lost`", 15 * time.Minute},
		"fails in part":  {&world{p99: turning(0, 700*time.Millisecond), hypothesis: "lost == 0 and p99 < 600ms"}, "refuted", "p99 was 700ms", 15 * time.Minute},
		"goes blind":     {&world{p99: turning(time.Minute, -1)}, "aborted", "the metrics are down", time.Minute},
		"cannot inject":  {&world{p99: turning(0, 0), injectErr: errors.New("lost reply")}, "aborted", "lost reply", 0},
		"is stuck":       {&world{p99: turning(0, 0), stuck: errors.New("no")}, "inconclusive", "no recovery", 15 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				run := c.world.run(t.Context(), t, "p99 > 1s", "")
				assert.Equal(t, c.outcome, run.Outcome)
				assert.Contains(t, run.Reason, c.reason)
				assert.Equal(t, c.lasts, c.world.removed.Sub(c.world.injected))
				assert.Equal(t, c.world.stuck == nil, happened(run, report.EventRolledBack))
			})
		})
	}
}

func TestAbortComesWithinTwoIntervals(t *testing.T) {
	for _, latency := range []time.Duration{1100 * time.Millisecond, time.Hour} {
		for at := time.Duration(0); at <= 2*interval; at += interval/8 + 1 {
			synctest.Test(t, func(t *testing.T) {
				w := &world{p99: turning(at, latency)}
				run := w.run(t.Context(), t, "p99 > 1s", "")
				require.Equal(t, "aborted", run.Outcome)
				require.LessOrEqual(t, w.removed.Sub(w.injected)-at, 2*interval)
				require.True(t, happened(run, report.EventRecovered))
			})
		}
	}
}

func TestASustainedCriterionIgnoresABlip(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{p99: func(since time.Duration, on bool) time.Duration {
			return map[bool]time.Duration{true: 1500 * time.Millisecond}[on && (since < 20*time.Second || since >= time.Minute)]
		}}
		w.run(t.Context(), t, "p99 > 1s for 30s", "")
		assert.InDelta(t, 91, w.removed.Sub(w.injected).Seconds(), interval.Seconds())
	})
}

func TestNothingIsInjectedWithoutASteadyState(t *testing.T) {
	for _, p99 := range []time.Duration{600 * time.Millisecond, -1} {
		synctest.Test(t, func(t *testing.T) {
			w := &world{p99: func(time.Duration, bool) time.Duration { return p99 }}
			assert.Equal(t, "not-started", w.run(t.Context(), t, "p99 > 1s", "").Outcome)
			assert.Zero(t, w.injected)
		})
	}
}

func TestAPersonCanStopIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		var signalled time.Time
		time.AfterFunc(61*time.Second, func() { signalled = time.Now(); cancel() })
		w := &world{p99: turning(0, 0)}
		assert.Equal(t, "aborted", w.run(ctx, t, "p99 > 1s", "").Outcome)
		assert.Equal(t, signalled, w.removed)
	})
	synctest.Test(t, func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "stop")
		time.AfterFunc(61*time.Second, func() { assert.NoError(t, os.WriteFile(file, nil, 0o600)) })
		w := &world{p99: turning(0, 0)}
		assert.Contains(t, w.run(t.Context(), t, "kill switch", file).Reason, "kill switch")
		assert.Less(t, w.removed.Sub(w.injected), time.Minute)
	})
}

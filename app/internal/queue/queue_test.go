package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/app/internal/pgtest"
	"github.com/org/dtplan-action/app/internal/store"
)

type ended struct {
	Task
	Outcome
}

// rig is a queue that has not been started, and tells how each run ended.
type rig struct {
	*Queue
	t    testing.TB
	ends chan ended
}

func newRig(t testing.TB, address string, workers int, handle func(context.Context, Task) error) *rig {
	db, err := store.Open(t.Context(), address, workers)
	require.NoError(t, err)
	r := &rig{t: t, ends: make(chan ended, 1000)}
	r.Queue, err = New(db, Options{
		Workers: workers, Handle: handle, Backoff: time.Millisecond, Log: slog.New(slog.DiscardHandler),
		Observe: func(task Task, outcome Outcome, _ time.Duration) { r.ends <- ended{task, outcome} },
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, r.Stop(context.Background()))
		assert.NoError(t, db.Close())
	})
	return r
}

func local(t *testing.T, workers int, handle func(context.Context, Task) error) *rig {
	t.Parallel()
	return newRig(t, filepath.Join(t.TempDir(), "queue.db"), workers, handle)
}

func succeed(context.Context, Task) error { return nil }

func (r *rig) start()        { require.NoError(r.t, r.Start(r.t.Context())) }
func (r *rig) put(task Task) { require.NoError(r.t, r.Add(r.t.Context(), task)) }

func (r *rig) depth() int {
	depth, err := r.Depth(r.t.Context())
	require.NoError(r.t, err)
	return depth
}

func TestARepeatedDeliveryIsStoredOnceEvenAfterItIsDone(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, address string) {
		r := newRig(t, address, 1, succeed)
		var senders sync.WaitGroup
		stored := make([]bool, 8)
		for i := range stored {
			senders.Go(func() {
				var err error
				stored[i], err = r.Deliver(t.Context(), "guid", Task{Name: fmt.Sprint(i)})
				assert.NoError(t, err)
			})
		}
		senders.Wait()
		assert.Len(t, slices.DeleteFunc(stored, func(fresh bool) bool { return !fresh }), 1)
		r.start()
		<-r.ends
		fresh, err := r.Deliver(t.Context(), "guid", Task{Name: "again"})
		require.NoError(t, err)
		assert.False(t, fresh)
		assert.Zero(t, r.depth())
	})
}

func TestTheNewestOfSeveralWaitingTasksRunsAlone(t *testing.T) {
	r := local(t, 1, succeed)
	for _, second := range []int64{1, 3, 2} {
		r.put(Task{Name: "plan", Stamp: time.Unix(second, 0), Payload: fmt.Sprint(second)})
	}
	r.start()
	assert.Equal(t, "3", (<-r.ends).Payload)
	assert.Zero(t, r.depth())
}

func TestATaskReplacedWhileItRunsRunsAgain(t *testing.T) {
	var r *rig
	r = local(t, 2, func(ctx context.Context, task Task) error {
		if task.Payload == "old" {
			return r.Add(ctx, Task{Name: "plan", Payload: "new"})
		}
		return nil
	})
	r.put(Task{Name: "plan", Payload: "old"})
	r.start()
	assert.ElementsMatch(t, []string{"old", "new"}, []string{(<-r.ends).Payload, (<-r.ends).Payload})
}

func TestOneSubjectNeverRunsTwiceAtOnceOnTwoReplicas(t *testing.T) {
	t.Parallel()
	const tasks = 60
	var subjects [3]sync.Mutex
	var first *rig
	done := make(chan string, tasks)
	handle := func(ctx context.Context, task Task) error {
		subject := &subjects[task.Payload[0]-'0']
		if assert.True(t, subject.TryLock(), "two tasks about subject %s overlap", task.Payload) {
			defer subject.Unlock()
		}
		// The sweep must leave a running lane alone.
		assert.NoError(t, first.sweep(ctx))
		done <- task.Name
		return nil
	}
	address := pgtest.Start(t)
	first = newRig(t, address, 4, handle)
	replicas := []*rig{first, newRig(t, address, 4, handle)}
	for _, r := range replicas {
		r.start()
	}
	var want, got []string
	for i := range tasks {
		subject := fmt.Sprint(i % len(subjects))
		want = append(want, fmt.Sprint(i))
		replicas[i%2].put(Task{Name: want[i], Subject: subject, Payload: subject})
	}
	for range tasks {
		got = append(got, <-done)
	}
	assert.ElementsMatch(t, want, got)
}

func TestABusyInstallationDoesNotStarveAnother(t *testing.T) {
	r := local(t, 1, succeed)
	for i := range 100 {
		r.put(Task{Installation: 1, Name: fmt.Sprint(i), Subject: fmt.Sprint(i)})
	}
	r.put(Task{Installation: 2, Name: "last in"})
	// Without the sweep, which sends a turn to the back if it finds it fetched and not yet begun.
	r.stopping = func() {}
	require.NoError(t, r.river.Start(context.WithoutCancel(t.Context())))
	before := 0
	for (<-r.ends).Installation == 1 {
		before++
	}
	assert.LessOrEqual(t, before, lanes)
}

func TestARateLimitHoldsBackOnlyItsInstallationAndCostsNoAttempt(t *testing.T) {
	limited := true
	r := local(t, 1, func(_ context.Context, task Task) error {
		if task.Installation == 1 && limited {
			limited = false
			return Pause{For: time.Hour}
		}
		return nil
	})
	r.put(Task{Installation: 1, Name: "first"})
	r.start()
	require.Equal(t, Paused, (<-r.ends).Outcome)
	r.put(Task{Installation: 1, Name: "second", Subject: "other"})
	require.NoError(t, r.sweep(t.Context()))
	r.put(Task{Installation: 2, Name: "free"})
	assert.Equal(t, "free", (<-r.ends).Name)

	require.NoError(t, r.store.Expire(t.Context(), time.Now().Add(2*time.Hour), time.Hour))
	for range 2 {
		end := <-r.ends
		assert.Equal(t, Done, end.Outcome)
		assert.Equal(t, 1, end.Attempt)
	}
}

func TestFailuresAreRetriedUnlessTheyAreFinal(t *testing.T) {
	r := local(t, 1, func(_ context.Context, task Task) error {
		switch {
		case task.Name == "panics":
			panic("oops")
		case task.Name == "final":
			return Final(errors.New("no"))
		case task.Attempt < 3:
			return errors.New("not yet")
		}
		return nil
	})
	for _, name := range []string{"passing", "panics", "final", "killed the server"} {
		r.put(Task{Name: name})
	}
	_, err := r.store.Exec(`UPDATE dtplan_task SET attempts = $1 WHERE name = 'killed the server'`, maxAttempts)
	require.NoError(t, err)
	r.start()
	outcomes := map[string][]Outcome{}
	for range 6 {
		end := <-r.ends
		outcomes[end.Name] = append(outcomes[end.Name], end.Outcome)
	}
	assert.Equal(t, map[string][]Outcome{
		"passing": {Retried, Retried, Done}, "panics": {Abandoned}, "final": {Abandoned}, "killed the server": {Abandoned},
	}, outcomes)
	assert.Zero(t, r.depth())
}

func TestATaskThatOutlastsTheGraceIsKept(t *testing.T) {
	running := make(chan struct{})
	r := local(t, 1, func(ctx context.Context, _ Task) error {
		close(running)
		<-ctx.Done()
		return ctx.Err()
	})
	r.put(Task{Name: "slow"})
	r.start()
	<-running
	over, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, r.Stop(over))
	assert.Equal(t, Retried, (<-r.ends).Outcome)
	assert.Equal(t, 1, r.depth())
}

func TestRetriesOutlastADayOfOutage(t *testing.T) {
	var total time.Duration
	for attempt := 1; attempt < maxAttempts; attempt++ {
		wait := backoff(time.Second, attempt)
		assert.LessOrEqual(t, wait, maxBackoff*5/4)
		total += wait
	}
	assert.Greater(t, total, 24*time.Hour)
}

// BenchmarkOneLane gives the time from one task of a pull request to its next.
func BenchmarkOneLane(b *testing.B) {
	r := newRig(b, filepath.Join(b.TempDir(), "queue.db"), 1, succeed)
	r.start()
	for b.Loop() {
		r.put(Task{Name: "task"})
		<-r.ends
	}
}

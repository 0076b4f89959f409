// Package queue keeps the App's tasks until they are done.
//
// Each installation has a few lanes, and all tasks about one subject share a lane, so they never overlap.
// A lane with work has exactly one River job, its turn. A turn does one task and then joins the back of
// River's queue, so lanes are served in rotation however much one of them holds.
package queue

import (
	"context"
	"database/sql"
	"fmt"
	"hash/fnv"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/org/dtplan-action/app/internal/store"
)

// lanes is how many tasks of one installation can run at once. Stored tasks depend on it.
const lanes = 4

// Task is a piece of work. It may be run more than once.
type Task struct {
	// Installation is 0 for the App's own chores.
	Installation int64
	// Subject names what the task is about. Tasks with one subject run one at a time.
	Subject string
	// Name identifies the task. One that is added replaces a waiting one of that name, unless its Stamp is older.
	Name    string
	Stamp   time.Time
	Kind    string
	Payload string
	// Attempt counts the runs so far, from 1. The queue sets it.
	Attempt int

	lane, version int64
}

// Options configure a queue.
type Options struct {
	Workers int
	// Handle does a task. After an error it is tried again, unless the error is a Pause or is Final.
	Handle func(context.Context, Task) error
	// Observe learns how each run ended.
	Observe func(task Task, outcome Outcome, took time.Duration)
	// Backoff is the wait after a first failure. It grows with further ones.
	Backoff time.Duration
	// Chores are added at the start, and then every ChoreInterval.
	Chores        []Task
	ChoreInterval time.Duration
	Log           *slog.Logger
}

// Queue is one replica's view of the shared queue.
type Queue struct {
	store    *store.Store
	river    *river.Client[*sql.Tx]
	options  Options
	stopping context.CancelFunc
	loops    sync.WaitGroup
}

// New returns a queue that accepts tasks, and works on them once started.
func New(db *store.Store, options Options) (*Queue, error) {
	q := &Queue{store: db, options: options}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(q.takeTurn))
	var err error
	q.river, err = river.NewClient(db.Driver, &river.Config{
		Workers:           workers,
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: options.Workers}},
		FetchCooldown:     10 * time.Millisecond,
		FetchPollInterval: 250 * time.Millisecond,
		JobTimeout:        taskTimeout + time.Minute,
		// A turn that fails is replaced by the sweep; attempts are counted by task.
		MaxAttempts:                 1,
		CompletedJobRetentionPeriod: 10 * time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
		Logger:                      slog.New(warnings{options.Log.Handler()}),
	})
	return q, err
}

// warnings passes on only what is wrong; River tells much else.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

// Start begins to work. Only Stop ends it.
func (q *Queue) Start(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if err := q.addChores(ctx); err != nil {
		return err
	}
	if err := q.river.Start(ctx); err != nil {
		return err
	}
	ctx, q.stopping = context.WithCancel(ctx)
	q.loops.Go(func() { q.repeat(ctx, sweepInterval, q.sweep) })
	if len(q.options.Chores) > 0 {
		q.loops.Go(func() { q.repeat(ctx, q.options.ChoreInterval, q.addChores) })
	}
	return nil
}

// Stop lets running tasks finish until ctx ends, and then interrupts them. They run again at the next start.
func (q *Queue) Stop(ctx context.Context) error {
	if q.stopping == nil {
		return nil
	}
	q.stopping()
	q.loops.Wait()
	if q.river.Stop(ctx) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
	defer cancel()
	return q.river.StopAndCancel(ctx)
}

func (q *Queue) repeat(ctx context.Context, interval time.Duration, work func(context.Context) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		if err := work(ctx); err != nil && ctx.Err() == nil {
			q.options.Log.Error("queue upkeep failed", "error", err)
		}
	}
}

func (q *Queue) addChores(ctx context.Context) error {
	for _, chore := range q.options.Chores {
		if err := q.Add(ctx, chore); err != nil {
			return err
		}
	}
	return nil
}

// Deliver stores a delivery's id with its task, or neither. It reports false for an id that it has seen.
func (q *Queue) Deliver(ctx context.Context, guid string, task Task) (fresh bool, err error) {
	err = q.store.Transact(ctx, func(ctx context.Context, tx *sql.Tx) (err error) {
		fresh, err = q.deliver(ctx, tx, guid, task)
		return err
	})
	return fresh && err == nil, err
}

func (q *Queue) deliver(ctx context.Context, tx *sql.Tx, guid string, task Task) (fresh bool, err error) {
	result, err := tx.ExecContext(ctx,
		`INSERT INTO dtplan_delivery (guid, received_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, guid, time.Now().UnixMilli())
	if err != nil {
		return false, err
	}
	if added, err := result.RowsAffected(); err != nil || added == 0 {
		return false, err
	}
	return true, q.add(ctx, tx, task)
}

// Probe fails where Deliver would. It stores a delivery, removes it again and commits, since a database that is full or
// read-only still answers queries, and may take a write that is rolled back.
func (q *Queue) Probe(ctx context.Context) error {
	// No delivery's id has a space.
	const name = "readiness probe"
	return q.store.Transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if _, err := q.deliver(ctx, tx, name, Task{Name: name, Subject: name}); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM dtplan_task WHERE installation = 0 AND name = $1`, name); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM dtplan_delivery WHERE guid = $1`, name)
		return err
	})
}

// Delivered reports whether a delivery was stored.
func (q *Queue) Delivered(ctx context.Context, guid string) (bool, error) {
	var count int
	err := q.store.QueryRowContext(ctx, `SELECT count(*) FROM dtplan_delivery WHERE guid = $1`, guid).Scan(&count)
	return count > 0, err
}

// Add stores a task.
func (q *Queue) Add(ctx context.Context, task Task) error {
	return q.store.Transact(ctx, func(ctx context.Context, tx *sql.Tx) error { return q.add(ctx, tx, task) })
}

func (q *Queue) add(ctx context.Context, tx *sql.Tx, task Task) error {
	hash := fnv.New32a()
	hash.Write([]byte(task.Subject))
	at := lane{task.Installation, int64(hash.Sum32() % lanes)}
	var job int64
	// The update changes nothing, but locks the lane against a turn that is just ending.
	err := tx.QueryRowContext(ctx, `
		INSERT INTO dtplan_lane AS old (installation, lane) VALUES ($1, $2)
		ON CONFLICT (installation, lane) DO UPDATE SET job = old.job RETURNING job`, at.Installation, at.Number).Scan(&job)
	if err != nil {
		return err
	}
	// A replaced task keeps its place in line.
	_, err = tx.ExecContext(ctx, `
		INSERT INTO dtplan_task AS old (installation, name, lane, kind, payload, stamp, due_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (installation, name) DO UPDATE SET
		  payload = excluded.payload, stamp = excluded.stamp, version = old.version + 1, attempts = 0,
		  due_at = CASE WHEN excluded.due_at < old.due_at THEN excluded.due_at ELSE old.due_at END
		WHERE excluded.stamp >= old.stamp`,
		task.Installation, task.Name, at.Number, task.Kind, task.Payload, task.Stamp.UnixMilli(), time.Now().UnixMilli())
	if err != nil || job != 0 {
		return err
	}
	return q.nextTurn(ctx, tx, at)
}

// Depth counts the tasks that are waiting or running, on all replicas.
func (q *Queue) Depth(ctx context.Context) (int, error) {
	var count int
	if err := q.store.QueryRowContext(ctx, `SELECT count(*) FROM dtplan_task`).Scan(&count); err != nil {
		return 0, fmt.Errorf("counting tasks: %w", err)
	}
	return count, nil
}

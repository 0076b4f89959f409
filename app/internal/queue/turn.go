package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"github.com/riverqueue/river"
)

const (
	// maxAttempts spans about a day at the usual backoff, which outlasts an outage of GitHub.
	maxAttempts = 100
	maxBackoff  = 20 * time.Minute

	taskTimeout   = 15 * time.Minute
	settleTimeout = 30 * time.Second
)

// Outcome is how a run of a task ended.
type Outcome string

// The outcomes.
const (
	Done      Outcome = "done"
	Retried   Outcome = "retried"
	Paused    Outcome = "paused"
	Abandoned Outcome = "abandoned"
)

// Pause is the error of a task that met a rate limit. Its whole installation waits, and the attempt is not counted.
type Pause struct{ For time.Duration }

func (p Pause) Error() string { return fmt.Sprintf("rate limited for %s", p.For) }

// Final marks an error that trying again cannot mend.
func Final(err error) error { return final{err} }

type final struct{ error }

func (f final) Unwrap() error { return f.error }

func (q *Queue) takeTurn(ctx context.Context, job *river.Job[lane]) error {
	at := job.Args
	return q.store.Locks.Hold(ctx, at.lock(), func(ctx context.Context) error {
		task, found, err := q.claim(ctx, at, job.ID)
		if !found {
			return err
		}
		start := time.Now()
		failure := q.run(ctx, task)
		outcome := judge(task, failure)

		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
		defer cancel()
		err = q.store.Transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
			if mine, err := owns(ctx, tx, at, job.ID); !mine {
				return err
			}
			if err := q.settle(ctx, tx, task, outcome, failure); err != nil {
				return err
			}
			return q.nextTurn(ctx, tx, at)
		})
		q.tell(ctx, task, outcome, failure, time.Since(start))
		return err
	})
}

// claim takes a lane's oldest ready task. The attempt counts from here, so a task that kills the server is given up too.
func (q *Queue) claim(ctx context.Context, at lane, job int64) (task Task, found bool, err error) {
	task = Task{Installation: at.Installation, lane: at.Number}
	err = q.store.Transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if mine, err := owns(ctx, tx, at, job); !mine {
			return err
		}
		err := tx.QueryRowContext(ctx, `
			UPDATE dtplan_task SET attempts = attempts + 1
			WHERE name = (SELECT name FROM dtplan_task t WHERE `+ready+` AND t.installation = $2 AND t.lane = $3 ORDER BY due_at, name LIMIT 1)
			  AND installation = $2
			RETURNING name, kind, payload, version, attempts`, time.Now().UnixMilli(), at.Installation, at.Number).
			Scan(&task.Name, &task.Kind, &task.Payload, &task.version, &task.Attempt)
		if errors.Is(err, sql.ErrNoRows) {
			return q.nextTurn(ctx, tx, at)
		}
		found = true
		return err
	})
	return task, found && err == nil, err
}

func (q *Queue) run(ctx context.Context, task Task) (err error) {
	if task.Attempt > maxAttempts {
		return errors.New("the server stopped during the last attempt")
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = Final(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, taskTimeout)
	defer cancel()
	return q.options.Handle(ctx, task)
}

func judge(task Task, err error) Outcome {
	switch {
	case err == nil:
		return Done
	case errors.As(err, new(Pause)):
		return Paused
	case errors.As(err, new(final)), task.Attempt >= maxAttempts:
		return Abandoned
	}
	return Retried
}

// settle records an outcome. It leaves a task alone that was replaced while it ran, so that it runs again.
func (q *Queue) settle(ctx context.Context, tx *sql.Tx, task Task, outcome Outcome, failure error) error {
	update := func(statement string, args ...any) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	}
	switch outcome {
	case Retried:
		return update(`UPDATE dtplan_task SET due_at = $1 WHERE installation = $2 AND name = $3 AND version = $4`,
			time.Now().Add(backoff(q.options.Backoff, task.Attempt)).UnixMilli(), task.Installation, task.Name, task.version)
	case Paused:
		var pause Pause
		errors.As(failure, &pause)
		return errors.Join(
			update(`UPDATE dtplan_task SET attempts = attempts - 1 WHERE installation = $1 AND name = $2 AND version = $3`,
				task.Installation, task.Name, task.version),
			update(`INSERT INTO dtplan_pause AS old (installation, ends_at) VALUES ($1, $2)
				ON CONFLICT (installation) DO UPDATE SET ends_at = excluded.ends_at WHERE excluded.ends_at > old.ends_at`,
				task.Installation, time.Now().Add(pause.For).UnixMilli()+1))
	}
	return update(`DELETE FROM dtplan_task WHERE installation = $1 AND name = $2 AND version = $3`, task.Installation, task.Name, task.version)
}

// backoff doubles with every second failure, since most pass quickly, and adds up to a quarter so that retries spread out.
func backoff(first time.Duration, attempt int) time.Duration {
	wait := min(first<<min((attempt-1)/2, 24), maxBackoff)
	return wait + rand.N(wait/4+1)
}

func (q *Queue) tell(ctx context.Context, task Task, outcome Outcome, failure error, took time.Duration) {
	level := map[Outcome]slog.Level{Retried: slog.LevelWarn, Paused: slog.LevelWarn, Abandoned: slog.LevelError}[outcome]
	fields := []any{"task", task.Name, "installation", task.Installation, "attempt", task.Attempt, "ms", took.Milliseconds()}
	if failure != nil {
		fields = append(fields, "error", failure)
	}
	q.options.Log.Log(ctx, level, "task "+string(outcome), fields...)
	q.options.Observe(task, outcome, took)
}

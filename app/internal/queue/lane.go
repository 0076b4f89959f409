package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

const sweepInterval = 500 * time.Millisecond

// lane is also the argument of a turn's River job.
type lane struct {
	Installation int64 `json:"installation"`
	Number       int64 `json:"lane"`
}

func (lane) Kind() string { return "dtplan_turn" }

func (l lane) lock() string { return fmt.Sprintf("lane/%d/%d", l.Installation, l.Number) }

// ready selects the tasks t that may run at time $1.
const ready = `t.due_at <= $1 AND NOT EXISTS (SELECT 1 FROM dtplan_pause p WHERE p.installation = t.installation AND p.ends_at > $1)`

// owns locks a lane for the transaction, and reports whether job is still its turn.
func owns(ctx context.Context, tx *sql.Tx, at lane, job int64) (bool, error) {
	var current int64
	err := tx.QueryRowContext(ctx, `UPDATE dtplan_lane SET job = job WHERE installation = $1 AND lane = $2 RETURNING job`,
		at.Installation, at.Number).Scan(&current)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil && current == job, err
}

// nextTurn gives a locked lane a new turn if a task is ready, and otherwise leaves it idle.
func (q *Queue) nextTurn(ctx context.Context, tx *sql.Tx, at lane) error {
	var waiting bool
	err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM dtplan_task t WHERE `+ready+` AND t.installation = $2 AND t.lane = $3)`,
		time.Now().UnixMilli(), at.Installation, at.Number).Scan(&waiting)
	if err != nil {
		return err
	}
	var job int64
	if waiting {
		inserted, err := q.river.InsertTx(ctx, tx, at, nil)
		if err != nil {
			return err
		}
		job = inserted.Job.ID
	}
	_, err = tx.ExecContext(ctx, `UPDATE dtplan_lane SET job = $1 WHERE installation = $2 AND lane = $3`, job, at.Installation, at.Number)
	return err
}

// sweep gives a turn to each lane that has a ready task and nobody on it: its wait is over, or its replica died.
// River's own rescue would wait out the job's time limit first.
func (q *Queue) sweep(ctx context.Context) error {
	candidates, err := q.withoutWaitingTurn(ctx)
	if err != nil {
		return err
	}
	for at, job := range candidates {
		if held, err := q.store.Locks.Held(ctx, at.lock()); err != nil {
			return err
		} else if held {
			continue
		}
		err := q.store.Transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
			if same, err := owns(ctx, tx, at, job); !same {
				return err
			}
			// Only now is the answer sure: a turn that takes the lock later finds itself replaced, and does nothing.
			if held, err := q.store.Locks.Held(ctx, at.lock()); err != nil || held {
				return err
			}
			return q.nextTurn(ctx, tx, at)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) withoutWaitingTurn(ctx context.Context) (map[lane]int64, error) {
	rows, err := q.store.QueryContext(ctx, `
		SELECT l.installation, l.lane, l.job FROM dtplan_lane l
		WHERE EXISTS (SELECT 1 FROM dtplan_task t WHERE `+ready+` AND t.installation = l.installation AND t.lane = l.lane)
		  AND NOT EXISTS (SELECT 1 FROM river_job j WHERE j.id = l.job AND j.state = 'available')`, time.Now().UnixMilli())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	jobs := map[lane]int64{}
	for rows.Next() {
		var at lane
		var job int64
		if err := rows.Scan(&at.Installation, &at.Number, &job); err != nil {
			return nil, err
		}
		jobs[at] = job
	}
	return jobs, rows.Err()
}

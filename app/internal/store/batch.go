package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// batcher lets the transactions that wait for SQLite's one writer share a commit, and so one sync of the disk.
// Each has a savepoint, so that it still fails alone.
type batcher struct {
	db     *sql.DB
	writer chan struct{}

	mu      sync.Mutex
	waiting []*member
}

type member struct {
	work func(context.Context, *sql.Tx) error
	err  error
	done chan struct{}
}

// transact cannot be cancelled: an interrupted statement would undo the whole batch.
func (b *batcher) transact(_ context.Context, work func(context.Context, *sql.Tx) error) error {
	me := &member{work: work, done: make(chan struct{})}
	b.mu.Lock()
	b.waiting = append(b.waiting, me)
	b.mu.Unlock()
	select {
	case <-me.done:
	case b.writer <- struct{}{}:
		defer func() { <-b.writer }()
		b.commit(context.Background())
	}
	return me.err
}

func (b *batcher) commit(ctx context.Context) {
	// Whoever comes during the wait for the connection still joins.
	tx, failure := b.db.BeginTx(ctx, nil)
	b.mu.Lock()
	members := b.waiting
	b.waiting = nil
	b.mu.Unlock()
	defer func() {
		for _, m := range members {
			m.err = errors.Join(m.err, failure)
			close(m.done)
		}
	}()
	if failure != nil {
		return
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit.
	// This stands if a member panics.
	failure = errors.New("the transaction was cut short")
	for _, m := range members {
		if err := m.run(ctx, tx); err != nil {
			failure = err
			return
		}
	}
	failure = tx.Commit()
}

// run returns an error only if the whole transaction is lost.
func (m *member) run(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `SAVEPOINT member`); err != nil {
		return err
	}
	end := `RELEASE member`
	if m.err = m.work(ctx, tx); m.err != nil {
		end = `ROLLBACK TO member; ` + end
	}
	_, err := tx.ExecContext(ctx, end)
	return err
}

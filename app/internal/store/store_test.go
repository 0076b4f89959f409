package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/app/internal/pgtest"
)

func open(t *testing.T, address string) *Store {
	s, err := Open(t.Context(), address, 2)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func TestMemoryIsKeptApartExpiresAndIsForgotten(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, address string) {
		s, ctx, now := open(t, address), t.Context(), time.UnixMilli(1_800_000_000_000)
		name := "Test'); --\x00\xff" + strings.Repeat("é", 5000)
		failures := func(m Memory) []Failure {
			found, err := m.Failures(ctx, "pkg", name)
			require.NoError(t, err)
			return found
		}
		mine, sibling, other := s.Memory(1, 10), s.Memory(1, 11), s.Memory(2, 20)
		for _, m := range []Memory{mine, sibling, other} {
			require.NoError(t, m.Remember(ctx, Failure{"pkg", name, 1, "clock", now.Add(-time.Hour)}))
			require.NoError(t, m.SetNote(ctx, "note", "kept", now))
		}
		require.NoError(t, mine.Remember(ctx, Failure{"pkg", name, 1, "", now}))
		require.NoError(t, mine.Remember(ctx, Failure{"pkg", name, 2, "", now.Add(-48 * time.Hour)}))
		assert.Equal(t, []Failure{{"pkg", name, 1, "clock", now}, {"pkg", name, 2, "", now.Add(-48 * time.Hour)}}, failures(mine))

		require.NoError(t, s.Expire(ctx, now, 24*time.Hour))
		assert.Len(t, failures(mine), 1)
		require.NoError(t, mine.Forget(ctx))
		assert.Empty(t, failures(mine))
		assert.Len(t, failures(sibling), 1)
		require.NoError(t, s.Forget(ctx, 1))
		assert.Empty(t, failures(sibling))
		assert.Len(t, failures(other), 1)
		for m, want := range map[Memory]string{mine: "", sibling: "", other: "kept"} {
			note, err := m.Note(ctx, "note")
			require.NoError(t, err)
			assert.Equal(t, want, note)
		}

		_, err := s.Exec(`INSERT INTO dtplan_migration (version) VALUES (999)`)
		require.NoError(t, err)
		require.NoError(t, s.Close())
		_, err = Open(ctx, address, 1)
		assert.ErrorContains(t, err, "has schema 999")
	})
}

func TestReplicasMigrateTogetherAndLoseALockWithItsConnection(t *testing.T) {
	t.Parallel()
	address := pgtest.Start(t)
	var replicas [3]*Store
	var opening sync.WaitGroup
	for i := range replicas {
		opening.Go(func() { replicas[i] = open(t, address) })
	}
	opening.Wait()

	err := replicas[0].Locks.Hold(t.Context(), "lock", func(ctx context.Context) error {
		held, err := replicas[1].Locks.Held(ctx, "lock")
		require.NoError(t, err)
		assert.True(t, held)
		_, err = replicas[1].Exec(`SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND mode = 'ExclusiveLock'`)
		require.NoError(t, err)
		<-ctx.Done()
		return context.Cause(ctx)
	})
	assert.ErrorContains(t, err, "lost a lock")
	assert.NoError(t, replicas[1].Locks.Hold(t.Context(), "lock", func(context.Context) error { return nil }))
}

func TestTransactionsThatShareACommitFailAlone(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "batch.db"))
	refused := errors.New("refused")
	const count = 40
	var writers sync.WaitGroup
	s.batcher.writer <- struct{}{}
	for i := range count {
		writers.Go(func() {
			want := []error{nil, refused}[i%2]
			assert.ErrorIs(t, s.Transact(t.Context(), func(ctx context.Context, tx *sql.Tx) error {
				_, err := tx.ExecContext(ctx, `INSERT INTO dtplan_value VALUES ($1, $2)`, i, i%2)
				return errors.Join(err, want)
			}), want)
		})
	}
	for joined := 0; joined < count; runtime.Gosched() {
		s.batcher.mu.Lock()
		joined = len(s.batcher.waiting)
		s.batcher.mu.Unlock()
	}
	<-s.batcher.writer
	writers.Wait()
	var rows, failed int
	require.NoError(t, s.QueryRow(`SELECT count(*), sum(value) FROM dtplan_value`).Scan(&rows, &failed))
	assert.Equal(t, count/2, rows)
	assert.Zero(t, failed)
}

func TestASQLiteFileIsPrivateAndHasOneServer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "a?b#c%20.db")
	require.NoError(t, open(t, path).SetValue(t.Context(), "a", "b"))
	for _, file := range []string{path, path + "-wal"} {
		info, err := os.Stat(file)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
	_, err := Open(t.Context(), path, 1)
	assert.ErrorContains(t, err, "use a postgres:// URL")
}

func TestABadAddressIsExplainedAndHarmsNothing(t *testing.T) {
	notes := filepath.Join(t.TempDir(), "notes.txt")
	text := strings.Repeat("somebody's notes\n", 100)
	require.NoError(t, os.WriteFile(notes, []byte(text), 0o600))
	for address, want := range map[string]string{
		"mysql://user:hunter2@host/db":     `unknown scheme "mysql"`,
		"postgres://user:hunter2%@host/db": "percent-encoded",
		"host=db password=hunter2":         "give a postgres:// URL",
		notes:                              "not a database",
		filepath.Dir(notes):                "is a directory",
	} {
		_, err := Open(t.Context(), address, 1)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	after, err := os.ReadFile(notes)
	require.NoError(t, err)
	assert.Equal(t, text, string(after))
}

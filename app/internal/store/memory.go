package store

import (
	"context"
	"database/sql"
	"strings"
	"time"
)

// deliveryRetention outlasts the time in which GitHub can send a delivery again: 3 days, or 7 on Enterprise Server.
const deliveryRetention = 8 * 24 * time.Hour

// Memory is what is remembered about one repository.
type Memory struct {
	store                    *Store
	installation, repository int64
}

// Memory returns a repository's memory.
func (s *Store) Memory(installation, repository int64) Memory {
	return Memory{s, installation, repository}
}

// Note returns what was noted under a name, or "".
func (m Memory) Note(ctx context.Context, name string) (string, error) {
	return m.store.text(ctx, `SELECT value FROM dtplan_note WHERE installation = $1 AND repository = $2 AND name = $3`,
		m.installation, m.repository, name)
}

// SetNote replaces a note.
func (m Memory) SetNote(ctx context.Context, name, value string, now time.Time) error {
	return m.store.write(ctx, `
		INSERT INTO dtplan_note (installation, repository, name, value, noted_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (installation, repository, name) DO UPDATE SET value = excluded.value, noted_at = excluded.noted_at`,
		m.installation, m.repository, name, value, now.UnixMilli())
}

// Failure is a test's failure on a pull request. Repeats on one pull request are one failure.
type Failure struct {
	Package, Test string
	Pull          int
	// Cause is set only if a trace proved it.
	Cause string
	At    time.Time
}

// Remember records a failure. A proven cause outlives later failures that have none.
func (m Memory) Remember(ctx context.Context, f Failure) error {
	return m.store.write(ctx, `
		INSERT INTO dtplan_failure AS old (installation, repository, package, test, pull, cause, failed_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (installation, repository, package, test, pull) DO UPDATE SET
		  cause = CASE WHEN excluded.cause = '' THEN old.cause ELSE excluded.cause END,
		  failed_at = CASE WHEN excluded.failed_at > old.failed_at THEN excluded.failed_at ELSE old.failed_at END`,
		m.installation, m.repository, storable(f.Package), storable(f.Test), f.Pull, storable(f.Cause), f.At.UnixMilli())
}

// Failures returns a test's failures, the latest first.
func (m Memory) Failures(ctx context.Context, pkg, test string) ([]Failure, error) {
	rows, err := m.store.QueryContext(ctx, `
		SELECT pull, cause, failed_at FROM dtplan_failure
		WHERE installation = $1 AND repository = $2 AND package = $3 AND test = $4 ORDER BY failed_at DESC, pull DESC`,
		m.installation, m.repository, storable(pkg), storable(test))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var failures []Failure
	for rows.Next() {
		failure, at := Failure{Package: pkg, Test: test}, int64(0)
		if err := rows.Scan(&failure.Pull, &failure.Cause, &at); err != nil {
			return nil, err
		}
		failure.At = time.UnixMilli(at)
		failures = append(failures, failure)
	}
	return failures, rows.Err()
}

// storable fits text from a log to PostgreSQL, which refuses NUL, invalid UTF-8 and long index keys.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), 1000)], "\x00", ""), "")
}

// Forget erases the repository's memory.
func (m Memory) Forget(ctx context.Context) error {
	return m.store.erase(ctx, []string{"dtplan_note", "dtplan_failure"}, `installation = $1 AND repository = $2`, m.installation, m.repository)
}

// Forget erases all that belongs to an installation, its waiting tasks too.
func (s *Store) Forget(ctx context.Context, installation int64) error {
	return s.erase(ctx, []string{"dtplan_lane", "dtplan_task", "dtplan_pause", "dtplan_note", "dtplan_failure"}, `installation = $1`, installation)
}

func (s *Store) erase(ctx context.Context, tables []string, condition string, args ...any) error {
	return s.Transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		for _, table := range tables {
			if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE `+condition, args...); err != nil {
				return err
			}
		}
		return nil
	})
}

// Expire erases memory older than retention, and the ids of deliveries that can no longer come again.
func (s *Store) Expire(ctx context.Context, now time.Time, retention time.Duration) error {
	for statement, age := range map[string]time.Duration{
		`DELETE FROM dtplan_delivery WHERE received_at < $1`: deliveryRetention,
		`DELETE FROM dtplan_failure WHERE failed_at < $1`:    retention,
		`DELETE FROM dtplan_note WHERE noted_at < $1`:        retention,
		`DELETE FROM dtplan_pause WHERE ends_at < $1`:        0,
	} {
		if _, err := s.ExecContext(ctx, statement, now.Add(-age).UnixMilli()); err != nil {
			return err
		}
	}
	return nil
}

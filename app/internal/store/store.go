// Package store opens the App's database, which is a SQLite file or a PostgreSQL server, and keeps what the App remembers.
//
// Both take the same SQL. SQLite numbers $N parameters in order of first appearance, so they are written in that order.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/riverqueue/river/riverdriver"
)

// Store is an open database with a current schema.
type Store struct {
	*sql.DB
	// Driver connects River to the same database.
	Driver riverdriver.Driver[*sql.Tx]
	// Locks are shared by every replica.
	Locks Locks

	batcher *batcher
	release func()
}

// Locks exclude each other by name. A lock ends with the process that holds it.
type Locks interface {
	// Hold waits for a lock and runs work under it. Work's context ends if the lock is lost.
	Hold(ctx context.Context, name string, work func(context.Context) error) error
	// Held reports whether any replica holds a lock.
	Held(ctx context.Context, name string) (bool, error)
}

var keywords = regexp.MustCompile(`(?i)(^|[ ;])(host|dbname|password)=`)

// Open opens a file path or a postgres:// URL, and migrates it. Up to holders locks may be held at once.
func Open(ctx context.Context, address string, holders int) (*Store, error) {
	var s *Store
	var err error
	switch scheme, _, isURL := strings.Cut(address, "://"); {
	case !isURL && keywords.MatchString(address):
		err = errors.New("this looks like a list of PostgreSQL keywords; give a postgres:// URL")
	case !isURL:
		s, err = openSQLite(address)
	case scheme == "postgres" || scheme == "postgresql":
		s, err = openPostgres(address, holders)
	default:
		err = fmt.Errorf("unknown scheme %q; give a file path or a postgres:// URL", scheme)
	}
	if err != nil {
		return nil, err
	}
	if err := s.Locks.Hold(ctx, "migrate", s.migrate); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close ends every connection.
func (s *Store) Close() error {
	defer s.release()
	return s.DB.Close()
}

// Transact runs work in a transaction, and commits it unless work fails.
func (s *Store) Transact(ctx context.Context, work func(context.Context, *sql.Tx) error) error {
	if s.batcher != nil {
		return s.batcher.transact(ctx, work)
	}
	tx, err := s.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit.
	if err := work(ctx, tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (s *Store) write(ctx context.Context, statement string, args ...any) error {
	return s.Transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

// Value returns a value that belongs to the App as a whole, or "".
func (s *Store) Value(ctx context.Context, name string) (string, error) {
	return s.text(ctx, `SELECT value FROM dtplan_value WHERE name = $1`, name)
}

// SetValue replaces a value.
func (s *Store) SetValue(ctx context.Context, name, value string) error {
	_, err := s.ExecContext(ctx,
		`INSERT INTO dtplan_value (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
	return err
}

// InitValue sets a value that has none yet, and reports whether it did.
func (s *Store) InitValue(ctx context.Context, name, value string) (bool, error) {
	result, err := s.ExecContext(ctx, `INSERT INTO dtplan_value (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, value)
	if err != nil {
		return false, err
	}
	added, err := result.RowsAffected()
	return added == 1, err
}

func (s *Store) text(ctx context.Context, query string, args ...any) (string, error) {
	var text string
	err := s.QueryRowContext(ctx, query, args...).Scan(&text)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return text, err
}

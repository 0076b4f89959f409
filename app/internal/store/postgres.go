package store

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const (
	queryConnections = 8
	// A holder asks this often whether its session, and so its lock, still stands.
	lockCheckInterval = 2 * time.Second
	lockCheckTimeout  = 15 * time.Second
)

func openPostgres(address string, holders int) (*Store, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		// The driver's message quotes the URL, and cannot always find the password in a malformed one.
		return nil, errors.New("the URL is malformed; write postgres://USER:PASSWORD@HOST:PORT/NAME, with special characters percent-encoded")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 30 * time.Second
	}
	db := stdlib.OpenDB(*config.ConnConfig.Copy())
	db.SetMaxOpenConns(queryConnections)
	db.SetMaxIdleConns(queryConnections)

	// The server frees a vanished host's locks after 30 s, by when that host's own check has stopped its work.
	for name, value := range map[string]string{"tcp_keepalives_idle": "15", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "3"} {
		config.ConnConfig.RuntimeParams[name] = value
	}
	// One more for Held, and one for River's listener to take.
	config.MaxConns = int32(holders) + 2
	sessions, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{DB: db, Driver: riverdatabasesql.NewWithPgxListener(db, sessions), Locks: sessionLocks{sessions}, release: sessions.Close}, nil
}

// sessionLocks are advisory locks, which PostgreSQL frees as soon as their connection closes.
type sessionLocks struct {
	sessions *pgxpool.Pool
}

func lockKey(name string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte("dtplan/" + name))
	return int64(hash.Sum64())
}

func (l sessionLocks) Hold(ctx context.Context, name string, work func(context.Context) error) error {
	session, err := l.sessions.Acquire(ctx)
	if err != nil {
		return err
	}
	defer unlock(session)
	if _, err := session.Exec(ctx, `SELECT pg_advisory_lock($1)`, lockKey(name)); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		cancel(watch(ctx, session))
	}()
	defer func() {
		cancel(nil)
		<-watched
	}()
	return work(ctx)
}

// watch returns when ctx ends, or with an error when the session does.
func watch(ctx context.Context, session *pgxpool.Conn) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(lockCheckInterval):
		}
		check, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockCheckTimeout)
		err := session.Ping(check)
		cancel()
		if err != nil {
			return fmt.Errorf("lost a lock in the database: %w", err)
		}
	}
}

func unlock(session *pgxpool.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), lockCheckTimeout)
	defer cancel()
	if _, err := session.Exec(ctx, `SELECT pg_advisory_unlock_all()`); err != nil {
		_ = session.Conn().Close(ctx)
	}
	session.Release()
}

func (l sessionLocks) Held(ctx context.Context, name string) (bool, error) {
	var free bool
	err := l.sessions.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock_shared($1)`, lockKey(name)).Scan(&free)
	return !free, err
}

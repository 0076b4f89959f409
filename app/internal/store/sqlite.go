package store

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	_ "github.com/mattn/go-sqlite3" // The parsers need cgo already.
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

func openSQLite(path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory; name a file in it", path)
	}
	owner := flock.New(path + ".lock")
	if locked, err := owner.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another server has %s open; for several replicas, use a postgres:// URL", path)
	}
	release := func() { _ = owner.Unlock() }
	// The file may come to hold the App's key. SQLite gives its journal the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		release()
		return nil, err
	}
	file.Close()
	// FULL syncs each commit, so an acknowledged delivery survives a power cut.
	const options = "?_journal_mode=WAL&_synchronous=FULL&_busy_timeout=10000&_txlock=immediate&_secure_delete=on&_stmt_cache_size=64"
	db, err := sql.Open("sqlite3", "file:"+url.PathEscape(filepath.ToSlash(path))+options)
	if err != nil {
		release()
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return &Store{
		DB: db, Driver: riversqlite.New(db), Locks: &localLocks{held: map[string]chan struct{}{}},
		batcher: &batcher{db: db, writer: make(chan struct{}, 1)}, release: release,
	}, nil
}

// localLocks live in memory, which is enough because one process owns the file.
type localLocks struct {
	mu   sync.Mutex
	held map[string]chan struct{} // closed on release
}

func (l *localLocks) Hold(ctx context.Context, name string, work func(context.Context) error) error {
	for busy := l.take(name); busy != nil; busy = l.take(name) {
		select {
		case <-busy:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		close(l.held[name])
		delete(l.held, name)
	}()
	return work(ctx)
}

// take returns nil if it got the lock, and otherwise something to wait on.
func (l *localLocks) take(name string) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	busy := l.held[name]
	if busy == nil {
		l.held[name] = make(chan struct{})
	}
	return busy
}

func (l *localLocks) Held(_ context.Context, name string) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.held[name] != nil, nil
}

package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/riverqueue/river/rivermigrate"
)

// A migration's version is its position in name order. A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if _, err := s.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS dtplan_migration (version BIGINT PRIMARY KEY)`); err != nil {
		return err
	}
	var current int
	if err := s.QueryRowContext(ctx, `SELECT coalesce(max(version), 0) FROM dtplan_migration`).Scan(&current); err != nil {
		return err
	}
	if current > len(files) {
		return fmt.Errorf("the database has schema %d and this release knows only up to %d; run a later release, or restore a backup", current, len(files))
	}
	river, err := rivermigrate.New(s.Driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := river.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrating the queue: %w", err)
	}
	for i, file := range files[current:] {
		if err := s.apply(ctx, file, current+i+1); err != nil {
			return fmt.Errorf("applying %s: %w", file, err)
		}
	}
	return nil
}

func (s *Store) apply(ctx context.Context, file string, version int) error {
	script, err := migrations.ReadFile(file)
	if err != nil {
		return err
	}
	return s.Transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, string(script)); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO dtplan_migration (version) VALUES ($1)`, version)
		return err
	})
}

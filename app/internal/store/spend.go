package store

import (
	"context"
	"database/sql"
	"time"
)

// Spend counts one of an installation's requests to the model, unless it has made that many on this day in UTC.
// The count is a note of no repository, so it outlasts the removal of one, and expires as notes do.
func (s *Store) Spend(ctx context.Context, installation, most int64, now time.Time) (allowed bool, err error) {
	err = s.Transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, `
			INSERT INTO dtplan_note AS old (installation, repository, name, value, noted_at) VALUES ($1, 0, $2, '1', $3)
			ON CONFLICT (installation, repository, name) DO UPDATE SET value = CAST(CAST(old.value AS BIGINT) + 1 AS TEXT)
			WHERE CAST(old.value AS BIGINT) < $4`,
			installation, "requests/"+now.UTC().Format(time.DateOnly), now.UnixMilli(), most)
		if err != nil {
			return err
		}
		counted, err := result.RowsAffected()
		allowed = counted == 1
		return err
	})
	return allowed, err
}

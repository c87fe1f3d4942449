package installation

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/backup"
	"nightbook/internal/infra/secret"
)

// BackUp is [backup.Save], and records the backup for the status and the metrics.
func BackUp(ctx context.Context, pool *pgxpool.Pool, box *secret.Box, path string) (backup.Manifest, error) {
	saved, err := backup.Save(ctx, pool, box, path)
	if err != nil {
		return saved, err
	}
	return saved, recordBackup(ctx, pool, saved)
}

// BackUpInto is the same for [backup.Folder.Add].
func BackUpInto(ctx context.Context, pool *pgxpool.Pool, box *secret.Box, folder backup.Folder) error {
	saved, err := folder.Add(ctx, pool, box)
	if saved.Taken.IsZero() {
		return err
	}
	return errors.Join(err, recordBackup(ctx, pool, saved))
}

func recordBackup(ctx context.Context, pool *pgxpool.Pool, saved backup.Manifest) error {
	if _, err := pool.Exec(ctx, `UPDATE installation SET backed_up_at = greatest(backed_up_at, $1)`, saved.Taken); err != nil {
		return fmt.Errorf("record the backup: %w", err)
	}
	return nil
}

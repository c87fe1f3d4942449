package master

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// JumpVersions raises every property's version past any that it can have had since
// the backup that it was restored from. It jumps to the clock's milliseconds, which
// outrun any property's writes, so restoring one backup twice repeats no version.
func JumpVersions(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `UPDATE properties SET version = 1 + greatest(version, (extract(epoch FROM nightbook_now()) * 1000)::bigint)
		WHERE deleted_at IS NULL`)
	return err
}

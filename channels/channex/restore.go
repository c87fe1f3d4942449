package channex

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Restart is for a restored database. Revisions that were acknowledged after the
// backup have left Channex's feed, so each connection must catch up, however new the backup.
func Restart(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `UPDATE channex_connections SET drained_at = drained_at - $1::interval`, 2*maxGap)
	return err
}

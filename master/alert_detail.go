package master

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// SetAlertDetail changes what a seller's open alerts of those kinds give as their detail.
func SetAlertDetail(ctx context.Context, tx pgx.Tx, seller ConnectionID, detail string, kinds ...AlertKind) error {
	_, err := tx.Exec(ctx, `UPDATE alerts SET detail = $2 WHERE seller_id = $1 AND kind = ANY($3::text[]) AND closed_at IS NULL`, seller, detail, kinds)
	return err
}

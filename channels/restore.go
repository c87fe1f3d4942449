package channels

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// ResetAfterRestore counts every connection as unread and due, ends the leases of
// daemons that are gone, and queues every night for every partner, since what they
// acknowledged is forgotten. It then calls every [Restorer].
func (r Registry) ResetAfterRestore(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `
		UPDATE connections SET read_at = NULL, poll_at = nightbook_now() WHERE poll_at IS NOT NULL;
		UPDATE pushers SET lease_until = NULL;
		INSERT INTO redos (connection_id, stream, property_id)
		SELECT connection_id, stream, c.property_id FROM cursors c JOIN streams USING (connection_id, stream)
		JOIN properties p ON p.id = c.property_id WHERE stream <> 'stays' AND p.deleted_at IS NULL`)
	if err != nil {
		return err
	}
	for _, restorer := range DriversAs[Restorer](r) {
		if err := restorer.ResetAfterRestore(ctx, tx); err != nil {
			return fmt.Errorf("reset %T: %w", restorer, err)
		}
	}
	return nil
}

// RestoreProgress is how far the connections have been read since [Registry.ResetAfterRestore].
type RestoreProgress struct {
	Polled, Unread int
	// Waiting is the first few that have not been read whole, failing ones first.
	Waiting []Connection
}

// GetRestoreProgress names up to limit of the connections that are unread.
func GetRestoreProgress(ctx context.Context, q master.Querier, limit int) (r RestoreProgress, err error) {
	err = q.QueryRow(ctx, `SELECT count(*), count(*) FILTER (WHERE read_at IS NULL) FROM connections WHERE poll_at IS NOT NULL`).
		Scan(&r.Polled, &r.Unread)
	if err != nil {
		return r, err
	}
	r.Waiting, err = scanConnections(q.Query(ctx, `
		SELECT `+connectionColumns+` FROM connections c WHERE poll_at IS NOT NULL AND read_at IS NULL
		ORDER BY failures = 0, id LIMIT $1`, limit))
	return r, err
}

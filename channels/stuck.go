package channels

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

// stuckAfter is how long a partner may leave news unacknowledged before the host is told.
const stuckAfter = 5 * time.Minute

// stuckChange is a stream that has become stuck, or has caught up.
type stuckChange struct {
	Connection

	stream   Stream
	property master.PropertyID // The one that has waited longest; zero if none is stuck.
	acked    int64
	reason   refusal.Message
}

// AlertStuckPushes raises an alert for a connection that has kept news waiting too long, and
// clears it once the connection has caught up.
func (s Sender) AlertStuckPushes(ctx context.Context) error {
	if err := s.repairCursors(ctx); err != nil {
		return err
	}
	rows, _ := s.Pool.Query(ctx, `
		SELECT `+connectionColumns+`, s.stream, late.property_id, coalesce(late.acked, 0), s.last_error
		FROM streams s JOIN connections c ON c.id = s.connection_id JOIN pushers p USING (connection_id)
		LEFT JOIN LATERAL (
			SELECT property_id, acked FROM cursors w WHERE w.connection_id = s.connection_id AND w.stream = s.stream
				AND (waiting_since <= nightbook_now() - $1::interval OR s.failing_since <= nightbook_now() - $1::interval AND EXISTS (
					SELECT FROM redos WHERE connection_id = w.connection_id AND stream = w.stream))
			ORDER BY waiting_since LIMIT 1) late ON true
		WHERE s.stuck <> (late.property_id IS NOT NULL) AND (p.paused = '' OR s.stream = 'stays')`, stuckAfter)
	changes, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (f stuckChange, err error) {
		f.Connection, err = scanConnection(row, &f.stream, &f.property, &f.acked, &f.reason)
		return f, err
	})
	if err != nil {
		return fmt.Errorf("find stuck streams: %w", err)
	}
	var errs []error
	for _, f := range changes {
		if err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return s.recordStuck(ctx, tx, f) }); err != nil {
			errs = append(errs, fmt.Errorf("stream %s of connection %s: %w", f.stream, f.ID, err))
		}
	}
	return errors.Join(errs...)
}

func (s Sender) recordStuck(ctx context.Context, tx pgx.Tx, f stuckChange) error {
	stuck, alert := !f.property.IsZero(), f.Alert(AlertStuck, "", f.reason)
	if f.stream == Stays {
		alert.Kind = AlertUnacknowledged
	}
	if f.stream == Stays && stuck {
		events, err := s.events(ctx, tx, f.Connection, f.property, f.acked)
		if err != nil || len(events) == 0 {
			return err
		}
	}
	// Counts and rates share an alert, which stands while either is stuck.
	var shared bool
	err := tx.QueryRow(ctx, `
		UPDATE streams SET stuck = $3 WHERE connection_id = $1 AND stream = $2
		RETURNING $2 <> 'stays' AND EXISTS (SELECT FROM streams WHERE connection_id = $1 AND stream NOT IN ($2, 'stays') AND stuck)`,
		f.ID, f.stream, stuck).Scan(&shared)
	if err != nil || shared {
		return err
	}
	if stuck {
		return master.RaiseAlert(ctx, tx, alert)
	}
	return master.ClearAlert(ctx, tx, alert)
}

// repairCursors catches up with a write that was in flight when a stream opened, and
// deletes the cursors of streams that are gone. It waits for no booking.
func (s Sender) repairCursors(ctx context.Context) error {
	_, err := s.Pool.Exec(ctx, `
		WITH wrong AS MATERIALIZED (
			SELECT c.connection_id, c.stream, c.property_id, p.version, s.stream IS NULL AS orphan
			FROM cursors c JOIN properties p ON p.id = c.property_id LEFT JOIN streams s USING (connection_id, stream)
			WHERE c.wanted < p.version OR s.stream IS NULL FOR UPDATE OF c SKIP LOCKED),
		gone AS (
			DELETE FROM cursors c USING wrong w
			WHERE orphan AND (c.connection_id, c.stream, c.property_id) = (w.connection_id, w.stream, w.property_id))
		UPDATE cursors c SET wanted = greatest(wanted, w.version), waiting_since = coalesce(waiting_since, nightbook_now()) FROM wrong w
		WHERE NOT orphan AND (c.connection_id, c.stream, c.property_id) = (w.connection_id, w.stream, w.property_id)`)
	return err
}

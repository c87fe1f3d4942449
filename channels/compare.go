package channels

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"nightbook/internal/infra/queue"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	// stuckAfter is how long a partner may leave news unacknowledged before the host is told.
	stuckAfter = 5 * time.Minute

	// Comparisons are spread over the small hours of each property.
	compareFrom, compareSpread = 2 * time.Hour, 3 * time.Hour
	compareRetry               = 30 * time.Minute
	compareBatch               = 32
	comparesInFlight           = 8
)

// AlertStuckPushes raises an alert for a connection that has kept news waiting too long, and
// clears it once the connection has caught up.
func (s Sender) AlertStuckPushes(ctx context.Context) error {
	if err := s.repairCursors(ctx); err != nil {
		return err
	}
	type finding struct {
		Connection
		stream   Stream
		property master.PropertyID // The one that has waited longest; zero if none is stuck.
		acked    int64
		reason   refusal.Message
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
	findings, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (f finding, err error) {
		f.Connection, err = scanConnection(row, &f.stream, &f.property, &f.acked, &f.reason)
		return f, err
	})
	for _, f := range findings {
		err = errors.Join(err, pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
			stuck, alert := !f.property.IsZero(), f.Alert(AlertStuck, "", f.reason)
			if f.stream == Stays {
				alert.Kind = AlertUnacknowledged
				if stuck {
					if events, err := s.events(ctx, tx, f.Connection, f.property, f.acked); err != nil || len(events) == 0 {
						return err
					}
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
		}))
	}
	return err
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

// CompareDue runs the nightly comparisons that are due. A connection's first is
// on the night after it is made.
func (s Sender) CompareDue(ctx context.Context) error {
	type due struct {
		Connection
		first bool
	}
	rows, _ := s.Pool.Query(ctx, `
		WITH due AS MATERIALIZED (
			SELECT connection_id, compare_at IS NULL AS first FROM pushers p
			WHERE coalesce(compare_at <= nightbook_now(), true) AND paused = '' AND EXISTS (SELECT FROM streams WHERE connection_id = p.connection_id)
			ORDER BY compare_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED)
		UPDATE pushers p SET compare_at = nightbook_now() + $2::interval
		FROM due JOIN connections c ON c.id = due.connection_id WHERE p.connection_id = due.connection_id
		RETURNING `+connectionColumns+`, due.first`, compareBatch, compareRetry)
	all, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (d due, err error) {
		d.Connection, err = scanConnection(row, &d.first)
		return d, err
	})
	var group errgroup.Group
	group.SetLimit(comparesInFlight)
	for _, d := range all {
		group.Go(func() error {
			if !d.first {
				if err := queue.Recover(func() error { return s.compare(ctx, d.Connection) }); err != nil {
					s.Log.Warn("a comparison failed; it is tried again later", "connection", d.ID, "error", err)
					return nil
				}
			}
			return s.scheduleComparison(ctx, d.Connection, !d.first)
		})
	}
	return errors.Join(err, group.Wait())
}

func (s Sender) scheduleComparison(ctx context.Context, c Connection, compared bool) error {
	zone := time.UTC
	if p, err := master.GetProperty(ctx, s.Pool, c.Property); err == nil {
		zone = p.Zone
	}
	now, err := master.Now(ctx, s.Pool)
	if err != nil {
		return err
	}
	next := night.At(now, zone).Add(1).Start(zone).Add(compareFrom + rand.N(compareSpread))
	_, err = s.Pool.Exec(ctx, `UPDATE pushers SET compare_at = $2, compared_at = CASE WHEN $3 THEN $4 ELSE compared_at END WHERE connection_id = $1`,
		c.ID, next, compared, now)
	return err
}

// compare repairs and reports what a partner has wrong.
func (s Sender) compare(ctx context.Context, c Connection) error {
	drift, err := s.findDrift(ctx, c)
	if err != nil && !errors.Is(err, ErrCannotCompare) {
		return err
	}
	cannotCompare := err != nil
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		alert := c.Alert(AlertDrift, "", refusal.Message{})
		if !cannotCompare && len(drift) == 0 {
			return master.ClearAlert(ctx, tx, alert)
		}
		if !c.Property.IsZero() {
			// A partner ignores a version that it has seen, so the repair needs a new one.
			if _, err := master.Lock(ctx, tx, c.Property, master.Daemon); err != nil {
				return err
			}
		}
		if cannotCompare {
			return Resend(ctx, tx, c.ID, Counts)
		}
		for stream, rooms := range drift {
			for room, nights := range rooms {
				alert.Nights = alert.Nights.Union(nights)
				if err := ResendNights(ctx, tx, c, stream, room, nights); err != nil {
					return err
				}
			}
		}
		alert.Detail = refusal.NewMessage("alert_detail.nights_differed", "Nights", alert.Nights.Len())
		return master.RaiseAlert(ctx, tx, alert)
	})
}

var errStillSending = errors.New("the connection has changes on their way")

// findDrift compares only while nothing is on its way, since that is no drift.
func (s Sender) findDrift(ctx context.Context, c Connection) (Drift, error) {
	if c.Property.IsZero() {
		return nil, ErrCannotCompare
	}
	want, err := FullState(ctx, s.Pool, c, c.Property)
	if err != nil {
		return nil, err
	}
	settled := func() error {
		var ok bool
		err := s.Pool.QueryRow(ctx, `SELECT coalesce(bool_and(acked = $2 AND wanted = $2), true) FROM cursors WHERE connection_id = $1 AND stream <> 'stays'`,
			c.ID, want.Property.Version).Scan(&ok)
		if err != nil || ok {
			return err
		}
		return errStillSending
	}
	if err := settled(); err != nil {
		return nil, err
	}
	drift, err := s.pusher(c).Compare(ctx, c, want)
	if err != nil {
		return nil, err
	}
	return drift, settled()
}

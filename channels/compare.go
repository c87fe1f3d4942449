package channels

import (
	"context"
	"errors"
	"fmt"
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
	// Comparisons are spread over the small hours of each property.
	compareFrom, compareSpread = 2 * time.Hour, 3 * time.Hour
	compareRetry               = 30 * time.Minute
	compareBatch               = 32
	comparesInFlight           = 8
)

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
	if err != nil {
		return fmt.Errorf("lease comparisons: %w", err)
	}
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
	return group.Wait()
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
	found, err := s.findDrift(ctx, c)
	if err != nil && !errors.Is(err, ErrCannotCompare) {
		return err
	}
	drift, cannotCompare := found.drift, err != nil
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := found.checkBookings(ctx, tx, c); err != nil {
			return err
		}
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

// comparison is what a partner answered, when its property was at a version.
type comparison struct {
	version  int64
	drift    Drift
	bookings BookingCheck
}

func (found comparison) checkBookings(ctx context.Context, tx pgx.Tx, c Connection) error {
	if found.bookings == nil {
		return nil
	}
	e, err := master.Lock(ctx, tx, c.Property, master.Daemon)
	if err != nil {
		return err
	}
	if e.Property().Version != found.version+1 {
		return errStillSending
	}
	return found.bookings(ctx, tx, e)
}

// findDrift compares only while nothing is on its way, since that is no drift.
func (s Sender) findDrift(ctx context.Context, c Connection) (comparison, error) {
	if c.Property.IsZero() {
		return comparison{}, ErrCannotCompare
	}
	want, err := FullState(ctx, s.Pool, c, c.Property)
	if err != nil {
		return comparison{}, err
	}
	found := comparison{version: want.Property.Version}
	hadEvents, err := s.checkSettled(ctx, c, found.version)
	if err != nil {
		return comparison{}, err
	}
	// A partner that is behind with its events would only be sent them twice.
	if both, ok := DriverAs[BookingComparer](s.Drivers, c.Kind); ok && hadEvents {
		found.drift, found.bookings, err = both.CompareWithBookings(ctx, c, want)
	} else {
		found.drift, err = s.pusher(c).Compare(ctx, c, want)
	}
	if err != nil {
		return found, err
	}
	_, err = s.checkSettled(ctx, c, found.version)
	return found, err
}

// checkSettled fails unless the connection has the calendar of that version, and reports whether it has its events too.
func (s Sender) checkSettled(ctx context.Context, c Connection, version int64) (hadEvents bool, _ error) {
	var hadCalendar bool
	err := s.Pool.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE stream <> 'stays') = 0, count(*) = 0 FROM cursors WHERE connection_id = $1 AND (acked <> $2 OR wanted <> $2)`,
		c.ID, version).Scan(&hadCalendar, &hadEvents)
	if err != nil || hadCalendar {
		return hadEvents, err
	}
	return false, errStillSending
}

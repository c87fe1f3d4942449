package channex

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// stored is what is kept of a booking.
type stored struct {
	Revisions []string
	Booking   revision
	Rooms     int
}

// apply takes one revision into the calendar, unless it has been seen or is older
// than the one that stands. A cancellation of an unknown booking is kept, so that
// its late creation cannot revive it.
func (s *Service) apply(ctx context.Context, c channels.Connection, rev revision) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		e, err := master.Lock(ctx, tx, c.Property, c.Site)
		if err != nil {
			return err
		}
		e.MarkReportedBySite()
		l, err := s.load(ctx, tx, c) // The mapping as it stands under the lock.
		if err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `SELECT revisions, booking, rooms FROM channex_bookings WHERE connection_id = $1 AND booking_id = $2`, c.ID, rev.Booking)
		was, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[stored])
		if err != nil && !errors.Is(err, pgx.ErrNoRows) || slices.Contains(was.Revisions, rev.ID) {
			return err
		}
		next := stored{append(was.Revisions, rev.ID), rev, max(was.Rooms, len(rev.Rooms))}
		if rev.olderThan(was.Booking) {
			next.Booking = was.Booking
		}
		// Channex has moved its own count, so the nights go out even if ours stand still.
		for _, r := range []revision{was.Booking, rev} {
			for i := range r.Rooms {
				if sale, ok := r.sale(i, l.setup); ok {
					if err := channels.ResendNights(ctx, tx, c, channels.Counts, sale.Room, night.SetOf(sale.Dates)); err != nil {
						return err
					}
				}
			}
		}
		// A kept stay with no code can be found only by the dates of what is cancelled.
		// The first import brings old cancellations too, whose nights may have sold again.
		if len(was.Revisions) == 0 && l.drained != nil {
			if _, err := e.Adopt(ctx, c.Seller(), rev.cancelledSales(l.setup), ground.HubCarries); err != nil {
				return err
			}
		}
		return place(ctx, tx, e, c, l.setup, next)
	})
}

// place makes the calendar match a booking's standing revision, and stores it.
func place(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, s setup, b stored) error {
	rev := b.Booking
	var sales []master.Sale
	var gone []master.Withdrawal
	var unplaced night.Set
	// A booking that is not cancelled has a guest, even if it lists no room.
	doubtful := !rev.cancelled() && len(rev.Rooms) == 0
	for i := range max(1, b.Rooms) {
		if rev.cancelled() || i < len(rev.Rooms) && rev.Rooms[i].Cancelled || i >= len(rev.Rooms) && len(rev.Rooms) > 0 {
			gone = append(gone, master.Withdrawal{Ref: rev.ref(i), Rule: ground.Cancelled})
		} else if i < len(rev.Rooms) {
			sale, ok := rev.sale(i, s)
			if _, err := e.Room(sale.Room); ok && err == nil {
				sales = append(sales, sale)
			} else { // Whatever it had before stays closed.
				doubtful, unplaced = true, unplaced.Union(night.SetOf(sale.Dates))
			}
		}
	}
	adopted := sales
	if rev.cancelled() { // A retired feed may have left this very stay behind.
		adopted = []master.Sale{{Ref: rev.ref(0), Site: rev.site(), Code: clean(rev.Code)}}
	}
	if _, err := e.Adopt(ctx, c.Seller(), adopted, ground.HubCarries); err != nil {
		return err
	}
	// In one step, so that rooms which change places do not clash on the way.
	if err := e.RecordSales(ctx, c.Seller(), sales, gone); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO channex_bookings (connection_id, booking_id, property_id, revisions, booking, rooms, unmapped) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (connection_id, booking_id) DO UPDATE SET revisions = $4, booking = $5, rooms = $6, unmapped = $7`,
		c.ID, rev.Booking, c.Property, b.Revisions, rev, b.Rooms, doubtful)
	if err != nil {
		return err
	}
	alert := c.Alert(channels.AlertUnmapped, rev.Booking, refusal.NewMessage("channex.booking", "Site", clean(rev.OTA), "Code", clean(rev.Code)))
	if alert.Nights = unplaced; doubtful {
		return master.RaiseAlert(ctx, tx, alert)
	}
	return master.ClearAlert(ctx, tx, alert)
}

// placeAgain places the bookings that have not ended, after the mapping has changed.
func placeAgain(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, s setup) error {
	rows, _ := tx.Query(ctx, `
		SELECT revisions, booking, rooms FROM channex_bookings WHERE connection_id = $1 AND (unmapped OR booking ->> 'status' <> 'cancelled'
			AND jsonb_path_exists(booking::jsonb, '$.rooms[*] ? (@.checkout_date > $today)', jsonb_build_object('today', $2::text)))
		ORDER BY booking_id`, c.ID, e.Property().Today(e.Now()).String())
	kept, err := pgx.CollectRows(rows, pgx.RowToStructByPos[stored])
	if err != nil {
		return err
	}
	for _, b := range kept {
		if err := place(ctx, tx, e, c, s, b); err != nil {
			return err
		}
	}
	return nil
}

// EraseGuests implements [channels.Eraser], for each booking whose rooms were all left before the date.
func (*Service) EraseGuests(ctx context.Context, tx pgx.Tx, before night.Night) error {
	_, err := tx.Exec(ctx, `
		UPDATE channex_bookings SET booking = (booking::jsonb - 'customer')::json
		WHERE booking -> 'customer' IS NOT NULL AND NOT jsonb_path_exists(booking::jsonb, '$.rooms[*] ? (@.checkout_date >= $d)', jsonb_build_object('d', $1::text))`,
		before.String())
	return err
}

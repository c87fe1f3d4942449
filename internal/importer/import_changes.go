package importer

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels/manual"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Change is a download's word that a stay which is here has other dates or another room, or is
// cancelled. It opens nights, so it is applied only with an [Approval].
type Change struct {
	Remark

	// Key stands for the stay as it is and as it would be, so that an approval covers nothing else.
	Key     string
	Applied bool // In a dry run, that it would be.
}

// Approval says which changes to apply. The zero value is none.
type Approval struct {
	All  bool
	Keys []string // Of the changes that a person has been shown.
}

func (a Approval) covers(key string) bool { return a.All || slices.Contains(a.Keys, key) }

// Approving returns the approval of those of the keys that are of the report's changes.
func (r Report) Approving(keys []string) (a Approval) {
	for _, c := range r.Changes {
		if slices.Contains(keys, c.Key) {
			a.Keys = append(a.Keys, c.Key)
		}
	}
	return a
}

// update takes a row whose stay is here. A file does not say when it was made, so it never overrules a
// connection that reports the stay by its code, nor repeats what it said before the stay last changed.
func (d *downloadImport) update(ctx context.Context, row *downloadRow, s master.Stay) error {
	if row.isIn(s) {
		row.said.Room = cmp.Or(s.SoldRoom, s.Room)
	}
	unchanged := row.isIn(s) && d.sameDates(row.Dates, s.Dates)
	switch {
	case row.Cancelled && (!s.Live() || s.NoShow):
		return d.countFee(ctx, row, s, func() error { return d.skip(row) })
	case !row.Cancelled && s.Live() && unchanged:
		return d.learn(ctx, row, s)
	}
	reported := d.isReported(s, row.Dates)
	switch {
	case row.Cancelled && s.HasArrived():
		return d.keep(ctx, row, s, "download.note.arrived")
	case row.Cancelled && reported:
		return d.keep(ctx, row, s, "download.note.still_reported")
	case row.Cancelled:
		return d.change(ctx, row, s, "download.change.cancelled")
	}
	putRight := row.roomPutRight && row.Dates == s.Dates
	repeated := unchanged || !putRight && s.WasDownloadedAt(row.said.Room, row.Dates)
	unconfirmed := !s.Connection.IsZero() && !d.isOver(row.Dates) && d.feedLacks(row.Source, row.said.Room, row.Dates)
	switch {
	case !s.Live() && repeated && !reported && d.isShownAgain(row, s):
		return d.change(ctx, row, s, "download.change.shown_again")
	case !s.Live() && (repeated || reported || !d.mayBeBack(row, s)):
		return d.countFee(ctx, row, s, func() error { return d.leaveCancelled(row, s) })
	case !s.Live():
		return d.change(ctx, row, s, "download.change.back")
	case reported && d.isFailing(s):
		return d.closeUntilRead(ctx, row, s)
	case reported || unconfirmed:
		return d.keep(ctx, row, s, "download.note.feed_is_newer")
	case repeated:
		return d.keep(ctx, row, s, "download.note.older_dates")
	}
	return d.change(ctx, row, s, "download.change.moved")
}

// mayBeBack reports whether a cancelled stay may only have left its old dates for the row's. Nobody
// must have said that it is cancelled, and if it left a feed, that must have a nameless entry on the new ones.
func (d *downloadImport) mayBeBack(row *downloadRow, s master.Stay) bool {
	return !d.saidCancelled(row, s) && (s.Connection.IsZero() || !d.namelessNights(row).Empty())
}

// isShownAgain reports whether a stay that nobody has said is cancelled has all its nights in its site's calendar again.
func (d *downloadImport) isShownAgain(row *downloadRow, s master.Stay) bool {
	nights := night.SetOf(row.Dates)
	if !d.isOver(row.Dates) { // A feed may not show when a stay in progress began.
		nights = nights.From(d.property.Tonight(d.now))
	}
	return !d.saidCancelled(row, s) && nights.Minus(d.namelessNights(row)).Empty()
}

func (d *downloadImport) saidCancelled(row *downloadRow, s master.Stay) bool {
	return s.CancelledBy != "" || d.wasCancelled(row)
}

// namelessNights returns those of the site's entries at the row's dates that are not known to be another guest.
func (d *downloadImport) namelessNights(row *downloadRow) (nights night.Set) {
	for _, entry := range d.here.soldOn(row.said.Room, row.Dates) {
		name := entry.EnteredGuest().Name
		if entry.Live() && entry.Source == row.Source && entry.Code == "" && entry.Kind != master.Block && (name == "" || mayBeOnePerson(row.Guest.Name, name)) {
			nights = nights.Union(entry.Nights.Minus(entry.Leaving))
		}
	}
	return nights
}

// leaveCancelled passes over a row whose stay is cancelled, which may be only one room of its reservation.
func (d *downloadImport) leaveCancelled(row *downloadRow, s master.Stay) error {
	ofBooking := d.here.ofReservation(&codedRows{site: row.Source, code: row.Reference})
	if slices.ContainsFunc(ofBooking, master.Stay.Live) {
		return d.passOver(row, "download.note.room_stays_cancelled", "Room", d.roomName(s.Room), "Dates", s.Dates)
	}
	return d.passOver(row, "download.note.stays_cancelled")
}

func (d *downloadImport) wasCancelled(row *downloadRow) bool {
	return d.cancelled[string(d.cancelledKey(row.Source, row.Reference))]
}

// isReported reports whether a connection tells us of that very guest, and so will of any change.
func (d *downloadImport) isReported(s master.Stay, said night.Range) bool {
	if _, onFeed := d.listings.of(s); onFeed {
		return s.SellerHasCode() && (!d.isOver(s.Dates) || !d.isOver(said)) // A feed says no more of a stay that is over.
	}
	return !s.Connection.IsZero() && !manual.Recorded(s)
}

func (d *downloadImport) isFailing(s master.Stay) bool {
	l, _ := d.listings.of(s)
	return l.Health.Failures > 0
}

// keep leaves a stay where it is, and says why. It still gains its guest's details.
func (d *downloadImport) keep(ctx context.Context, row *downloadRow, s master.Stay, why string) error {
	d.setAside(row, s, why)
	return d.learn(ctx, row, s)
}

// setAside notes why a row's dates are not taken, and drops them with its amounts and party, which may be as old.
func (d *downloadImport) setAside(row *downloadRow, s master.Stay, why string) {
	d.note(row, why, "Room", d.roomName(s.Room), "Dates", s.Dates, "NewRoom", d.roomName(row.said.Room), "NewDates", row.Dates)
	row.said.Dates, row.said.SiteAmounts, row.said.Guest.Party, row.Dates = night.Range{}, master.SiteAmounts{}, 0, s.Dates
}

// closeUntilRead keeps a stay whose feed is failing, and closes the row's other nights too. That opens none, so it needs no approval.
func (d *downloadImport) closeUntilRead(ctx context.Context, row *downloadRow, s master.Stay) error {
	open := night.SetOf(row.Dates).From(d.property.Tonight(d.now))
	for _, one := range d.here.withMerged(s) {
		if one.Live() {
			open = open.Minus(night.SetOf(one.Dates))
		}
	}
	if open.Empty() {
		return d.keep(ctx, row, s, "download.note.feed_failing")
	}
	return d.edit(ctx, row, func(_ pgx.Tx, e *master.Editor) (Outcome, error) {
		copied, err := e.CloseUntilRead(ctx, s.ID, row.Dates)
		if err != nil {
			return 0, err
		}
		d.here.put(copied)
		d.placed = append(d.placed, placedRow{Place: row.Place, stay: copied.ID})
		d.awaitConnection(copied)
		d.setAside(row, s, "download.note.feed_failing")
		_, err = d.takeWord(ctx, e, row, s)
		return Updated, err
	})
}

// change reports a change, and applies it if it has been approved.
func (d *downloadImport) change(ctx context.Context, row *downloadRow, s master.Stay, message string) error {
	room, newRoom := d.roomName(s.Room), d.roomName(row.said.Room)
	if row.isIn(s) {
		newRoom = room
	}
	c := Change{Key: hex.EncodeToString(d.Box.Fingerprint(fmt.Appendln(nil,
		message, d.property.Name, codeKey(row.Source, row.Reference), room, s.Dates, newRoom, row.Dates)))}
	c.Remark = d.remark(row, message, "Guest", row.guestOf(s), "Room", room, "Dates", s.Dates, "NewRoom", newRoom, "NewDates", row.Dates)
	if !d.opts.Approval.covers(c.Key) {
		d.report.Changes = append(d.report.Changes, c)
		d.unapproved = append(d.unapproved, s)
		d.count(row, Waiting)
		return nil
	}
	return d.edit(ctx, row, func(tx pgx.Tx, e *master.Editor) (Outcome, error) {
		if err := d.apply(ctx, tx, e, row, s); err != nil {
			return 0, err
		}
		c.Applied, d.here.stale = true, true
		d.report.Changes = append(d.report.Changes, c)
		return Updated, nil
	})
}

// apply changes or cancels a stay. One from a feed with no codes is first taken off it, since the
// site may have sold its nights again: they stay closed for as long as the feed shows them.
func (d *downloadImport) apply(ctx context.Context, tx pgx.Tx, e *master.Editor, row *downloadRow, s master.Stay) error {
	l, onFeed := d.listings.of(s)
	leaves := !s.Connection.IsZero() && (onFeed && (!d.isOver(s.Dates) || !d.isOver(row.Dates)) || !row.Cancelled && !row.isIn(s))
	if leaves {
		current, err := e.Stay(ctx, s.ID)
		if err != nil {
			return err
		}
		if err := e.DetachStays(ctx, []master.Stay{current}, refusal.NewMessage("history_detail.changed_in_download")); err != nil {
			return err
		}
	}
	if err := d.reviseOrCancel(ctx, e, row, s); err != nil || !leaves || !onFeed {
		return err
	}
	return d.Feeds.Disown(ctx, tx, e, l.Connection, s)
}

func (d *downloadImport) reviseOrCancel(ctx context.Context, e *master.Editor, row *downloadRow, s master.Stay) error {
	if row.Cancelled {
		return d.cancel(ctx, e, row, s)
	}
	revised, err := e.ReviseFromDownload(ctx, s.ID, row.said.Room, row.Dates)
	if err != nil {
		return err
	}
	if _, err := d.takeWord(ctx, e, row, revised); err != nil {
		return err
	}
	d.placed = append(d.placed, placedRow{Place: row.Place, stay: s.ID})
	d.awaitConnection(d.here.stay(s.ID))
	return nil
}

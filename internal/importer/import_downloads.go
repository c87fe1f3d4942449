package importer

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels/feed"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// downloadImport takes the sites' own rows into one property. Its cases are updated only at
// the end, so that guests who change places, or an entry and its guest, never clash on the way.
type downloadImport struct {
	*propertyImport

	here       *stayIndex
	listings   roomConnections
	inFiles    map[string]bool // The codes that the files have, by [codeKey].
	cancelled  map[string]bool // The keys of the reservations that any download has listed as cancelled.
	cases      master.PendingCases
	placed     []placedRow
	unapproved []master.Stay // Those with a change that was not applied.
}

// placedRow is a row whose stay has gained nights, or become a guest.
type placedRow struct {
	Place

	stay  master.StayID
	isNew bool
}

func (m *propertyImport) importDownloads(ctx context.Context, rows []Booking) (err error) {
	if len(rows) == 0 {
		return nil
	}
	d := downloadImport{propertyImport: m, inFiles: map[string]bool{}}
	if d.here, err = m.indexStays(ctx, rows); err != nil {
		return err
	}
	reservations := d.reservationsOf(rows)
	if d.listings, err = m.readListings(ctx); err != nil {
		return err
	}
	if d.cancelled, err = m.rememberCancelled(ctx, reservations); err != nil {
		return err
	}
	for _, r := range reservations {
		d.inFiles[codeKey(r.site, r.code)] = true
	}
	d.chooseRooms(reservations)
	// What frees nights goes first.
	slices.SortStableFunc(reservations, func(a, b *codedRows) int { return d.turnOf(a) - d.turnOf(b) })
	for _, r := range reservations {
		if err := d.importReservation(ctx, r); err != nil {
			return err
		}
	}
	return d.finish(ctx)
}

func (d *downloadImport) turnOf(r *codedRows) int {
	switch {
	case r.cancelled():
		return 0
	case len(d.here.ofReservation(r)) > 0:
		return 1
	}
	return 2
}

func (d *downloadImport) importReservation(ctx context.Context, r *codedRows) error {
	for _, s := range r.pairWith(d.here.ofReservation(r)) {
		d.note(r.rows[0], "download.note.room_missing", "Room", d.roomName(s.Room), "Dates", s.Dates)
	}
	for _, row := range r.rows {
		if err := d.importRow(ctx, row); err != nil {
			return err
		}
		if err := d.here.refresh(ctx); err != nil {
			return err
		}
	}
	return d.joinRooms(ctx, r)
}

func (d *downloadImport) importRow(ctx context.Context, row *downloadRow) error {
	switch {
	case !row.stay.IsZero():
		return d.update(ctx, row, d.here.stay(row.stay))
	case row.Cancelled:
		return d.countFee(ctx, row, master.Stay{}, func() error { return d.skip(row) })
	case row.noRoom != nil:
		return d.report.addProblem(row.Place, row.noRoom)
	case d.wasCancelled(row):
		return d.countFee(ctx, row, master.Stay{}, func() error { return d.passOver(row, "download.note.was_cancelled") })
	}
	if s, found := d.findWithoutCode(row); found {
		row.stay = s.ID
		return d.learn(ctx, row, s)
	}
	if d.hasLeftFeed(row) {
		return d.passOver(row, "download.note.has_left")
	}
	if d.awaitsChange(row) {
		d.note(row, "download.note.awaits_change")
		d.count(row, Waiting)
		return nil
	}
	return d.add(ctx, row)
}

// learn gives a stay what its row says, besides any other dates or room.
func (d *downloadImport) learn(ctx context.Context, row *downloadRow, s master.Stay) error {
	if l, onFeed := d.listings.of(s); onFeed && s.Kind == master.Unknown && !s.Downloaded() && d.hasNightsToCome(s) {
		return d.edit(ctx, row, func(tx pgx.Tx, e *master.Editor) (Outcome, error) {
			guest, err := d.Feeds.AnswerStay(ctx, tx, e, l.Connection, s, ground.IsGuest, row.Dates)
			if err != nil {
				return 0, err
			}
			row.stay, d.here.stale = guest.ID, guest.ID != s.ID || guest.Dates != s.Dates
			d.placed = append(d.placed, placedRow{Place: row.Place, stay: guest.ID})
			_, err = d.takeWord(ctx, e, row, guest)
			return Updated, err
		})
	}
	e, err := d.lock(ctx)
	if err != nil {
		return err
	}
	return e.WithoutCaseUpdates(&d.cases, func() error {
		outcome, err := d.takeWord(ctx, e, row, s)
		d.count(row, outcome)
		return err
	})
}

func (d *downloadImport) takeWord(ctx context.Context, e *master.Editor, row *downloadRow, s master.Stay) (Outcome, error) {
	guest, learned, err := e.LearnFromDownload(ctx, d.here.withMerged(s), row.said)
	if err != nil {
		return 0, err
	}
	d.here.put(guest...)
	d.noteLearned(row, s, learned)
	if noShow, leftOn := d.readEarlyEnd(row.Booking); (noShow || leftOn != 0) && !s.EndedEarly() {
		d.note(row, "import.note.ended_early")
	}
	if !s.Downloaded() && s.Connection.IsZero() {
		d.awaitConnection(guest[0])
	}
	if learned.Changed {
		return Updated, nil
	}
	return Known, nil
}

// add makes a row a stay of its own, which its site's feed takes over if it shows those nights.
func (d *downloadImport) add(ctx context.Context, row *downloadRow) error {
	return d.edit(ctx, row, func(_ pgx.Tx, e *master.Editor) (Outcome, error) {
		existing := master.ExistingStay{
			Claim: master.Claim{Room: row.said.Room, Dates: row.Dates, Units: row.Units, Reference: row.Reference},
			Kind:  master.Booking, Source: row.Source, Sold: true, Download: &row.said, PossibleDuplicates: d.entriesInTheWay(row),
		}
		existing.NoShow, existing.LeftOn = d.readEarlyEnd(row.Booking)
		stay, leftOut, err := e.AddExisting(ctx, existing)
		if err != nil {
			return 0, err
		}
		d.report.noteLeftEmpty(row.Place, leftOut...)
		if d.isOver(row.Dates) && d.hadOtherGuest(row) {
			d.note(row, "download.note.past_overlap", "Room", d.roomName(stay.Room))
		}
		if d.mayBeEnteredAsDirect(row) {
			d.note(row, "download.note.also_direct")
		}
		row.stay, d.placed = stay.ID, append(d.placed, placedRow{row.Place, stay.ID, true})
		d.here.put(stay)
		d.awaitConnection(stay)
		return Added, nil
	})
}

// joinRooms gives one balance to the rooms of a reservation.
func (d *downloadImport) joinRooms(ctx context.Context, r *codedRows) error {
	var ids []master.StayID
	apart := false
	for _, row := range r.rows {
		if s := d.here.stay(row.stay); s.Live() {
			ids, apart = append(ids, s.ID), apart || s.Group.IsZero()
		}
	}
	if len(ids) < 2 || !apart {
		return nil
	}
	return d.row(ctx, r.rows[0].Place, &Tally{}, func(_ pgx.Tx, e *master.Editor) (Outcome, error) {
		return Known, e.GroupExisting(ctx, ids, nil)
	})
}

// finish hands the new stays to their connections, and says which of them need the host.
func (d *downloadImport) finish(ctx context.Context) error {
	e, err := d.lock(ctx)
	if err != nil {
		return err
	}
	if err := e.WithoutCaseUpdates(&d.cases, func() error { return d.handToConnections(ctx, e) }); err != nil {
		return err
	}
	if err := e.UpdateCases(ctx, d.cases); err != nil || len(d.placed) == 0 {
		return err
	}
	cases, err := master.Cases(ctx, d.tx, master.CaseFilter{Scope: master.Scope{Property: d.property.ID}, Open: true}, master.Page[master.Case]{})
	if err != nil {
		return err
	}
	d.here.stale = true
	if err := d.here.refresh(ctx); err != nil {
		return err
	}
	var added []master.StayID
	for _, row := range d.placed {
		s := d.here.stay(row.stay)
		if d.noteTrouble(row.Place, s, cases); row.isNew && !d.isOver(s.Dates) {
			added = append(added, s.ID)
		}
	}
	// A site that is connected later is then asked about its own closing of these nights.
	_, err = d.tx.Exec(ctx, `INSERT INTO imported_rows (property_id, key, stay_id) SELECT $1, uuid_send(id), id FROM unnest($2::uuid[]) id`, d.property.ID, added)
	return err
}

func (d *downloadImport) noteTrouble(at Place, s master.Stay, cases []master.Case) {
	i := slices.IndexFunc(cases, func(c master.Case) bool { return !c.Ended && !c.ByHand && slices.Contains(c.Stays, s.ID) })
	switch {
	case i >= 0 && cases[i].AskingSameGuest:
		d.report.Note(at, "", "import.note.twin", "Site", d.siteName(s.Source))
	case i >= 0:
		d.report.Notes = append(d.report.Notes, at.remarkOf(refusal.NewMessage("download.note.clash", "Room", d.roomName(s.Room), "Nights", cases[i].Nights)))
	case s.Connection.IsZero() && !d.isOver(s.Dates) && d.feedLacks(s.Source, s.SoldRoom, s.Dates):
		d.report.Note(at, "", "download.note.unshown", "Site", d.siteName(s.Source))
	}
}

// feedLacks reports whether the site's calendar for the room is being read, reaches those dates, and does not close them all.
func (d *downloadImport) feedLacks(site string, room master.RoomID, dates night.Range) bool {
	today := d.property.Today(d.now)
	profile, _ := d.Feeds.Sites.Get(site)
	own := d.listings.ofSite(site, room)
	shows := func(l feed.Listing) bool {
		return l.Health.LastSuccess == nil || l.Health.Failures > 0 ||
			night.SetOf(dates).From(today).Minus(l.Held.Minus(l.Waiting)).Minus(l.Echoes).Empty()
	}
	return len(own) > 0 && dates.To <= today.Add(profile.HorizonDays) && !slices.ContainsFunc(own, shows)
}

// edit is [propertyImport.row] for a download's row.
func (d *downloadImport) edit(ctx context.Context, row *downloadRow, f func(pgx.Tx, *master.Editor) (Outcome, error)) error {
	return d.row(ctx, row.Place, &d.report.Bookings, func(tx pgx.Tx, e *master.Editor) (outcome Outcome, err error) {
		err = e.WithoutCaseUpdates(&d.cases, func() (err error) {
			outcome, err = f(tx, e)
			return err
		})
		return outcome, err
	})
}

// count is for a row that needs no savepoint.
func (d *downloadImport) count(row *downloadRow, o Outcome) {
	d.report.Bookings.Count(o)
	d.outcomes.add(row.Place, o)
}

// passOver counts a row that is not to become a stay, and says why.
func (d *downloadImport) passOver(row *downloadRow, why string, pairs ...any) error {
	d.note(row, why, pairs...)
	d.count(row, Skipped)
	return nil
}

func (d *downloadImport) note(row *downloadRow, key string, pairs ...any) {
	d.report.Notes = append(d.report.Notes, d.remark(row, key, pairs...))
}

// remark words something about a row's reservation, whose site and code the message may use.
func (d *downloadImport) remark(row *downloadRow, key string, pairs ...any) Remark {
	return row.remarkOf(refusal.NewMessage(key, append(pairs, "Site", d.siteName(row.Source), "Code", row.Reference)...))
}

func (at Place) remarkOf(m refusal.Message) Remark {
	return at.remark("", func(p locale.Printer) string { return p.Message(m) })
}

func (m *propertyImport) isOver(dates night.Range) bool { return dates.To <= m.property.Tonight(m.now) }

func (m *propertyImport) hasNightsToCome(s master.Stay) bool {
	return !s.Nights.From(m.property.Tonight(m.now)).Empty()
}

func (m *propertyImport) roomName(id master.RoomID) string {
	if i := slices.IndexFunc(m.rooms, func(r master.Room) bool { return r.ID == id }); i >= 0 {
		return m.rooms[i].Name
	}
	return ""
}

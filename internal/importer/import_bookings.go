package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/channels/feed"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/refusal"
)

// importBookings takes the sites' downloads, and then the host's sheets. A download's row with no code is as one of those.
func (m *propertyImport) importBookings(ctx context.Context) error {
	var downloaded, listed []Booking
	for _, b := range m.planned.Bookings {
		if b.Downloaded && b.Reference != "" && b.Kind == master.Booking {
			downloaded = append(downloaded, b)
		} else {
			listed = append(listed, b)
		}
	}
	if err := m.importDownloads(ctx, downloaded); err != nil {
		return err
	}
	if err := m.importSheets(ctx, listed); err != nil || len(m.unconnected) == 0 {
		return err
	}
	e, err := m.lock(ctx)
	if err != nil {
		return err
	}
	return m.handToConnections(ctx, e)
}

// importSheets takes the sites' own bookings first, so that no other row is
// mistaken for their entries.
func (m *propertyImport) importSheets(ctx context.Context, bookings []Booking) error {
	if len(bookings) == 0 {
		return nil
	}
	match, err := feed.NewMatcher(ctx, m.tx, m.property, m.rooms, m.now)
	if err != nil {
		return err
	}
	var rows, ended []keyedBooking
	alike := map[string]int{} // A group may have several rows that say the same.
	for _, b := range bookings {
		room, err := m.roomNamed("room", b.Room)
		said := fmt.Sprint(room.ID, b.Dates, b.Kind, strings.ToLower(cmp.Or(b.Reference, b.Guest.Name)))
		row := keyedBooking{b, room.ID, m.Box.Fingerprint(fmt.Appendf(nil, "%s %d", said, alike[said]+1))}
		if !b.Cancelled {
			alike[said]++
		}
		switch {
		case b.Cancelled, b.Dates.To <= m.property.Tonight(m.now):
			ended = append(ended, row)
		case err != nil:
			_ = m.report.addProblem(b.Place, err)
		default:
			rows = append(rows, row)
			if b.Kind != master.Block {
				match.AddGuestNights(room.ID, b.Dates)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b keyedBooking) int { return sitesFirst(a.Source) - sitesFirst(b.Source) })
	// Stays that other rows of this file have become are not this row's.
	mine := map[master.StayID]bool{}
	for _, row := range rows {
		id, _ := match.StayOf(row.key)
		mine[id] = true
	}
	groups := map[string][]member{}
	for _, row := range rows {
		err := m.row(ctx, row.Place, &m.report.Bookings, func(tx pgx.Tx, e *master.Editor) (Outcome, error) {
			id, outcome, err := m.importOnce(ctx, tx, e, match, row, mine)
			if err != nil {
				return 0, err
			}
			if group := row.group(); group != "" {
				groups[group] = append(groups[group], member{row.Booking, id, outcome})
			}
			return outcome, nil
		})
		if err != nil {
			return err
		}
	}
	if err := m.importEnded(ctx, match, ended, groups); err != nil {
		return err
	}
	return m.joinGroups(ctx, groups)
}

// keyedBooking is a row with the key under which an import remembers it.
type keyedBooking struct {
	Booking

	room master.RoomID
	key  []byte
}

// importOnce returns the stay that a row became, in this import or an earlier one.
func (m *propertyImport) importOnce(ctx context.Context, tx pgx.Tx, e *master.Editor, match *feed.Matcher, row keyedBooking,
	mine map[master.StayID]bool,
) (master.StayID, Outcome, error) {
	if id, known := match.StayOf(row.key); known {
		return id, Known, m.fillIn(ctx, e, id, row.Booking, true)
	}
	// A site's first poll asks again, about a guest whose row names no source and an entry that is no row's.
	unanswered := row.details["unanswered"].text
	if unanswered == UnansweredEntry {
		added, err := tx.Exec(ctx, `INSERT INTO imported_rows (property_id, key) VALUES ($1, $2) ON CONFLICT DO NOTHING`, m.property.ID, row.key)
		if err != nil || added.RowsAffected() == 0 {
			return master.StayID{}, Known, err
		}
	}
	id, outcome, err := m.importBooking(ctx, tx, e, match, row.Booking, row.room, mine)
	if err != nil {
		return id, 0, err
	}
	mine[id] = true
	match.Take(id)
	if unanswered == UnansweredEntry {
		return id, outcome, nil
	}
	_, err = tx.Exec(ctx, `INSERT INTO imported_rows VALUES ($1, $2, $3, $4)`, m.property.ID, row.key, id, row.Source == "" || unanswered == UnansweredGuest)
	return id, outcome, err
}

func sitesFirst(source string) int { return slices.Index([]string{"", master.Direct}, source) }

func (m *propertyImport) importBooking(ctx context.Context, tx pgx.Tx, e *master.Editor, match *feed.Matcher, b Booking, room master.RoomID,
	mine map[master.StayID]bool,
) (master.StayID, Outcome, error) {
	var none master.StayID
	said := master.Stay{Room: room, Kind: b.Kind, Dates: b.Dates, Units: b.Units, Source: b.Source, Code: b.Reference, StayDetails: b.StayDetails}
	stays, err := match.Near(ctx, tx, said)
	if err != nil {
		return none, 0, err
	}
	others := slices.DeleteFunc(slices.Clone(stays), func(s master.Stay) bool { return mine[s.ID] || s.Room != room })
	if i := slices.IndexFunc(others, func(s master.Stay) bool { return isSame(match, said, s) }); i >= 0 {
		return others[i].ID, Known, m.fillIn(ctx, e, others[i].ID, b, false)
	}
	moves := m.readMoves(b)
	sold := said
	sold.Room = cmp.Or(moves.soldRoom, room)
	if own, rule := match.OwnEntry(sold, stays); rule != "" && (sold.Room != room || !moves.walked.Empty()) {
		id, err := m.addStay(ctx, e, b, room, moves, nil)
		if err != nil {
			return id, 0, err
		}
		sold.ID = id
		id, err = m.Feeds.Supersede(ctx, tx, e, sold, own.ID, rule)
		return id, Added, err
	} else if rule != "" {
		id, err := m.identify(ctx, tx, e, own, b, rule)
		if own.Kind == master.Booking && !match.SameDates(own.Dates, b.Dates) {
			m.report.Note(b.Place, "check_in", "import.note.site_dates", "Site", m.siteName(own.Source))
		}
		return id, Added, err
	}
	if i := slices.IndexFunc(others, func(s master.Stay) bool { return feed.SameCode(said, s) }); i >= 0 {
		return none, 0, refusal.BadField("reference", "import.other_dates", "Dates", others[i].Dates)
	}
	duplicates := match.PossibleDuplicates(said, stays)
	for _, entry := range duplicates {
		m.report.Note(b.Place, "", "import.note.twin", "Site", m.siteName(entry.Source))
	}
	id, err := m.addStay(ctx, e, b, room, moves, duplicates)
	return id, Added, err
}

// isSame reports whether a stay of the room is what a row says, so that there is nothing to add.
func isSame(match *feed.Matcher, said, s master.Stay) bool {
	named := s.Guest.Name != "" || said.Guest.Name == "" && (s.Kind == said.Kind && s.Source == cmp.Or(said.Source, master.Direct))
	byName := named && sameName(said.Guest.Name, s.Guest.Name)
	byCode := feed.SameCode(said, s) && (s.Connection.IsZero() || s.Guest.Name != "")
	bySite := s.Downloaded() && said.Source == s.DownloadSite() && said.Code == "" && said.Units == s.Units && mayBeOnePerson(said.Guest.Name, s.Guest.Name)
	return match.SameDates(said.Dates, s.Dates) && (said.Kind == master.Block) == (s.Kind == master.Block) && (byName || byCode || bySite)
}

// identify gives a site's entry, or its part on the row's dates, the guest's details.
func (m *propertyImport) identify(ctx context.Context, tx pgx.Tx, e *master.Editor, entry master.Stay, b Booking, rule ground.Rule) (master.StayID, error) {
	id, err := m.Feeds.SplitOff(ctx, tx, e, entry.ID, b.Dates)
	if err != nil {
		return id, err
	}
	if err := e.IdentifyEntry(ctx, id, b.Reference, rule); err != nil {
		return id, err
	}
	return id, m.fillIn(ctx, e, id, b, false)
}

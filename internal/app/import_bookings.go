package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/importer"
	"nightbook/master"
	"nightbook/master/refusal"
)

// importBookings takes the sites' own bookings first, so that no other row is
// mistaken for their entries.
func (m *mover) importBookings(ctx context.Context) error {
	if len(m.house.Bookings) == 0 {
		return nil
	}
	match, err := m.newMatcher(ctx, m.tx, m.property, m.rooms, m.now)
	if err != nil {
		return err
	}
	type entry struct {
		importer.Booking

		room master.RoomID
		key  []byte
	}
	var rows []entry
	alike := map[string]int{} // A group may have several rows that say the same.
	for _, b := range m.house.Bookings {
		room, err := m.roomNamed("room", b.Room)
		switch {
		case b.Dates.To <= match.tonight:
			m.report.Bookings.Count(importer.Skipped)
		case err != nil:
			_ = m.report.Refused(b.Place, err)
		default:
			said := fmt.Sprint(room.ID, b.Dates, b.Kind, strings.ToLower(cmp.Or(b.Reference, b.Guest.Name)))
			alike[said]++
			rows = append(rows, entry{b, room.ID, m.box.Fingerprint(fmt.Appendf(nil, "%s %d", said, alike[said]))})
			if b.Kind != master.Block {
				match.account(room.ID, b.Dates)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b entry) int { return sitesFirst(a.Source) - sitesFirst(b.Source) })
	// Stays that other rows of this file have become are not this row's.
	mine := map[master.StayID]bool{}
	for _, row := range rows {
		mine[match.rows[string(row.key)]] = true
	}
	for _, row := range rows {
		if id, known := match.rows[string(row.key)]; known {
			err = m.row(ctx, row.Place, &m.report.Bookings, func(_ pgx.Tx, e *master.Editor) (importer.Outcome, error) {
				return importer.Known, fillIn(ctx, e, id, row.StayDetails)
			})
		} else {
			err = m.row(ctx, row.Place, &m.report.Bookings, func(tx pgx.Tx, e *master.Editor) (importer.Outcome, error) {
				id, outcome, err := m.importBooking(ctx, tx, e, match, row.Booking, row.room, mine)
				if err != nil {
					return 0, err
				}
				mine[id], match.taken[id] = true, true
				_, err = tx.Exec(ctx, `INSERT INTO imported_rows VALUES ($1, $2, $3, $4)`, m.property.ID, row.key, id, row.Source == "")
				return outcome, err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sitesFirst(source string) int { return slices.Index([]string{"", master.Direct}, source) }

func (m *mover) importBooking(ctx context.Context, tx pgx.Tx, e *master.Editor, match *matcher, b importer.Booking, room master.RoomID,
	mine map[master.StayID]bool,
) (master.StayID, importer.Outcome, error) {
	var none master.StayID
	said := master.Stay{Room: room, Kind: b.Kind, Dates: b.Dates, Units: b.Units, Source: b.Source, Code: b.Reference, StayDetails: b.StayDetails}
	stays, err := match.near(ctx, tx, said)
	if err != nil {
		return none, 0, err
	}
	others := slices.DeleteFunc(slices.Clone(stays), func(s master.Stay) bool { return mine[s.ID] || s.Room != room })
	if i := slices.IndexFunc(others, func(s master.Stay) bool { return match.isSame(said, s) }); i >= 0 {
		return others[i].ID, importer.Known, fillIn(ctx, e, others[i].ID, b.StayDetails)
	}
	if own, rule := match.ownEntry(said, stays); rule != "" {
		id, err := match.describe(ctx, tx, e, own, said, rule)
		if own.Kind == master.Booking && !match.sameDates(own.Dates, b.Dates) {
			m.report.Note(b.Place, "check_in", "import.note.site_dates", "Site", m.siteName(own.Source))
		}
		return id, importer.Added, err
	}
	if i := slices.IndexFunc(others, func(s master.Stay) bool { return sameCode(said, s) }); i >= 0 {
		return none, 0, refusal.BadField("reference", "import.other_dates", "Dates", others[i].Dates)
	}
	twins := match.twins(said, stays)
	for _, twin := range twins {
		m.report.Note(b.Place, "", "import.note.twin", "Site", m.siteName(twin.Source))
	}
	brought := master.ExistingStay{
		Claim: master.Claim{Room: room, Dates: b.Dates, Units: b.Units, StayDetails: b.StayDetails, Reference: b.Reference},
		Kind:  b.Kind, Source: cmp.Or(b.Source, master.Direct), PossibleDuplicates: twins,
	}
	if brought.Source == master.Direct {
		brought.Total, err = b.Total.In(m.property.Currency)
		m.report.LeftEmpty(b.Place, err)
	}
	stay, err := e.AddExisting(ctx, brought)
	return stay.ID, importer.Added, err
}

// fillIn gives a stay the details that it lacks.
func fillIn(ctx context.Context, e *master.Editor, id master.StayID, said master.StayDetails) error {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return err
	}
	_, err = e.SetDetails(ctx, id, stay.Or(said))
	return err
}

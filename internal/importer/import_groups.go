package importer

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels/feed"
	"nightbook/master"
)

// member is a row of a group, with the stay that it became.
type member struct {
	Booking

	stay    master.StayID
	outcome Outcome
}

// group returns what the rows that share a balance have in common, or "".
func (b Booking) group() string {
	if b.Kind == master.Block {
		return ""
	}
	return NameKey(b.details["group"].text)
}

func hasOutcome(members []member, o Outcome) bool {
	return slices.ContainsFunc(members, func(m member) bool { return m.outcome == o })
}

// importEnded takes the past and cancelled rows that count in the balance of a group that is new here.
// With a group that was here already, they came before or never left.
func (m *propertyImport) importEnded(ctx context.Context, match *feed.Matcher, ended []keyedBooking, groups map[string][]member) error {
	for _, row := range ended {
		if id, known := match.StayOf(row.key); known && row.group() != "" { // It was imported before it ended.
			groups[row.group()] = append(groups[row.group()], member{row.Booking, id, Known})
		}
	}
	for _, row := range ended {
		if err := m.noteIfStanding(ctx, match, row); err != nil {
			return err
		}
		b := row.Booking
		members := groups[b.group()]
		if !hasOutcome(members, Added) || hasOutcome(members, Known) {
			m.report.Bookings.Count(Skipped)
			continue
		}
		err := m.row(ctx, b.Place, &m.report.Bookings, func(_ pgx.Tx, e *master.Editor) (Outcome, error) {
			room, err := m.roomNamed("room", b.Room)
			if err != nil {
				return 0, err
			}
			id, err := m.addStay(ctx, e, b, room.ID, m.readMoves(b), nil)
			if err != nil {
				return 0, err
			}
			groups[b.group()] = append(members, member{b, id, Added})
			return Added, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// noteIfStanding notes a row that has been marked cancelled since it became a stay, which a host's sheet never ends.
func (m *propertyImport) noteIfStanding(ctx context.Context, match *feed.Matcher, row keyedBooking) error {
	id, known := match.StayOf(row.key)
	if !known || !row.Cancelled || row.sheet.exported || m.isOver(row.Dates) {
		return nil
	}
	stay, err := master.GetStay(ctx, m.tx, id)
	if err == nil && stay.Live() {
		m.report.Note(row.Place, "status", "download.note.cancelled_in_sheet")
	}
	return err
}

// joinGroups gives one balance to each group that has a new stay.
func (m *propertyImport) joinGroups(ctx context.Context, groups map[string][]member) error {
	for _, members := range groups {
		if len(members) < 2 || !hasOutcome(members, Added) {
			continue
		}
		var ids []master.StayID
		for _, one := range members {
			ids = append(ids, one.stay)
		}
		err := m.row(ctx, members[0].Place, &Tally{}, func(_ pgx.Tx, e *master.Editor) (Outcome, error) {
			return Known, e.GroupExisting(ctx, ids, m.roomChanges(members))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// roomChanges returns, for each stay whose guest comes from another room, their stay there.
func (m *propertyImport) roomChanges(members []member) map[master.StayID]master.StayID {
	follows, unfollowed := map[master.StayID]master.StayID{}, slices.Clone(members)
	for _, later := range members {
		from, moves := later.details["moves_from"]
		if !moves {
			continue
		}
		i := slices.IndexFunc(unfollowed, func(first member) bool { return sameName(first.Room, from.text) && first.Dates.To == later.Dates.From })
		if i < 0 {
			m.report.noteLeftEmpty(later.Place, from.refuse("sheet.no_earlier_room"))
			continue
		}
		follows[later.stay] = unfollowed[i].stay
		unfollowed = slices.Delete(unfollowed, i, i+1)
	}
	return follows
}

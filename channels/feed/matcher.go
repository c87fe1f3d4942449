package feed

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// Matcher tells which of the sites' entries are the guests of imported rows. An import
// and a connection's first poll both use it, so the rules are the same whichever comes first.
type Matcher struct {
	property       master.PropertyID
	today, tonight night.Night
	rooms          map[master.RoomID]master.Room

	rows        map[string]master.StayID // What each imported row became, by its key.
	taken       map[master.StayID]bool   // Those stays.
	unsourced   map[master.StayID]bool   // Those whose row named no site.
	paired      map[master.StayID]bool   // The entries that some row may be, in rooms of several units.
	guestNights map[master.RoomID]night.Set
	coded       map[string]night.Set // The dates of the stays that were here before, by their codes.
}

// NewMatcher reads what has been imported into a locked property.
func NewMatcher(ctx context.Context, tx pgx.Tx, p master.Property, rooms []master.Room, now time.Time) (*Matcher, error) {
	m := &Matcher{
		property: p.ID, today: p.Today(now), tonight: p.Tonight(now), rooms: map[master.RoomID]master.Room{}, rows: map[string]master.StayID{},
		taken: map[master.StayID]bool{}, unsourced: map[master.StayID]bool{}, paired: map[master.StayID]bool{},
		guestNights: map[master.RoomID]night.Set{},
	}
	for _, r := range rooms {
		m.rooms[r.ID] = r
	}
	var key []byte
	var id master.StayID
	var unsourced bool
	rows, _ := tx.Query(ctx, `
		SELECT i.key, CASE WHEN s.superseded THEN s.merged_into ELSE s.id END, i.unsourced
		FROM imported_rows i JOIN stays s ON s.id = i.stay_id WHERE i.property_id = $1`, p.ID)
	_, err := pgx.ForEachRow(rows, []any{&key, &id, &unsourced}, func() error {
		m.rows[string(key)], m.taken[id], m.unsourced[id] = id, true, unsourced
		return nil
	})
	if err != nil {
		return nil, err
	}
	rows, _ = tx.Query(ctx, `SELECT subject::uuid FROM alerts WHERE property_id = $1 AND kind = $2 AND closed_at IS NULL`, p.ID, master.SameGuest)
	_, err = pgx.ForEachRow(rows, []any{&id}, func() error {
		m.paired[id] = true
		return nil
	})
	return m, err
}

// coming lists the stays that are still to come, of one connection if that is not zero.
func (m *Matcher) coming(ctx context.Context, tx pgx.Tx, connection master.ConnectionID) ([]master.Stay, error) {
	return m.stays(ctx, tx, connection, night.Range{From: m.tonight, To: m.today.Add(master.HorizonDays)})
}

func (m *Matcher) stays(ctx context.Context, tx pgx.Tx, connection master.ConnectionID, dates night.Range) ([]master.Stay, error) {
	return master.Stays(ctx, tx, master.StayFilter{
		Scope: master.Scope{Property: m.property}, Connection: connection, States: []master.State{master.Confirmed}, Dates: dates, Merged: true,
	}, master.Page[master.Stay]{})
}

// Near lists the stays that bear on a row: those on its nights or with its code,
// and any that may be merged with them. To list them all for each row would make
// a hotel's sheet take hours.
func (m *Matcher) Near(ctx context.Context, tx pgx.Tx, row master.Stay) ([]master.Stay, error) {
	if m.coded == nil {
		all, err := m.coming(ctx, tx, master.ConnectionID{})
		if err != nil {
			return nil, err
		}
		m.coded = map[string]night.Set{}
		for _, s := range all {
			if code := strings.ToLower(cmp.Or(s.Code, s.Reference)); code != "" {
				m.coded[code] = m.coded[code].Union(night.SetOf(s.Dates))
			}
		}
	}
	nights := m.coded[strings.ToLower(row.Code)].Union(night.SetOf(row.Dates)).From(m.tonight)
	stays, err := m.stays(ctx, tx, master.ConnectionID{}, nights.Bounds())
	if err != nil {
		return nil, err
	}
	wider := nights
	for _, s := range stays {
		if s.Kind == master.Unknown {
			wider = wider.Union(s.Nights.From(m.tonight))
		}
	}
	if wider.Bounds() == nights.Bounds() {
		return stays, nil
	}
	return m.stays(ctx, tx, master.ConnectionID{}, wider.Bounds())
}

// SameDates compares two stays' dates, allowing that a feed may not show when a stay in progress began.
func (m *Matcher) SameDates(a, b night.Range) bool {
	return a.To == b.To && max(a.From, m.today) == max(b.From, m.today)
}

// comingDates returns the nights of a row that a feed must still show.
func (m *Matcher) comingDates(row master.Stay) night.Range {
	return night.Range{From: max(row.Dates.From, min(m.today, row.Dates.To-1)), To: row.Dates.To}
}

// SameCode reports whether a has a reservation code, and b has it as its code or reference.
func SameCode(a, b master.Stay) bool {
	return a.Code != "" && strings.EqualFold(a.Code, cmp.Or(b.Code, b.Reference))
}

// OwnEntry finds the entry of the site that sold a stay. A site that does not
// label guests may have run it together with its neighbours. With no source, only
// the code will do. The rule is empty if there is no such entry.
func (m *Matcher) OwnEntry(row master.Stay, stays []master.Stay) (master.Stay, ground.Rule) {
	free := func(s master.Stay) bool {
		return !s.Connection.IsZero() && !m.taken[s.ID] && s.SoldRoom == row.Room && s.Units == row.Units &&
			s.Kind != master.Block && row.Kind != master.Block && (row.Source == "" || row.Source == s.Source)
	}
	if i := slices.IndexFunc(stays, func(s master.Stay) bool { return free(s) && SameCode(row, s) }); i >= 0 {
		return stays[i], ground.SameCode
	}
	// A row's reference may be the host's own, or another reservation's code.
	named := func(s master.Stay) bool {
		return row.Source != "" && free(s) && s.EnteredGuest().Name == "" && (row.Code == "" || s.Code == "")
	}
	for _, fits := range []func(master.Stay) bool{
		func(s master.Stay) bool { return m.SameDates(row.Dates, s.Dates) },
		func(s master.Stay) bool { return s.Kind == master.Unknown && s.Nights.Covers(m.comingDates(row)) },
	} {
		if i := slices.IndexFunc(stays, func(s master.Stay) bool { return named(s) && fits(s) }); i >= 0 {
			return stays[i], ground.NamedSite
		}
	}
	return master.Stay{}, ""
}

// PossibleDuplicates finds the sites' entries that only their dates say are a row's guest, so that
// the host is asked. In a room of several units that is one booking, which no other row has been given.
func (m *Matcher) PossibleDuplicates(row master.Stay, stays []master.Stay) (found []master.Stay) {
	var merging []master.Stay // In such a room, entries that may have run the guest together with a neighbour.
	for _, s := range stays {
		merged := !s.MergedInto.IsZero() || slices.ContainsFunc(stays, func(other master.Stay) bool { return other.MergedInto == s.ID })
		if row.Kind == master.Block || s.Connection.IsZero() || m.taken[s.ID] || merged || s.EnteredGuest().Name != "" {
			continue
		}
		soldThere := cmp.Or(row.Source, s.Source) == s.Source && s.Kind != master.Block && s.SoldRoom == row.Room
		sameDates := soldThere && m.SameDates(row.Dates, s.Dates)
		switch single := m.rooms[s.Room].Units == 1; {
		case single && (sameDates || m.mayBeCopy(row, s)):
			found = append(found, s)
		case single || s.Units != row.Units || m.paired[s.ID]:
		case sameDates:
			m.paired[s.ID] = true
			return []master.Stay{s}
		case soldThere && s.Kind == master.Unknown && !s.TooLongForAGuest() && s.Nights.Covers(m.comingDates(row)):
			merging = append(merging, s)
		}
	}
	return append(found, merging[:min(1, len(merging))]...)
}

// mayBeCopy reports whether another site's unlabelled entry may be the host's own closing
// of a row's nights. One that has a night for which the sheet has nobody is likelier a guest.
func (m *Matcher) mayBeCopy(row, s master.Stay) bool {
	nights := s.Nights.From(m.tonight)
	outside := slices.ContainsFunc(m.rooms[s.Room].Parts(), func(part master.RoomID) bool { return !slices.Contains(m.rooms[row.Room].Parts(), part) })
	return s.Kind == master.Unknown && s.Source != row.Source && !outside &&
		!nights.Within(row.Dates).Empty() && nights.Minus(m.guestNights[row.Room]).Empty()
}

// AddGuestNights notes that the sheet has a guest in the room on those dates.
func (m *Matcher) AddGuestNights(room master.RoomID, dates night.Range) {
	m.guestNights[room] = m.guestNights[room].Union(night.SetOf(dates))
}

// StayOf returns the stay that the row with that key became in an earlier import.
func (m *Matcher) StayOf(key []byte) (master.StayID, bool) {
	id, ok := m.rows[string(key)]
	return id, ok
}

// Take notes that a row has become the stay, so that no other is matched to it.
func (m *Matcher) Take(id master.StayID) { m.taken[id] = true }

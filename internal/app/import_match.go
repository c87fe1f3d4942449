package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/moving"
	"nightbook/master"
	"nightbook/master/night"
)

// matcher tells which of the sites' entries are the guests of a spreadsheet. The
// rules are the same whether the sheet or the feed is read first.
type matcher struct {
	app      *App
	property master.PropertyID
	today    night.Night
	rooms    map[master.RoomID]master.Room

	rows      map[string]master.StayID // What each imported row became, by its key.
	taken     map[master.StayID]bool   // Those stays.
	unsourced map[master.StayID]bool
	// accounted is the nights for which the sheet has a guest.
	accounted map[master.RoomID]night.Set
	coded     map[string]night.Set // The dates of the stays that were here before, by their codes.
}

func (a *App) newMatcher(ctx context.Context, tx pgx.Tx, p master.Property, rooms []master.Room, now time.Time) (*matcher, error) {
	m := &matcher{
		app: a, property: p.ID, today: p.Today(now), rooms: map[master.RoomID]master.Room{}, rows: map[string]master.StayID{},
		taken: map[master.StayID]bool{}, unsourced: map[master.StayID]bool{}, accounted: map[master.RoomID]night.Set{},
	}
	for _, r := range rooms {
		m.rooms[r.ID] = r
	}
	var key []byte
	var id master.StayID
	var unsourced bool
	rows, _ := tx.Query(ctx, `SELECT key, stay_id, unsourced FROM imported_rows WHERE property_id = $1 AND stay_id IS NOT NULL`, p.ID)
	_, err := pgx.ForEachRow(rows, []any{&key, &id, &unsourced}, func() error {
		m.rows[string(key)], m.taken[id], m.unsourced[id] = id, true, unsourced
		return nil
	})
	return m, err
}

// coming lists the stays that are still to come, of one seller if that is not zero.
func (m *matcher) coming(ctx context.Context, tx pgx.Tx, seller master.SellerID) ([]master.Stay, error) {
	return m.stays(ctx, tx, seller, night.Span(m.today, master.HorizonDays))
}

func (m *matcher) stays(ctx context.Context, tx pgx.Tx, seller master.SellerID, dates night.Range) ([]master.Stay, error) {
	return master.Stays(ctx, tx, master.StayFilter{
		Scope: master.Scope{Property: m.property}, Seller: seller, States: []master.State{master.Confirmed}, Dates: dates, Merged: true,
	}, master.Page[master.Stay]{})
}

// near lists the stays that bear on a row: those on its nights or with its code,
// and any that may be merged with them. To list them all for each row would make
// a hotel's sheet take hours.
func (m *matcher) near(ctx context.Context, tx pgx.Tx, said master.Stay) ([]master.Stay, error) {
	if m.coded == nil {
		all, err := m.coming(ctx, tx, master.SellerID{})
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
	nights := m.coded[strings.ToLower(said.Code)].Union(night.SetOf(said.Dates)).From(m.today)
	stays, err := m.stays(ctx, tx, master.SellerID{}, nights.Bounds())
	wider := nights
	for _, s := range stays {
		if s.Kind == master.Unknown {
			wider = wider.Union(s.Nights.From(m.today))
		}
	}
	if err != nil || wider.Bounds() == nights.Bounds() {
		return stays, err
	}
	return m.stays(ctx, tx, master.SellerID{}, wider.Bounds())
}

// sameDates allows that a feed may not show when a stay in progress began.
func (m *matcher) sameDates(a, b night.Range) bool {
	return a.To == b.To && max(a.From, m.today) == max(b.From, m.today)
}

func sameCode(a, b master.Stay) bool {
	return a.Code != "" && strings.EqualFold(a.Code, cmp.Or(b.Code, b.Reference))
}

// isSame reports whether a stay of the room is what a row says, so that there is nothing to add.
func (m *matcher) isSame(said, s master.Stay) bool {
	named := s.Guest.Name != "" || said.Guest.Name == "" && (s.Kind == said.Kind && s.Source == cmp.Or(said.Source, master.Direct))
	return m.sameDates(said.Dates, s.Dates) && (said.Kind == master.Block) == (s.Kind == master.Block) &&
		(named && moving.SameName(said.Guest.Name, s.Guest.Name) || sameCode(said, s) && (s.Seller.IsZero() || s.Guest.Name != ""))
}

// ownEntry finds the entry of the site that sold a stay. A site that does not
// label guests may have run it together with its neighbours. With no source, only
// the code or a booking of the very same nights will do.
func (m *matcher) ownEntry(said master.Stay, stays []master.Stay) (master.Stay, bool) {
	free := func(s master.Stay) bool {
		return !s.Seller.IsZero() && !m.taken[s.ID] && s.SoldRoom == said.Room && s.Units == said.Units &&
			s.Kind != master.Block && said.Kind != master.Block && (said.Source == "" || said.Source == s.Source)
	}
	single := m.rooms[said.Room].Units == 1
	for _, fits := range []func(master.Stay) bool{
		func(s master.Stay) bool { return sameCode(said, s) },
		func(s master.Stay) bool {
			return (said.Source != "" || s.Kind == master.Booking && single) && s.Guest.Name == "" && m.sameDates(said.Dates, s.Dates)
		},
		func(s master.Stay) bool {
			return said.Source != "" && s.Kind == master.Unknown && s.Guest.Name == "" &&
				s.Nights.Covers(night.Range{From: max(said.Dates.From, m.today), To: said.Dates.To})
		},
	} {
		if i := slices.IndexFunc(stays, func(s master.Stay) bool { return free(s) && fits(s) }); i >= 0 {
			return stays[i], true
		}
	}
	return master.Stay{}, false
}

// byDatesAlone reports whether nothing else says that an entry is the row's guest.
func byDatesAlone(said, entry master.Stay) bool { return said.Source == "" && !sameCode(said, entry) }

// describe gives a site's entry, or its part on the row's dates, the guest's details.
func (m *matcher) describe(ctx context.Context, tx pgx.Tx, e *master.Editor, entry, said master.Stay) (master.StayID, error) {
	ids, err := m.app.carve(ctx, tx, e, []master.StayID{entry.ID}, said.Dates)
	if err == nil && byDatesAlone(said, entry) {
		err = e.Doubt(ctx, master.TakenForGuest, entry, said.Dates)
	}
	if err == nil {
		err = e.Refer(ctx, ids[0], said.Code)
	}
	if err != nil {
		return master.StayID{}, err
	}
	return ids[0], fillIn(ctx, e, ids[0], said.Guest, said.Note)
}

// join makes one guest of a row and its copies, by merge, and tells the host.
func (m *matcher) join(ctx context.Context, tx pgx.Tx, e *master.Editor, copies []master.Stay, dates night.Range, merge func([]master.StayID) error) error {
	ids, err := m.app.carve(ctx, tx, e, idsOf(copies), dates)
	if err == nil {
		err = merge(ids)
	}
	for i := 0; i < len(copies) && err == nil; i++ {
		err = e.Doubt(ctx, master.TakenForBlock, copies[i], dates)
	}
	return err
}

// copies finds the unlabelled entries of other sites that are the host's own
// closing of a guest's nights. One that has a night for which the sheet has
// nobody may be a guest itself, as may any in a room of several units.
func (m *matcher) copies(said master.Stay, stays []master.Stay) (copies []master.Stay) {
	room := m.rooms[said.Room]
	for _, s := range stays {
		nights := s.Nights.From(m.today)
		if said.Kind == master.Block || s.Kind != master.Unknown || s.Seller.IsZero() || s.Source == said.Source || m.taken[s.ID] ||
			s.Guest.Name != "" || m.rooms[s.Room].Units > 1 || nights.Within(said.Dates).Empty() || !nights.Minus(m.accounted[said.Room]).Empty() {
			continue
		}
		merged := !s.MergedInto.IsZero() || slices.ContainsFunc(stays, func(other master.Stay) bool { return other.MergedInto == s.ID })
		outside := slices.ContainsFunc(m.rooms[s.Room].Parts(), func(part master.RoomID) bool { return !slices.Contains(room.Parts(), part) })
		if !merged && !outside {
			copies = append(copies, s)
		}
	}
	return copies
}

func (m *matcher) account(room master.RoomID, dates night.Range) {
	m.accounted[room] = m.accounted[room].Union(night.SetOf(dates))
}

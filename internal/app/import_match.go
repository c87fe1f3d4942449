package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/auth"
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

func (m *matcher) coming(ctx context.Context, tx pgx.Tx) ([]master.Stay, error) {
	return master.Stays(ctx, tx, master.StayFilter{
		Scope: master.Scope{Property: m.property}, States: []master.State{master.Confirmed}, Dates: night.Span(m.today, master.HorizonDays), Merged: true,
	}, master.Page[master.Stay]{})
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

// matchImported applies a connection's first poll and, in the same step, matches
// its entries to the stays that came from a spreadsheet.
func (a *App) matchImported(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, apply func() error) error {
	m, err := a.newMatcher(ctx, tx, e.Property(), nil, e.Now())
	if err != nil {
		return err
	} else if len(m.rows) == 0 {
		return apply()
	}
	return e.AsOne(ctx, func() error {
		if err := apply(); err != nil {
			return err
		}
		stays, err := m.coming(ctx, tx)
		var waiting []master.Stay
		for _, s := range stays {
			if m.rooms[s.Room], _ = e.Room(s.Room); m.taken[s.ID] && s.Kind != master.Block {
				m.account(s.Room, s.Dates)
				if m.unsourced[s.ID] {
					s.Source = ""
				}
				if s.Code = cmp.Or(s.Code, s.Reference); s.Seller != c.ID {
					waiting = append(waiting, s)
				}
			}
		}
		slices.SortStableFunc(waiting, func(a, b master.Stay) int {
			order := map[string]int{c.Site: -2, "": -1}
			return order[a.Source] - order[b.Source]
		})
		for i := 0; i < len(waiting) && err == nil; i++ {
			// What cannot be matched is left as a case for the host.
			if err = m.matchStay(ctx, tx, e, c, waiting[i]); master.CodeOf(err) != "" {
				err = nil
			}
		}
		return err
	})
}

func (m *matcher) matchStay(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, imported master.Stay) error {
	stays, err := m.coming(ctx, tx)
	if err != nil {
		return err
	}
	stays = slices.DeleteFunc(stays, func(s master.Stay) bool { return s.Seller != c.ID })
	own, found := m.ownEntry(imported, stays)
	if !found || !imported.Seller.IsZero() {
		return m.join(ctx, tx, e, m.copies(imported, stays), imported.Dates, func(ids []master.StayID) (err error) {
			if len(ids) > 0 {
				_, err = e.Merge(ctx, append(ids, imported.ID))
			}
			return err
		})
	}
	// The entry takes the stay's place, so that a cancellation on the site reopens the nights.
	id, err := m.describe(ctx, tx, e, own, imported)
	if err != nil {
		return err
	}
	m.taken[id] = true
	if _, err := tx.Exec(ctx, `UPDATE imported_rows SET stay_id = $3 WHERE property_id = $1 AND stay_id = $2`, m.property, imported.ID, id); err != nil {
		return err
	}
	return e.Supersede(ctx, imported.ID, id)
}

// Doubted lists the entries that an alert of [master.TakenForGuest] or
// [master.TakenForBlock] is about, and none for any other.
func (a *App) Doubted(ctx context.Context, who auth.Token, alert master.Alert) ([]master.Stay, error) {
	if alert.Kind != master.TakenForGuest && alert.Kind != master.TakenForBlock {
		return nil, nil
	}
	entries, err := a.Stays(ctx, who, master.StayFilter{
		Scope: master.Scope{Property: alert.Property}, Seller: alert.Seller.ID, States: []master.State{master.Confirmed},
		Dates: alert.Nights.Bounds(), Merged: true, Order: master.EarliestArrivalFirst,
	}, master.Page[master.Stay]{})
	return slices.DeleteFunc(entries, func(s master.Stay) bool { return s.SoldRoom != alert.Room || s.Nights.Intersect(alert.Nights).Empty() }), err
}

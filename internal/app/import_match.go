package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/importer"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// matcher tells which of the sites' entries are the guests of a spreadsheet. The
// rules are the same whether the sheet or the feed is read first.
type matcher struct {
	app            *App
	property       master.PropertyID
	today, tonight night.Night
	rooms          map[master.RoomID]master.Room

	rows      map[string]master.StayID // What each imported row became, by its key.
	taken     map[master.StayID]bool   // Those stays.
	unsourced map[master.StayID]bool
	paired    map[master.StayID]bool // The entries that some row may be, in rooms of several units.
	// accounted is the nights for which the sheet has a guest.
	accounted map[master.RoomID]night.Set
	coded     map[string]night.Set // The dates of the stays that were here before, by their codes.
}

func (a *App) newMatcher(ctx context.Context, tx pgx.Tx, p master.Property, rooms []master.Room, now time.Time) (*matcher, error) {
	m := &matcher{
		app: a, property: p.ID, today: p.Today(now), tonight: p.Tonight(now), rooms: map[master.RoomID]master.Room{}, rows: map[string]master.StayID{},
		taken: map[master.StayID]bool{}, unsourced: map[master.StayID]bool{}, paired: map[master.StayID]bool{},
		accounted: map[master.RoomID]night.Set{},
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

// coming lists the stays that are still to come, of one seller if that is not zero.
func (m *matcher) coming(ctx context.Context, tx pgx.Tx, seller master.ConnectionID) ([]master.Stay, error) {
	return m.stays(ctx, tx, seller, night.Range{From: m.tonight, To: m.today.Add(master.HorizonDays)})
}

func (m *matcher) stays(ctx context.Context, tx pgx.Tx, seller master.ConnectionID, dates night.Range) ([]master.Stay, error) {
	return master.Stays(ctx, tx, master.StayFilter{
		Scope: master.Scope{Property: m.property}, Connection: seller, States: []master.State{master.Confirmed}, Dates: dates, Merged: true,
	}, master.Page[master.Stay]{})
}

// near lists the stays that bear on a row: those on its nights or with its code,
// and any that may be merged with them. To list them all for each row would make
// a hotel's sheet take hours.
func (m *matcher) near(ctx context.Context, tx pgx.Tx, said master.Stay) ([]master.Stay, error) {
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
	nights := m.coded[strings.ToLower(said.Code)].Union(night.SetOf(said.Dates)).From(m.tonight)
	stays, err := m.stays(ctx, tx, master.ConnectionID{}, nights.Bounds())
	wider := nights
	for _, s := range stays {
		if s.Kind == master.Unknown {
			wider = wider.Union(s.Nights.From(m.tonight))
		}
	}
	if err != nil || wider.Bounds() == nights.Bounds() {
		return stays, err
	}
	return m.stays(ctx, tx, master.ConnectionID{}, wider.Bounds())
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
		(named && importer.SameName(said.Guest.Name, s.Guest.Name) || sameCode(said, s) && (s.Connection.IsZero() || s.Guest.Name != ""))
}

// ownEntry finds the entry of the site that sold a stay. A site that does not
// label guests may have run it together with its neighbours. With no source, only
// the code will do. The rule is empty if there is no such entry.
func (m *matcher) ownEntry(said master.Stay, stays []master.Stay) (master.Stay, ground.Rule) {
	free := func(s master.Stay) bool {
		return !s.Connection.IsZero() && !m.taken[s.ID] && s.SoldRoom == said.Room && s.Units == said.Units &&
			s.Kind != master.Block && said.Kind != master.Block && (said.Source == "" || said.Source == s.Source)
	}
	if i := slices.IndexFunc(stays, func(s master.Stay) bool { return free(s) && sameCode(said, s) }); i >= 0 {
		return stays[i], ground.SameCode
	}
	// A row's reference may be the host's own, or another reservation's code.
	named := func(s master.Stay) bool {
		return said.Source != "" && free(s) && s.Guest.Name == "" && (said.Code == "" || s.Code == "")
	}
	coming := night.Range{From: max(said.Dates.From, min(m.today, said.Dates.To-1)), To: said.Dates.To}
	for _, fits := range []func(master.Stay) bool{
		func(s master.Stay) bool { return m.sameDates(said.Dates, s.Dates) },
		func(s master.Stay) bool { return s.Kind == master.Unknown && s.Nights.Covers(coming) },
	} {
		if i := slices.IndexFunc(stays, func(s master.Stay) bool { return named(s) && fits(s) }); i >= 0 {
			return stays[i], ground.NamedSite
		}
	}
	return master.Stay{}, ""
}

// describe gives a site's entry, or its part on the row's dates, the guest's details.
func (m *matcher) describe(ctx context.Context, tx pgx.Tx, e *master.Editor, entry, said master.Stay, rule ground.Rule) (master.StayID, error) {
	ids, err := m.app.carve(ctx, tx, e, []master.StayID{entry.ID}, said.Dates)
	if err == nil {
		err = e.IdentifyEntry(ctx, ids[0], said.Code, rule)
	}
	if err != nil {
		return master.StayID{}, err
	}
	return ids[0], fillIn(ctx, e, ids[0], said.StayDetails)
}

// twins finds the sites' entries that only their dates say are a row's guest, so that
// the host is asked. In a room of several units that is one booking, and no other row's twin.
func (m *matcher) twins(said master.Stay, stays []master.Stay) (twins []master.Stay) {
	for _, s := range stays {
		merged := !s.MergedInto.IsZero() || slices.ContainsFunc(stays, func(other master.Stay) bool { return other.MergedInto == s.ID })
		if said.Kind == master.Block || s.Connection.IsZero() || m.taken[s.ID] || merged || s.Guest.Name != "" {
			continue
		}
		soldThere := cmp.Or(said.Source, s.Source) == s.Source && s.Kind != master.Block && s.SoldRoom == said.Room && m.sameDates(said.Dates, s.Dates)
		switch single := m.rooms[s.Room].Units == 1; {
		case single && (soldThere || m.mayBeCopy(said, s)):
			twins = append(twins, s)
		case !single && soldThere && s.Units == said.Units && !m.paired[s.ID]:
			m.paired[s.ID] = true
			return []master.Stay{s}
		}
	}
	return twins
}

// mayBeCopy reports whether another site's unlabelled entry may be the host's own closing
// of a row's nights. One that has a night for which the sheet has nobody is likelier a guest.
func (m *matcher) mayBeCopy(said, s master.Stay) bool {
	nights := s.Nights.From(m.tonight)
	outside := slices.ContainsFunc(m.rooms[s.Room].Parts(), func(part master.RoomID) bool { return !slices.Contains(m.rooms[said.Room].Parts(), part) })
	return s.Kind == master.Unknown && s.Source != said.Source && !outside &&
		!nights.Within(said.Dates).Empty() && nights.Minus(m.accounted[said.Room]).Empty()
}

func (m *matcher) account(room master.RoomID, dates night.Range) {
	m.accounted[room] = m.accounted[room].Union(night.SetOf(dates))
}

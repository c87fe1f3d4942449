package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/auth"
	"nightbook/master"
)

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
		stays, err := m.coming(ctx, tx, master.SellerID{})
		listed, _ := e.Room(c.Room)
		var waiting []master.Stay
		for _, s := range stays {
			if m.rooms[s.Room], _ = e.Room(s.Room); m.taken[s.ID] && s.Kind != master.Block {
				m.account(s.Room, s.Dates)
				if m.unsourced[s.ID] {
					s.Source = ""
				}
				if s.Code = cmp.Or(s.Code, s.Reference); s.Seller != c.ID && m.rooms[s.Room].SharesBeds(listed) {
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
	stays, err := m.coming(ctx, tx, c.ID)
	if err != nil {
		return err
	}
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

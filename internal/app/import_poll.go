package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/refusal"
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
	return e.DeferCaseUpdates(ctx, func() error {
		if err := apply(); err != nil {
			return err
		}
		stays, err := m.coming(ctx, tx, master.ConnectionID{})
		listed, _ := e.Room(c.Room)
		var waiting []master.Stay
		for _, s := range stays {
			if m.rooms[s.Room], _ = e.Room(s.Room); m.taken[s.ID] && s.Kind != master.Block {
				m.account(s.Room, s.Dates)
				if m.unsourced[s.ID] {
					s.Source = ""
				}
				if s.Code = cmp.Or(s.Code, s.Reference); s.Connection != c.ID && m.rooms[s.Room].SharesBeds(listed) {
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
			if err = m.matchStay(ctx, tx, e, c, waiting[i]); refusal.CodeOf(err) != "" {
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
	own, rule := m.ownEntry(imported, stays)
	if rule == "" || !imported.Connection.IsZero() {
		return e.AskSameGuest(ctx, imported, m.twins(imported, stays))
	}
	id, err := m.app.supersede(ctx, tx, e, imported, own.ID, rule)
	m.taken[id] = true
	return err
}

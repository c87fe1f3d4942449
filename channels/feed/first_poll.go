package feed

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

// applyFirstPoll applies a connection's first good poll, and matches its entries to the stays
// that were imported. Cases are updated after both, so that a guest never clashes with themselves.
func (s *Service) applyFirstPoll(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection,
	st state, plan reconcile.Plan,
) (changed bool, err error) {
	m, err := NewMatcher(ctx, tx, e.Property(), nil, e.Now())
	if err != nil {
		return false, err
	}
	if len(m.rows) == 0 {
		return s.apply(ctx, tx, e, c, st, plan)
	}
	err = e.DeferCaseUpdates(ctx, func() (err error) {
		if changed, err = s.apply(ctx, tx, e, c, st, plan); err != nil {
			return err
		}
		imported, err := m.importedInto(ctx, tx, e, c)
		if err != nil {
			return err
		}
		for _, stay := range imported {
			// What cannot be matched is left as a case for the host.
			if err := s.matchImported(ctx, tx, e, m, c, stay); err != nil && refusal.CodeOf(err) == "" {
				return fmt.Errorf("match imported stay %s: %w", stay.ID, err)
			}
		}
		return nil
	})
	return changed, err
}

// importedInto lists the imported guests to come who have beds that c sells, as their rows
// described them. Those that name its site come first, then those that name none.
func (m *Matcher) importedInto(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) ([]master.Stay, error) {
	stays, err := m.coming(ctx, tx, master.ConnectionID{})
	if err != nil {
		return nil, err
	}
	listed, _ := e.Room(c.Room)
	var imported []master.Stay
	for _, s := range stays {
		m.rooms[s.Room], _ = e.Room(s.Room)
		if !m.taken[s.ID] || s.Kind == master.Block {
			continue
		}
		m.AddGuestNights(s.Room, s.Dates)
		if m.unsourced[s.ID] {
			s.Source = ""
		}
		s.Code = cmp.Or(s.Code, s.Reference)
		if s.Connection != c.ID && m.rooms[s.Room].SharesBeds(listed) {
			imported = append(imported, s)
		}
	}
	order := map[string]int{c.Site: -2, "": -1}
	slices.SortStableFunc(imported, func(a, b master.Stay) int { return order[a.Source] - order[b.Source] })
	return imported, nil
}

func (s *Service) matchImported(ctx context.Context, tx pgx.Tx, e *master.Editor, m *Matcher, c channels.Connection, imported master.Stay) error {
	entries, err := m.coming(ctx, tx, c.ID)
	if err != nil {
		return err
	}
	own, rule := m.OwnEntry(imported, entries)
	if rule == "" || !imported.Connection.IsZero() {
		return e.AskSameGuest(ctx, imported, m.PossibleDuplicates(imported, entries))
	}
	id, err := s.Supersede(ctx, tx, e, imported, own.ID, rule)
	m.Take(id)
	return err
}

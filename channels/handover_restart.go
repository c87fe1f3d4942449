package channels

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

// RestartHandovers is for a connection that may have begun to sell the locked property's
// nights on those dates. The open allotted ones that it has not been seen to close
// go back into handover.
func (r Registry) RestartHandovers(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.ConnectionID, dates night.Set) error {
	p := e.Property()
	allotments, err := master.Allotments(ctx, tx, master.AllotmentFilter{Scope: master.Scope{Property: p.ID}}, master.Page[master.Allotment]{})
	if err != nil || len(allotments) == 0 {
		return err
	}
	// A hub that has gained a room must be drained again.
	if _, err := tx.Exec(ctx, `DELETE FROM handover_acks WHERE connection_id = $1`, id); err != nil {
		return err
	}
	routes, err := r.Routes(ctx, tx, p.ID)
	if err != nil {
		return err
	}
	routes.All = slices.DeleteFunc(routes.All, func(route Route) bool { return route.ID != id })
	for _, a := range allotments {
		// Sold nights too, since a cancellation would put them on sale.
		a.Pending = a.Nights.Minus(a.Waiting).Intersect(dates).From(p.Tonight(e.Now()))
		h, err := routes.Handover(ctx, tx, a, e.Now())
		if err != nil {
			return err
		}
		if err := e.UndoHandover(ctx, a.Allotment, h.Pending.Minus(h.ready())); err != nil {
			return err
		}
	}
	return nil
}

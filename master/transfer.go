package master

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// TransferNights runs changes that take some nights of a room from one stay and give them
// to another. Those nights are never on sale in between, so a site's echo of them
// does not guard them from the second stay, as it would from a new sale.
func (e *Editor) TransferNights(ctx context.Context, room RoomID, nights night.Set, changes func() error) error {
	guards, err := collect(ctx, e.tx, func(row pgx.Row) (echoGuard, error) {
		var g echoGuard
		err := row.Scan(&g.seller.ID, &g.nights)
		return g, err
	}, `SELECT seller_id, nights FROM guards WHERE property_id = $1 AND room_id = ANY($2) AND nights && $3`,
		e.property.ID, e.rooms.sharing(room), nights)
	if err != nil {
		return err
	}

	const setNights = `UPDATE guards SET nights = $3 WHERE property_id = $1 AND seller_id = $2`
	for _, g := range guards {
		e.queue(setNights, e.property.ID, g.seller.ID, g.nights.Minus(nights))
	}
	if err := e.flush(ctx); err != nil {
		return err
	}
	if err := changes(); err != nil || len(guards) == 0 {
		return err
	}
	for _, g := range guards {
		e.queue(setNights, e.property.ID, g.seller.ID, g.nights)
	}
	return e.settle(ctx, change{rooms: []RoomID{room}, nights: nights})
}

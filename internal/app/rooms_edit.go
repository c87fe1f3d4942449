package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
)

// EditRooms changes the same nights of several rooms, all or nothing.
func (a *App) EditRooms(ctx context.Context, who account.Token, property master.PropertyID, change master.RoomsEdit) ([]master.RoomEdited, error) {
	if _, err := a.property(ctx, who, mayManage, property); err != nil {
		return nil, err
	}
	return edit(ctx, a, who.Actor(), property, func(ctx context.Context, _ pgx.Tx, e *master.Editor) ([]master.RoomEdited, error) {
		return e.EditRooms(ctx, change)
	})
}

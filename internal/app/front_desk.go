package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/frontdesk"
	"nightbook/master"
)

// FrontDesk returns that many days of each of the caller's properties, or of the one that is named.
func (a *App) FrontDesk(ctx context.Context, who account.Token, property master.PropertyID, days int,
	page master.Page[master.Property],
) ([]frontdesk.Board[frontdesk.Guest], error) {
	scope, err := a.scope(ctx, who, mayReceive, property)
	if err != nil {
		return nil, err
	}
	properties, err := master.Properties(ctx, a.db(ctx), scope, page)
	if err != nil {
		return nil, err
	}
	boards := make([]frontdesk.Board[frontdesk.Guest], len(properties))
	for i, p := range properties {
		if boards[i], err = frontdesk.Guests(ctx, a.db(ctx), p, days); err != nil {
			return nil, err
		}
	}
	return boards, nil
}

// Housekeeping returns that many days of a property, as its cleaner sees them.
func (a *App) Housekeeping(ctx context.Context, who account.Token, property master.PropertyID, days int) (frontdesk.Board[frontdesk.Party], error) {
	p, err := a.property(ctx, who, mayReceive, property)
	if err != nil {
		return frontdesk.Board[frontdesk.Party]{}, err
	}
	return frontdesk.Parties(ctx, a.db(ctx), p, days)
}

// PropertiesThatTick returns those of the caller's at which guests are checked out or rooms ticked. Property narrows it, unless it is zero.
func (a *App) PropertiesThatTick(ctx context.Context, who account.Token, property master.PropertyID) ([]master.PropertyID, error) {
	scope, err := a.scope(ctx, who, mayReceive, property)
	if err != nil {
		return nil, err
	}
	return frontdesk.InUse(ctx, a.db(ctx), scope)
}

// TickCleaning records that a room has been cleaned, or takes that back.
func (a *App) TickCleaning(ctx context.Context, who account.Token, tick frontdesk.Tick) (frontdesk.Cleaning, error) {
	room, err := a.room(ctx, who, mayReceive, tick.Room)
	if err != nil {
		return frontdesk.Cleaning{}, err
	}
	return a.tick(ctx, who.Actor(), room.Property, tick)
}

func (a *App) tick(ctx context.Context, actor string, property master.PropertyID, tick frontdesk.Tick) (frontdesk.Cleaning, error) {
	return edit(ctx, a, actor, property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (frontdesk.Cleaning, error) {
		return frontdesk.Record(ctx, tx, e, tick)
	})
}

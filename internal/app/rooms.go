package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// maxNightsRead is the longest range of nights that can be read at once.
const maxNightsRead = 1100

// AddRoom adds a room to a property.
func (a *App) AddRoom(ctx context.Context, who account.Token, property master.PropertyID, d master.RoomDetails) (master.Room, error) {
	if _, err := a.property(ctx, who, mayManage, property); err != nil {
		return master.Room{}, err
	}
	return edit(ctx, a, who.Actor(), property, func(ctx context.Context, _ pgx.Tx, e *master.Editor) (master.Room, error) { return e.AddRoom(ctx, d) })
}

// Room returns one room.
func (a *App) Room(ctx context.Context, who account.Token, id master.RoomID) (master.Room, error) {
	return a.room(ctx, who, maySell, id)
}

// Rooms lists a property's rooms.
func (a *App) Rooms(ctx context.Context, who account.Token, property master.PropertyID, page master.Page[master.Room]) ([]master.Room, error) {
	if _, err := a.property(ctx, who, maySell, property); err != nil {
		return nil, err
	}
	return master.Rooms(ctx, a.db(ctx), property, page)
}

// RoomNames returns the names of a property's rooms, the deleted ones too.
func (a *App) RoomNames(ctx context.Context, who account.Token, property master.PropertyID) (map[master.RoomID]string, error) {
	if _, err := a.property(ctx, who, mayWork, property); err != nil {
		return nil, err
	}
	return master.RoomNames(ctx, a.db(ctx), property)
}

// RoomsWithin lists all the rooms that the caller can see, in one property if that is not zero.
func (a *App) RoomsWithin(ctx context.Context, who account.Token, property master.PropertyID) ([]master.Room, error) {
	scope, err := a.scope(ctx, who, mayWork, property)
	if err != nil {
		return nil, err
	}
	return master.RoomsWithin(ctx, a.db(ctx), scope)
}

// PropertiesAndRooms returns those of the rooms that the caller can see, and their properties.
func (a *App) PropertiesAndRooms(ctx context.Context, who account.Token, ids []master.RoomID) ([]master.Property, []master.Room, error) {
	if err := mayWork.check(who); err != nil {
		return nil, nil, err
	}
	return master.PropertiesAndRooms(ctx, a.db(ctx), master.Scope{Account: who.Account}, ids)
}

// editRoom runs f with the room's property locked.
func editRoom[T any](ctx context.Context, a *App, who account.Token, need right, id master.RoomID,
	f func(context.Context, pgx.Tx, *master.Editor) (T, error),
) (T, error) {
	room, err := a.room(ctx, who, need, id)
	if err != nil {
		var none T
		return none, err
	}
	return edit(ctx, a, who.Actor(), room.Property, f)
}

// UpdateRoom applies change to the room's details as they stand under the lock.
func (a *App) UpdateRoom(ctx context.Context, who account.Token, id master.RoomID, force bool, change func(*master.RoomDetails)) (master.Room, error) {
	return editRoom(ctx, a, who, mayManage, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Room, error) {
		old, err := e.Room(id)
		if err != nil {
			return old, err
		}
		d := old.RoomDetails
		change(&d)
		room, err := e.UpdateRoom(ctx, id, d, force)
		if err != nil || room.Units <= old.Units {
			return room, err
		}
		// A feed may have guests for the new units already.
		feeds, err := channels.List(ctx, tx, channels.Filter{Scope: master.Scope{Property: room.Property}, Room: id}, master.Page[master.Connection]{})
		if err != nil {
			return room, err
		}
		for _, c := range feeds {
			if err := a.feeds.Refresh(ctx, tx, e, c); err != nil {
				return room, err
			}
		}
		return room, nil
	})
}

// DeleteRoom removes a room that has no connections and no stays to come.
func (a *App) DeleteRoom(ctx context.Context, who account.Token, id master.RoomID) (master.Room, error) {
	return editRoom(ctx, a, who, mayManage, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Room, error) {
		room, _ := e.Room(id)
		if err := e.DeleteRoom(ctx, id); err != nil {
			return room, err
		}
		return room, refuseIfConnected(ctx, tx, channels.Filter{Scope: master.Scope{Property: room.Property}, Room: id}, "room")
	})
}

// Nights returns a room's calendar over a range.
func (a *App) Nights(ctx context.Context, who account.Token, id master.RoomID, dates night.Range) ([]master.NightState, error) {
	room, err := a.room(ctx, who, maySell, id)
	if err != nil {
		return nil, err
	}
	if dates.Empty() || dates.Len() > maxNightsRead {
		return nil, refusal.BadField("to", "nights.wrong_length", "Most", maxNightsRead)
	}
	view, err := master.ReadView(ctx, a.db(ctx), room.Property, id, night.SetOf(dates))
	if err != nil {
		return nil, err
	}
	if who.Role == account.Seller {
		return a.recheck.NightsForApp(ctx, a.db(ctx), view, dates)
	}
	return view.Nights(), nil
}

// Grid returns all of a property's rooms over a range.
func (a *App) Grid(ctx context.Context, who account.Token, property master.PropertyID, dates night.Range) (master.Grid, error) {
	if _, err := a.property(ctx, who, mayWork, property); err != nil {
		return master.Grid{}, err
	}
	return master.ReadGrid(ctx, a.db(ctx), property, dates)
}

// EditNights changes some nights of a room, and returns them as they now are.
func (a *App) EditNights(ctx context.Context, who account.Token, id master.RoomID, change master.NightsEdit) ([]master.NightState, error) {
	return editRoom(ctx, a, who, mayManage, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) ([]master.NightState, error) {
		edited, err := e.EditNights(ctx, id, change)
		if err != nil {
			return nil, err
		}
		view, err := master.ReadView(ctx, tx, e.Property().ID, id, edited)
		if err != nil {
			return nil, err
		}
		return view.Nights(), nil
	})
}

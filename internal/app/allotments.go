package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Allot puts nights of a room on sale through one connection alone, or keeps them
// for direct sale if connection is zero. It returns the room's allotments on them.
func (a *App) Allot(ctx context.Context, who account.Token, room master.RoomID, dates night.Range, connection master.ConnectionID) ([]channels.Handover, error) {
	return a.reallot(ctx, who, room, dates, func(tx pgx.Tx, e *master.Editor, nights night.Set) error {
		lot := master.Lot{Room: room, Nights: nights, Seller: master.Seller{Site: master.Direct}}
		if !connection.IsZero() {
			routes, err := a.witnesses().Routes(ctx, tx, e.Property().ID)
			if err != nil {
				return err
			}
			i := slices.IndexFunc(routes.All, func(r channels.Route) bool { return r.ID == connection })
			switch {
			case i < 0:
				return refusal.Missing("connection")
			case !slices.Contains(routes.All[i].Rooms, room):
				return refusal.BadField("connection", "allotment.room_not_sold_there")
			}
			lot.Seller = routes.All[i].Seller()
		}
		return e.Allot(ctx, lot, master.FestivalID{})
	})
}

// Unallot puts nights of a room on sale everywhere again.
func (a *App) Unallot(ctx context.Context, who account.Token, room master.RoomID, dates night.Range) error {
	_, err := a.reallot(ctx, who, room, dates, func(_ pgx.Tx, e *master.Editor, nights night.Set) error { return e.Unallot(ctx, room, nights) })
	return err
}

func (a *App) reallot(ctx context.Context, who account.Token, room master.RoomID, dates night.Range,
	change func(pgx.Tx, *master.Editor, night.Set) error,
) ([]channels.Handover, error) {
	return editRoom(ctx, a, who, mayManage, room, func(tx pgx.Tx, e *master.Editor) ([]channels.Handover, error) {
		p := e.Property()
		nights, err := p.EditableNights(dates, e.Now())
		if err == nil {
			err = change(tx, e, nights)
		}
		if err == nil {
			err = a.witnesses().CompleteHandovers(ctx, tx, e)
		}
		if err != nil {
			return nil, err
		}
		return a.witnesses().Handovers(ctx, tx, master.AllotmentFilter{Scope: master.Scope{Property: p.ID}, Room: room, Dates: dates}, master.Page[master.Allotment]{})
	})
}

// Allotments lists those of the filter's room, or else of its property.
func (a *App) Allotments(ctx context.Context, who account.Token, f master.AllotmentFilter, page master.Page[master.Allotment]) ([]channels.Handover, error) {
	if !f.Room.IsZero() {
		room, err := a.room(ctx, who, mayWork, f.Room)
		if err != nil {
			return nil, err
		}
		f.Property = room.Property
	} else if _, err := a.property(ctx, who, mayWork, f.Property); err != nil {
		return nil, err
	}
	return a.witnesses().Handovers(ctx, a.db(ctx), f, page)
}

// Routes returns a property's rooms and the connections that sell them.
func (a *App) Routes(ctx context.Context, who account.Token, property master.PropertyID) (channels.Routes, error) {
	if _, err := a.property(ctx, who, mayWork, property); err != nil {
		return channels.Routes{}, err
	}
	return a.witnesses().Routes(ctx, a.db(ctx), property)
}

func (a *App) allotment(ctx context.Context, who account.Token, need right, id master.AllotmentID) (master.AllotmentState, error) {
	return find(ctx, a, who, need, "allotment", id, master.GetAllotment, func(s master.AllotmentState) master.PropertyID { return s.Property })
}

// Allotment returns one allotment.
func (a *App) Allotment(ctx context.Context, who account.Token, id master.AllotmentID) (channels.Handover, error) {
	s, err := a.allotment(ctx, who, mayWork, id)
	if err != nil {
		return channels.Handover{}, err
	}
	found, err := a.witnesses().Handovers(ctx, a.db(ctx), master.AllotmentFilter{Scope: master.Scope{Property: s.Property}, ID: id}, master.Page[master.Allotment]{})
	if err != nil {
		return channels.Handover{}, err
	} else if len(found) == 0 {
		return channels.Handover{}, refusal.Missing("allotment")
	}
	return found[0], nil
}

// EndAllotment puts all of an allotment's nights on sale everywhere again, and
// returns it as it was.
func (a *App) EndAllotment(ctx context.Context, who account.Token, id master.AllotmentID) (master.AllotmentState, error) {
	return a.editAllotment(ctx, who, id, func(e *master.Editor, s master.AllotmentState) error { return e.Unallot(ctx, s.Room, s.Nights) })
}

// editAllotment runs f on an allotment as it stands under the lock, and returns that.
func (a *App) editAllotment(ctx context.Context, who account.Token, id master.AllotmentID, f func(*master.Editor, master.AllotmentState) error) (master.AllotmentState, error) {
	seen, err := a.allotment(ctx, who, mayManage, id)
	if err != nil {
		return seen, err
	}
	return edit(ctx, a, who.Actor(), seen.Property, func(tx pgx.Tx, e *master.Editor) (master.AllotmentState, error) {
		s, err := master.GetAllotment(ctx, tx, id)
		if err == nil {
			err = f(e, s)
		}
		if err != nil {
			return s, err
		}
		return s, a.witnesses().CompleteHandovers(ctx, tx, e)
	})
}

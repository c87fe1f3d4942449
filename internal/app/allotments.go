package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
)

// Allot puts nights of a room on sale through one connection alone, or keeps them
// for direct sale if connection is zero. It returns the room's allotments on them.
func (a *App) Allot(ctx context.Context, who account.Token, room master.RoomID, dates night.Range,
	connection master.ConnectionID,
) ([]channels.Handover, error) {
	return editRoom(ctx, a, who, mayManage, room, func(ctx context.Context, tx pgx.Tx, e *master.Editor) ([]channels.Handover, error) {
		return a.allotments.Allot(ctx, tx, e, room, dates, connection)
	})
}

// Unallot puts nights of a room on sale everywhere again.
func (a *App) Unallot(ctx context.Context, who account.Token, room master.RoomID, dates night.Range) error {
	r, err := a.room(ctx, who, mayManage, room)
	if err != nil {
		return err
	}
	return a.withLock(ctx, who.Actor(), r.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) error {
		return a.allotments.Unallot(ctx, tx, e, room, dates)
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
	return a.drivers.Handovers(ctx, a.db(ctx), f, page)
}

// Routes returns a property's rooms and the connections that sell them.
func (a *App) Routes(ctx context.Context, who account.Token, property master.PropertyID) (channels.Routes, error) {
	if _, err := a.property(ctx, who, mayWork, property); err != nil {
		return channels.Routes{}, err
	}
	return a.drivers.Routes(ctx, a.db(ctx), property)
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
	return a.allotments.Get(ctx, a.db(ctx), s.Property, id)
}

// EndAllotment puts all of an allotment's nights on sale everywhere again, and
// returns it as it was.
func (a *App) EndAllotment(ctx context.Context, who account.Token, id master.AllotmentID) (master.AllotmentState, error) {
	seen, err := a.allotment(ctx, who, mayManage, id)
	if err != nil {
		return seen, err
	}
	return edit(ctx, a, who.Actor(), seen.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.AllotmentState, error) {
		return a.allotments.End(ctx, tx, e, id)
	})
}

// ForceHandover opens an allotment's pending nights without waiting for the other
// sellers, who may then sell them too. It looks at the room's sites first.
func (a *App) ForceHandover(ctx context.Context, who account.Token, id master.AllotmentID) (channels.Handover, error) {
	seen, err := a.allotment(ctx, who, mayManage, id)
	if err != nil {
		return channels.Handover{}, err
	}
	if _, _, err := a.recheck.Poll(ctx, seen.Property, seen.Room); err != nil {
		return channels.Handover{}, err
	}
	err = a.withLock(ctx, who.Actor(), seen.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) error {
		return a.allotments.ForceHandover(ctx, tx, e, id)
	})
	if err != nil {
		return channels.Handover{}, err
	}
	return a.Allotment(ctx, who, id)
}

// restartHandoversFor closes allotted nights again until a connection that has just gained rooms
// has stopped selling them.
func (a *App) restartHandoversFor(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.ConnectionID) error {
	return a.drivers.RestartHandovers(ctx, tx, e, id, night.SetOf(e.Property().Open))
}

// advanceHandoversOf moves a property's handovers on. It locks the calendar only to open nights.
func (a *App) advanceHandoversOf(ctx context.Context, property master.PropertyID) error {
	ctx = context.WithValue(ctx, keyedKey{}, nil) // Its transactions must not share a request's locks.
	ready, err := write(ctx, a, func(ctx context.Context, tx pgx.Tx) (bool, error) { return a.drivers.CheckHandovers(ctx, tx, property) })
	if err != nil || !ready {
		return unlessGone(err)
	}
	return unlessGone(a.withLock(ctx, master.Daemon, property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) error {
		return a.drivers.CompleteHandovers(ctx, tx, e)
	}))
}

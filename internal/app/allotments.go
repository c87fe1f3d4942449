package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/channels/partner"
	"nightbook/internal/auth"
	"nightbook/internal/jobs"
	"nightbook/master"
	"nightbook/master/night"
)

// pushSettle is how long a handover waits for a sale that a push partner made just
// before it took the closure.
const pushSettle = time.Minute

func (a *App) witnesses() channels.Witnesses {
	settle := min(pushSettle, a.feeds.Settings.EchoGrace)
	return channels.Witnesses{
		feed.Kind: a.feeds, manual.Kind: a.manual, partner.Kind: channels.PushWitness{Settle: settle}, channex.Kind: a.channex.Witness(settle),
	}
}

func (a *App) allotmentJobs() []jobs.Job {
	every := min(max(a.feeds.Settings.EchoGrace/60, time.Second), 30*time.Second).Round(time.Second)
	return []jobs.Job{
		{Name: "hand-over", Schedule: "@every " + every.String(), Timeout: 5 * time.Minute, Run: a.chaseAllHandovers},
		{Name: "tend-festivals", Schedule: "*/30 * * * *", Timeout: 10 * time.Minute, Run: a.tendFestivals},
	}
}

// Allot puts nights of a room on sale through one connection alone, or keeps them
// for direct sale if connection is zero. It returns the room's allotments on them.
func (a *App) Allot(ctx context.Context, who auth.Token, room master.RoomID, dates night.Range, connection master.SellerID) ([]channels.Handover, error) {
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
				return master.Missing("connection")
			case !slices.Contains(routes.All[i].Rooms, room):
				return master.BadField("connection", "does not sell this room")
			}
			lot.Seller = routes.All[i].Seller()
		}
		return e.Allot(ctx, lot, master.FestivalID{})
	})
}

// Unallot puts nights of a room on sale everywhere again.
func (a *App) Unallot(ctx context.Context, who auth.Token, room master.RoomID, dates night.Range) error {
	_, err := a.reallot(ctx, who, room, dates, func(_ pgx.Tx, e *master.Editor, nights night.Set) error { return e.Unallot(ctx, room, nights) })
	return err
}

func (a *App) reallot(ctx context.Context, who auth.Token, room master.RoomID, dates night.Range,
	change func(pgx.Tx, *master.Editor, night.Set) error,
) ([]channels.Handover, error) {
	return editRoom(ctx, a, who, mayManage, room, func(tx pgx.Tx, e *master.Editor) ([]channels.Handover, error) {
		p := e.Property()
		nights, err := p.Coming(dates, p.Today(e.Now()))
		if err == nil {
			err = change(tx, e, nights)
		}
		if err == nil {
			err = a.witnesses().Advance(ctx, tx, e)
		}
		if err != nil {
			return nil, err
		}
		return a.witnesses().Follow(ctx, tx, master.AllotmentFilter{Scope: master.Scope{Property: p.ID}, Room: room, Dates: dates}, master.Page[master.Allotment]{})
	})
}

// Allotments lists those of the filter's room, or else of its property.
func (a *App) Allotments(ctx context.Context, who auth.Token, f master.AllotmentFilter, page master.Page[master.Allotment]) ([]channels.Handover, error) {
	if !f.Room.IsZero() {
		room, err := a.room(ctx, who, mayWork, f.Room)
		if err != nil {
			return nil, err
		}
		f.Property = room.Property
	} else if _, err := a.property(ctx, who, mayWork, f.Property); err != nil {
		return nil, err
	}
	return a.witnesses().Follow(ctx, a.db(ctx), f, page)
}

// Routes returns a property's rooms and the connections that sell them.
func (a *App) Routes(ctx context.Context, who auth.Token, property master.PropertyID) (channels.Routes, error) {
	if _, err := a.property(ctx, who, mayWork, property); err != nil {
		return channels.Routes{}, err
	}
	return a.witnesses().Routes(ctx, a.db(ctx), property)
}

func (a *App) allotment(ctx context.Context, who auth.Token, need right, id master.AllotmentID) (master.AllotmentState, error) {
	return find(ctx, a, who, need, "allotment", id, master.GetAllotment, func(s master.AllotmentState) master.PropertyID { return s.Property })
}

// Allotment returns one allotment.
func (a *App) Allotment(ctx context.Context, who auth.Token, id master.AllotmentID) (channels.Handover, error) {
	s, err := a.allotment(ctx, who, mayWork, id)
	if err != nil {
		return channels.Handover{}, err
	}
	found, err := a.witnesses().Follow(ctx, a.db(ctx), master.AllotmentFilter{Scope: master.Scope{Property: s.Property}, ID: id}, master.Page[master.Allotment]{})
	if err != nil {
		return channels.Handover{}, err
	} else if len(found) == 0 {
		return channels.Handover{}, master.Missing("allotment")
	}
	return found[0], nil
}

// EndAllotment puts all of an allotment's nights on sale everywhere again, and
// returns it as it was.
func (a *App) EndAllotment(ctx context.Context, who auth.Token, id master.AllotmentID) (master.AllotmentState, error) {
	return a.editAllotment(ctx, who, id, func(e *master.Editor, s master.AllotmentState) error { return e.Unallot(ctx, s.Room, s.Nights) })
}

// editAllotment runs f on an allotment as it stands under the lock, and returns that.
func (a *App) editAllotment(ctx context.Context, who auth.Token, id master.AllotmentID, f func(*master.Editor, master.AllotmentState) error) (master.AllotmentState, error) {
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
		return s, a.witnesses().Advance(ctx, tx, e)
	})
}

// ForceHandover opens an allotment's pending nights without waiting for the other
// sellers, who may then sell them too. It looks at the room's sites first.
func (a *App) ForceHandover(ctx context.Context, who auth.Token, id master.AllotmentID) (channels.Handover, error) {
	seen, err := a.allotment(ctx, who, mayManage, id)
	if err == nil {
		_, err = a.recheck(ctx, seen.Property, seen.Room)
	}
	if err == nil {
		_, err = a.editAllotment(ctx, who, id, func(e *master.Editor, s master.AllotmentState) error {
			return e.HandOver(ctx, s.Allotment, s.Pending, true)
		})
	}
	if err != nil {
		return channels.Handover{}, err
	}
	return a.Allotment(ctx, who, id)
}

// recallFor closes allotted nights again until a connection that has just gained rooms
// has stopped selling them.
func (a *App) recallFor(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.SellerID) error {
	return a.witnesses().Recall(ctx, tx, e, id, night.SetOf(e.Property().Open))
}

// chaseHandovers moves a property's handovers on. It locks the calendar only to open nights.
func (a *App) chaseHandovers(ctx context.Context, property master.PropertyID) error {
	ctx = context.WithValue(ctx, keyedKey{}, nil) // Its transactions must not share a request's locks.
	ready, err := write(ctx, a, func(tx pgx.Tx) (bool, error) { return a.witnesses().Chase(ctx, tx, property) })
	if err == nil && ready {
		_, err = edit(ctx, a, master.Daemon, property, func(tx pgx.Tx, e *master.Editor) (struct{}, error) {
			return struct{}{}, a.witnesses().Advance(ctx, tx, e)
		})
	}
	return unlessGone(err)
}

func (a *App) chaseAllHandovers(ctx context.Context) error {
	properties, err := master.HandingOver(ctx, a.pool, channels.AlertHandoverStuck)
	for _, id := range properties {
		err = errors.Join(err, a.chaseHandovers(ctx, id))
	}
	return err
}

// unlessGone drops the error of background work whose object has just been deleted.
func unlessGone(err error) error {
	if master.CodeOf(err) == master.NotFound {
		return nil
	}
	return err
}

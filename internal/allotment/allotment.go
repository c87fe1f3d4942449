// Package allotment puts nights on sale through one seller alone: at a host's word, or
// for a festival by the plans of package festival. Each connection's driver says when
// its site has stopped selling them.
package allotment

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Service makes and ends allotments and festivals. It holds no connection to the
// database: each method works in the transaction that it is given.
type Service struct {
	Drivers channels.Registry
	Sites   *ical.Sites
}

// Allot puts nights of a room on sale through one connection alone, or keeps them
// for direct sale if connection is zero. It returns the room's allotments on them.
func (s Service) Allot(ctx context.Context, tx pgx.Tx, e *master.Editor, room master.RoomID, dates night.Range,
	connection master.ConnectionID,
) ([]channels.Handover, error) {
	p := e.Property()
	nights, err := p.EditableNights(dates, e.Now())
	if err != nil {
		return nil, err
	}
	seller, err := s.sellerOf(ctx, tx, p.ID, room, connection)
	if err != nil {
		return nil, err
	}
	if err := e.Allot(ctx, master.Lot{Room: room, Nights: nights, Seller: seller}, master.FestivalID{}); err != nil {
		return nil, err
	}
	if err := s.Drivers.CompleteHandovers(ctx, tx, e); err != nil {
		return nil, err
	}
	filter := master.AllotmentFilter{Scope: master.Scope{Property: p.ID}, Room: room, Dates: dates}
	return s.Drivers.Handovers(ctx, tx, filter, master.Page[master.Allotment]{})
}

func (s Service) sellerOf(ctx context.Context, q master.Querier, property master.PropertyID, room master.RoomID,
	connection master.ConnectionID,
) (master.Seller, error) {
	if connection.IsZero() {
		return master.Seller{Site: master.Direct}, nil
	}
	routes, err := s.Drivers.Routes(ctx, q, property)
	if err != nil {
		return master.Seller{}, err
	}
	i := slices.IndexFunc(routes.All, func(r channels.Route) bool { return r.ID == connection })
	if i < 0 {
		return master.Seller{}, refusal.Missing("connection")
	}
	if !slices.Contains(routes.All[i].Rooms, room) {
		return master.Seller{}, refusal.BadField("connection", "allotment.room_not_sold_there")
	}
	return routes.All[i].Seller(), nil
}

// Unallot puts nights of a room on sale everywhere again.
func (s Service) Unallot(ctx context.Context, tx pgx.Tx, e *master.Editor, room master.RoomID, dates night.Range) error {
	nights, err := e.Property().EditableNights(dates, e.Now())
	if err != nil {
		return err
	}
	if err := e.Unallot(ctx, room, nights); err != nil {
		return err
	}
	return s.Drivers.CompleteHandovers(ctx, tx, e)
}

// Get returns an allotment with what its handover is waiting for.
func (s Service) Get(ctx context.Context, q master.Querier, property master.PropertyID, id master.AllotmentID) (channels.Handover, error) {
	filter := master.AllotmentFilter{Scope: master.Scope{Property: property}, ID: id}
	found, err := s.Drivers.Handovers(ctx, q, filter, master.Page[master.Allotment]{})
	if err != nil {
		return channels.Handover{}, err
	}
	if len(found) == 0 {
		return channels.Handover{}, refusal.Missing("allotment")
	}
	return found[0], nil
}

// End puts all of an allotment's nights on sale everywhere again, and returns it as it was.
func (s Service) End(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.AllotmentID) (master.AllotmentState, error) {
	was, err := master.GetAllotment(ctx, tx, id)
	if err != nil {
		return was, err
	}
	if err := e.Unallot(ctx, was.Room, was.Nights); err != nil {
		return was, err
	}
	return was, s.Drivers.CompleteHandovers(ctx, tx, e)
}

// ForceHandover opens an allotment's pending nights without waiting for the other
// sellers, who may then sell them too.
func (s Service) ForceHandover(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.AllotmentID) error {
	state, err := master.GetAllotment(ctx, tx, id)
	if err != nil {
		return err
	}
	if err := e.CompleteHandover(ctx, state.Allotment, state.Pending, true); err != nil {
		return err
	}
	return s.Drivers.CompleteHandovers(ctx, tx, e)
}

package channels

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

// Step is what a handover needs next from a connection.
type Step string

// The steps of a handover.
const (
	AwaitFetch    Step = "fetch"       // The site has not fetched the closure.
	AwaitRead     Step = "read"        // It has, and must be read once it has had time to apply it.
	AwaitAck      Step = "acknowledge" // The partner has not taken the closure.
	AwaitBookings Step = "drain"       // It has, and its last bookings may be on their way.
	AwaitTask     Step = "task"        // The host has not ticked the task of closing it by hand.
)

// Holdup is a connection that may still be selling some of an allotment's nights.
type Holdup struct {
	Connection Connection
	Step       Step
	Nights     night.Set
	Due        time.Time // When the step should be done; zero if nobody can say.
	Stuck      bool      // It is so late that it will hardly be done without a person.
}

// HandoverChecker is a [Driver] that knows when its sites have stopped selling. Every driver that sells must be one.
type HandoverChecker interface {
	// Holdups returns what keeps the allotment's pending nights from opening, as
	// far as this connection goes.
	Holdups(ctx context.Context, q master.Querier, c Connection, a master.AllotmentState, now time.Time) ([]Holdup, error)
}

// HandoverPreparer is a [HandoverChecker] with work in flight that could outdate its holdups.
type HandoverPreparer interface {
	// PrepareHandover is called under the property's lock, before the holdups on which nights will open are read.
	PrepareHandover(ctx context.Context, tx pgx.Tx, property master.PropertyID) error
}

// Route is a connection, with the rooms that it sells.
type Route struct {
	Connection

	Rooms []master.RoomID
	Slow  bool // It is not pushed to, and so hears of a sale late.
}

// Routes is every way in which a property's rooms are sold, apart from directly.
type Routes struct {
	Rooms []master.Room
	All   []Route

	drivers Registry
}

// Routes reads a property's routes.
func (r Registry) Routes(ctx context.Context, q master.Querier, property master.PropertyID) (Routes, error) {
	rooms, err := master.Rooms(ctx, q, property, master.Page[master.Room]{})
	if err != nil {
		return Routes{}, err
	}
	connections, err := List(ctx, q, Filter{Scope: master.Scope{Property: property}}, master.Page[master.Connection]{})
	if err != nil {
		return Routes{}, err
	}
	routes := Routes{Rooms: rooms, drivers: r}
	for _, c := range connections {
		sold, err := r.roomsSold(ctx, q, c, rooms)
		if err != nil {
			return Routes{}, fmt.Errorf("rooms of connection %s: %w", c.ID, err)
		}
		_, pushed := DriverAs[Pusher](r, c.Kind)
		routes.All = append(routes.All, Route{Connection: c, Rooms: sold, Slow: !pushed})
	}
	return routes, nil
}

// roomsSold returns the connection's own room, or a hub's mapped rooms, or else all the property's.
func (r Registry) roomsSold(ctx context.Context, q master.Querier, c Connection, all []master.Room) ([]master.RoomID, error) {
	if !c.Room.IsZero() {
		return []master.RoomID{c.Room}, nil
	}
	var sold []master.RoomID
	if hub, ok := DriverAs[Hub](r, c.Kind); ok {
		details, err := hub.Describe(ctx, q, c)
		for _, mapped := range details.Rooms {
			sold = append(sold, mapped.Room)
		}
		return sold, err
	}
	for _, room := range all {
		sold = append(sold, room.ID)
	}
	return sold, nil
}

// Selling returns the routes that sell the room itself.
func (r Routes) Selling(room master.RoomID) []Route {
	return slices.DeleteFunc(slices.Clone(r.All), func(route Route) bool { return !slices.Contains(route.Rooms, room) })
}

// SellingBedsOf returns the routes that sell any of the room's beds.
func (r Routes) SellingBedsOf(room master.RoomID) []Route {
	i := slices.IndexFunc(r.Rooms, func(other master.Room) bool { return other.ID == room })
	linked := map[master.RoomID]bool{}
	for _, other := range r.Rooms {
		linked[other.ID] = i >= 0 && other.SharesBeds(r.Rooms[i])
	}
	return slices.DeleteFunc(slices.Clone(r.All), func(route Route) bool {
		return !slices.ContainsFunc(route.Rooms, func(id master.RoomID) bool { return linked[id] })
	})
}

// Handover is an allotment, with what keeps its pending nights from opening.
type Handover struct {
	master.AllotmentState

	Holdups []Holdup
}

// ready returns the pending nights that every other seller has stopped selling.
func (h Handover) ready() night.Set {
	ready := h.Pending
	for _, holdup := range h.Holdups {
		ready = ready.Minus(holdup.Nights)
	}
	return ready
}

// Stage sums up how far an allotment has got.
type Stage string

// The stages of an allotment.
const (
	StageStandby  Stage = "standby" // Its nights are taken, or more than its last units remain.
	StageHandover Stage = "handover"
	StageStuck    Stage = "stuck"
	StageOpen     Stage = "open"
)

// Stage returns the stage of the nights that have got least far.
func (h Handover) Stage() Stage {
	switch {
	case slices.ContainsFunc(h.Holdups, func(holdup Holdup) bool { return holdup.Stuck }):
		return StageStuck
	case !h.Pending.Empty():
		return StageHandover
	case h.Waiting.Equal(h.Nights):
		return StageStandby
	default:
		return StageOpen
	}
}

// Handover finds out how far one of the property's allotments has got.
func (r Routes) Handover(ctx context.Context, q master.Querier, a master.AllotmentState, now time.Time) (Handover, error) {
	h := Handover{AllotmentState: a}
	if a.Pending.Empty() {
		return h, nil
	}
	for _, route := range r.SellingBedsOf(a.Room) {
		if route.ID == a.Seller.ID || a.LastUnits > 0 && !route.Slow {
			continue
		}
		checker, known := DriverAs[HandoverChecker](r.drivers, route.Kind)
		if !known {
			return h, fmt.Errorf("nothing can tell when a %s connection has stopped selling", route.Kind)
		}
		holdups, err := checker.Holdups(ctx, q, route.Connection, a, now)
		if err != nil {
			return h, err
		}
		h.Holdups = append(h.Holdups, slices.DeleteFunc(holdups, func(holdup Holdup) bool { return holdup.Nights.Empty() })...)
	}
	return h, nil
}

package channels

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

// Catalogue is what a connection's property offers at its hub, as read at one moment.
type Catalogue interface {
	RoomTypes() []RoomType
	// SaveMapping replaces the connection's mapping with one that fits RoomTypes, and starts
	// its polls with [SetRemote]. Its coming bookings take their nights by the new mapping.
	SaveMapping(ctx context.Context, tx pgx.Tx, e *master.Editor, c Connection, m Mapping) error
}

// RoomType is a room as a hub sells it.
type RoomType struct {
	ID    string
	Title string
	Count int
	Plans []RatePlan // Empty if the hub keeps prices on the room type itself.
}

// RatePlan holds a room type's prices and restrictions.
type RatePlan struct {
	ID       string
	Title    string
	Currency string
	Manual   bool // Only such a plan takes prices from us.
}

// Mapping pairs our rooms with a hub's.
type Mapping struct {
	Rooms []RoomMapping
	Sites []string // The sites that the hub carries these rooms to.
}

// RoomMapping is one room, its room type, and the plans that get its prices.
type RoomMapping struct {
	Room      master.RoomID
	RoomType  string
	RatePlans []string
}

// Has reports whether the room is mapped.
func (m Mapping) Has(room master.RoomID) bool {
	return slices.ContainsFunc(m.Rooms, func(r RoomMapping) bool { return r.Room == room })
}

// Carries reports whether the mapping is a site's route to a room.
func (m Mapping) Carries(site string, room master.RoomID) bool {
	return slices.Contains(m.Sites, site) && m.Has(room)
}

// overlaps reports whether both mappings carry some room to the same site.
func (m Mapping) overlaps(other Mapping) bool {
	return slices.ContainsFunc(m.Sites, func(site string) bool { return slices.Contains(other.Sites, site) }) &&
		slices.ContainsFunc(m.Rooms, func(r RoomMapping) bool { return other.Has(r.Room) })
}

// MapHub checks a mapping against a fresh catalogue and saves it. The whole calendar is then sent.
func (r Registry) MapHub(ctx context.Context, tx pgx.Tx, e *master.Editor, hub Hub, c Connection, catalogue Catalogue, m Mapping) error {
	if err := m.check(e, hub, catalogue.RoomTypes()); err != nil {
		return err
	}
	if err := r.refuseOverlap(ctx, tx, c, m, "sites"); err != nil {
		return err
	}
	if err := OpenStreams(ctx, tx, c, Counts, Rates); err != nil {
		return err
	}
	if err := catalogue.SaveMapping(ctx, tx, e, c, m); err != nil {
		return err
	}
	if err := Resend(ctx, tx, c.ID, hub.CalendarStreams()...); err != nil {
		return err
	}
	return e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionMapped, Detail: refusal.Verbatim(c.Site)})
}

// RefuseSecondRoute is [HubRoutes.RefuseSecond] for one connection.
func (r Registry) RefuseSecondRoute(ctx context.Context, q master.Querier, property master.PropertyID, room master.RoomID, site string) error {
	routes, err := r.HubRoutes(ctx, q, property)
	if err != nil {
		return err
	}
	return routes.RefuseSecond(room, site)
}

// refuseOverlap refuses a mapping for c that overlaps one at another hub. Connections to the same
// hub may overlap, as when a host moves between accounts there: each booking comes by only one.
func (r Registry) refuseOverlap(ctx context.Context, q master.Querier, c Connection, m Mapping, field string) error {
	routes, err := r.HubRoutes(ctx, q, c.Property)
	if err != nil {
		return err
	}
	return routes.refuseOverlap(c.Kind, m, field)
}

// HubRoutes is which rooms a property's hubs carry to which sites. It holds while the property is locked.
type HubRoutes []hubRoute

type hubRoute struct {
	kind    Kind
	hub     string
	mapping Mapping
}

// HubRoutes reads a property's.
func (r Registry) HubRoutes(ctx context.Context, q master.Querier, property master.PropertyID) (routes HubRoutes, _ error) {
	all, err := List(ctx, q, Filter{Scope: master.Scope{Property: property}}, master.Page[master.Connection]{})
	if err != nil {
		return nil, err
	}
	for _, c := range all {
		hub, ok := DriverAs[Hub](r, c.Kind)
		if !ok {
			continue
		}
		details, err := hub.Describe(ctx, q, c)
		if err != nil {
			return nil, err
		}
		routes = append(routes, hubRoute{c.Kind, hub.Name(), details.Mapping})
	}
	return routes, nil
}

// RefuseSecond refuses to connect a room to a site that a hub carries it to,
// which would count each of that site's guests twice.
func (h HubRoutes) RefuseSecond(room master.RoomID, site string) error {
	return h.refuseOverlap("", Mapping{Rooms: []RoomMapping{{Room: room}}, Sites: []string{site}}, "site")
}

func (h HubRoutes) refuseOverlap(except Kind, m Mapping, field string) error {
	for _, route := range h {
		if route.kind != except && route.mapping.overlaps(m) {
			return refusal.BadField(field, "hub.already_reaches_room", "Hub", route.hub)
		}
	}
	return nil
}

func (m Mapping) check(e *master.Editor, hub Hub, types []RoomType) error {
	for _, site := range m.Sites {
		if CheckSite(site) != nil {
			return refusal.BadField("sites", "hub.unknown_site", "Site", site)
		}
	}
	for i, r := range m.Rooms {
		if refused := r.check(e, hub, types, m.Rooms[:i]); refused != nil {
			return refused.At(fmt.Sprintf("rooms[%d].%s", i, refused.Field))
		}
	}
	return nil
}

func (r RoomMapping) check(e *master.Editor, hub Hub, types []RoomType, earlier []RoomMapping) *refusal.Error {
	if _, err := e.Room(r.Room); err != nil {
		return refusal.BadField("room", "room.not_in_property")
	}
	i := slices.IndexFunc(types, func(t RoomType) bool { return t.ID == r.RoomType })
	if i < 0 {
		return refusal.BadField("room_type", "hub.unknown_room_type", "Hub", hub.Name())
	}
	if slices.ContainsFunc(earlier, func(other RoomMapping) bool { return other.Room == r.Room || other.RoomType == r.RoomType }) {
		return refusal.BadField("room", "hub.mapped_twice")
	}
	roomType, currency := types[i], e.Property().Currency
	for _, id := range r.RatePlans {
		j := slices.IndexFunc(roomType.Plans, func(p RatePlan) bool { return p.ID == id })
		if j < 0 {
			return refusal.BadField("rate_plans", "hub.foreign_plan", "RoomType", roomType.Title)
		}
		plan := roomType.Plans[j]
		if !plan.Manual {
			return refusal.BadField("rate_plans", "hub.derived_plan", "Plan", plan.Title, "Hub", hub.Name())
		}
		if plan.Currency != currency {
			return refusal.BadField("rate_plans", "hub.plan_currency", "Plan", plan.Title, "PlanCurrency", plan.Currency, "Currency", currency)
		}
	}
	return nil
}

package api

import (
	"context"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
)

type newRoom struct {
	RoomTariff
	RoomRestrictions

	Name      string      `json:"name"`
	Price     terms.Money `json:"price" doc:"For one night, in the currency's minor unit."`
	Sleeps    int         `json:"sleeps"`
	Units     *int        `json:"units,omitempty" default:"1" doc:"Identical rooms sold under this name."`
	Grade     *int        `json:"grade,omitempty" default:"3" doc:"From 1 to 5."`
	MinStay   *int        `json:"min_stay,omitempty" default:"1"`
	Features  []string    `json:"features,omitempty"`
	Contains  []string    `json:"contains,omitempty" doc:"Rooms that a stay in this one takes, as the cottage takes its bedrooms."`
	UnitNames []string    `json:"unit_names,omitempty" doc:"A name for each unit, such as 101. By default they are 1 to N."`

	PreparationNights int `json:"preparation_nights,omitempty" doc:"Nights closed before and after each guest, up to 14. Two guests may share them."`
}

type roomChange struct {
	RoomTariff
	RoomRestrictions

	Name      *string      `json:"name,omitempty"`
	Price     *terms.Money `json:"price,omitempty" doc:"Also goes to the coming nights that have no price of their own. At 0, booking apps cannot buy them."`
	Sleeps    *int         `json:"sleeps,omitempty"`
	Units     *int         `json:"units,omitempty"`
	Grade     *int         `json:"grade,omitempty"`
	MinStay   *int         `json:"min_stay,omitempty"`
	Features  *[]string    `json:"features,omitempty"`
	Contains  *[]string    `json:"contains,omitempty"`
	UnitNames *[]string    `json:"unit_names,omitempty" doc:"One for each unit, or none."`

	PreparationNights *int `json:"preparation_nights,omitempty" doc:"Also goes around the stays that the room has, which are kept however close they are."`
}

func (c roomChange) apply(d *master.RoomDetails) {
	set(&d.Name, c.Name)
	set(&d.Price, c.Price)
	d.RoomTariff = c.tariffOver(d.RoomTariff)
	set(&d.Sleeps, c.Sleeps)
	set(&d.Units, c.Units)
	set(&d.Grade, c.Grade)
	set(&d.MinStay, c.MinStay)
	d.RoomRestrictions = c.restrictionsOver(d.RoomRestrictions)
	set(&d.Features, c.Features)
	set(&d.UnitNames, c.UnitNames)
	set(&d.PreparationNights, c.PreparationNights)
	if c.Contains != nil {
		d.Contains = idsOf[master.Room](*c.Contains)
	}
}

type roomUpdate struct {
	PathID[master.Room]

	Force bool `query:"force" doc:"Go ahead even if guests lose rooms. Those left without a bed open rescue cases."`
	Body  roomChange
}

type roomJSON struct {
	RoomTariff
	RoomRestrictions

	ID        string      `json:"id"`
	Property  string      `json:"property"`
	Name      string      `json:"name"`
	Price     terms.Money `json:"price"`
	Sleeps    int         `json:"sleeps"`
	Units     int         `json:"units"`
	Grade     int         `json:"grade"`
	MinStay   int         `json:"min_stay"`
	Features  []string    `json:"features"`
	Contains  []string    `json:"contains"`
	UnitNames []string    `json:"unit_names,omitempty"`

	PreparationNights int `json:"preparation_nights"`
}

func roomOf(r master.Room) roomJSON {
	return roomJSON{
		ID: r.ID.String(), Property: r.Property.String(), Name: r.Name, Price: r.Price, Sleeps: r.Sleeps, Units: r.Units,
		Grade: r.Grade, MinStay: r.MinStay, Features: append([]string{}, r.Features...), Contains: idTexts(r.Contains), UnitNames: r.UnitNames,
		RoomTariff:        roomTariffOf(r.RoomTariff),
		RoomRestrictions:  roomRestrictionsOf(r.RoomRestrictions),
		PreparationNights: r.PreparationNights,
	}
}

func (s *server) roomRoutes() {
	handle(s, operation{id: "create-room", route: "POST /v1/properties/{id}/rooms", summary: "Add a room, open for 730 nights", creates: true},
		func(ctx context.Context, who account.Token, in *withBody[master.Property, newRoom]) (roomJSON, error) {
			b := in.Body
			r, err := s.app.AddRoom(ctx, who, in.id(), master.RoomDetails{
				Name: b.Name, Price: b.Price, Sleeps: b.Sleeps, Units: *b.Units, Grade: *b.Grade, MinStay: *b.MinStay,
				Features: b.Features, Contains: idsOf[master.Room](b.Contains), UnitNames: b.UnitNames, PreparationNights: b.PreparationNights,
				RoomTariff:       b.tariffOver(master.RoomTariff{}),
				RoomRestrictions: b.restrictionsOver(master.RoomRestrictions{}),
			})
			return roomOf(r), err
		})
	handle(s, operation{id: "list-rooms", route: "GET /v1/properties/{id}/rooms", summary: "List a property's rooms"},
		func(ctx context.Context, who account.Token, in *withPaging[master.Property]) (list[roomJSON], error) {
			return paged(in.Paging, func(p master.Page[master.Room]) ([]master.Room, error) { return s.app.Rooms(ctx, who, in.id(), p) },
				func(r master.Room) master.RoomID { return r.ID }, roomOf)
		})
	action(s, operation{id: "get-room", route: "GET /v1/rooms/{id}", summary: "Get a room"},
		s.app.Room, roomOf)
	handle(s, operation{
		id: "update-room", route: "PATCH /v1/rooms/{id}", summary: "Change a room",
		detail: "A change that would leave a guest without a bed, or take a room out of a place that a guest has booked whole, is refused with 409, naming the stays and nights.",
	}, func(ctx context.Context, who account.Token, in *roomUpdate) (roomJSON, error) {
		r, err := s.app.UpdateRoom(ctx, who, in.id(), in.Force, in.Body.apply)
		return roomOf(r), err
	})
	action(s, operation{id: "delete-room", route: "DELETE /v1/rooms/{id}", summary: "Delete a room that has no connections and no stays to come"},
		s.app.DeleteRoom, roomOf)
}

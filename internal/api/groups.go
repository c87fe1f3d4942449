package api

import (
	"cmp"
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/terms"
)

// StayGroup is the part of a stay that ties it to its party's others.
type StayGroup struct {
	Group   string `json:"group,omitempty" doc:"Shared by the stays of one party, which have one balance and one bill."`
	Follows string `json:"follows,omitempty" doc:"The guest's stay in the room before, if they change room part-way."`
}

func stayGroupOf(s master.Stay) StayGroup { return StayGroup{idText(s.Group), idText(s.Follows)} }

type nextRoomJSON struct {
	Room string `json:"room"`
	From date   `json:"from" doc:"The first night in that room."`
}

func (c nextRoomJSON) change() master.RoomChange {
	return master.RoomChange{Room: idOf[master.Room](c.Room), From: c.From.night()}
}

type groupRoomJSON struct {
	Room  string         `json:"room"`
	Units int            `json:"units,omitempty" minimum:"1" maximum:"1000" doc:"1 by default."`
	Then  []nextRoomJSON `json:"then,omitempty" maxItems:"49" doc:"The rooms that these guests change to part-way, earliest first. Each is a stay of its own."`
}

// GroupRequest is what holding and booking several rooms have in common.
type GroupRequest struct {
	Waivers

	CheckIn   date            `json:"check_in"`
	CheckOut  date            `json:"check_out"`
	Rooms     []groupRoomJSON `json:"rooms" minItems:"1" maxItems:"50"`
	Guests    int             `json:"guests,omitempty" minimum:"1" maximum:"500" doc:"How many people in all, as guest.party is. They are divided among the rooms to the lowest total."`
	Guest     *guestJSON      `json:"guest,omitempty"`
	Reference string          `json:"reference,omitempty" doc:"Your own name for the stays."`
	Override  bool            `json:"override_allotment,omitempty" doc:"Take allotted nights too. Not for sellers."`
}

func (b GroupRequest) claim() (master.GroupClaim, error) {
	details, err := detailsWithParty(b.Guest, b.Guests)
	g := master.GroupClaim{Claim: master.Claim{
		Dates: between(b.CheckIn, b.CheckOut), StayDetails: details, Reference: b.Reference, Waive: b.waiver(), OverrideAllotment: b.Override,
	}}
	g.Rooms = each(b.Rooms, func(r groupRoomJSON) master.GroupRoom {
		return master.GroupRoom{Room: idOf[master.Room](r.Room), Units: cmp.Or(r.Units, 1), Then: each(r.Then, nextRoomJSON.change)}
	})
	return g, err
}

type newGroupHold struct {
	GroupRequest

	Shopper string     `json:"shopper,omitempty" doc:"Your name for the person. A group counts as one of their live holds, which may have ten rooms in all."`
	Until   *time.Time `json:"until,omitempty" doc:"When the holds lapse, in place of the usual term. Not for sellers."`
}

type newGroupBooking struct {
	GroupRequest

	Note  string       `json:"note,omitempty"`
	Total *terms.Money `json:"total,omitempty" doc:"What was agreed for all the rooms, taxes included. It is spread over them by their list prices. Not for sellers."`
}

type addedRoom struct {
	Waivers

	Room     string       `json:"room"`
	CheckIn  date         `json:"check_in,omitempty" doc:"The booking's by default."`
	CheckOut date         `json:"check_out,omitempty" doc:"The booking's by default."`
	Units    int          `json:"units,omitempty" minimum:"1" doc:"1 by default."`
	Guest    *guestJSON   `json:"guest,omitempty" doc:"Its party is those in this room. Other details are the booking's by default."`
	Total    *terms.Money `json:"total,omitempty" doc:"What was agreed for this room, taxes included. Not for sellers."`
	Override bool         `json:"override_allotment,omitempty" doc:"Take allotted nights too. Not for sellers."`
}

// claimedListOf gives each stay the warnings of them all.
func (s *server) claimedListOf(c app.ClaimedStays) list[stayJSON] {
	return list[stayJSON]{Items: each(c.Stays, func(stay master.Stay) stayJSON {
		c.Stay = stay
		return s.claimedOf(c.Claimed)
	})}
}

const groupDetail = "All or none. A 409 names the room, and lists its taken nights."

func (s *server) groupRoutes() {
	handle(s, operation{
		id: "create-group-hold", route: "POST /v1/properties/{id}/holds", summary: "Hold several rooms for one party", creates: true,
		detail: groupDetail + " Confirming, extending or releasing any of the holds does so for all of them.",
	}, s.holdGroup)
	handle(s, operation{
		id: "create-group-booking", route: "POST /v1/properties/{id}/bookings", summary: "Book several rooms for one party", detail: groupDetail, creates: true,
	}, s.bookGroup)
	action(s, operation{
		id: "drop-hold", route: "POST /v1/holds/{id}/drop", summary: "Give up one room of a group of holds",
		detail: "The others can then be confirmed without it.",
	}, s.app.DropHold, stayOf)
	handle(s, operation{
		id: "add-room", route: "POST /v1/bookings/{id}/rooms", summary: "Book another room for a booking's party", detail: takenDetail, creates: true,
	}, s.addRoom)
	handle(s, operation{
		id: "cancel-group", route: "POST /v1/bookings/{id}/cancel-group", summary: "Cancel a booking and all the others of its group",
		detail: "The body is optional. A fee is for them all, and each answers with its share.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Stay, *cancellationRequest]) (list[stayJSON], error) {
		stays, err := s.app.CancelGroup(ctx, who, in.id(), master.Cancellation(*cmp.Or(in.Body, &cancellationRequest{})))
		return list[stayJSON]{Items: each(stays, stayOf)}, err
	})
	s.roomChangeRoutes()
}

func (s *server) holdGroup(ctx context.Context, who account.Token, in *withBody[master.Property, newGroupHold]) (list[stayJSON], error) {
	g, err := in.Body.claim()
	if err != nil {
		return list[stayJSON]{}, err
	}
	g.Shopper, g.Until = in.Body.Shopper, in.Body.Until
	holds, err := s.app.HoldGroup(ctx, who, in.id(), g)
	return s.claimedListOf(holds), err
}

func (s *server) bookGroup(ctx context.Context, who account.Token, in *withBody[master.Property, newGroupBooking]) (list[stayJSON], error) {
	g, err := in.Body.claim()
	if err != nil {
		return list[stayJSON]{}, err
	}
	g.Note, g.AgreedTotal = in.Body.Note, in.Body.Total
	bookings, err := s.app.BookGroup(ctx, who, in.id(), g)
	return s.claimedListOf(bookings), err
}

func (s *server) addRoom(ctx context.Context, who account.Token, in *withBody[master.Stay, addedRoom]) (stayJSON, error) {
	b := in.Body
	booking, err := s.app.AddToGroup(ctx, who, in.id(), master.Claim{
		Room: idOf[master.Room](b.Room), Dates: between(b.CheckIn, b.CheckOut), Units: cmp.Or(b.Units, 1), StayDetails: detailsOf(b.Guest, ""),
		Waive: b.waiver(), OverrideAllotment: b.Override, Pricing: master.Pricing{AgreedTotal: b.Total},
	})
	return s.claimedOf(booking), err
}

package api

import (
	"context"

	"nightbook/channels/partner"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

type partnerBooking struct {
	Version  int64      `json:"version" minimum:"0" doc:"Must rise with each change to this booking."`
	Status   string     `json:"status" enum:"confirmed,cancelled"`
	Room     string     `json:"room,omitempty" doc:"Room and dates are required unless it is cancelled."`
	CheckIn  date       `json:"check_in,omitempty"`
	CheckOut date       `json:"check_out,omitempty"`
	Units    *int       `json:"units,omitempty" default:"1"`
	Guest    *guestJSON `json:"guest,omitempty"`
}

type partnerBookingInput struct {
	PathID[master.Connection]

	Ref  string `path:"ref" doc:"The partner's own name for the booking, or our id of one that it has sent before."`
	Body partnerBooking
}

func (in *partnerBookingInput) booking() (partner.Booking, error) {
	b := in.Body
	booking := partner.Booking{
		Ref: in.Ref, Version: b.Version, Cancelled: b.Status == "cancelled", Room: idOf[master.Room](b.Room),
		Dates: between(b.CheckIn, b.CheckOut), Units: *b.Units, Guest: b.Guest.guest(),
	}
	for _, f := range [][2]string{{"room", b.Room}, {"check_in", string(b.CheckIn)}, {"check_out", string(b.CheckOut)}} {
		if f[1] == "" && !booking.Cancelled {
			return booking, refusal.BadField(f[0], "partner.required_when_confirmed")
		}
	}
	return booking, nil
}

type resultJSON struct {
	Result string `json:"result" enum:"applied,stale" doc:"Both are success. Stale means that nothing in it was newer than what we have."`
}

func resultOf(applied bool) resultJSON {
	if applied {
		return resultJSON{"applied"}
	}
	return resultJSON{"stale"}
}

type partnerUpdate struct {
	NightRestrictionsChange

	Room    string       `json:"room"`
	Version int64        `json:"version" minimum:"0" doc:"Compared for each night and field."`
	From    date         `json:"from"`
	To      date         `json:"to"`
	Units   *int         `json:"units,omitempty" doc:"Capacity before any sale. Only one connection may set a room's."`
	Price   *terms.Money `json:"price,omitempty"`
	Closed  *bool        `json:"closed,omitempty"`
	MinStay *int         `json:"min_stay,omitempty"`
}

type partnerUpdates struct {
	Updates []partnerUpdate `json:"updates" maxItems:"5000"`
}

type tallyJSON struct {
	Result  string `json:"result" enum:"applied,stale"`
	Applied int    `json:"applied" doc:"Nights, counted once for each update."`
	Stale   int    `json:"stale"`
	Outside int    `json:"outside" doc:"Nights that are past or beyond the horizon. They are not kept."`
}

func (s *server) partnerRoutes() {
	handle(s, operation{
		id: "put-partner-booking", route: "PUT /v1/connections/{id}/bookings/{ref}", summary: "Tell us of a partner's booking, change or cancellation",
		detail: "A booking is never refused for want of a bed: it opens a rescue case instead.",
	}, func(ctx context.Context, who account.Token, in *partnerBookingInput) (resultJSON, error) {
		booking, err := in.booking()
		if err != nil {
			return resultJSON{}, err
		}
		applied, err := s.app.PutPartnerBooking(ctx, who, in.id(), booking)
		return resultOf(applied), err
	})
	handle(s, operation{id: "put-partner-availability", route: "POST /v1/connections/{id}/availability", summary: "Set capacity, prices and restrictions from a partner"},
		func(ctx context.Context, who account.Token, in *withBody[master.Connection, partnerUpdates]) (tallyJSON, error) {
			tally, err := s.app.PutPartnerAvailability(ctx, who, in.id(), each(in.Body.Updates, func(u partnerUpdate) partner.Update {
				return partner.Update{
					Room: idOf[master.Room](u.Room), Version: u.Version, Dates: between(u.From, u.To),
					NightValues: master.NightValues{Units: u.Units, Price: u.Price, Closed: u.Closed, MinStay: u.MinStay, NightRestrictions: u.restrictions()},
				}
			}))
			return tallyJSON{resultOf(tally.Applied > 0).Result, tally.Applied, tally.Stale, tally.Outside}, err
		})
}

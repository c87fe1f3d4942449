package api

import (
	"maps"
	"math"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/channels/partner"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/terms"
)

type rulesJSON struct {
	MarkupPercent float64        `json:"markup_percent,omitempty" minimum:"-90" maximum:"500" doc:"Added to every price, to two decimal places."`
	MaxUnits      int            `json:"max_units,omitempty" doc:"The most units offered on any night."`
	KeepLastUnit  bool           `json:"keep_last_unit,omitempty" doc:"A room's last unit is not offered, so a room of one unit never is."`
	SetAside      []setAsideJSON `json:"set_aside,omitempty" doc:"Units that only this connection may sell. In those rooms it is offered no others."`
	ShareGuests   bool           `json:"share_guests,omitempty" doc:"partner: its booking events and its state carry each guest and total."`
}

type setAsideJSON struct {
	Room  string `json:"room"`
	Units int    `json:"units"`
}

func (r *rulesJSON) rules() *channels.Rules {
	if r == nil {
		return nil
	}
	rules := &channels.Rules{Markup: int(math.Round(r.MarkupPercent * 100)), MaxUnits: r.MaxUnits, KeepLast: r.KeepLastUnit, SetAside: map[master.RoomID]int{}}
	rules.ShareGuests = r.ShareGuests
	for _, s := range r.SetAside {
		rules.SetAside[idOf[master.Room](s.Room)] = s.Units
	}
	return rules
}

func rulesOf(r channels.Rules) rulesJSON {
	rooms := slices.SortedFunc(maps.Keys(r.SetAside), master.RoomID.Compare)
	return rulesJSON{float64(r.Markup) / 100, r.MaxUnits, r.KeepLast,
		each(rooms, func(room master.RoomID) setAsideJSON { return setAsideJSON{room.String(), r.SetAside[room]} }), r.ShareGuests}
}

type pushJSON struct {
	Paused       string       `json:"paused,omitempty" doc:"Why nothing is being sent. A new key or callback ends a pause, and so does resend."`
	Rules        rulesJSON    `json:"rules"`
	Streams      []streamJSON `json:"streams"`
	LastCompared *time.Time   `json:"last_compared,omitempty"`
}

type streamJSON struct {
	Stream        channels.Stream `json:"stream" enum:"counts,rates,stays"`
	Behind        int64           `json:"behind" doc:"Versions of the calendar not yet acknowledged."`
	WaitingSince  *time.Time      `json:"waiting_since,omitempty"`
	RefusedNights int             `json:"refused_nights,omitempty"`
	LastSent      *time.Time      `json:"last_sent,omitempty"`
	Failing       bool            `json:"failing"`
	LastError     string          `json:"last_error,omitempty"`
	LastErrorAt   *time.Time      `json:"last_error_at,omitempty"`
}

func pushOf(p *app.Pushing) *pushJSON {
	if p == nil {
		return nil
	}
	return &pushJSON{p.Paused.String(), rulesOf(p.Rules), each(p.Streams, func(s channels.StreamStatus) streamJSON {
		return streamJSON{s.Stream, s.Behind, s.WaitingSince, s.Refused, s.LastSent, s.Failing, s.LastError.String(), s.LastFailure}
	}), p.Compared}
}

type runJSON struct {
	NightRestrictions

	Room      string      `json:"room"`
	From      date        `json:"from"`
	To        date        `json:"to"`
	Available int         `json:"available"`
	Price     terms.Money `json:"price"`
	MinStay   int         `json:"min_stay"`
	Closed    bool        `json:"closed"`
}

type stateBookingJSON struct {
	partner.Shared

	ID       string `json:"id"`
	Ref      string `json:"ref,omitempty" doc:"The partner's own, if it made the booking."`
	Room     string `json:"room"`
	CheckIn  date   `json:"check_in"`
	CheckOut date   `json:"check_out"`
	Units    int    `json:"units"`
}

type stateJSON struct {
	Property string             `json:"property"`
	Timezone string             `json:"timezone"`
	Currency string             `json:"currency"`
	Version  int64              `json:"version"`
	Rooms    []roomJSON         `json:"rooms"`
	Nights   []runJSON          `json:"nights" doc:"As in an availability.changed webhook."`
	Bookings []stateBookingJSON `json:"bookings" doc:"The coming ones made here or by this partner."`
}

func stateOf(s app.State) stateJSON {
	return stateJSON{
		Property: s.Property.ID.String(), Timezone: s.Property.Timezone, Currency: s.Property.Currency, Version: s.Property.Version,
		Rooms: each(s.Rooms, roomOf),
		Nights: each(s.Runs, func(r channels.Run) runJSON {
			return runJSON{nightRestrictionsOf(r.Rate), r.Room.String(), dateOf(r.Dates.From), dateOf(r.Dates.To), r.Available, r.Price, r.MinStay, r.Closed}
		}),
		Bookings: each(s.Stays, func(b master.Stay) stateBookingJSON {
			return stateBookingJSON{s.Shared[b.ID], b.ID.String(), b.SellerRef, b.Room.String(), dateOf(b.Dates.From), dateOf(b.Dates.To), b.Units}
		}),
	}
}

func (s *server) pushRoutes() {
	action(s, operation{id: "get-state", route: "GET /v1/connections/{id}/state", summary: "Get the whole calendar, as this connection is offered it"},
		s.app.FullState, stateOf)
	action(s, operation{id: "resend", route: "POST /v1/connections/{id}/resend", summary: "End any pause, and push the whole calendar again"},
		s.app.Resend, connectionOf)
}

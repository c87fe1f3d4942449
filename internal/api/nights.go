package api

import (
	"context"
	"slices"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
)

type nightJSON struct {
	NightRestrictions

	Date      date        `json:"date"`
	Available int         `json:"available" doc:"Units that a direct guest could book now, so 0 inside the notice period. For a booking app, 0 while the night is unchecked or has no price."`
	Units     int         `json:"units"`
	Price     terms.Money `json:"price"`
	MinStay   int         `json:"min_stay" doc:"For a stay that begins on this night."`
	Closed    bool        `json:"closed"`
	TooSoon   bool        `json:"too_soon,omitempty" doc:"It is inside the notice period, which a host may waive."`
}

func nightOf(n master.NightState) nightJSON {
	return nightJSON{nightRestrictionsOf(n.Rate), dateOf(n.Night), n.Available, n.Units, n.Price, n.MinStay, n.Closed, n.TooSoon}
}

type nightsQuery struct {
	PathID[master.Room]

	From date `query:"from" required:"true"`
	To   date `query:"to" required:"true"`
}

// weekdays is in the order of [time.Weekday].
var weekdays = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// NightsChange gives some nights the same values.
type NightsChange struct {
	NightRestrictionsChange

	From     date         `json:"from"`
	To       date         `json:"to"`
	Weekdays []string     `json:"weekdays,omitempty" enum:"mon,tue,wed,thu,fri,sat,sun" doc:"Only nights that begin on these days."`
	Price    *terms.Money `json:"price,omitempty"`
	Closed   *bool        `json:"closed,omitempty"`
	MinStay  *int         `json:"min_stay,omitempty"`
}

func (c NightsChange) edit() master.NightsEdit {
	return master.NightsEdit{
		Dates: between(c.From, c.To), NightValues: master.NightValues{Price: c.Price, Closed: c.Closed, MinStay: c.MinStay, NightRestrictions: c.restrictions()},
		Weekdays: each(c.Weekdays, func(name string) time.Weekday { return time.Weekday(slices.Index(weekdays, name)) }),
	}
}

type nightPath struct {
	PathID[master.Room]

	Date date `path:"date"`
}

func (s *server) nightRoutes() {
	handle(s, operation{id: "list-nights", route: "GET /v1/rooms/{id}/nights", summary: "Get a room's nights", detail: "The whole range, unpaged."},
		func(ctx context.Context, who account.Token, in *nightsQuery) (list[nightJSON], error) {
			nights, err := s.app.Nights(ctx, who, in.id(), between(in.From, in.To))
			return list[nightJSON]{Items: each(nights, nightOf)}, err
		})
	handle(s, operation{id: "edit-nights", route: "PATCH /v1/rooms/{id}/nights", summary: "Price, close or restrict nights"},
		func(ctx context.Context, who account.Token, in *withBody[master.Room, NightsChange]) (list[nightJSON], error) {
			nights, err := s.app.EditNights(ctx, who, in.id(), in.Body.edit())
			return list[nightJSON]{Items: each(nights, nightOf)}, err
		})
	handle(s, operation{
		id: "edit-prices", route: "POST /v1/properties/{id}/prices", summary: "Price, close or restrict nights in several rooms",
		detail: "All or nothing. Send an Idempotency-Key with change_amount or change_percent, so that a retry does not apply it again.",
	}, s.editPrices)
	handle(s, operation{id: "explain-night", route: "GET /v1/rooms/{id}/nights/{date}", summary: "Say why a night is closed"},
		func(ctx context.Context, who account.Token, in *nightPath) (explanationJSON, error) {
			e, err := s.app.Explain(ctx, who, in.id(), in.Date.night())
			reasons := each(e.Reasons, func(r master.ClosureReason) reasonJSON { return s.reasonOf(r, in.Date) })
			return explanationJSON{nightOf(e.State), reasons, each(e.Shown, shownOf), each(e.History, lineOf)}, err
		})
}

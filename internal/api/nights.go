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
	Date      date        `json:"date"`
	Available int         `json:"available" doc:"Units that a direct guest could book now. For a booking app, 0 while the night is unchecked or has no price."`
	Units     int         `json:"units"`
	Price     terms.Money `json:"price"`
	MinStay   int         `json:"min_stay" doc:"For a stay that begins on this night."`
	Closed    bool        `json:"closed"`
}

func nightOf(n master.NightState) nightJSON {
	return nightJSON{dateOf(n.Night), n.Available, n.Units, n.Price, n.MinStay, n.Closed}
}

type nightsQuery struct {
	PathID[master.Room]

	From date `query:"from" required:"true"`
	To   date `query:"to" required:"true"`
}

// weekdays is in the order of [time.Weekday].
var weekdays = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

type nightsChange struct {
	From     date         `json:"from"`
	To       date         `json:"to"`
	Weekdays []string     `json:"weekdays,omitempty" enum:"mon,tue,wed,thu,fri,sat,sun" doc:"Only nights that begin on these days."`
	Price    *terms.Money `json:"price,omitempty"`
	Closed   *bool        `json:"closed,omitempty"`
	MinStay  *int         `json:"min_stay,omitempty"`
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
		func(ctx context.Context, who account.Token, in *withBody[master.Room, nightsChange]) (list[nightJSON], error) {
			b := in.Body
			nights, err := s.app.EditNights(ctx, who, in.id(), master.NightsEdit{
				Dates: between(b.From, b.To), NightValues: master.NightValues{Price: b.Price, Closed: b.Closed, MinStay: b.MinStay},
				Weekdays: each(b.Weekdays, func(name string) time.Weekday { return time.Weekday(slices.Index(weekdays, name)) }),
			})
			return list[nightJSON]{Items: each(nights, nightOf)}, err
		})
	handle(s, operation{id: "explain-night", route: "GET /v1/rooms/{id}/nights/{date}", summary: "Say why a night is closed"},
		func(ctx context.Context, who account.Token, in *nightPath) (explanationJSON, error) {
			e, err := s.app.Explain(ctx, who, in.id(), in.Date.night())
			reasons := each(e.Reasons, func(r master.ClosureReason) reasonJSON { return s.reasonOf(r, in.Date) })
			return explanationJSON{nightOf(e.State), reasons, each(e.Shown, shownOf), each(e.History, lineOf)}, err
		})
}

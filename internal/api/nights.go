package api

import (
	"context"
	"fmt"
	"slices"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/explain"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/ground"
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

type reasonJSON struct {
	Cause   master.ClosureCause `json:"cause" enum:"past,beyond_horizon,closed,stay,echo,set_aside,allotted"`
	Message string              `json:"message"`
	Room    string              `json:"room" doc:"Where the cause lies: this room, or one linked to it."`
	Stay    string              `json:"stay,omitempty"`
	// Connection is whose entry, echo or allotment it is.
	Connection string `json:"connection,omitempty"`
	Allotment  string `json:"allotment,omitempty"`
}

type shownJSON struct {
	Connection string      `json:"connection"`
	Rule       ground.Rule `json:"rule"`
	Message    string      `json:"message"`
}

func shownOf(s explain.Shown) shownJSON {
	return shownJSON{s.ID.String(), s.Rule, locale.Printer{Language: locale.English}.T("rule." + string(s.Rule))}
}

type explanationJSON struct {
	Night   nightJSON    `json:"night"`
	Reasons []reasonJSON `json:"reasons"`
	Shown   []shownJSON  `json:"shown,omitempty" doc:"The sites that show it closed, where that closes nothing else."`
	History []lineJSON   `json:"history" doc:"The latest changes to this night, newest first."`
}

func (s *server) reasonOf(r master.ClosureReason, n date) reasonJSON {
	out := reasonJSON{Cause: r.Cause, Room: r.Room.ID.String(), Stay: idText(r.Stay.ID), Connection: idText(r.Stay.Connection)}
	switch r.Cause {
	case master.CausePast:
		out.Message = "The night has passed."
	case master.CauseHorizon:
		out.Message = fmt.Sprintf("Nights are for sale only %d days ahead.", master.HorizonDays)
	case master.CauseClosed:
		out.Message = r.Room.Name + " is marked closed."
	case master.CauseEcho:
		out.Connection = r.Seller.ID.String()
		out.Message = s.siteName(r.Seller.Site) + " still shows a closure that we have withdrawn, and could have sold the night unseen. " +
			"It reopens when that goes, or when you release it."
	case master.CauseSetAside:
		out.Connection = r.Seller.ID.String()
		out.Message = "Units of " + r.Room.Name + " are set aside for " + s.siteName(r.Seller.Site) + "."
	case master.CauseAllotted:
		out.Connection, out.Allotment = sellerText(r.Seller), r.Allotment.ID.String()
		out.Message = s.allotmentWords(r.Allotment, r.Room.Name, n.night())
	case master.CauseStay:
		out.Message = s.stayWords(r.Stay, r.Room.Name, n)
	}
	return out
}

func (s *server) stayWords(stay master.Stay, room string, n date) string {
	what := map[master.Kind]string{master.Booking: "booked", master.Block: "blocked", master.Unknown: "booked or blocked"}[stay.Kind]
	where := "here"
	if stay.Source != master.Direct {
		where = "on " + s.siteName(stay.Source)
	}
	switch {
	case stay.State == master.Held:
		return room + " is held while a guest pays."
	case stay.Walked.Contains(n.night()):
		return fmt.Sprintf("The guest %s %s has been sent elsewhere, but that site still shows them in %s.", what, where, room)
	case !stay.Dates.Contains(n.night()):
		return fmt.Sprintf("%s was %s %s. The night has left that feed, and reopens once that is certain.", room, what, where)
	default:
		return fmt.Sprintf("%s is %s %s, from %s.", room, what, where, stay.Dates)
	}
}

func (s *server) siteName(id string) string {
	if site, known := s.app.Sites().Get(id); known && id != "other" {
		return site.Name
	}
	if id == "other" {
		return "another site"
	}
	return id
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

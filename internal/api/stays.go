package api

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/question"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/terms"
)

type guestJSON struct {
	Name  string `json:"name,omitempty"`
	Phone string `json:"phone,omitempty"`
	Party int    `json:"party,omitempty" doc:"How many people."`
	Email string `json:"email,omitempty"`
}

func (g *guestJSON) guest() master.Guest {
	if g == nil {
		return master.Guest{}
	}
	return master.Guest(*g)
}

func detailsOf(guest *guestJSON, note string) master.StayDetails {
	return master.StayDetails{Guest: guest.guest(), Note: note}
}

type stayJSON struct {
	StayGroup
	StayMoney
	Presence
	EarlyEnd

	ID          string          `json:"id"`
	Property    string          `json:"property"`
	Room        string          `json:"room"`
	Kind        master.Kind     `json:"kind" enum:"booking,block,unknown" doc:"Unknown is a site's entry that may or may not be a guest."`
	State       master.State    `json:"state" enum:"held,confirmed,cancelled,released,lapsed,displaced"`
	CheckIn     date            `json:"check_in"`
	CheckOut    date            `json:"check_out"`
	Closes      []rangeJSON     `json:"closes" doc:"The nights that it takes. For a site's entry they include those waiting to reopen, and leave out those that close only that site."`
	Walked      []rangeJSON     `json:"walked,omitempty" doc:"The nights on which the guest has been sent elsewhere."`
	Earlier     []legJSON       `json:"earlier_rooms,omitempty" doc:"Where the guest slept before being moved to room."`
	Units       int             `json:"units"`
	Total       *terms.Money    `json:"total,omitempty" doc:"Absent if nobody has told us."`
	Lines       []quoteLineJSON `json:"lines,omitempty" doc:"They add up to the total."`
	Expires     *time.Time      `json:"expires,omitempty" doc:"For a hold."`
	Guest       guestJSON       `json:"guest,omitzero"`
	PhoneEnding string          `json:"phone_ending,omitempty" doc:"The last digits of the guest's phone, where the site gives no more. Absent once guest.phone is known."`
	Note        string          `json:"note,omitempty"`
	Reference   string          `json:"reference,omitempty"`
	Source      string          `json:"source" doc:"The site that sold it, or direct if it was made here, by a person or a booking app."`
	App         string          `json:"app,omitempty" doc:"The booking app that made it."`
	Connection  string          `json:"connection,omitempty"`
	Code        string          `json:"code,omitempty" doc:"The site's reservation code."`
	Link        string          `json:"link,omitempty" doc:"The reservation's page on the site."`
	Summary     string          `json:"summary,omitempty" doc:"The site's own label."`
	MergedInto  string          `json:"merged_into,omitempty" doc:"The stay that stands for the same guest."`
	Created     time.Time       `json:"created"`
	Updated     time.Time       `json:"updated,omitzero" doc:"When it or its balance last changed. Only in a list with updated_since."`
	Unchecked   []string        `json:"unchecked,omitempty" doc:"When it has just taken nights, the sites that could not be read just before, or that show no guests that far ahead."`
	Warnings    []string        `json:"warnings,omitempty" doc:"When it has just taken nights, what an unchecked site or overriding an allotment risks, and each restriction that it breaks."`
}

type legJSON struct {
	Room string `json:"room"`
	From date   `json:"from"`
	To   date   `json:"to"`
}

func legOf(l master.Leg) legJSON {
	return legJSON{l.Room.String(), dateOf(l.Dates.From), dateOf(l.Dates.To)}
}

func stayOf(s master.Stay) stayJSON {
	out := stayJSON{
		ID: s.ID.String(), Property: s.Property.String(), Room: s.Room.String(), Kind: s.Kind, State: s.State,
		CheckIn: dateOf(s.Dates.From), CheckOut: dateOf(s.Dates.To), Closes: []rangeJSON{}, Walked: rangesOf(s.Walked), Units: s.Units, Guest: guestJSON(s.Guest),
		Note: s.Note, Reference: s.Reference, Source: s.Source, App: s.App, Connection: idText(s.Connection), Code: s.Code, Link: s.Link,
		Summary: s.Summary, MergedInto: idText(s.MergedInto), Created: s.Created, Earlier: each(s.EarlierLegs(), legOf), PhoneEnding: s.PhoneEnding(),
	}
	out.stay = s
	out.Presence = Presence{s.CheckedIn, s.CheckedOut, s.UnitNames}
	out.EarlyEnd = earlyEndOf(s.EarlyEnd)
	out.StayGroup = stayGroupOf(s)
	if s.Live() {
		out.Closes = rangesOf(s.Nights)
	}
	if s.Quote != nil {
		out.Total, out.Lines = new(s.Total()), quoteLinesOf(*s.Quote)
	}
	if s.State != master.Confirmed && s.State != master.Cancelled {
		out.Expires = s.Expires
	}
	return out
}

// StayQuery is the filters that stays and bookings share.
type StayQuery struct {
	Paging

	Property   string `query:"property"`
	Room       string `query:"room"`
	Connection string `query:"connection"`
	Group      string `query:"group"`
	Reference  string `query:"reference"`
	Q          string `query:"q" doc:"Part of the guest's name or phone, the code, the reference or the note."`
	From       date   `query:"from" doc:"With to: stays that have a night in the range."`
	To         date   `query:"to"`

	UpdatedSince string `query:"updated_since" format:"date-time" doc:"Stays that have changed at or after this time, the earliest change first, merged ones too. To miss nothing, pass the last updated that you were given."`
}

type staysQuery struct {
	StayQuery

	Kind   master.Kind `query:"kind" enum:"booking,block,unknown"`
	State  []string    `query:"state" enum:"held,confirmed,cancelled,released,lapsed,displaced" doc:"By default held and confirmed, or with updated_since all."`
	Merged bool        `query:"merged" doc:"Include the stays that another stands for."`
}

type bookingsQuery struct {
	StayQuery

	State []string `query:"state" enum:"confirmed,cancelled" default:"confirmed,cancelled"`
}

type stayChange struct {
	AmountsChange

	Waivers

	Room     *string    `json:"room,omitempty" doc:"Another room of the same property. Not for sellers."`
	CheckIn  *date      `json:"check_in,omitempty"`
	CheckOut *date      `json:"check_out,omitempty"`
	Units    *int       `json:"units,omitempty" minimum:"1" doc:"For all its nights, so not once one has been slept. The total follows."`
	Guest    *guestJSON `json:"guest,omitempty" doc:"Replaces all the guest's details."`
	Note     *string    `json:"note,omitempty"`
	Override bool       `json:"override_allotment,omitempty" doc:"Take allotted nights too, at the risk of a double sale. Not for sellers."`

	Total   *terms.Money `json:"total,omitempty" doc:"What was agreed with the guest, taxes included. Not for sellers."`
	Reprice bool         `json:"reprice,omitempty" doc:"Price the whole stay at today's prices and terms. For a site's stay, forget its total. Not for sellers."`
}

type stayUpdate struct {
	PathID[master.Stay]

	Preview bool `query:"preview" doc:"Answer as usual, but change nothing."`
	Body    stayChange
}

func (u stayUpdate) apply(e *app.StayEdit) {
	u.Body.apply(e)
	e.Preview = u.Preview
}

func (c stayChange) apply(e *app.StayEdit) {
	if c.Room != nil {
		e.Room = idOf[master.Room](*c.Room)
	}
	if c.CheckIn != nil {
		e.Dates.From = c.CheckIn.night()
	}
	if c.CheckOut != nil {
		e.Dates.To = c.CheckOut.night()
	}
	if c.Guest != nil {
		e.Guest = c.Guest.guest()
	}
	set(&e.Units, c.Units)
	set(&e.Note, c.Note)
	e.Price.AgreedTotal, e.Price.AtListPrice = c.Total, c.Reprice
	c.applyTo(&e.Amounts)
	e.PaidToApp = c.PaidToApp
	e.Waive, e.OverrideAllotment = c.waiver(), c.Override
}

type ruling struct {
	Verdict ground.Answer `json:"verdict" enum:"guest,block,echo,site_only,release,apart"`
	From    date          `json:"from,omitempty" doc:"With to: only these nights, which become a stay of their own."`
	To      date          `json:"to,omitempty"`
}

type merger struct {
	Stays []string   `json:"stays" minItems:"1"`
	Book  bool       `json:"book,omitempty" doc:"Make it a direct booking, which outlives the sites' entries."`
	Guest *guestJSON `json:"guest,omitempty"`
}

func (s *server) listStays(ctx context.Context, who account.Token, in *staysQuery) (list[stayJSON], error) {
	dates, err := optionalRange(in.From, in.To)
	if err != nil {
		return list[stayJSON]{}, err
	}
	f := master.StayFilter{
		Scope: master.Scope{Property: idOf[master.Property](in.Property)}, Room: idOf[master.Room](in.Room),
		Connection: idOf[master.Connection](in.Connection), Reference: in.Reference, Kind: in.Kind, Dates: dates, Merged: in.Merged, Text: in.Q,
		Group: idOf[master.Group](in.Group),
	}
	for _, state := range in.State {
		f.States = append(f.States, master.State(state))
	}
	if in.UpdatedSince != "" {
		return s.listUpdatedStays(ctx, who, in.StayQuery, f)
	}
	if f.States == nil {
		f.States = []master.State{master.Held, master.Confirmed}
	}
	return paged(in.Paging, func(p master.Page[master.Stay]) ([]master.Stay, error) { return s.app.Stays(ctx, who, f, p) },
		func(stay master.Stay) master.StayID { return stay.ID }, stayOf)
}

func (s *server) stayRoutes() {
	handle(s, operation{id: "list-stays", route: "GET /v1/stays", summary: "List holds, bookings and blocks, from every source"}, s.listStays)
	handle(s, operation{id: "list-bookings", route: "GET /v1/bookings", summary: "List bookings"},
		func(ctx context.Context, who account.Token, in *bookingsQuery) (list[stayJSON], error) {
			return s.listStays(ctx, who, &staysQuery{StayQuery: in.StayQuery, Kind: master.Booking, State: in.State})
		})
	for _, noun := range []string{"booking", "stay"} {
		path := "/v1/" + noun + "s/{id}"
		action(s, operation{id: "get-" + noun, route: "GET " + path, summary: "Get a " + noun}, s.app.Stay, stayOf)
		s.cancelRoutes(noun, path)
		handle(s, operation{
			id: "update-" + noun, route: "PATCH " + path, summary: "Change a " + noun + "'s dates, room, units, guest or total",
			detail: takenDetail + " Nights that it already had keep their price, whatever the room. A new party is priced on the terms that the stay was made on.",
		}, func(ctx context.Context, who account.Token, in *stayUpdate) (stayJSON, error) {
			stay, err := s.app.UpdateStay(ctx, who, in.id(), in.apply)
			return s.claimedOf(stay), err
		})
	}
	handle(s, operation{
		id: "rule-stay", route: "POST /v1/stays/{id}/ruling", summary: "Say what a site's entry really is",
		detail: "The verdict covers the nights that it names, and lapses when they leave the feed.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Stay, ruling]) (stayJSON, error) {
		nights, err := optionalRange(in.Body.From, in.Body.To)
		if err != nil {
			return stayJSON{}, err
		}
		stay, err := s.app.AnswerStay(ctx, who, in.id(), in.Body.Verdict, nights)
		return stayOf(stay), err
	})
	handle(s, operation{id: "merge-stays", route: "POST /v1/stays/merge", summary: "Say that overlapping stays are the same guest"},
		func(ctx context.Context, who account.Token, in *struct{ Body merger }) (stayJSON, error) {
			stay, err := s.app.Merge(ctx, who, idsOf[master.Stay](in.Body.Stays), question.SameGuest{Book: in.Body.Book, Guest: in.Body.Guest.guest()})
			return stayOf(stay), err
		})
	action(s, operation{id: "unmerge-stay", route: "POST /v1/stays/{id}/unmerge", summary: "Make merged stays separate again"}, s.app.Unmerge, stayOf)
}

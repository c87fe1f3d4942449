package api

import (
	"cmp"
	"context"

	"nightbook/internal/account"
	"nightbook/internal/report"
	"nightbook/master"
	"nightbook/master/terms"
)

// FiguresJSON is what a report says of the whole property, and of each room, site and night.
type FiguresJSON struct {
	NightsSold       int          `json:"nights_sold" doc:"Confirmed guests' nights, for each unit booked. A room that contains others counts once."`
	NightsPriced     int          `json:"nights_priced" doc:"Those of them whose amount is known."`
	Occupied         int          `json:"occupied" doc:"Room nights with a guest. A room that contains others counts as those inside it."`
	Capacity         int          `json:"capacity" doc:"Room nights that there were, blocked ones included."`
	Occupancy        float64      `json:"occupancy" doc:"occupied as a percentage of capacity."`
	Revenue          terms.Money  `json:"revenue" doc:"Of the priced nights in the range, before taxes and commission."`
	AveragePrice     *terms.Money `json:"average_price,omitempty" doc:"revenue over nights_priced."`
	CancellationFees terms.Money  `json:"cancellation_fees" doc:"Before taxes, from guests who were to arrive in the range and did not, and for its nights after an early departure."`
	Taxes            terms.Money  `json:"taxes" doc:"On the revenue and the fees."`
	Commission       terms.Money  `json:"commission"`
	Owed             terms.Money  `json:"owed" doc:"What the range's guests still owe, for the whole of their stays."`
	NightsPrepaid    int          `json:"nights_prepaid" doc:"Those of nights_sold whose guests have paid a booking app in full."`
}

func figuresOf(f report.Figures) FiguresJSON {
	return FiguresJSON{
		NightsSold: f.NightsSold, NightsPriced: f.NightsPriced, Occupied: f.Occupied, Capacity: f.Capacity, Occupancy: f.Occupancy(),
		Revenue: f.Revenue, AveragePrice: f.AveragePrice(), CancellationFees: f.CancellationFees, Taxes: f.Taxes, Commission: f.Commission, Owed: f.Owed,
		NightsPrepaid: f.NightsPrepaid,
	}
}

type roomFiguresJSON struct {
	FiguresJSON

	Room    string `json:"room"`
	Name    string `json:"name"`
	Deleted bool   `json:"deleted,omitempty"`
}

type siteFiguresJSON struct {
	FiguresJSON

	Site string `json:"site" doc:"direct, the site that sold the nights, or app: and the name of the booking app that did."`
	App  string `json:"app,omitempty" doc:"That name alone."`
}

type nightFiguresJSON struct {
	FiguresJSON

	Date date `json:"date"`
}

type debtJSON struct {
	Stay string      `json:"stay"`
	Owed terms.Money `json:"owed"`
}

type reportJSON struct {
	FiguresJSON

	From         date               `json:"from"`
	To           date               `json:"to"`
	Currency     string             `json:"currency"`
	Rooms        []roomFiguresJSON  `json:"by_room"`
	Sites        []siteFiguresJSON  `json:"by_site"`
	Nights       []nightFiguresJSON `json:"by_night" doc:"Without cancellation fees or what is owed."`
	Unpriced     []string           `json:"unpriced_stays" doc:"The stays whose amount is not known. Their nights are sold, but earn nothing here."`
	Unsure       []string           `json:"unsure_stays" doc:"Sites' entries that may be guests or blocks. One counts once it is ruled a guest, or has a name or an amount."`
	UnsureNights int                `json:"unsure_nights"`
	Debts        []debtJSON         `json:"debts"`
	Unrecorded   []string           `json:"unrecorded_stays" doc:"Stays with no payments that are left out of owed: a site may have taken the money, or the property recorded no payments then."`
}

func reportOf(r report.Report) reportJSON {
	id := func(s master.Stay) string { return s.ID.String() }
	return reportJSON{
		FiguresJSON: figuresOf(r.Figures), From: dateOf(r.Dates.From), To: dateOf(r.Dates.To), Currency: r.Property.Currency,
		Rooms: each(r.Rooms, func(room report.Room) roomFiguresJSON {
			return roomFiguresJSON{figuresOf(room.Figures), room.ID.String(), room.Name, room.Deleted}
		}),
		Sites: each(r.Sites, func(s report.Site) siteFiguresJSON {
			app, _ := master.AppOf(s.ID)
			return siteFiguresJSON{figuresOf(s.Figures), s.ID, app}
		}),
		Nights:   each(r.Nights, func(n report.Night) nightFiguresJSON { return nightFiguresJSON{figuresOf(n.Figures), dateOf(n.Date)} }),
		Unpriced: each(r.Unpriced, id), Unsure: each(r.Unsure, id), UnsureNights: r.UnsureNights, Unrecorded: each(r.Unrecorded, id),
		Debts: each(r.Debts, func(d report.Debt) debtJSON { return debtJSON{id(d.Stay), d.Owed} }),
	}
}

type reportQuery struct {
	PathID[master.Property]

	From date `query:"from" required:"true"`
	To   date `query:"to" required:"true" doc:"Not itself included. At most 731 nights after from."`
}

type newPastStay struct {
	CheckIn  date                 `json:"check_in" doc:"At most two years ago."`
	CheckOut date                 `json:"check_out" doc:"Today at the latest."`
	Units    *int                 `json:"units,omitempty" default:"1"`
	Site     string               `json:"site,omitempty" doc:"The site that sold it. By default, direct."`
	Total    *terms.Money         `json:"total,omitempty" doc:"What the guest was charged, taxes included. Leave it out if it is not known."`
	Method   master.PaymentMethod `json:"method,omitempty" enum:"upi,cash,card,bank,site" doc:"Records that the whole total was paid this way."`
	Code     string               `json:"code,omitempty" doc:"The site's reservation code, or your own reference."`
	Guest    *guestJSON           `json:"guest,omitempty"`
	Note     string               `json:"note,omitempty"`
}

func (s *server) reportRoutes() {
	handle(s, operation{
		id: "get-report", route: "GET /v1/properties/{id}/report", summary: "Add up a property's nights and money",
		detail: "A stay counts for its nights that are in the range. Holds, blocks and nights spent at another property do not count. Not for sellers.",
	}, func(ctx context.Context, who account.Token, in *reportQuery) (reportJSON, error) {
		r, err := s.app.Report(ctx, who, in.id(), between(in.From, in.To))
		return reportOf(r), err
	})
	handle(s, operation{
		id: "create-past-stay", route: "POST /v1/rooms/{id}/past-stays", summary: "Enter a stay that is over", creates: true,
		detail: "It sends no event and opens no case. A 409 lists the nights and the stays of the guests who had its beds.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Room, newPastStay]) (stayJSON, error) {
		b := in.Body
		stay, err := s.app.AddPastStay(ctx, who, master.PastStay{
			Room: in.id(), Dates: between(b.CheckIn, b.CheckOut), Units: *b.Units, Source: cmp.Or(b.Site, master.Direct),
			Total: b.Total, Method: b.Method, Code: b.Code, StayDetails: detailsOf(b.Guest, b.Note),
		})
		return stayOf(stay), err
	})
}

package api

import (
	"context"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
)

type quoteLineJSON struct {
	Kind    terms.LineKind `json:"kind" enum:"nights,extra_guests,discount,agreed,tax" doc:"Agreed is an agreed total, less its taxes."`
	Amount  terms.Money    `json:"amount" doc:"Negative for a discount."`
	Count   int            `json:"count,omitempty" doc:"Of nights, or of extra guests."`
	Percent terms.Percent  `json:"percent,omitempty" doc:"Of a discount or a tax."`
	Name    string         `json:"name,omitempty" doc:"Of a tax."`
	Taxable terms.Money    `json:"taxable,omitempty" doc:"What a tax is charged on."`
}

func quoteLinesOf(q terms.Quote) []quoteLineJSON {
	return each(q.Lines, func(l terms.Line) quoteLineJSON { return quoteLineJSON(l) })
}

type quoteJSON struct {
	Total    terms.Money     `json:"total"`
	Currency string          `json:"currency"`
	Lines    []quoteLineJSON `json:"lines" nullable:"false" doc:"They add up to the total."`
	Warnings []string        `json:"warnings,omitempty" doc:"As the booking would have."`
}

type quoteQuery struct {
	PathID[master.Room]

	CheckIn  date `query:"check_in" required:"true"`
	CheckOut date `query:"check_out" required:"true"`
	Guests   int  `query:"guests" minimum:"1" maximum:"500000" doc:"In all the units together. Without it, no extra guest is priced."`
	Units    int  `query:"units" default:"1"`

	IgnoreMinStay      bool `query:"ignore_min_stay" doc:"Not for sellers."`
	IgnoreRestrictions bool `query:"ignore_restrictions" doc:"Not for sellers."`
}

func (s *server) quoteRoutes() {
	handle(s, operation{
		id: "get-quote", route: "GET /v1/rooms/{id}/quote", summary: "Price a stay",
		detail: "It is refused as a hold would be, going by the sites' last polls, and takes nothing. Only a hold fixes the total.",
	}, func(ctx context.Context, who account.Token, in *quoteQuery) (quoteJSON, error) {
		quoted, err := s.app.Quote(ctx, who, master.Claim{
			Room: in.id(), Dates: between(in.CheckIn, in.CheckOut), Units: in.Units, StayDetails: master.StayDetails{Guest: master.Guest{Party: in.Guests}},
			Waive: Waivers{in.IgnoreMinStay, in.IgnoreRestrictions}.waiver(),
		})
		warnings := append(waiverWarnings(quoted.Waived), s.uncheckedWarnings(quoted.Unchecked)...)
		return quoteJSON{quoted.Total, quoted.Currency, quoteLinesOf(quoted.Quote), warnings}, err
	})
}

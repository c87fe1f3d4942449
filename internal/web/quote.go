package web

import (
	"errors"
	"strconv"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// quotedField holds the total that a form last showed, in minor units.
const quotedField = "quoted"

// pricing reads the total that was agreed and the one that was shown, in the currency of the page's property.
func (v *visit) pricing() master.Pricing {
	p := master.Pricing{AgreedTotal: ifTyped(v, "total", v.money("total", v.here.Currency))}
	if !v.typed.Has(quotedField) {
		return p
	}
	shown, err := strconv.ParseInt(v.text(quotedField), 10, 64)
	if err != nil {
		shown = -1 // The form could show no total, so any is news.
	}
	p.ShownTotal = new(terms.Money(shown))
	return p
}

// showChangedTotal draws a form again if it would have cost another total than it showed.
func (v *visit) showChangedTotal(err error) error {
	changed, ok := errors.AsType[*master.TotalChangedError](err)
	if !ok {
		return err
	}
	v.newQuote, v.newBreaches = &changed.Quote, changed.Waived
	return v.mistake("", v.T("quote.changed", "Total", v.Money(changed.Quote.Total, v.here.Currency)))
}

// listQuote returns what a stay would cost today, or nil if it is no stay that could be priced.
func (s *server) listQuote(v *visit, stay master.Stay) (*terms.Quote, error) {
	quote, err := s.app.ListQuote(v.ctx, v.who, stay)
	if refusal.CodeOf(err) != "" {
		return nil, nil
	}
	return &quote, err
}

// bookingQuote prices what the booking form holds. It asks only what the nights cost and
// not whether they can be had, so that there is a total beside any waiver.
func (s *server) bookingQuote(v *visit, form claimView) (*terms.Quote, error) {
	typed := *v // Its mistakes are for the form's action to report.
	typed.problems = nil
	stay := master.Stay{Property: form.Property.ID, Room: form.Room, Dates: form.Dates, Units: typed.units()}
	stay.Guest.Party = typed.number("guest.party")
	if v.typed.Has("check_in") && v.typed.Has("check_out") {
		stay.Dates = typed.stayDates()
	}
	agreed := typed.pricing().AgreedTotal
	if len(typed.problems) > 0 {
		return nil, nil
	}
	quote, err := s.listQuote(v, stay)
	if quote == nil || err != nil || agreed == nil || *agreed < 0 {
		return quote, err
	}
	return new(quote.Tariff.Agreed(*agreed, stay.Dates.Len(), stay.Party())), nil
}

// describeRepricing writes as money the amounts of a line of history, which are in minor units.
func (v *visit) describeRepricing(detail refusal.Message) string {
	if v.here == nil {
		return v.T("history.changed")
	}
	var pairs []any
	for name, arg := range detail.Args {
		minor, _ := strconv.ParseInt(joined(arg), 10, 64)
		pairs = append(pairs, name, v.Money(terms.Money(minor), v.here.Currency))
	}
	return v.T(detail.Key, pairs...)
}

package master

import (
	"cmp"
	"slices"

	"nightbook/master/terms"
)

// Charge is what one room's guest should pay of a [Balance], however many merged stays stand for them.
type Charge struct {
	Stay Stay // The one that stands for them.
	// Quote is what is due, with its taxes. It is nil if nobody has told us.
	Quote *terms.Quote
	// Whole is the price of all the stay's nights. Quote is less if it is a fee, or if some were refunded.
	Whole *terms.Quote
	// Fee says that it is owed for not staying.
	Fee        bool
	Commission terms.Money // What its site keeps, as far as we know.

	merged []Stay
}

// Charges divides what is due among the rooms, oldest first.
func (b Balance) Charges() (charges []Charge) {
	for _, merged := range linked(b.Stays, func(s Stay) []StayID { return []StayID{s.MergedInto} }) {
		charges = append(charges, b.chargeFor(merged))
	}
	return charges
}

// ChargeOf returns the charge that covers one of the balance's stays.
func (b Balance) ChargeOf(id StayID) Charge {
	for _, c := range b.Charges() {
		if slices.ContainsFunc(c.merged, func(s Stay) bool { return s.ID == id }) {
			return c
		}
	}
	return Charge{}
}

func (b Balance) chargeFor(merged []Stay) Charge {
	due, toSite := b.dueFrom(merged)
	stays := standingFor(merged)
	c := Charge{merged: merged}
	c.Fee = len(stays) == 0 || slices.ContainsFunc(stays, func(s Stay) bool { return s.NoShow || s.CancellationFee != nil && !toSite })
	if len(stays) == 0 {
		stays = merged
	}
	c.Stay = stays[max(0, slices.IndexFunc(stays, func(s Stay) bool { return s.MergedInto.IsZero() }))]
	if i := slices.IndexFunc(stays, func(s Stay) bool { return s.Commission != nil }); i >= 0 {
		c.Commission = *stays[i].Commission
	}
	priced := func(s Stay) bool { return s.Gross() != nil && (!toSite || s.PaidToSite()) }
	if i := slices.IndexFunc(stays, priced); i >= 0 {
		c.Whole = cmp.Or(stays[i].Quote, new(terms.Tariff{}.Agreed(*stays[i].Gross(), stays[i].Dates.Len(), stays[i].Party())))
	}
	switch {
	case due == nil:
	case c.Whole != nil && c.Whole.Total == *due && !c.Fee:
		c.Quote = c.Whole
	default:
		c.Quote = new(cmp.Or(c.Whole, &terms.Quote{}).Part(*due))
	}
	return c
}

// AsOneStay returns the stay that stands for one of the balance's guests, with the amounts of all that are
// merged with it, and the payments on them. Alone, such a stay would owe what they do together.
func (b Balance) AsOneStay(id StayID) (Stay, []Payment) {
	c := b.ChargeOf(id)
	one, stays := c.Stay, standingFor(c.merged)
	if len(stays) == 0 {
		stays = c.merged
	}
	priced, _ := firstStay(stays, func(s Stay) bool { return s.Quote != nil })
	seller, paidOut := firstStay(stays, Stay.PaidToSite)
	if paidOut {
		priced = seller
	} else {
		seller, _ = firstStay(stays, func(s Stay) bool { return s.Payout != nil || s.Commission != nil })
	}
	one.Quote, one.Payout, one.Commission = priced.Quote, seller.Payout, seller.Commission
	if seller.Source != "" && one.Source == Direct { // Only a site's stay has a payout.
		one.Source, one.Code = seller.Source, seller.Code
	}
	if agreed, ok := firstStay(stays, func(s Stay) bool { return len(s.CancellationTerms) > 0 }); ok {
		one.CancellationTerms = agreed.CancellationTerms
	}
	switch _, charged := firstStay(stays, func(s Stay) bool { return s.CancellationFee != nil }); {
	case c.Fee && charged:
		one.CancellationFee = &c.Quote.Total
	case !c.Fee && c.Quote != c.Whole: // Some nights were refunded, or are paid for under another stay.
		one.Quote = c.Quote
	}
	return one, paymentsOn(c.merged, b.Payments)
}

package terms

import (
	"math"
	"slices"
)

// Agreed returns the quote for a total that has been agreed as a whole, taxes included.
func (t Tariff) Agreed(total Money, nights int, party Party) Quote {
	taxes := t.taxesWithin(total, nights*party.Units)
	net := withoutTaxes(total, taxes)
	q := Quote{Party: party, Tariff: t, Lines: []Line{{Kind: AgreedLine, Count: nights}}}
	for _, tax := range taxes {
		q.addTax(tax, net)
	}
	net = total - q.Total // The taxes have been rounded.
	q.Total, q.Lines[0].Amount = total, net
	for i := range q.Lines[1:] {
		q.Lines[1+i].Taxable = net
	}
	q.Prices = (net / Money(party.Units)).Spread(make([]Money, nights))
	return q
}

// IsAgreed reports whether the total was agreed, and not worked out from the nights' prices.
func (q Quote) IsAgreed() bool { return q.Lines[0].Kind == AgreedLine }

// taxesWithin returns the taxes that a total for that many nights of one unit includes: those of the
// lowest slab that its price fits. A total that falls between two slabs pays the upper one's.
func (t Tariff) taxesWithin(total Money, unitNights int) []Tax {
	var bounds []Money
	for _, tax := range t.Taxes {
		bounds = append(bounds, tax.Above, tax.UpTo)
	}
	slices.Sort(bounds)
	for _, bound := range bounds {
		if taxes := t.taxesAt(bound); bound > 0 && withoutTaxes(total, taxes) <= bound*Money(unitNights) {
			return taxes
		}
	}
	return t.taxesAt(math.MaxInt64)
}

func (t Tariff) taxesAt(price Money) []Tax {
	return slices.DeleteFunc(slices.Clone(t.Taxes), func(tax Tax) bool { return !tax.appliesTo(price, 1) })
}

func withoutTaxes(total Money, taxes []Tax) Money {
	withTaxes := int64(whole)
	for _, tax := range taxes {
		withTaxes += tax.Percent.hundredths()
	}
	return total.Share(whole, withTaxes)
}

package terms

import (
	"math"
	"slices"
)

// Agreed returns the quote for a total that has been agreed as a whole, taxes included.
func (t Tariff) Agreed(total Money, nights int, party Party) Quote {
	return t.agreed(total, make([]Money, nights), party)
}

// agreed divides the total among the nights by their weights.
func (t Tariff) agreed(total Money, weights []Money, party Party) Quote {
	taxes := t.taxesWithin(total, len(weights)*party.Units)
	taxable, net := withoutTaxes(total, taxes), total
	var lines []Line
	for _, tax := range taxes {
		if line := tax.on(taxable); taxable > 0 {
			line.Amount = min(line.Amount, net) // Each has been rounded, perhaps up.
			lines, net = append(lines, line), net-line.Amount
		}
	}
	for i := range lines {
		lines[i].Taxable = net
	}
	return Quote{
		Party: party, Tariff: t, Total: total, Prices: (net / Money(party.Units)).Spread(weights),
		Lines: slices.Insert(lines, 0, Line{Kind: AgreedLine, Count: len(weights), Amount: net}),
	}
}

// WithTaxLines returns an agreed quote with the taxes that were worked out elsewhere in place of its own.
func (q Quote) WithTaxLines(taxes []Line) Quote {
	q.Lines = append([]Line{q.Lines[0]}, taxes...)
	q.Lines[0].Amount = q.Net()
	q.Prices = (q.Net() / Money(q.Units)).Spread(q.Prices)
	return q
}

// IsAgreed reports whether the total was agreed, and not worked out from the nights' prices.
func (q Quote) IsAgreed() bool { return len(q.Lines) > 0 && q.Lines[0].Kind == AgreedLine }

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

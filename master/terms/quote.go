// Package terms decides on what terms nights are sold: which restrictions bar a stay,
// and what it costs. It is pure, and touches no database, network or clock.
package terms

import "nightbook/master/night"

// Rate is what one night of a room costs and demands.
type Rate struct {
	Price Money // Zero if nobody has set one.
	// MinStay and MaxStay are for a stay that begins on the night. A MaxStay of zero is no limit.
	MinStay, MaxStay int
	// No stay may begin, or end, on the night's date.
	ClosedToArrival, ClosedToDeparture bool
}

// Rates are those of one room, by night.
type Rates map[night.Night]Rate

// Prices returns the price of one unit for each of the nights, in order.
func (r Rates) Prices(dates night.Range) []Money {
	prices := make([]Money, 0, dates.Len())
	for n := range dates.All() {
		prices = append(prices, r[n].Price)
	}
	return prices
}

// Party is how many units of a room are wanted, and for how many people in all.
type Party struct {
	Units  int `json:"units"`
	Guests int `json:"guests,omitempty"` // Zero if nobody has said.
}

// LineKind says what a line of a quote is for.
type LineKind string

// The kinds of line.
const (
	NightsLine      LineKind = "nights"
	ExtraGuestsLine LineKind = "extra_guests"
	DiscountLine    LineKind = "discount" // Its amount is negative.
	AgreedLine      LineKind = "agreed"   // What is left of an agreed total after its taxes.
	TaxLine         LineKind = "tax"
)

// Line is one part of a total.
type Line struct {
	Kind    LineKind `json:"kind"`
	Amount  Money    `json:"amount"`
	Count   int      `json:"count,omitempty"`   // Of nights, or of extra guests.
	Percent Percent  `json:"percent,omitempty"` // Of a discount or a tax.
	Name    string   `json:"name,omitempty"`    // Of a tax.
	Taxable Money    `json:"taxable,omitempty"` // What a tax is charged on.
}

// Quote is the price of a stay: lines that add up to the total, and all that they were
// worked out from. A stay stores it as JSON, so renaming a field takes a migration.
type Quote struct {
	Party

	Total  Money   `json:"total"`
	Lines  []Line  `json:"lines"`
	Prices []Money `json:"prices"` // Of one unit, for each night in order.
	Tariff Tariff  `json:"tariff,omitzero"`
}

// Quote prices a stay whose nights have those prices for one unit.
func (t Tariff) Quote(prices []Money, party Party) Quote {
	q := Quote{Party: party, Prices: prices, Tariff: t}
	q.add(Line{Kind: NightsLine, Count: len(prices), Amount: Sum(prices) * Money(party.Units)})
	if charge := t.ExtraGuestCharge(party); charge > 0 {
		q.add(Line{Kind: ExtraGuestsLine, Count: t.extraGuests(party), Amount: charge * Money(len(prices))})
	}
	discount := t.bestDiscount(len(prices))
	if discount > 0 {
		q.add(Line{Kind: DiscountLine, Percent: discount, Amount: -discount.Of(q.Total)})
	}
	if len(t.Taxes) > 0 {
		q.addTaxes(discount)
	}
	return q
}

// addTaxes picks each night's taxes by that night's own charge, so that equal nights
// are taxed alike however the discount's rounding falls among them.
func (q *Quote) addTaxes(discount Percent) {
	charges := q.charges()
	nets := q.Total.Spread(charges)
	taxable := make([]Money, len(q.Tariff.Taxes))
	for i, charge := range charges {
		charge -= discount.Of(charge)
		for j, tax := range q.Tariff.Taxes {
			if tax.appliesTo(charge, q.Units) {
				taxable[j] += nets[i]
			}
		}
	}
	for j, tax := range q.Tariff.Taxes {
		if taxable[j] > 0 {
			q.add(tax.on(taxable[j]))
		}
	}
}

// charges returns what each night costs the whole party, before any discount or tax.
func (q Quote) charges() []Money {
	var extra Money
	if !q.IsAgreed() {
		extra = q.Tariff.ExtraGuestCharge(q.Party)
	}
	charges := make([]Money, len(q.Prices))
	for i, price := range q.Prices {
		charges[i] = price*Money(q.Units) + extra
	}
	return charges
}

func (q *Quote) add(line Line) {
	q.Lines = append(q.Lines, line)
	q.Total += line.Amount
}

func (t Tax) on(taxable Money) Line {
	return Line{Kind: TaxLine, Name: t.Name, Percent: t.Percent, Taxable: taxable, Amount: t.Percent.Of(taxable)}
}

// Tax returns the part of the total that is taxes.
func (q Quote) Tax() Money {
	var tax Money
	for _, line := range q.Lines {
		if line.Kind == TaxLine {
			tax += line.Amount
		}
	}
	return tax
}

// Net returns the total before taxes.
func (q Quote) Net() Money { return q.Total - q.Tax() }

// NetByNight divides [Quote.Net] among a stay's nights by what each cost. It divides evenly
// if the stay no longer has the number that was priced, as when a site has changed its dates.
func (q Quote) NetByNight(nights int) []Money { return q.Net().Spread(q.weights(nights)) }

// TotalByNight is [Quote.NetByNight] for the total.
func (q Quote) TotalByNight(nights int) []Money { return q.Total.Spread(q.weights(nights)) }

func (q Quote) weights(nights int) []Money {
	if nights != len(q.Prices) {
		return make([]Money, nights)
	}
	return q.charges()
}

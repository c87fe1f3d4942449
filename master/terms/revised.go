package terms

import (
	"slices"

	"nightbook/master/night"
)

// Revised returns the quote, on the same tariff, for a stay whose dates or party have changed.
// The nights that it had keep their price. Listed has a price for each night of now, and is
// read for those that it gains.
//
// An agreed total covers any number of guests. Each night and unit keeps its share of it, and
// the nights gained add their list price. Once no night of it is left, neither is the agreement.
func (q Quote) Revised(was, now night.Range, listed []Money, party Party) Quote {
	kept := was.Intersect(now)
	switch {
	case kept.Empty():
		return q.Tariff.Quote(listed, party)
	case q.IsAgreed():
		return q.revisedAgreed(was, now, listed, party)
	}
	had, prices := q.Prices, slices.Clone(listed)
	if len(had) != was.Len() {
		had = Sum(had).Spread(make([]Money, was.Len()))
	}
	for n := range kept.All() {
		prices[n.Sub(now.From)] = had[n.Sub(was.From)]
	}
	return q.Tariff.Quote(prices, party)
}

func (q Quote) revisedAgreed(was, now night.Range, listed []Money, party Party) Quote {
	if was == now && party.Units == q.Units {
		q.Party = party
		return q
	}
	shares, amounts := q.TotalByNight(was.Len()), make([]Money, now.Len())
	for i := range amounts {
		if n := now.From.Add(i); was.Contains(n) {
			amounts[i] = shares[n.Sub(was.From)].Share(int64(party.Units), int64(q.Units))
		} else {
			amounts[i] = q.Tariff.Quote(listed[i:i+1], party).Total
		}
	}
	return q.Tariff.agreed(Sum(amounts), amounts, party)
}

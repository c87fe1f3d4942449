// Package terms decides on what terms nights are sold: which restrictions bar a stay,
// and what it costs. It is pure, and touches no database, network or clock.
package terms

import "nightbook/master/night"

// Money is an amount in the minor unit of the property's currency.
type Money int64

// Rate is what one night of a room costs and demands.
type Rate struct {
	Price   Money // Zero if nobody has set one.
	MinStay int   // For a stay that begins on the night.
}

// Rates are those of one room, by night.
type Rates map[night.Night]Rate

// Quote is the price of one unit for each night of a stay, in order.
type Quote []Money

// Quote prices a stay on those dates.
func (r Rates) Quote(dates night.Range) Quote {
	quote := make(Quote, 0, dates.Len())
	for n := range dates.All() {
		quote = append(quote, r[n].Price)
	}
	return quote
}

// Agreed returns the quote for a stay whose price for one unit has been agreed as a whole.
// The first night takes what does not divide.
func Agreed(amount Money, dates night.Range) Quote {
	quote, nights := make(Quote, dates.Len()), Money(dates.Len())
	for i := range quote {
		quote[i] = amount / nights
	}
	quote[0] += amount % nights
	return quote
}

// Total returns the price of that many units for the whole stay.
func (q Quote) Total(units int) Money {
	var total Money
	for _, price := range q {
		total += price * Money(units)
	}
	return total
}

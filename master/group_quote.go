package master

import (
	"context"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// LegQuote is what one of a group's stays would cost.
type LegQuote struct {
	Leg
	terms.Quote
}

// QuoteGroup returns what each of a claim's stays would cost at the present prices, whether or not the nights could be had.
func QuoteGroup(ctx context.Context, q Querier, property PropertyID, g GroupClaim) ([]LegQuote, error) {
	if g.Dates.Empty() || g.Dates.Len() > HorizonDays {
		return nil, refusal.BadField("check_out", "search.wrong_length", "Most", HorizonDays)
	}
	v, err := ReadView(ctx, q, property, everyRoom, night.SetOf(g.Dates))
	if err != nil {
		return nil, err
	}
	if err := v.snapshot.rooms.checkGroup(g); err != nil {
		return nil, err
	}
	return v.snapshot.quoteGroup(g, v.Property.PropertyTariff), nil
}

func (s *snapshot) quoteGroup(g GroupClaim, house PropertyTariff) (quotes []LegQuote) {
	for i, guests := range s.divideParty(g, house) {
		r := g.Rooms[i]
		for _, leg := range r.Legs(g.Dates) {
			quotes = append(quotes, LegQuote{leg, s.quoteLeg(leg, g.Dates, terms.Party{Units: r.Units, Guests: guests}, house)})
		}
	}
	return quotes
}

// quoteLeg prices one part of a guest's whole dates.
func (s *snapshot) quoteLeg(leg Leg, whole night.Range, party terms.Party, house PropertyTariff) terms.Quote {
	var prices []terms.Money
	for n := range leg.Dates.All() {
		prices = append(prices, s.rows[roomNight{leg.Room, n}].Price)
	}
	return house.Tariff(s.rooms[leg.Room]).Beside(whole.Len()-leg.Dates.Len()).Quote(prices, party)
}

// divideParty returns how many of the party go in each of the claim's rooms.
func (s *snapshot) divideParty(g GroupClaim, house PropertyTariff) []int {
	lodgings := make([]terms.Lodging, len(g.Rooms))
	for i, r := range g.Rooms {
		legs, sleeps := r.Legs(g.Dates), maxSleeps
		for _, leg := range legs {
			sleeps = min(sleeps, s.rooms[leg.Room].Sleeps)
		}
		lodgings[i] = terms.Lodging{Sleeps: sleeps * r.Units, Cost: func(guests int) (total terms.Money) {
			for _, leg := range legs {
				total += s.quoteLeg(leg, g.Dates, terms.Party{Units: r.Units, Guests: guests}, house).Total
			}
			return total
		}}
	}
	shares, _ := terms.Divide(g.Guest.Party, lodgings)
	return shares
}

// TotalOf adds up some quotes.
func TotalOf(quotes []LegQuote) (total terms.Money) {
	for _, q := range quotes {
		total += q.Total
	}
	return total
}

package bill

import (
	"cmp"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// addItems adds a stay's charge at that price, with its taxes.
func (c *Content) addItems(charge master.Charge, q terms.Quote, names map[master.RoomID]string) {
	s := charge.Stay
	item := Item{Fee: charge.Fee, Dates: s.Dates, Units: s.Units, Amount: q.Net(), Total: q.Total}
	for _, leg := range append(s.EarlierLegs(), master.Leg{Room: s.Room}) {
		if !slices.Contains(item.Rooms, leg.Room) {
			item.Rooms, item.RoomNames = append(item.Rooms, leg.Room), append(item.RoomNames, names[leg.Room])
		}
	}
	for _, line := range q.Lines {
		if line.Kind == terms.TaxLine {
			c.addTax(line)
		} else {
			item.Lines = append(item.Lines, line)
		}
	}
	if len(item.Lines) == 1 || s.LeftOn != 0 {
		item.Lines = nil
	}
	c.Total += q.Total
	if charge.Fee {
		c.Items = append(c.Items, item)
		return
	}
	for _, part := range item.cutAtDeparture(charge) {
		part.Refunded = s.Refunded.Within(part.Dates)
		if part.Total != 0 || part.Nights() > 0 && !part.Fee {
			c.Items = append(c.Items, part)
		}
	}
}

// cutAtDeparture divides a stay's item into its accommodation, and what is charged for nights after the guest left.
func (i Item) cutAtDeparture(charge master.Charge) []Item {
	s, stayed := charge.Stay, charge.Stay.StayedDates()
	i.Dates = stayed
	if s.NightsCharged() == stayed.Len() {
		return []Item{i}
	}
	weights := cmp.Or(charge.Whole, charge.Quote).NetByNight(s.Dates.Len())
	for n := range s.Refunded.Within(s.Dates).All() {
		weights[n.Sub(s.Dates.From)] = 0
	}
	rest := i
	rest.Fee, rest.LeftEarly, rest.Dates = true, true, night.Range{From: stayed.To, To: s.Dates.To}
	rest.Amount, rest.Total = terms.Sum(i.Amount.Spread(weights)[stayed.Len():]), terms.Sum(i.Total.Spread(weights)[stayed.Len():])
	i.Amount, i.Total = i.Amount-rest.Amount, i.Total-rest.Total
	return []Item{i, rest}
}

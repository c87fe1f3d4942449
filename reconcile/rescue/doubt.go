package rescue

import (
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// A slipped zero is a factor of ten. Two prices for one guest's nights seldom differ by half of that.
const farApart = 5

// yardstick is what amounts about a party are judged by: its stay's price, or failing that its room's.
func (p Party) yardstick() terms.Money {
	if price := p.price(); price != nil && *price > 0 {
		return *price
	}
	nights := min(p.Dates.Len(), master.HorizonDays)
	return p.Booked.Price * terms.Money(nights*p.Units)
}

// doubtBill questions a bill that is more than the whole stay's price. A dearer bed may cost twice that extra.
func (p Party) doubtBill(kind Cost, amount terms.Money) error {
	price := p.yardstick()
	most := price
	if kind == PriceDifference {
		most *= 2
	}
	if price > 0 && amount > most {
		return refusal.New(refusal.OutOfLine, "ledger.too_high", "Price", price).At("amount")
	}
	return nil
}

// doubtPrice questions a price that is far from another for the same nights, if there is one.
func doubtPrice(field string, amount, other terms.Money) error {
	switch {
	case other == 0:
		return nil
	case amount > other*farApart:
		return refusal.New(refusal.OutOfLine, "ledger.too_high", "Price", other).At(field)
	case amount*farApart < other:
		return refusal.New(refusal.OutOfLine, "ledger.too_low", "Price", other).At(field)
	}
	return nil
}

package rescue

import (
	"context"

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
	return p.listPrice()
}

func (p Party) listPrice() terms.Money {
	return p.Booked.Price * terms.Money(min(p.Dates.Len(), master.HorizonDays)*p.Units)
}

// doubtBill questions a bill that is far above the whole stay's price. A taxi can well cost more than
// a night's stay, so only a refund of a known total is held closer.
func (p Party) doubtBill(kind Cost, amount terms.Money) error {
	price, times := max(p.yardstick(), p.listPrice()), terms.Money(farApart)
	if kind == Refund && p.Gross() != nil {
		price, times = max(p.yardstick(), *p.Gross()), 2
	}
	if price > 0 && amount > price*times {
		return refusal.New(refusal.OutOfLine, "ledger.too_high", "Price", price).At("amount")
	}
	return nil
}

// doubtTyped holds a person's taxi or goodwill closer than [Party.doubtBill] does, since ten times either is seldom far above a stay.
func (p Party) doubtTyped(b Bill) error {
	small := b.Kind == Transport || b.Kind == Goodwill
	if price := p.yardstick(); small && b.Typed && !b.Confirmed && price > 0 && b.Amount > price/2 {
		return refusal.New(refusal.OutOfLine, "ledger.over_half").At("amount")
	}
	return nil
}

// doubtAmount is [Party.doubtBill], and also questions refunds that together exceed what the guest is known to have paid.
func (w *Work) doubtAmount(ctx context.Context, p Party, kind Cost, amount terms.Money, confirmed bool) error {
	if confirmed {
		return nil
	}
	if kind != Refund {
		return p.doubtBill(kind, amount)
	}
	money, err := readGuestMoney(ctx, w.tx, p.ID, w.Case.Opened)
	if err != nil {
		return err
	}
	paid, known := money.paid()
	if p.PaidAsTold != nil {
		paid = max(paid, *p.PaidAsTold)
	}
	if known && money.refunded+amount > paid {
		return refusal.New(refusal.OutOfLine, "ledger.above_paid", "Paid", paid, "Refunded", money.refunded).At("amount")
	}
	return p.doubtBill(kind, amount)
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

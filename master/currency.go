package master

import (
	"context"
	"math"
	"slices"

	"github.com/bojanz/currency"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// restatePrices keeps the rooms' prices as they are written when the currency is
// corrected, so that ₹2,500 is ¥2,500. It is refused once any money has been agreed.
func (e *Editor) restatePrices(ctx context.Context, to string) error {
	oldUnit, newUnit := majorUnit(e.property.Currency), majorUnit(to)
	var agreed, unfit bool
	err := e.tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM stays WHERE property_id = $1 AND (quote IS NOT NULL OR greatest(payout, commission, cancellation_fee) > 0))
				OR EXISTS (SELECT FROM payments WHERE property_id = $1),
			EXISTS (
				SELECT FROM (SELECT price FROM rooms WHERE id = ANY($2) UNION SELECT price FROM nights WHERE room_id = ANY($2) AND night >= $6) p
				WHERE price * $4 % $3 <> 0 OR price * $4 / $3 > $5)`,
		e.property.ID, e.rooms.ids(), oldUnit, newUnit, maxPrice, e.tonight()).Scan(&agreed, &unfit)
	switch {
	case err != nil:
		return err
	case agreed:
		return refusal.BadField("currency", "currency.stays_priced", "Currency", e.property.Currency)
	case unfit:
		return refusal.BadField("currency", "currency.prices_need_rounding", "Currency", to)
	}
	e.queue(`UPDATE rooms SET price = price * $3 / $2 WHERE property_id = $1`, e.property.ID, oldUnit, newUnit)
	e.queue(`UPDATE nights SET price = price * $3 / $2, rate_version = $4 WHERE room_id = ANY($1)`, e.rooms.ids(), oldUnit, newUnit, e.property.Version)
	e.queue(`DELETE FROM past_prices WHERE room_id = ANY($1)`, e.rooms.ids()) // Nobody has checked that they can be restated.
	for id, room := range e.rooms {
		room.Price = room.Price * newUnit / oldUnit
		e.rooms[id] = room
	}
	return nil
}

// restateTariffs does the same for the prices of extra guests, and for the bounds of the taxes unless d has new ones.
func (e *Editor) restateTariffs(d *PropertyDetails) error {
	oldUnit, newUnit := majorUnit(e.property.Currency), majorUnit(d.Currency)
	fit := true
	restate := func(amount *terms.Money, most terms.Money) {
		fit = fit && *amount*newUnit%oldUnit == 0 && *amount*newUnit/oldUnit <= most
		*amount = *amount * newUnit / oldUnit
	}
	if slices.Equal(d.Taxes, e.property.Taxes) {
		d.Taxes = slices.Clone(d.Taxes)
		for i := range d.Taxes {
			restate(&d.Taxes[i].Above, maxPrice)
			restate(&d.Taxes[i].UpTo, maxPrice)
		}
	}
	for id, room := range e.rooms {
		restate(&room.ExtraGuestPrice, maxExtraGuestPrice)
		e.rooms[id] = room
	}
	if !fit {
		return refusal.BadField("currency", "currency.prices_need_rounding", "Currency", d.Currency)
	}
	e.queue(`UPDATE rooms SET extra_guest_price = extra_guest_price * $3 / $2 WHERE property_id = $1`, e.property.ID, oldUnit, newUnit)
	return nil
}

// majorUnit returns one rupee, or its like, in the currency's minor unit.
func majorUnit(code string) terms.Money {
	digits, _ := currency.GetDigits(code)
	return terms.Money(math.Pow10(int(digits)))
}

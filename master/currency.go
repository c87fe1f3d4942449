package master

import (
	"context"
	"math"

	"github.com/bojanz/currency"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// restatePrices keeps the rooms' prices as they are written when the currency is
// corrected, so that ₹2,500 is ¥2,500. It is refused once any money has been agreed.
func (e *Editor) restatePrices(ctx context.Context, to string) error {
	was, _ := currency.GetDigits(e.property.Currency)
	is, _ := currency.GetDigits(to)
	oldUnit, newUnit := terms.Money(math.Pow10(int(was))), terms.Money(math.Pow10(int(is)))
	var agreed, unfit bool
	err := e.tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM stays WHERE property_id = $1 AND quote IS NOT NULL),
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
	for id, room := range e.rooms {
		room.Price = room.Price * newUnit / oldUnit
		e.rooms[id] = room
	}
	return nil
}

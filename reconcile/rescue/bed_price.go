package rescue

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Whoever gives a guest a bed is owed its price. That comes first out of what the guest's own booking was worth
// for those nights, and only the rest is a cost. When either figure changes, priceBed posts the difference.

// knownWorth returns what the party pays for some nights, or nil if nobody has said so in that currency.
func (p Party) knownWorth(home master.Property, currency string, nights night.Set) *terms.Money {
	if p.price() == nil || currency != home.Currency {
		return nil
	}
	return new(p.worthOf(home, nights))
}

func (p Party) worthOf(home master.Property, nights night.Set) (sum terms.Money) {
	for _, run := range nights.Runs() {
		sum += p.worth(home, run)
	}
	return sum
}

// priceEnding checks an ending's amounts, and gives its walk the outside place's price if there is one.
func (w *Work) priceEnding(ctx context.Context, k *walk, p Party, e Ending) error {
	switch {
	case k.refund && e.Blank && e.Price == 0:
		return w.checkNothingToRefund(ctx, p)
	case e.Amount == 0 && e.Price == 0:
		return nil
	case e.Amount > maxAmount:
		return refusal.BadField("amount", "ledger.bad_amount")
	case e.Price < 0 || e.Price > maxAmount:
		return refusal.BadField("price", "ledger.bad_amount")
	case e.Price > 0 && (k.refund || e.Amount > 0):
		return refusal.BadField("price", "ledger.price_or_amount")
	}
	if err := w.checkMayEnter(ctx, k.typedKind(), p); err != nil {
		return err
	}
	if e.Price == 0 {
		return w.doubtAmount(ctx, p, k.typedKind(), e.Amount, e.Confirmed)
	}
	home := w.home.Property()
	k.price, k.worth = &e.Price, p.knownWorth(home, home.Currency, k.nights)
	if e.Confirmed {
		return nil
	}
	return doubtPrice("price", e.Price, p.worthOf(home, k.nights))
}

func (w *Work) checkNothingToRefund(ctx context.Context, p Party) error {
	money, err := readGuestMoney(ctx, w.tx, p.ID, w.Case.Opened)
	if paid, _ := money.paid(); err == nil && paid > money.refunded {
		return refusal.BadField("amount", "ledger.say_refund")
	}
	return err
}

// checkMayEnter refuses a host a cost that the platform shares, and anybody the refund of money that another host has.
func (w *Work) checkMayEnter(ctx context.Context, kind Cost, p Party) error {
	if kind.Split() {
		return w.checkPayer(ctx)
	}
	var sent bool
	err := w.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM offers WHERE hold_id = $1 AND state = 'accepted' AND host_property_id <> property_id)`, p.ID).
		Scan(&sent)
	if err != nil || !sent {
		return err
	}
	return refusal.BadField("amount", "ledger.paid_elsewhere")
}

// typedKind is the kind of the amount that an ending was given.
func (k walk) typedKind() Cost {
	if k.refund {
		return Refund
	}
	return PriceDifference
}

// chargeWalk puts a new walk in the ledger.
func (w *Work) chargeWalk(ctx context.Context, k walk) error {
	if k.amount == 0 {
		return w.priceBed(ctx, k)
	}
	c := w.chargeFor(k)
	c.Kind, c.Amount, c.Payee = k.typedKind(), k.amount, k.typedKind().payee()
	return w.enter(ctx, c)
}

// chargeFor returns what all the entries for a walk's bed have in common.
func (w *Work) chargeFor(k walk) Charge {
	c := Charge{
		Currency: w.home.Property().Currency, Note: k.place, Payee: OutsideSide, Stay: k.stay, Nights: k.nights, Walk: k.id, ByHost: w.actsForHost(),
	}
	if i := slices.IndexFunc(w.offers, func(o Offer) bool { return o.ID == k.offer }); i >= 0 {
		c.Offer, c.Payee, c.Currency = k.offer, SideOf(w.offers[i].HostAccount), w.offers[i].Currency
	}
	return c
}

// priceBed stores a walk's price and worth, and brings the ledger in line with them.
func (w *Work) priceBed(ctx context.Context, k walk) error {
	if k.price == nil {
		return nil
	}
	owed, total, err := owedFor(ctx, w.tx, k)
	if err != nil {
		return err
	}
	if _, err := w.tx.Exec(ctx, `UPDATE walks SET (price, worth, bed_total) = ($2, $3, $4) WHERE id = $1`, k.id, k.price, k.worth, total); err != nil {
		return err
	}
	due := map[Cost]terms.Money{Unsplit: owed}
	if k.worth != nil {
		due = map[Cost]terms.Money{PassedOn: min(owed, *k.worth), PriceDifference: max(0, owed-*k.worth)}
	}
	standing, err := w.standing(ctx)
	if err != nil {
		return err
	}
	for _, c := range slices.Backward(standing) {
		if c.Walk != k.id {
			continue
		}
		kept := min(c.Amount, due[c.Kind])
		due[c.Kind] -= kept
		if kept == c.Amount {
			continue
		}
		if err := w.takeFrom(ctx, c, c.Amount-kept, k.place); err != nil {
			return err
		}
	}
	return w.enterAll(ctx, w.chargeFor(k), due)
}

func (w *Work) enterAll(ctx context.Context, c Charge, amounts map[Cost]terms.Money) error {
	for _, c.Kind = range []Cost{Unsplit, PassedOn, PriceDifference} {
		if c.Amount = amounts[c.Kind]; c.Amount == 0 {
			continue
		}
		if err := w.enter(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// owedFor returns what a priced walk's bed costs: for an offer, what its stay now charges for the walk's nights, and
// never more than was agreed. It also returns that stay's total.
func owedFor(ctx context.Context, q master.Querier, k walk) (owed terms.Money, total *terms.Money, err error) {
	if k.offer.IsZero() {
		return *k.price, nil, nil
	}
	var quote *terms.Quote
	var dates night.Range
	err = q.QueryRow(ctx, `SELECT h.quote, h.check_in, h.check_out FROM offers o JOIN stays h ON h.id = o.hold_id WHERE o.id = $1`, k.offer).
		Scan(&quote, &dates.From, &dates.To)
	if err != nil || quote == nil {
		return *k.price, nil, err
	}
	for i, price := range quote.TotalByNight(dates.Len()) {
		if k.nights.Contains(dates.From.Add(i)) {
			owed += price
		}
	}
	return min(owed, *k.price), &quote.Total, nil
}

// priceWithout prices a walk that has lost some nights. Their worth goes back to the first host with the guest.
func (w *Work) priceWithout(ctx context.Context, k walk, lost night.Set) error {
	party, err := w.party(ctx, k.stay)
	if err != nil {
		return err
	}
	home, kept := w.home.Property(), k.nights.Minus(lost)
	if k.worth != nil {
		k.worth = &k.worth.Spread([]terms.Money{party.worthOf(home, kept), party.worthOf(home, lost)})[0]
	}
	k.nights = kept
	return w.priceBed(ctx, k)
}

// priceAfterCorrection accounts for what a person has taken from the costs of beds. A receiving host is still owed
// her price, so more of it is the first host's to pass on. An outside place is owed that much less.
func (w *Work) priceAfterCorrection(ctx context.Context, corrected []Charge, taken []terms.Money) error {
	walks, err := w.standingWalks(ctx)
	if err != nil {
		return err
	}
	for _, k := range walks {
		var less terms.Money
		for i, c := range corrected {
			if c.Walk == k.id {
				less += taken[i]
			}
		}
		switch {
		case less == 0 || k.worth == nil:
			continue
		case k.offer.IsZero():
			*k.price -= less
		default:
			*k.worth += less
		}
		if err := w.priceBed(ctx, k); err != nil {
			return err
		}
	}
	return nil
}

// standingWalks returns the case's walks that have not been undone, in order.
func (w *Work) standingWalks(ctx context.Context) ([]walk, error) {
	rows, _ := w.tx.Query(ctx, `SELECT `+walkColumns+` FROM walks WHERE case_id = $1 AND NOT undone ORDER BY id`, w.Case.ID)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (walk, error) { return scanWalk(row) })
}

const walkColumns = `id, stay_id, nights, offer_id, place, amount, refund, price, worth`

func scanWalk(row pgx.Row) (k walk, err error) {
	err = row.Scan(&k.id, &k.stay, &k.nights, &k.offer, &k.place, &k.amount, &k.refund, &k.price, &k.worth)
	return k, err
}

package rescue

import (
	"context"
	"reflect"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// MoveID identifies a move. It is its walk's id.
type MoveID = master.ID[Move]

// Move is a guest's bed in another house, as the ledger sees it.
type Move struct {
	ID       MoveID
	Stay     master.StayID
	Place    string
	Nights   night.Set
	Currency string
	Price    terms.Money  // As it was agreed.
	Worth    *terms.Money // Of the guest's first booking, for those nights. Nil is unknown.
}

// Moves returns the beds with a price that a case's guests have in other houses, in order.
func Moves(ctx context.Context, q master.Querier, id master.CaseID) ([]Move, error) {
	rows, _ := q.Query(ctx, `
		SELECT k.id, k.stay_id, k.place, k.nights, p.currency, coalesce(k.price, (h.quote->>'total')::bigint, 0), k.worth
		FROM walks k LEFT JOIN offers o ON o.id = k.offer_id LEFT JOIN stays h ON h.id = o.hold_id
		JOIN properties p ON p.id = coalesce(o.host_property_id, k.property_id)
		WHERE k.case_id = $1 AND NOT k.undone AND (k.price IS NOT NULL OR o.host_property_id <> k.property_id) ORDER BY k.id`, id)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Move])
}

// SetWorth says what a moved guest's first booking was worth for the nights moved, in the new bed's currency,
// and splits that bed's price accordingly. Confirmed stands by an amount that has been questioned.
func (w *Work) SetWorth(ctx context.Context, id MoveID, worth terms.Money, confirmed bool) error {
	if worth < 0 || worth > maxAmount {
		return refusal.BadField("worth", "ledger.bad_amount")
	}
	if err := w.checkPayer(ctx); err != nil {
		return err
	}
	moves, err := Moves(ctx, w.tx, w.Case.ID)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(moves, func(m Move) bool { return m.ID == id })
	if i < 0 {
		return refusal.New(refusal.Conflict, "ledger.move_is_over")
	}
	if err := doubtPrice("worth", worth, moves[i].Price); err != nil && !confirmed {
		return err
	}
	k, err := selectWalk(ctx, w.tx, w.Case.ID, `id = $2`, id)
	if err != nil {
		return err
	}
	k.price, k.worth = &moves[i].Price, &worth
	return w.priceBed(ctx, k)
}

// learnPaid records what is newly said to have been paid for a stay, and whether it is only an advance.
func (w *Work) learnPaid(ctx context.Context, stay master.Stay, f Facts) error {
	party, err := readParty(ctx, w.tx, stay)
	if err != nil || f.Paid == nil || party.PaidAsTold != nil && *party.PaidAsTold == *f.Paid {
		return err
	}
	was := party
	party.PaidAsTold = nil // What it replaces may be the slip.
	advance := party.isAdvance(*f.Paid)
	if err := doubtPrice("paid", *f.Paid, party.yardstick()); err != nil && !f.Confirmed && !advance {
		return err
	}
	party.PaidAsTold, party.toldAdvance = f.Paid, advance
	_, err = w.tx.Exec(ctx, `
		INSERT INTO stay_facts (stay_id, property_id, paid, paid_is_advance) VALUES ($1, $2, $3, $4)
		ON CONFLICT (stay_id) DO UPDATE SET paid = $3, paid_is_advance = $4`, stay.ID, w.Case.Property, f.Paid, advance)
	if err != nil {
		return err
	}
	if advance && reflect.DeepEqual(was.price(), party.price()) { // It says nothing of a worth that somebody has entered.
		return nil
	}
	return w.splitBeds(ctx, was, party)
}

// splitBeds splits the price of each bed that this case has given a party, by what their first booking is known to cost.
// If that is no longer known, a bed that was split by what it was is unsplit.
func (w *Work) splitBeds(ctx context.Context, was, party Party) error {
	walks, err := w.standingWalks(ctx)
	if err != nil {
		return err
	}
	for _, k := range walks {
		if k.stay != party.ID || k.price == nil {
			continue
		}
		home, currency := w.home.Property(), w.chargeFor(k).Currency
		worth, old := party.knownWorth(home, currency, k.nights), was.knownWorth(home, currency, k.nights)
		if splitByOld := old != nil && k.worth != nil && *old == *k.worth; worth == nil && !splitByOld {
			continue
		}
		if err := w.checkPayer(ctx); err != nil && k.worth != nil {
			return err
		}
		k.worth = worth
		if err := w.priceBed(ctx, k); err != nil {
			return err
		}
	}
	return nil
}

// repricedWalks is a subquery of the walks whose first booking has come to have a price, or whose
// new stay has another total. It has the columns of offers by which cases are followed.
const repricedWalks = `(
	SELECT k.id, k.case_id, k.property_id, k.property_id AS host_property_id
	FROM walks k JOIN stays s ON s.id = k.stay_id JOIN properties home ON home.id = k.property_id LEFT JOIN offers o ON o.id = k.offer_id
	JOIN properties p ON p.id = coalesce(o.host_property_id, k.property_id) LEFT JOIN stay_facts f ON f.stay_id = s.id
	WHERE k.price IS NOT NULL AND k.worth IS NULL AND NOT k.undone AND p.currency = home.currency AND home.deleted_at IS NULL
		AND (f.paid IS NOT NULL AND NOT f.paid_is_advance OR s.quote->>'total' IS NOT NULL OR s.payout > 0)
	UNION ALL
	SELECT k.id, k.case_id, k.property_id, o.host_property_id
	FROM offers o JOIN stays h ON h.id = o.hold_id JOIN walks k ON k.case_id = o.case_id AND k.offer_id = o.id
	WHERE o.state = 'accepted' AND h.check_out >= nightbook_now()::date - 1 AND NOT k.undone AND (h.quote->>'total')::bigint <> k.bed_total)`

// followPrices brings the ledger in line with prices that have changed behind the case's back.
func (w *Work) followPrices(ctx context.Context) error {
	rows, _ := w.tx.Query(ctx, `SELECT `+walkColumns+` FROM walks WHERE id IN (SELECT id FROM `+repricedWalks+` r WHERE case_id = $1) ORDER BY id`, w.Case.ID)
	walks, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (walk, error) { return scanWalk(row) })
	if err != nil {
		return err
	}
	for _, k := range walks {
		party, err := w.party(ctx, k.stay)
		if err != nil {
			return err
		}
		if k.worth == nil {
			k.worth = party.knownWorth(w.home.Property(), w.chargeFor(k).Currency, k.nights)
		}
		if err := w.priceBed(ctx, k); err != nil {
			return err
		}
	}
	return nil
}

package rescue

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// describeWalk says what became of a walk's guest, for the apps and partners that are told.
func (w *Work) describeWalk(ctx context.Context, k walk) (master.Walk, error) {
	if k.refund {
		return w.describeRefund(ctx, k, k.amount)
	}
	if o, err := w.offer(k.offer); err == nil {
		return o.asWalk(), nil
	}
	return master.Walk{Outcome: Outside, Place: k.place}, nil
}

// describeRefund gives all that the ledger returns to a walk's guest, other than for another walk, with an amount that is about to be entered.
func (w *Work) describeRefund(ctx context.Context, k walk, more terms.Money) (master.Walk, error) {
	var entered terms.Money
	err := w.tx.QueryRow(ctx, `
		SELECT coalesce(sum(amount), 0)::bigint FROM ledger WHERE case_id = $1 AND stay_id = $2 AND kind = 'refund' AND (walk_id IS NULL OR walk_id = $3)`,
		w.Case.ID, k.stay, k.id).Scan(&entered)
	return master.Walk{Outcome: Refunded, Refund: entered + more}, err
}

// restateRefund tells again of a refunded guest, if an entry that is about to be posted changes how much they get back.
func (w *Work) restateRefund(ctx context.Context, c Charge) error {
	if toldByWalk := !c.Walk.IsZero() && c.Amount > 0; c.Kind != Refund || toldByWalk {
		return nil
	}
	k, err := selectWalk(ctx, w.tx, w.Case.ID, `refund AND stay_id = $2 AND id = coalesce($3, id)`, c.Stay, c.Walk)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return err
	}
	how, err := w.describeRefund(ctx, k, c.Amount)
	if err != nil {
		return err
	}
	return w.home.RestateRefund(ctx, k.stay, k.nights, how)
}

func (o Offer) asWalk() master.Walk {
	return master.Walk{Outcome: Rehoused, Place: o.Place(), Property: o.Host, Room: o.Room, Stay: o.Hold}
}

// followSecondWalk tells of a guest whose new bed has been walked in its turn, or who is back in it.
func (w *Work) followSecondWalk(ctx context.Context, o Offer, was, now Bed) error {
	if now != BedMoved && was != BedMoved {
		return nil
	}
	how, nights := o.asWalk(), night.SetOf(o.Dates)
	if now == BedMoved {
		err := w.tx.QueryRow(ctx, `
			SELECT k.nights, k.place, bed.property_id, bed.room_id, bed.id
			FROM walks k LEFT JOIN offers o ON o.id = k.offer_id LEFT JOIN stays bed ON bed.id = o.hold_id
			WHERE k.stay_id = $1 AND NOT k.refund AND NOT k.undone ORDER BY k.id DESC LIMIT 1`, o.Hold).
			Scan(&nights, &how.Place, &how.Property, &how.Room, &how.Stay)
		if err != nil {
			return err
		}
		if how.Stay.IsZero() {
			how.Outcome = Outside
		}
	}
	return w.home.RedirectWalk(ctx, o.Stay, nights, how)
}

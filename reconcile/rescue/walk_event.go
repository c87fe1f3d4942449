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
		return w.describeRefund(ctx, k, Charge{Amount: k.amount})
	}
	if o, err := w.offer(k.offer); err == nil {
		return o.asWalk(), nil
	}
	return master.Walk{Outcome: Outside, Place: k.place}, nil
}

// describeRefund gives all that the ledger returns to a walk's guest, other than for another walk, with an entry that is about to be posted.
// A booking app sends as much of it as it took, leaving out what was entered as already paid.
func (w *Work) describeRefund(ctx context.Context, k walk, more Charge) (master.Walk, error) {
	var entered, unpaid terms.Money
	err := w.tx.QueryRow(ctx, `
		SELECT coalesce(sum(amount), 0)::bigint, coalesce(sum(amount) FILTER (WHERE paid_by = ''), 0)::bigint
		FROM ledger WHERE case_id = $1 AND stay_id = $2 AND kind = 'refund' AND (walk_id IS NULL OR walk_id = $3)`,
		w.Case.ID, k.stay, k.id).Scan(&entered, &unpaid)
	how := master.Walk{Outcome: Refunded, Refund: entered + more.Amount}
	if err != nil || how.Refund == 0 {
		return how, err
	}
	money, err := readGuestMoney(ctx, w.tx, k.stay, w.Case.Opened)
	if err != nil || money.App == "" {
		return how, err
	}
	if more.PaidBy == "" {
		unpaid += more.Amount
	}
	how.AppRefund = new(min(unpaid, money.paidToApp()))
	return how, nil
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
	how, err := w.describeRefund(ctx, k, c)
	if err != nil {
		return err
	}
	return w.home.RestateRefund(ctx, k.stay, k.nights, how)
}

func (o Offer) asWalk() master.Walk {
	return master.Walk{Outcome: Rehoused, Place: o.Place(), Property: o.Host, Room: o.Room, Stay: o.Hold}
}

// tellOfLodgings tells of each night that the guest of an accepted offer now spends elsewhere than the case knew.
func (w *Work) tellOfLodgings(ctx context.Context, o Offer, known, now onwardWalks) error {
	before, err := known.lodgings(ctx, w.tx, o)
	if err != nil {
		return err
	}
	after, err := now.lodgings(ctx, w.tx, o)
	if err != nil {
		return err
	}
	for _, l := range after {
		nights := night.SetOf(l.Dates)
		for _, old := range before {
			if old.walk == l.walk {
				nights = nights.Minus(night.SetOf(old.Dates))
			}
		}
		if nights.Empty() {
			continue
		}
		how := master.Walk{Outcome: Outside, Place: l.Place}
		if !l.Offer.ID.IsZero() {
			how = l.Offer.asWalk()
		}
		if err := w.home.RedirectWalk(ctx, o.Stay, nights, how); err != nil {
			return err
		}
	}
	return nil
}

package app

import (
	"cmp"
	"context"

	"nightbook/channels/manual"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// CancellationCost is what a guest's cancelling comes to.
type CancellationCost struct {
	Fee    terms.Money
	Refund *terms.Money // Nil if it is not known what else is due on its balance.
}

// CancellationCost returns the fee and the refund if the guest cancelled now. For a stay
// that has ended, it is the fee that was charged and what is still to go back.
func (a *App) CancellationCost(ctx context.Context, who account.Token, id master.StayID) (cost CancellationCost, err error) {
	stay, err := a.stay(ctx, who, mayHandleMoney, id)
	if err != nil {
		return cost, err
	}
	if stay.Live() && !stay.Connection.IsZero() && !manual.Recorded(stay) {
		return cost, refusal.New(refusal.Conflict, "stay.cancel_at_site", "Site", stay.Source)
	}
	p, err := master.GetProperty(ctx, a.db(ctx), stay.Property)
	if err != nil {
		return cost, err
	}
	now, err := master.Now(ctx, a.db(ctx))
	if err != nil {
		return cost, err
	}
	balances, err := a.Balances(ctx, who, []master.Stay{stay})
	if err != nil {
		return cost, err
	}
	if stay.Live() || stay.CancellationFee != nil {
		cost.Fee = stay.FeeIfCancelled(p.Today(now))
	}
	cost.Refund = balances[id].IfCancelled(id, cost.Fee).Refund()
	return cost, nil
}

// Cancel ends a direct booking, a block, or a booking recorded for a manual site. Unless c says otherwise,
// a booking app cancels for the guest and anybody else for the host. Cancelling twice changes nothing.
func (a *App) Cancel(ctx context.Context, who account.Token, id master.StayID, c master.Cancellation) (master.Stay, error) {
	if c.By == master.ByHost || c.Fee != nil { // Either would waive the host's terms.
		if err := mayWork.check(who); err != nil {
			return master.Stay{}, err
		}
	}
	if who.Role == account.Seller {
		c.By = master.ByGuest
	}
	c.By = cmp.Or(c.By, master.ByHost)
	return a.editUnlessRescued(ctx, who, id, func(ctx context.Context, e *master.Editor) (master.Stay, error) {
		stay, err := e.Stay(ctx, id)
		if err != nil || stay.State == master.Cancelled {
			return stay, err
		}
		if manual.Recorded(stay) {
			_, err = manual.Cancel(ctx, e, stay)
		} else {
			_, err = e.Cancel(ctx, id)
		}
		if err != nil {
			return stay, err
		}
		return e.RecordCancellation(ctx, id, c)
	})
}

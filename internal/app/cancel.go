package app

import (
	"cmp"
	"context"
	"slices"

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
	// AppRefund is nil unless a booking app sold it; see [master.Balance.AppRefund].
	AppRefund *terms.Money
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
	b := balances[id].IfCancelled(id, 0)
	if stay.Live() || stay.CancellationFee != nil {
		rooms := stay.WithContinuation(b.Stays)
		cost.Fee, b, _ = b.IfAllCancelled(rooms, p.Today(now))
		cost.AppRefund = b.AppRefund(rooms...)
	}
	cost.Refund = b.Refund()
	return cost, nil
}

// cancellationBy completes a cancellation. Unless it says otherwise, a booking app cancels for the guest and anybody else for the host.
func cancellationBy(who account.Token, c master.Cancellation) (master.Cancellation, error) {
	if c.By == master.ByHost || c.Fee != nil { // Either would waive the host's terms.
		if err := mayWork.check(who); err != nil {
			return c, err
		}
	}
	if who.Role == account.Seller {
		c.By = master.ByGuest
	}
	c.By = cmp.Or(c.By, master.ByHost)
	return c, nil
}

// Cancel ends a direct booking, with any stay that continues it in another room; or a block; or
// a booking recorded for a manual site. Cancelling twice changes nothing.
func (a *App) Cancel(ctx context.Context, who account.Token, id master.StayID, c master.Cancellation) (master.Stay, error) {
	c, err := cancellationBy(who, c)
	if err != nil {
		return master.Stay{}, err
	}
	return a.editUnlessRescued(ctx, who, id, func(ctx context.Context, e *master.Editor) (master.Stay, error) {
		stay, err := e.Stay(ctx, id)
		if err != nil || stay.State == master.Cancelled {
			return stay, err
		}
		if manual.Recorded(stay) {
			if _, err := manual.Cancel(ctx, e, stay); err != nil {
				return stay, err
			}
			return e.RecordCancellation(ctx, id, c)
		}
		group, err := e.Group(ctx, stay)
		if err != nil {
			return stay, err
		}
		cancelled, err := e.CancelTogether(ctx, stay.WithContinuation(group), c)
		if err != nil {
			return stay, err
		}
		return cancelled[0], nil
	})
}

// CancelGroup is [App.Cancel] for all the bookings of a stay's group that the caller can see. It returns those that it cancelled.
func (a *App) CancelGroup(ctx context.Context, who account.Token, id master.StayID, c master.Cancellation) (cancelled []master.Stay, err error) {
	if c, err = cancellationBy(who, c); err != nil {
		return nil, err
	}
	_, err = a.editUnlessRescued(ctx, who, id, func(ctx context.Context, e *master.Editor) (master.Stay, error) {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return stay, err
		}
		if stay.Undecided() {
			return stay, refusal.New(refusal.Conflict, "hold.never_confirmed")
		}
		group, err := e.Group(ctx, stay)
		if err != nil {
			return stay, err
		}
		if who.Role == account.Seller {
			group = slices.DeleteFunc(group, func(s master.Stay) bool { return s.App != who.App() })
		}
		cancelled, err = e.CancelTogether(ctx, master.Bookings(group), c)
		return stay, err
	})
	return cancelled, err
}

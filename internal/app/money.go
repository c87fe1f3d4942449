package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

// mayHandleMoney: see what stays cost and what was paid, and record payments. A seller does so for its own stays alone.
var mayHandleMoney = right{account.Operator, account.Host, account.Support, account.Seller}

// Balances returns the balances of stays that the caller has been given. It returns none to a role that sees no money.
func (a *App) Balances(ctx context.Context, who account.Token, stays []master.Stay) (map[master.StayID]master.Balance, error) {
	if !slices.Contains(mayHandleMoney, who.Role) {
		return map[master.StayID]master.Balance{}, nil
	}
	balances, err := master.Balances(ctx, a.db(ctx), stays)
	for id, b := range balances {
		balances[id] = b.OfApp(who.App())
	}
	return balances, err
}

// Balance returns one stay's balance, with its payments.
func (a *App) Balance(ctx context.Context, who account.Token, id master.StayID) (master.Balance, error) {
	stay, err := a.stay(ctx, who, mayHandleMoney, id)
	if err != nil {
		return master.Balance{}, err
	}
	balances, err := a.Balances(ctx, who, []master.Stay{stay})
	return balances[id], err
}

// RefundsOwed lists the balances on which money should go back, in one property or in all of the caller's.
func (a *App) RefundsOwed(ctx context.Context, who account.Token, property master.PropertyID) ([]master.Balance, error) {
	if !slices.Contains(mayHandleMoney, who.Role) {
		return nil, nil
	}
	scope, err := a.scope(ctx, who, mayWork, property)
	if err != nil {
		return nil, err
	}
	return master.RefundsOwed(ctx, a.db(ctx), scope)
}

// RecordPayment adds a payment or a refund to a stay, and settles a case's refund by it.
func (a *App) RecordPayment(ctx context.Context, who account.Token, id master.StayID, p master.NewPayment) (master.Payment, error) {
	stay, err := a.stay(ctx, who, mayHandleMoney, id)
	if err != nil {
		return master.Payment{}, err
	}
	p.App = who.App()
	return edit(ctx, a, who.Actor(), stay.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Payment, error) {
		recorded, err := e.RecordPayment(ctx, id, p)
		if err != nil {
			return recorded, err
		}
		return recorded, rescue.FollowPayment(ctx, tx, e, who.Agent(), recorded)
	})
}

// SetFeeInAllRooms replaces the cancellation fee of a stay's guest, who may have been booked in several rooms in turn.
func (a *App) SetFeeInAllRooms(ctx context.Context, who account.Token, id master.StayID, fee terms.Money) (master.Stay, error) {
	return a.editStay(ctx, who, mayWork, id, func(ctx context.Context, _ pgx.Tx, e *master.Editor) (master.Stay, error) {
		return e.SetFeeInAllRooms(ctx, id, fee)
	})
}

// changeAmounts sets a stay's payout, commission and fee, if they differ from what it had.
func changeAmounts(ctx context.Context, e *master.Editor, who account.Token, stay master.Stay, to master.Amounts) (master.Stay, error) {
	if to.Equal(stay.Amounts()) {
		return stay, nil
	}
	if err := mayWork.check(who); err != nil {
		return stay, err
	}
	if err := e.SetAmounts(ctx, stay.ID, to); err != nil {
		return stay, err
	}
	return e.Stay(ctx, stay.ID)
}

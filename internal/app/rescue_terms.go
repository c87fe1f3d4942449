package app

import (
	"context"
	"io"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

// RescuePlan returns a property's plan, or the installation's default if property is zero.
func (a *App) RescuePlan(ctx context.Context, who account.Token, property master.PropertyID) (rescue.Plan, error) {
	if _, err := a.scope(ctx, who, mayWork, property); err != nil {
		return rescue.Plan{}, err
	}
	return rescue.GetPlan(ctx, a.db(ctx), property)
}

// SetRescuePlan changes a property's plan, or the default; nil goes back to inheriting.
func (a *App) SetRescuePlan(ctx context.Context, who account.Token, property master.PropertyID, plan *rescue.Plan) (rescue.Plan, error) {
	need := mayManage
	if property.IsZero() {
		need = mayOperate
	}
	if _, err := a.scope(ctx, who, need, property); err != nil {
		return rescue.Plan{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (rescue.Plan, error) {
		return rescue.ChangePlan(ctx, tx, property, plan, mayOperate.check(who) == nil)
	})
}

// Deadlines returns how long new cases may take.
func (a *App) Deadlines(ctx context.Context, who account.Token) (master.Deadlines, error) {
	if err := mayWork.check(who); err != nil {
		return master.Deadlines{}, err
	}
	return master.GetDeadlines(ctx, a.db(ctx))
}

// SetDeadlines changes how long new cases may take.
func (a *App) SetDeadlines(ctx context.Context, who account.Token, d master.Deadlines) (master.Deadlines, error) {
	if err := mayOperate.check(who); err != nil {
		return d, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (master.Deadlines, error) {
		return d, master.SetDeadlines(ctx, tx, d)
	})
}

// WriteStatement writes what an account's rescues have cost, as CSV.
func (a *App) WriteStatement(ctx context.Context, who account.Token, accountID master.AccountID, dates night.Range, w io.Writer) error {
	if _, err := a.account(ctx, who, mayWork, accountID); err != nil {
		return err
	}
	return rescue.WriteStatement(ctx, a.db(ctx), accountID, dates, w)
}

package app

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/casereport"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Numbers adds up the cases of a part. A host gets only their own account's.
func (a *App) Numbers(ctx context.Context, who account.Token, f master.CasePart) (n casereport.Numbers, err error) {
	if err := a.checkAccountIfAny(ctx, who, mayWork, f.Account); err != nil {
		return n, err
	}
	reach, err := a.scope(ctx, who, mayWork, f.Property)
	if err != nil {
		return n, err
	}
	if f.To != 0 && f.To <= f.From {
		return n, refusal.BadField("to", "nights.empty_range")
	}
	f.Account = cmp.Or(reach.Account, f.Account)
	err = a.inSnapshot(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		n, err = casereport.Read(ctx, tx, f)
		return err
	})
	return n, err
}

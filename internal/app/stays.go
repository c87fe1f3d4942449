package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
)

// Stay returns one stay.
func (a *App) Stay(ctx context.Context, who account.Token, id master.StayID) (master.Stay, error) {
	return a.stay(ctx, who, maySell, id)
}

// Stays lists the stays that the caller can see.
func (a *App) Stays(ctx context.Context, who account.Token, f master.StayFilter, page master.Page[master.Stay]) ([]master.Stay, error) {
	var err error
	if f.Scope, err = a.scope(ctx, who, maySell, f.Property); err != nil {
		return nil, err
	}
	f.App = who.App()
	return master.Stays(ctx, a.db(ctx), f, page)
}

// UpdatedStays lists those of the caller's stays that have changed since a mark, the earliest change first.
func (a *App) UpdatedStays(ctx context.Context, who account.Token, f master.StayFilter, after master.UpdateMark, limit int) ([]master.UpdatedStay, error) {
	var err error
	if f.Scope, err = a.scope(ctx, who, maySell, f.Property); err != nil {
		return nil, err
	}
	if err := a.StampUpdates(ctx); err != nil {
		return nil, err
	}
	f.App = who.App()
	return master.UpdatedStays(ctx, a.db(ctx), f, after, limit)
}

// StampUpdates is [master.StampUpdates]. As a job, it leaves little for a reader to do.
func (a *App) StampUpdates(ctx context.Context) error {
	return a.inTransaction(ctx, master.StampUpdates)
}

// editStay runs f with the stay's property locked.
func (a *App) editStay(ctx context.Context, who account.Token, need right, id master.StayID,
	f func(context.Context, pgx.Tx, *master.Editor) (master.Stay, error),
) (master.Stay, error) {
	stay, err := a.stay(ctx, who, need, id)
	if err != nil {
		return stay, err
	}
	defer a.tryCatchUpCases(ctx, stay.Property)
	stay, err = edit(ctx, a, who.Actor(), stay.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (edited master.Stay, err error) {
		err = e.WatchPrepayments(ctx, stay, func() error {
			edited, err = f(ctx, tx, e)
			return err
		})
		return edited, err
	})
	return stay, redactForSeller(who, err)
}

// Unblock takes some nights out of a direct block, which may leave it in two.
func (a *App) Unblock(ctx context.Context, who account.Token, id master.StayID, nights night.Range) (master.Stay, error) {
	return a.editStay(ctx, who, mayWork, id, func(ctx context.Context, _ pgx.Tx, e *master.Editor) (master.Stay, error) {
		return e.Unblock(ctx, id, nights)
	})
}

package app

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
)

// HoldUntil moves the end of a valid hold, either way.
func (a *App) HoldUntil(ctx context.Context, who account.Token, id master.StayID, until time.Time) (master.Stay, error) {
	if err := mayWork.check(who); err != nil {
		return master.Stay{}, err
	}
	if err := a.refuseIfPaused(ctx); err != nil {
		return master.Stay{}, err
	}
	return a.editUnlessRescued(ctx, who, id, func(ctx context.Context, e *master.Editor) (master.Stay, error) { return e.HoldUntil(ctx, id, until) })
}

// CanExtendHold reports whether [App.ExtendHold] would give a stay more time.
func (a *App) CanExtendHold(stay master.Stay, now time.Time) bool {
	return a.holds.Lengthens(stay, now)
}

// RemindOfHolds tells hosts of the holds that are about to lapse. It is the daemon's own, and checks no caller.
func (a *App) RemindOfHolds(ctx context.Context) error {
	properties, err := master.WithHoldsToRemindOf(ctx, a.db(ctx))
	if err != nil {
		return err
	}
	return forEach(properties, "remind of the holds at property", func(id master.PropertyID) error {
		return a.withLock(ctx, master.Daemon, id, func(ctx context.Context, _ pgx.Tx, e *master.Editor) error { return e.RemindOfHolds(ctx) })
	})
}

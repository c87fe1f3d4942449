package app

import (
	"context"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/export"
	"nightbook/master"
)

// Export writes all of an account's data, as it stood at one moment, as a zip archive.
func (a *App) Export(ctx context.Context, who account.Token, accountID master.AccountID, w io.Writer) error {
	if _, err := a.account(ctx, who, mayManage, accountID); err != nil {
		return err
	}
	return a.inSnapshot(ctx, func(ctx context.Context, tx pgx.Tx) error {
		return export.WriteArchive(ctx, tx, a.drivers, accountID, w)
	})
}

// GuestRetention is how long after check-out a guest's details are kept.
func (a *App) GuestRetention() time.Duration { return a.retention }

func (a *App) checkMayLeave(ctx context.Context, who account.Token, accountID master.AccountID) error {
	owner, err := a.Owner(ctx, who, accountID)
	if err != nil {
		return err
	}
	if !account.MayLeave(who, owner) {
		return account.ErrNotOwner
	}
	return nil
}

// SetLeaving begins an account's leaving, or calls it off. Everything goes on
// working until [App.Leave].
func (a *App) SetLeaving(ctx context.Context, who account.Token, accountID master.AccountID, leaving bool) error {
	if err := a.checkMayLeave(ctx, who, accountID); err != nil {
		return err
	}
	return a.inTransaction(ctx, func(ctx context.Context, tx pgx.Tx) error {
		return master.SetLeaving(ctx, tx, accountID, leaving, false)
	})
}

// Checklist lists what an account's host would have to block on each site.
func (a *App) Checklist(ctx context.Context, who account.Token, accountID master.AccountID) (export.Checklist, error) {
	if _, err := a.account(ctx, who, mayManage, accountID); err != nil {
		return nil, err
	}
	return export.ReadChecklist(ctx, a.db(ctx), accountID)
}

// Leave completes an account's leaving, if its checklist still has the fingerprint
// that the host saw. Its connections go and its nights close in one commit, so a
// feed is whole until it is not found.
func (a *App) Leave(ctx context.Context, who account.Token, accountID master.AccountID, fingerprint string) error {
	if err := a.checkMayLeave(ctx, who, accountID); err != nil {
		return err
	}
	connections, err := channels.List(ctx, a.db(ctx), channels.Filter{Scope: master.Scope{Account: accountID}}, master.Page[master.Connection]{})
	if err != nil {
		return err
	}
	// A sale that this finds changes the checklist. A dead link must not keep a host from leaving.
	if _, err := a.pollFinally(ctx, connections...); err != nil {
		return err
	}
	cleanups, err := write(ctx, a, func(ctx context.Context, tx pgx.Tx) ([]func(context.Context), error) {
		return a.revoke.CloseAccount(ctx, tx, who, accountID, fingerprint)
	})
	if err != nil {
		return err
	}
	for _, afterCommit := range cleanups {
		afterCommit(ctx)
	}
	return nil
}

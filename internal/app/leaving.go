package app

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/export"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Export writes all of an account's data, as it stood at one moment, as a zip archive.
func (a *App) Export(ctx context.Context, who account.Token, accountID master.AccountID, w io.Writer) error {
	if _, err := a.account(ctx, who, mayManage, accountID); err != nil {
		return err
	}
	return pgx.BeginTxFunc(ctx, a.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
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
	_, err := write(ctx, a, func(tx pgx.Tx) (struct{}, error) {
		return struct{}{}, master.SetLeaving(ctx, tx, accountID, leaving, false)
	})
	return err
}

// Checklist lists what an account's host would have to block on each site.
func (a *App) Checklist(ctx context.Context, who account.Token, accountID master.AccountID) (export.Checklist, error) {
	if _, err := a.account(ctx, who, mayManage, accountID); err != nil {
		return nil, err
	}
	return checklist(ctx, a.db(ctx), accountID)
}

func checklist(ctx context.Context, q master.Querier, accountID master.AccountID) (all export.Checklist, err error) {
	now, nowErr := master.Now(ctx, q)
	properties, err := master.Properties(ctx, q, master.Scope{Account: accountID}, master.Page[master.Property]{})
	if err := cmp.Or(nowErr, err); err != nil {
		return nil, err
	}
	for _, p := range properties {
		part, err := export.ReadChecklist(ctx, q, p, p.Today(now))
		if err != nil {
			return nil, err
		}
		all = append(all, part...)
	}
	return all, nil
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
	cleanups, err := write(ctx, a, func(tx pgx.Tx) (cleanups []func(context.Context), err error) {
		editors, err := lockAccount(ctx, tx, who, accountID)
		if err != nil {
			return nil, err
		}
		if list, err := checklist(ctx, tx, accountID); err != nil || list.Fingerprint() != fingerprint {
			return nil, cmp.Or[error](err, refusal.New(refusal.Conflict, "account.nights_to_block_changed"))
		}
		for _, e := range editors {
			connections, err := connectionsOf(ctx, tx, e.Property().ID)
			if err != nil {
				return nil, err
			}
			for _, c := range connections {
				afterCommit, err := a.drivers.Disconnect(ctx, tx, c, false) // The host goes on selling there.
				if err != nil {
					return nil, err
				}
				cleanups = append(cleanups, afterCommit)
				if err := channels.Delete(ctx, tx, e, c, master.KeepStays); err != nil {
					return nil, err
				}
			}
			if err := e.Retire(ctx); err != nil {
				return nil, err
			}
		}
		return cleanups, nil
	})
	if err != nil {
		return err
	}
	for _, afterCommit := range cleanups {
		afterCommit(ctx)
	}
	return nil
}

// lockAccount marks an account as left, which keeps new properties out, and locks those that it has.
func lockAccount(ctx context.Context, tx pgx.Tx, who account.Token, accountID master.AccountID) ([]*master.Editor, error) {
	if err := master.SetLeaving(ctx, tx, accountID, true, true); err != nil {
		return nil, err
	}
	properties, err := master.Properties(ctx, tx, master.Scope{Account: accountID}, master.Page[master.Property]{})
	editors := make([]*master.Editor, len(properties))
	for i := 0; i < len(properties) && err == nil; i++ {
		editors[i], err = master.Lock(ctx, tx, properties[i].ID, who.Actor())
	}
	return editors, err
}

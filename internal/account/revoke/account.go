package revoke

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/export"
	"nightbook/master"
	"nightbook/master/refusal"
)

// CloseAccount deletes an account's connections and closes its nights, if its checklist still
// has the fingerprint that the host saw. Call the functions that it returns once tx has committed.
func (s Service) CloseAccount(ctx context.Context, tx pgx.Tx, who account.Token, id master.AccountID, fingerprint string) ([]func(context.Context), error) {
	if err := master.SetLeaving(ctx, tx, id, true, true); err != nil { // This keeps new properties out.
		return nil, err
	}
	editors, err := lockProperties(ctx, tx, who, id)
	if err != nil {
		return nil, err
	}
	list, err := export.ReadChecklist(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	if list.Fingerprint() != fingerprint {
		return nil, refusal.New(refusal.Conflict, "account.nights_to_block_changed")
	}
	var cleanups []func(context.Context)
	for _, e := range editors {
		more, err := s.retire(ctx, tx, e)
		if err != nil {
			return nil, fmt.Errorf("retire property %s: %w", e.Property().ID, err)
		}
		cleanups = append(cleanups, more...)
	}
	return cleanups, nil
}

func lockProperties(ctx context.Context, tx pgx.Tx, who account.Token, id master.AccountID) ([]*master.Editor, error) {
	properties, err := master.Properties(ctx, tx, master.Scope{Account: id}, master.Page[master.Property]{})
	if err != nil {
		return nil, err
	}
	editors := make([]*master.Editor, len(properties))
	for i, p := range properties {
		if editors[i], err = master.Lock(ctx, tx, p.ID, who.Actor()); err != nil {
			return nil, err
		}
	}
	return editors, nil
}

func (s Service) retire(ctx context.Context, tx pgx.Tx, e *master.Editor) (cleanups []func(context.Context), err error) {
	connections, err := channels.List(ctx, tx, channels.Filter{Scope: master.Scope{Property: e.Property().ID}}, master.Page[master.Connection]{})
	if err != nil {
		return nil, err
	}
	for _, c := range connections {
		afterCommit, err := s.Drivers.Disconnect(ctx, tx, c, false) // The host goes on selling there.
		if err != nil {
			return nil, err
		}
		cleanups = append(cleanups, afterCommit)
		if err := channels.Delete(ctx, tx, e, c, master.KeepStays); err != nil {
			return nil, err
		}
	}
	if err := account.RevokeCleanerLinks(ctx, tx, e.Property().ID); err != nil {
		return nil, err
	}
	return cleanups, e.Retire(ctx)
}

package revoke

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/partner"
	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// Token deletes a token, which must be the account's if that is not zero. A booking app's
// last token takes its subscription with it, and a partner's host is told.
func Token(ctx context.Context, tx pgx.Tx, id account.TokenID, accountID master.AccountID) (account.Token, error) {
	t, err := account.Revoke(ctx, tx, id, accountID)
	switch {
	case err != nil:
		return t, err
	case t.Role == account.Seller:
		return t, unsubscribeIfRevoked(ctx, tx, t.App())
	case t.Role != account.Partner:
		return t, retireAgent(ctx, tx, t)
	}
	c, err := channels.Get(ctx, tx, t.Connection)
	if err != nil {
		return t, err
	}
	return t, master.RaiseAlert(ctx, tx, c.Alert(notify.PartnerLockedOut, "", refusal.Message{}))
}

// retireAgent ends a token's own alerts, and puts it off duty so that its cases return to the queue.
func retireAgent(ctx context.Context, tx pgx.Tx, t account.Token) error {
	if err := notify.DeleteOfAgent(ctx, tx, t.Caller()); err != nil {
		return err
	}
	return rescue.Retire(ctx, tx, t.Agent())
}

func unsubscribeIfRevoked(ctx context.Context, tx pgx.Tx, app string) error {
	// Or two revocations at once would each see the other's token.
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('app ' || $1::text, 0))`, app); err != nil {
		return err
	}
	live, err := account.AppHasToken(ctx, tx, app)
	if err != nil || live {
		return err
	}
	subscriptions, err := partner.Subscriptions(ctx, tx, app)
	if err != nil {
		return err
	}
	for _, id := range subscriptions {
		if err := channels.DeleteEmpty(ctx, tx, id); err != nil {
			return err
		}
	}
	return nil
}

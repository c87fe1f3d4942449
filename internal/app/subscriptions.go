package app

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/partner"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Subscribe sends a booking app the availability of every property, and news of
// its own stays. A seller subscribes itself; an operator names the app.
func (a *App) Subscribe(ctx context.Context, who account.Token, app, callback string) (Connection, error) {
	if err := maySubscribe.check(who); err != nil {
		return Connection{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (Connection, error) {
		// So that an app which is being revoked cannot subscribe behind the revocation.
		if _, err := account.LockMaker(ctx, tx, who); err != nil {
			return Connection{}, err
		}
		c, secret, err := a.partners.Subscribe(ctx, tx, cmp.Or(who.App(), app), callback)
		if err != nil {
			return Connection{}, err
		}
		described, err := a.current(ctx, tx, who, c.ID)
		described.Secret = secret
		return described, err
	})
}

// Subscriptions lists the subscriptions that the caller can manage.
func (a *App) Subscriptions(ctx context.Context, who account.Token) ([]Connection, error) {
	if err := maySubscribe.check(who); err != nil {
		return nil, err
	}
	ids, err := partner.Subscriptions(ctx, a.db(ctx), who.App())
	if err != nil {
		return nil, err
	}
	all := make([]Connection, len(ids))
	for i, id := range ids {
		if all[i], err = a.current(ctx, a.db(ctx), who, id); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// editSubscription runs f on one of the caller's subscriptions.
func (a *App) editSubscription(ctx context.Context, who account.Token, id master.ConnectionID,
	f func(context.Context, pgx.Tx, *Connection) error,
) (Connection, error) {
	if err := maySubscribe.check(who); err != nil {
		return Connection{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (Connection, error) {
		c, err := a.current(ctx, tx, who, id)
		if err != nil && refusal.CodeOf(err) != refusal.NotFound {
			return Connection{}, err
		}
		if c.Kind != partner.Subscription || who.Role == account.Seller && c.Name != who.App() {
			return Connection{}, refusal.Missing("subscription")
		}
		err = f(ctx, tx, &c)
		return c, err
	})
}

// ResendSubscription resumes pushing and sends every property's calendar again, to
// a new callback if one is given.
func (a *App) ResendSubscription(ctx context.Context, who account.Token, id master.ConnectionID, callback string) (Connection, error) {
	return a.editSubscription(ctx, who, id, func(ctx context.Context, tx pgx.Tx, c *Connection) (err error) {
		if callback == "" {
			err = a.resend(ctx, tx, c.Connection)
		} else {
			err = a.partners.SetCallback(ctx, tx, c.Connection, callback)
		}
		if err != nil {
			return err
		}
		*c, err = a.current(ctx, tx, who, id)
		return err
	})
}

// RotateSubscription replaces a subscription's secret.
func (a *App) RotateSubscription(ctx context.Context, who account.Token, id master.ConnectionID) (Connection, error) {
	return a.editSubscription(ctx, who, id, func(ctx context.Context, tx pgx.Tx, c *Connection) (err error) {
		c.Secret, err = a.partners.RotateSecret(ctx, tx, id)
		return err
	})
}

// Unsubscribe ends a subscription, and returns it as it was.
func (a *App) Unsubscribe(ctx context.Context, who account.Token, id master.ConnectionID) (Connection, error) {
	return a.editSubscription(ctx, who, id, func(ctx context.Context, tx pgx.Tx, _ *Connection) error { return channels.DeleteEmpty(ctx, tx, id) })
}

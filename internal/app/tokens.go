package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/partner"
	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/refusal"
)

// IssueToken makes a token like t and returns its bearer text.
func (a *App) IssueToken(ctx context.Context, who account.Token, t account.Token) (account.Token, string, error) {
	if err := a.mayGrant(ctx, who, t.Role, t.Account); err != nil {
		return account.Token{}, "", err
	}
	if !slices.Contains(account.PersonRoles, t.Role) && t.Role != account.Seller {
		return account.Token{}, "", refusal.BadField("role", "token.unknown_role")
	}
	var issued account.Token
	bearer, err := write(ctx, a, func(tx pgx.Tx) (bearer string, err error) {
		issued, bearer, err = account.Issue(ctx, tx, who, t)
		return bearer, err
	})
	return issued, bearer, err
}

// Tokens lists the tokens that the caller can manage.
func (a *App) Tokens(ctx context.Context, who account.Token, page master.Page[account.Token]) ([]account.Token, error) {
	if err := mayManage.check(who); err != nil {
		return nil, err
	}
	return account.List(ctx, a.db(ctx), who.Account, page)
}

// RevokeToken ends a token at once. Those that it made stay, so that a token can replace itself.
func (a *App) RevokeToken(ctx context.Context, who account.Token, id account.TokenID) (account.Token, error) {
	if err := mayManage.check(who); err != nil {
		return account.Token{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (account.Token, error) { return revoke(ctx, tx, id, who.Account) })
}

// revoke deletes a token, which must be the account's if that is not zero. A booking app's
// last token takes its subscription with it, and a partner's host is told.
func revoke(ctx context.Context, tx pgx.Tx, id account.TokenID, accountID master.AccountID) (account.Token, error) {
	t, err := account.Revoke(ctx, tx, id, accountID)
	switch {
	case err != nil:
		return t, err
	case t.Role == account.Seller:
		return t, unsubscribeIfRevoked(ctx, tx, t.App())
	case t.Role != account.Partner:
		return t, nil
	}
	c, err := channels.Get(ctx, tx, t.Connection)
	if err != nil {
		return t, err
	}
	return t, master.RaiseAlert(ctx, tx, c.Alert(notify.PartnerLockedOut, "", ""))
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

// AppHasToken reports whether a booking app can still call the API.
func (a *App) AppHasToken(ctx context.Context, who account.Token, app string) (bool, error) {
	if err := maySubscribe.check(who); err != nil {
		return false, err
	}
	return account.AppHasToken(ctx, a.db(ctx), app)
}

// issuePartnerToken makes a connection's one token, in place of any that it had.
func issuePartnerToken(ctx context.Context, tx pgx.Tx, who account.Token, c channels.Connection) (string, error) {
	if err := master.ClearAlert(ctx, tx, c.Alert(notify.PartnerLockedOut, "", "")); err != nil {
		return "", err
	}
	return account.IssuePartner(ctx, tx, who, c.ID, c.Site)
}

package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/account/revoke"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/refusal"
)

// IssueToken makes a token like t and returns its bearer text.
func (a *App) IssueToken(ctx context.Context, who account.Token, t account.Token) (account.Token, string, error) {
	if err := a.checkMayGrant(ctx, who, t.Role, t.Account); err != nil {
		return account.Token{}, "", err
	}
	if !slices.Contains(account.PersonRoles, t.Role) && t.Role != account.Seller {
		return account.Token{}, "", refusal.BadField("role", "token.unknown_role")
	}
	var issued account.Token
	bearer, err := write(ctx, a, func(ctx context.Context, tx pgx.Tx) (bearer string, err error) {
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
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.Token, error) {
		return revoke.Token(ctx, tx, id, who.Account)
	})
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
	if err := master.ClearAlert(ctx, tx, c.Alert(notify.PartnerLockedOut, "", refusal.Message{})); err != nil {
		return "", err
	}
	return account.IssuePartner(ctx, tx, who, c.ID, c.Site)
}

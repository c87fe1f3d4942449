package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/auth"
	"nightbook/master"
)

// CreateAccount adds an account.
func (a *App) CreateAccount(ctx context.Context, who auth.Token, name string) (master.Account, error) {
	if err := mayOperate.check(who); err != nil {
		return master.Account{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (master.Account, error) { return master.CreateAccount(ctx, tx, name) })
}

func (a *App) account(ctx context.Context, who auth.Token, need right, id master.AccountID) (master.Account, error) {
	if err := need.check(who); err != nil {
		return master.Account{}, err
	}
	if !reaches(who, id) {
		return master.Account{}, master.Missing("account")
	}
	return master.GetAccount(ctx, a.db(ctx), id)
}

// Account returns one account.
func (a *App) Account(ctx context.Context, who auth.Token, id master.AccountID) (master.Account, error) {
	return a.account(ctx, who, mayWork, id)
}

// Accounts lists the accounts that the caller can see.
func (a *App) Accounts(ctx context.Context, who auth.Token, page master.Page[master.Account]) ([]master.Account, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	return master.Accounts(ctx, a.db(ctx), who.Account, page)
}

// RenameAccount changes an account's name.
func (a *App) RenameAccount(ctx context.Context, who auth.Token, id master.AccountID, name string) (master.Account, error) {
	if _, err := a.account(ctx, who, mayManage, id); err != nil {
		return master.Account{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (master.Account, error) { return master.RenameAccount(ctx, tx, id, name) })
}

// IssueToken makes a token like t and returns its bearer text.
func (a *App) IssueToken(ctx context.Context, who auth.Token, t auth.Token) (auth.Token, string, error) {
	if err := a.mayGrant(ctx, who, t.Role, t.Account); err != nil {
		return auth.Token{}, "", err
	}
	if !slices.Contains(auth.PersonRoles, t.Role) && t.Role != auth.Seller {
		return auth.Token{}, "", master.BadField("role", "must be host, seller, support or operator")
	}
	bearer, err := write(ctx, a, func(tx pgx.Tx) (bearer string, err error) {
		t, bearer, err = auth.Issue(ctx, tx, t)
		return bearer, err
	})
	return t, bearer, err
}

// Tokens lists the tokens that the caller can manage.
func (a *App) Tokens(ctx context.Context, who auth.Token, page master.Page[auth.Token]) ([]auth.Token, error) {
	if err := mayManage.check(who); err != nil {
		return nil, err
	}
	return auth.List(ctx, a.db(ctx), who.Account, page)
}

// RevokeToken ends a token at once.
func (a *App) RevokeToken(ctx context.Context, who auth.Token, id auth.TokenID) (auth.Token, error) {
	if err := mayManage.check(who); err != nil {
		return auth.Token{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (auth.Token, error) { return auth.Revoke(ctx, tx, id, who.Account) })
}

package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// CreateAccount adds an account.
func (a *App) CreateAccount(ctx context.Context, who account.Token, name string) (master.Account, error) {
	if err := mayOperate.check(who); err != nil {
		return master.Account{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (master.Account, error) { return master.CreateAccount(ctx, tx, name) })
}

func (a *App) account(ctx context.Context, who account.Token, need right, id master.AccountID) (master.Account, error) {
	if err := need.check(who); err != nil {
		return master.Account{}, err
	}
	if !reaches(who, id) {
		return master.Account{}, refusal.Missing("account")
	}
	return master.GetAccount(ctx, a.db(ctx), id)
}

// Account returns one account.
func (a *App) Account(ctx context.Context, who account.Token, id master.AccountID) (master.Account, error) {
	return a.account(ctx, who, mayWork, id)
}

// Accounts lists the accounts that the caller can see.
func (a *App) Accounts(ctx context.Context, who account.Token, page master.Page[master.Account]) ([]master.Account, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	return master.Accounts(ctx, a.db(ctx), who.Account, page)
}

// RenameAccount changes an account's name.
func (a *App) RenameAccount(ctx context.Context, who account.Token, id master.AccountID, name string) (master.Account, error) {
	if _, err := a.account(ctx, who, mayManage, id); err != nil {
		return master.Account{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (master.Account, error) { return master.RenameAccount(ctx, tx, id, name) })
}

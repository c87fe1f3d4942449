package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
)

// CreateAccount adds an account.
func (a *App) CreateAccount(ctx context.Context, who account.Token, name string) (master.Account, error) {
	if err := mayOperate.check(who); err != nil {
		return master.Account{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (master.Account, error) {
		return master.CreateAccount(ctx, tx, name)
	})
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
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (master.Account, error) {
		return master.RenameAccount(ctx, tx, id, name)
	})
}

// Owner returns an account's owner, or the zero Person if it has none.
func (a *App) Owner(ctx context.Context, who account.Token, accountID master.AccountID) (account.Person, error) {
	if _, err := a.account(ctx, who, mayManage, accountID); err != nil {
		return account.Person{}, err
	}
	return account.Owner(ctx, a.db(ctx), accountID)
}

// TransferOwnership makes one of an account's hosts its owner.
func (a *App) TransferOwnership(ctx context.Context, who account.Token, to account.PersonID) (account.Person, error) {
	if err := mayManage.check(who); err != nil {
		return account.Person{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.Person, error) {
		return account.TransferOwnership(ctx, tx, who, to)
	})
}

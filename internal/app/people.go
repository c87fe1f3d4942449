package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/auth"
	"nightbook/master"
)

// mayGrant checks that the caller can give somebody a role. A host can share
// their own account; everything else takes an operator.
func (a *App) mayGrant(ctx context.Context, who auth.Token, role auth.Role, account master.AccountID) error {
	if role != auth.Host || account.IsZero() {
		return mayOperate.check(who)
	}
	_, err := a.account(ctx, who, mayManage, account)
	return err
}

// AddPerson adds somebody who has no password yet.
func (a *App) AddPerson(ctx context.Context, who auth.Token, p auth.Person) (auth.Person, error) {
	if err := a.mayGrant(ctx, who, p.Role, p.Account); err != nil {
		return auth.Person{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (auth.Person, error) { return auth.AddPerson(ctx, tx, p) })
}

// SetLanguage chooses the language of the caller's pages.
func (a *App) SetLanguage(ctx context.Context, who auth.Token, language string) error {
	_, err := write(ctx, a, func(tx pgx.Tx) (auth.Person, error) {
		return auth.EditPerson(ctx, tx, who.Person, func(p *auth.Person) { p.Language = language })
	})
	return err
}

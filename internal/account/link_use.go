package account

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// PrepareLinkUse checks a link, and hashes the password that its holder has chosen.
// A setup link will make first an operator; other links ignore it.
func PrepareLinkUse(ctx context.Context, q master.Querier, token, password string, first Person) (PasswordChange, error) {
	p, err := ReadLink(ctx, q, token)
	if err != nil {
		return PasswordChange{}, err
	}
	if p.ID.IsZero() {
		p = Person{Name: first.Name, Email: first.Email, Language: first.Language, Role: Operator}
		if err := p.Check(); err != nil {
			return PasswordChange{}, err
		}
	}
	return newPasswordChange(ctx, Credential{Person: p}, password)
}

// UseLink sets the password of the link's person, and signs them in here alone.
func (s Service) UseLink(ctx context.Context, tx pgx.Tx, v Visitor, token string, change PasswordChange) (SignedIn, error) {
	p := change.old.Person
	if err := lockLink(ctx, tx, token, p.ID); err != nil {
		return SignedIn{}, err
	}
	if !p.ID.IsZero() {
		return s.signInWithNewPassword(ctx, tx, v, p.ID, change.hash)
	}
	id, err := addFirstOperator(ctx, tx, p)
	if err != nil {
		return SignedIn{}, err
	}
	return s.signInWithNewPassword(ctx, tx, v, id, change.hash)
}

// addFirstOperator also gives a new installation the account that
// their properties go into, in their name, so that a household has nothing more to make.
func addFirstOperator(ctx context.Context, tx pgx.Tx, p Person) (PersonID, error) {
	p, err := AddPerson(ctx, tx, p)
	if err != nil {
		return p.ID, err
	}
	if accounts, err := master.Accounts(ctx, tx, master.AccountID{}, master.Page[master.Account]{Limit: 1}); err != nil || len(accounts) > 0 {
		return p.ID, err
	}
	own, err := master.DefaultAccount(ctx, tx)
	if err != nil {
		return p.ID, err
	}
	if _, err := master.RenameAccount(ctx, tx, own.ID, p.Name); err != nil {
		return p.ID, err
	}
	return p.ID, master.SetOwner(ctx, tx, own.ID, p.ID)
}

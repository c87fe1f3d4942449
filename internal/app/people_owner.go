package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

var (
	errOwnerKept = refusal.New(refusal.Forbidden, "owner.protected")
	errNotOwner  = refusal.New(refusal.Forbidden, "owner.required")
)

// Owner returns an account's owner, or the zero Person if it has none.
func (a *App) Owner(ctx context.Context, who account.Token, accountID master.AccountID) (account.Person, error) {
	if _, err := a.account(ctx, who, mayManage, accountID); err != nil {
		return account.Person{}, err
	}
	return account.Owner(ctx, a.db(ctx), accountID)
}

// ActsAsOwner reports whether the caller is an operator, or the owner in person. The
// owner's tokens do not count, since they are given to other people's programs.
func ActsAsOwner(who account.Token, owner account.Person) bool {
	return who.Role == account.Operator || !owner.ID.IsZero() && who.Person == owner.ID
}

// TransferOwnership makes one of an account's hosts its owner. The last owner stays, like any other host.
func (a *App) TransferOwnership(ctx context.Context, who account.Token, to account.PersonID) (account.Person, error) {
	return write(ctx, a, func(tx pgx.Tx) (account.Person, error) {
		p, err := lockManaged(ctx, tx, who, to)
		if err != nil {
			return account.Person{}, err
		}
		owner, err := account.LockOwner(ctx, tx, p.Account)
		switch {
		case err != nil:
			return account.Person{}, err
		case !ActsAsOwner(who, owner):
			return account.Person{}, errNotOwner
		case p.Role != account.Host:
			return account.Person{}, refusal.New(refusal.Conflict, "owner.not_a_host")
		case !p.Joined && who.Role != account.Operator: // Whoever holds their invitation would become the owner.
			return account.Person{}, refusal.New(refusal.Conflict, "owner.still_invited")
		}
		p.Owner = true
		return p, account.SetOwner(ctx, tx, p.Account, p.ID)
	})
}

// lockManaged locks somebody whom the caller can manage.
func lockManaged(ctx context.Context, tx pgx.Tx, who account.Token, id account.PersonID) (account.Person, error) {
	if err := mayManage.check(who); err != nil {
		return account.Person{}, err
	}
	p, err := account.LockPerson(ctx, tx, id)
	if err != nil {
		return account.Person{}, err
	}
	if !reaches(who, p.Account) {
		return account.Person{}, refusal.Missing("person")
	}
	return p, nil
}

// checkReplaceable keeps a host from removing the owner, or taking over their invitation.
// While that invitation is all that an account has, its tokens can put a slip in it right.
func checkReplaceable(ctx context.Context, q master.Querier, who account.Token, p account.Person) error {
	if !p.Owner || who.Role == account.Operator {
		return nil
	}
	hosts, err := account.People(ctx, q, account.PeopleFilter{Account: p.Account}, master.Page[account.Person]{Limit: 2})
	if err != nil {
		return err
	}
	if p.Joined || len(hosts) > 1 {
		return errOwnerKept
	}
	return nil
}

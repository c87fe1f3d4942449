package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/refusal"
)

// ErrOwnAccess keeps people from locking themselves out.
var ErrOwnAccess = refusal.New(refusal.Conflict, "access.own_access")

// mayGrant checks that the caller can give somebody a role. A host can share
// their own account; everything else takes an operator.
func (a *App) mayGrant(ctx context.Context, who account.Token, role account.Role, accountID master.AccountID) error {
	if role != account.Host || accountID.IsZero() {
		return mayOperate.check(who)
	}
	_, err := a.account(ctx, who, mayManage, accountID)
	return err
}

// AddPerson adds somebody who has no password yet.
func (a *App) AddPerson(ctx context.Context, who account.Token, p account.Person) (account.Person, error) {
	if err := a.mayGrant(ctx, who, p.Role, p.Account); err != nil {
		return account.Person{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (account.Person, error) { return account.AddPerson(ctx, tx, p) })
}

// Person returns somebody whom the caller can manage.
func (a *App) Person(ctx context.Context, who account.Token, id account.PersonID) (account.Person, error) {
	if err := mayManage.check(who); err != nil {
		return account.Person{}, err
	}
	p, err := account.GetPerson(ctx, a.db(ctx), id)
	if err == nil && !reaches(who, p.Account) {
		return account.Person{}, refusal.Missing("person")
	}
	return p, err
}

// People lists those whom the caller can manage, in one account if that is not zero.
func (a *App) People(ctx context.Context, who account.Token, accountID master.AccountID, search string, page master.Page[account.Person]) ([]account.Person, error) {
	err := mayManage.check(who)
	if accountID.IsZero() {
		accountID = who.Account
	} else {
		_, err = a.account(ctx, who, mayManage, accountID)
	}
	if err != nil {
		return nil, err
	}
	return account.People(ctx, a.db(ctx), account.PeopleFilter{Account: accountID, Search: search}, page)
}

// Colleagues lists the people whom a case can be handed to: its hosts and the staff.
func (a *App) Colleagues(ctx context.Context, who account.Token, id master.CaseID) ([]account.Person, error) {
	c, err := a.Rescue(ctx, who, id)
	if err != nil {
		return nil, err
	}
	home, err := master.GetProperty(ctx, a.db(ctx), c.Property)
	if err != nil {
		return nil, err
	}
	return account.People(ctx, a.db(ctx), account.PeopleFilter{Account: home.Account, WithStaff: true}, master.Page[account.Person]{})
}

// UpdatePerson applies change to somebody's details. A new role holds from their next request.
// Unless it is an operator's, a new role or account ends what they made, as a removal does.
func (a *App) UpdatePerson(ctx context.Context, who account.Token, id account.PersonID, change func(*account.Person)) (account.Person, error) {
	if err := mayOperate.check(who); err != nil {
		return account.Person{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (account.Person, error) {
		var was account.Person
		p, err := account.EditPerson(ctx, tx, id, func(p *account.Person) {
			was = *p
			change(p)
		})
		moved := p.Role != was.Role || p.Account != was.Account
		switch {
		case err != nil, !moved && p.Email == was.Email:
			return p, err
		case moved && id == who.Person:
			return p, ErrOwnAccess
		case p.Account != was.Account: // Between operator and support, they keep their cases.
			if err := a.releaseCases(ctx, tx, who, was); err != nil {
				return p, err
			}
		}
		if moved && p.Role != account.Operator {
			if err := a.endFormerAccess(ctx, tx, who, was, p); err != nil {
				return p, err
			}
		}
		// Whoever made a link for the old role, or reads the old address, must not gain by it.
		return p, account.EndLinks(ctx, tx, id)
	})
}

// endFormerAccess ends what somebody made in their old role, but for the alerts that their new one may read.
func (a *App) endFormerAccess(ctx context.Context, tx pgx.Tx, who account.Token, was, now account.Person) error {
	r, err := planRemoval(ctx, tx, was)
	if err != nil {
		return err
	}
	r.Stops.Destinations = slices.DeleteFunc(r.Stops.Destinations, func(d notify.Destination) bool { return reaches(now.Token(), d.Account) })
	return a.stop(ctx, tx, who, r)
}

// SetLanguage chooses the language of the caller's pages.
func (a *App) SetLanguage(ctx context.Context, who account.Token, language string) error {
	return a.editSelf(ctx, who, func(p *account.Person) { p.Language = language })
}

// SetProfile changes the caller's name and language.
func (a *App) SetProfile(ctx context.Context, who account.Token, name, language string) error {
	return a.editSelf(ctx, who, func(p *account.Person) { p.Name, p.Language = name, language })
}

func (a *App) editSelf(ctx context.Context, who account.Token, change func(*account.Person)) error {
	_, err := write(ctx, a, func(tx pgx.Tx) (account.Person, error) { return account.EditPerson(ctx, tx, who.Person, change) })
	return err
}

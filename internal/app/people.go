package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/auth"
	"nightbook/internal/notify"
	"nightbook/master"
)

// ErrOwnAccess keeps people from locking themselves out.
var ErrOwnAccess = master.Refuse(master.Conflict, "you cannot remove yourself or change your own role; ask somebody else to")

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

// Person returns somebody whom the caller can manage.
func (a *App) Person(ctx context.Context, who auth.Token, id auth.PersonID) (auth.Person, error) {
	if err := mayManage.check(who); err != nil {
		return auth.Person{}, err
	}
	p, err := auth.GetPerson(ctx, a.db(ctx), id)
	if err == nil && !reaches(who, p.Account) {
		return auth.Person{}, master.Missing("person")
	}
	return p, err
}

// People lists those whom the caller can manage, in one account if that is not zero.
func (a *App) People(ctx context.Context, who auth.Token, account master.AccountID, search string, page master.Page[auth.Person]) ([]auth.Person, error) {
	err := mayManage.check(who)
	if account.IsZero() {
		account = who.Account
	} else {
		_, err = a.account(ctx, who, mayManage, account)
	}
	if err != nil {
		return nil, err
	}
	return auth.People(ctx, a.db(ctx), auth.PeopleFilter{Account: account, Search: search}, page)
}

// Colleagues lists the people whom a case can be handed to: its hosts and the staff.
func (a *App) Colleagues(ctx context.Context, who auth.Token, id master.CaseID) ([]auth.Person, error) {
	c, err := a.Rescue(ctx, who, id)
	if err != nil {
		return nil, err
	}
	home, err := master.GetProperty(ctx, a.db(ctx), c.Property)
	if err != nil {
		return nil, err
	}
	return auth.People(ctx, a.db(ctx), auth.PeopleFilter{Account: home.Account, WithStaff: true}, master.Page[auth.Person]{})
}

// UpdatePerson applies change to somebody's details. A new role holds from their next request.
// Unless it is an operator's, a new role or account ends what they made, as a removal does.
func (a *App) UpdatePerson(ctx context.Context, who auth.Token, id auth.PersonID, change func(*auth.Person)) (auth.Person, error) {
	if err := mayOperate.check(who); err != nil {
		return auth.Person{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (auth.Person, error) {
		var was auth.Person
		p, err := auth.EditPerson(ctx, tx, id, func(p *auth.Person) {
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
		if moved && p.Role != auth.Operator {
			if err := a.endFormerAccess(ctx, tx, who, was, p); err != nil {
				return p, err
			}
		}
		// Whoever made a link for the old role, or reads the old address, must not gain by it.
		return p, auth.EndLinks(ctx, tx, id)
	})
}

// endFormerAccess ends what somebody made in their old role, but for the alerts that their new one may read.
func (a *App) endFormerAccess(ctx context.Context, tx pgx.Tx, who auth.Token, was, now auth.Person) error {
	r, err := planRemoval(ctx, tx, was)
	if err != nil {
		return err
	}
	r.Stops.Destinations = slices.DeleteFunc(r.Stops.Destinations, func(d notify.Destination) bool { return reaches(now.Token(), d.Account) })
	return a.stop(ctx, tx, who, r)
}

// SetLanguage chooses the language of the caller's pages.
func (a *App) SetLanguage(ctx context.Context, who auth.Token, language string) error {
	return a.editSelf(ctx, who, func(p *auth.Person) { p.Language = language })
}

// SetProfile changes the caller's name and language.
func (a *App) SetProfile(ctx context.Context, who auth.Token, name, language string) error {
	return a.editSelf(ctx, who, func(p *auth.Person) { p.Name, p.Language = name, language })
}

func (a *App) editSelf(ctx context.Context, who auth.Token, change func(*auth.Person)) error {
	_, err := write(ctx, a, func(tx pgx.Tx) (auth.Person, error) { return auth.EditPerson(ctx, tx, who.Person, change) })
	return err
}

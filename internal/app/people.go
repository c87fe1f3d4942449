package app

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/account/revoke"
	"nightbook/master"
	"nightbook/master/refusal"
)

// AddPerson adds somebody who has no password yet.
func (a *App) AddPerson(ctx context.Context, who account.Token, p account.Person) (account.Person, error) {
	if err := a.checkMayGrant(ctx, who, p.Role, p.Account); err != nil {
		return account.Person{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.Person, error) { return account.AddPerson(ctx, tx, p) })
}

// Person returns somebody whom the caller can manage.
func (a *App) Person(ctx context.Context, who account.Token, id account.PersonID) (account.Person, error) {
	if err := mayManage.check(who); err != nil {
		return account.Person{}, err
	}
	p, err := account.GetPerson(ctx, a.db(ctx), id)
	if err != nil {
		return account.Person{}, err
	}
	if !who.Reaches(p.Account) {
		return account.Person{}, refusal.Missing("person")
	}
	return p, nil
}

// People lists those whom the caller can manage, in one account if that is not zero.
func (a *App) People(ctx context.Context, who account.Token, accountID master.AccountID, search string,
	page master.Page[account.Person],
) ([]account.Person, error) {
	if err := a.checkAccountIfAny(ctx, who, mayManage, accountID); err != nil {
		return nil, err
	}
	return account.People(ctx, a.db(ctx), account.PeopleFilter{Account: cmp.Or(accountID, who.Account), Search: search}, page)
}

// CaseAssignees lists the people whom a case can be handed to: its hosts, and those of support and the operators who are on duty.
func (a *App) CaseAssignees(ctx context.Context, who account.Token, id master.CaseID) ([]account.Person, error) {
	c, err := a.Case(ctx, who, id)
	if err != nil {
		return nil, err
	}
	home, err := master.GetProperty(ctx, a.db(ctx), c.Property)
	if err != nil {
		return nil, err
	}
	return account.People(ctx, a.db(ctx), account.PeopleFilter{Account: home.Account, WithSupport: true, WithoutStaff: true, OnDuty: true}, master.Page[account.Person]{})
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
	_, err := write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.Person, error) {
		return account.EditPerson(ctx, tx, who.Person, change)
	})
	return err
}

// UpdatePerson applies change to somebody's details. A new role holds from their next request.
func (a *App) UpdatePerson(ctx context.Context, who account.Token, id account.PersonID, change func(*account.Person)) (account.Person, error) {
	if err := mayOperate.check(who); err != nil {
		return account.Person{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.Person, error) {
		return a.revoke.UpdatePerson(ctx, tx, who, id, change)
	})
}

// PreviewRemoval returns what removing somebody would stop.
func (a *App) PreviewRemoval(ctx context.Context, who account.Token, id account.PersonID) (revoke.Removal, error) {
	p, err := a.Person(ctx, who, id)
	if err != nil {
		return revoke.Removal{}, err
	}
	return revoke.PlanRemoval(ctx, a.db(ctx), p)
}

// RemovePerson ends somebody's access for good, and that of unknown makers whose ids are in also.
func (a *App) RemovePerson(ctx context.Context, who account.Token, id account.PersonID, also ...string) (revoke.Removal, error) {
	if err := mayManage.check(who); err != nil {
		return revoke.Removal{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (revoke.Removal, error) {
		return a.revoke.RemovePerson(ctx, tx, who, id, also...)
	})
}

package revoke

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/reconcile/rescue"
)

// UpdatePerson applies change to somebody's details. A new role holds from their next request.
// Unless it is an operator's, a new role or account ends what they made, as a removal does.
func (s Service) UpdatePerson(ctx context.Context, tx pgx.Tx, who account.Token, id account.PersonID, change func(*account.Person)) (account.Person, error) {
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
	case moved && (was.Role.InAccount() || p.Role.InAccount()): // Between operator and support, they keep their cases.
		if err := s.releaseCases(ctx, tx, who, was); err != nil {
			return p, err
		}
		if err := rescue.SetDuty(ctx, tx, p.Token().Agent(), p.Role != account.Staff); err != nil {
			return p, err
		}
	}
	if moved && p.Role != account.Operator {
		if err := s.endFormerAccess(ctx, tx, who, was, p); err != nil {
			return p, err
		}
	}
	// Whoever made a link for the old role, or reads the old address, must not gain by it.
	return p, account.EndLinks(ctx, tx, id)
}

// endFormerAccess ends what somebody made in their old role, but for the alerts that their new one may read.
func (s Service) endFormerAccess(ctx context.Context, tx pgx.Tx, who account.Token, was, now account.Person) error {
	r, err := PlanRemoval(ctx, tx, was)
	if err != nil {
		return err
	}
	if now.Role != account.Staff {
		r.Stops.Destinations = slices.DeleteFunc(r.Stops.Destinations, func(d notify.Destination) bool { return now.Token().Reaches(d.Account) })
	}
	return s.stop(ctx, tx, who, r)
}

package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// Access is ways into the installation, and ways for news to leave it.
type Access struct {
	Tokens       []account.Token
	Destinations []notify.Destination
	Invitations  []account.Person
}

// Empty reports whether there is none.
func (x Access) Empty() bool { return len(x.Tokens)+len(x.Destinations)+len(x.Invitations) == 0 }

// Removal is what ends with a person.
type Removal struct {
	Person account.Person
	Stops  Access
	// Doubtful is what they could have made, but whose maker is unknown. It may as well
	// be the owner's website or phone, so it stops only if whoever removes them names it.
	Doubtful Access
}

// PreviewRemoval returns what removing somebody would stop.
func (a *App) PreviewRemoval(ctx context.Context, who account.Token, id account.PersonID) (Removal, error) {
	p, err := a.Person(ctx, who, id)
	if err != nil {
		return Removal{}, err
	}
	return planRemoval(ctx, a.db(ctx), p)
}

// RemovePerson signs somebody out everywhere, for good, and ends all the access that they
// made, with whatever of [Removal.Doubtful] has its id in also. Their cases go back to the queue.
func (a *App) RemovePerson(ctx context.Context, who account.Token, id account.PersonID, also ...string) (Removal, error) {
	return write(ctx, a, func(tx pgx.Tx) (Removal, error) {
		// Of two people who remove each other at once, one stays.
		if _, err := account.LockMaker(ctx, tx, who); err != nil {
			return Removal{}, err
		}
		p, err := lockManaged(ctx, tx, who, id)
		if err != nil {
			return Removal{}, err
		}
		if id == who.Person {
			return Removal{}, ErrOwnAccess
		}
		if err := checkReplaceable(ctx, tx, who, p); err != nil {
			return Removal{}, err
		}
		r, err := planRemoval(ctx, tx, p)
		if err != nil {
			return Removal{}, err
		}
		r.include(also)
		if err := a.stop(ctx, tx, who, r); err != nil {
			return Removal{}, err
		}
		if err := account.RemovePerson(ctx, tx, id); err != nil {
			return Removal{}, err
		}
		return r, a.releaseCases(ctx, tx, who, p)
	})
}

func planRemoval(ctx context.Context, q master.Querier, p account.Person) (Removal, error) {
	r := Removal{Person: p}
	var tokensErr, destinationsErr, invitationsErr error
	r.Stops.Tokens, tokensErr = account.TokensMadeBy(ctx, q, p.ID)
	r.Stops.Destinations, destinationsErr = notify.EndingWith(ctx, q, p)
	r.Stops.Invitations, invitationsErr = account.InvitedBy(ctx, q, p.ID)
	if err := cmp.Or(tokensErr, destinationsErr, invitationsErr); err != nil {
		return Removal{}, err
	}
	if !p.Joined || !MayManage(p.Token()) {
		return r, nil
	}
	r.Doubtful.Tokens, tokensErr = account.TokensPerhapsBy(ctx, q, p)
	r.Doubtful.Destinations, destinationsErr = notify.PerhapsMadeBy(ctx, q, p)
	r.Doubtful.Invitations, invitationsErr = account.PerhapsInvitedBy(ctx, q, p)
	return r, cmp.Or(tokensErr, destinationsErr, invitationsErr)
}

// include moves the doubtful things with those ids to what stops.
func (r *Removal) include(ids []string) {
	moveWhere(&r.Doubtful.Tokens, &r.Stops.Tokens, func(t account.Token) bool { return slices.Contains(ids, t.ID.String()) })
	moveWhere(&r.Doubtful.Destinations, &r.Stops.Destinations, func(d notify.Destination) bool { return slices.Contains(ids, d.ID.String()) })
	moveWhere(&r.Doubtful.Invitations, &r.Stops.Invitations, func(p account.Person) bool { return slices.Contains(ids, p.ID.String()) })
}

func moveWhere[T any](from, to *[]T, chosen func(T) bool) {
	for _, item := range *from {
		if chosen(item) {
			*to = append(*to, item)
		}
	}
	*from = slices.DeleteFunc(*from, chosen)
}

// stop carries out a removal, all but deleting the person.
func (a *App) stop(ctx context.Context, tx pgx.Tx, who account.Token, r Removal) error {
	for _, t := range r.Stops.Tokens {
		_, err := revoke(ctx, tx, t.ID, master.AccountID{})
		if unlessGone(err) != nil {
			return err
		}
	}
	for _, d := range r.Stops.Destinations {
		if err := notify.Delete(ctx, tx, d.ID); err != nil {
			return err
		}
	}
	if err := account.EndLinksMadeBy(ctx, tx, r.Person.ID); err != nil {
		return err
	}
	// Ending their links is not enough, since they could ask for another by mail.
	for _, invited := range r.Stops.Invitations {
		withdrawn, err := account.WithdrawInvitation(ctx, tx, invited.ID)
		if err != nil {
			return err
		}
		if !withdrawn {
			continue
		}
		if err := a.releaseCases(ctx, tx, who, invited); err != nil {
			return err
		}
	}
	return nil
}

func (a *App) releaseCases(ctx context.Context, tx pgx.Tx, who account.Token, owner account.Person) error {
	open, err := master.Cases(ctx, tx, master.CaseFilter{Scope: master.Scope{Account: owner.Account}, Open: true}, master.Page[master.Case]{})
	if err != nil {
		return err
	}
	open = slices.DeleteFunc(open, func(c master.Case) bool { return !Owns(owner.Token(), c) })
	slices.SortFunc(open, func(c, d master.Case) int { return c.Property.Compare(d.Property) }) // The order of locks.
	for _, c := range open {
		w, err := rescue.Begin(ctx, tx, c.ID, rescue.Agent{Name: who.Actor()}, a.playbooks)
		if err == nil && Owns(owner.Token(), w.Case) && w.CheckMayDecide() == nil {
			err = w.Reassign(ctx, rescue.Agent{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

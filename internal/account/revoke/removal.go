// Package revoke ends access, with all that hangs on it: a person's tokens, invitations,
// alert destinations and cases, a token's subscription, and an account's connections.
package revoke

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// Service removes people, changes their roles and closes accounts, in the transaction that it is given.
type Service struct {
	Playbooks rescue.Playbooks
	Drivers   channels.Registry
}

// ErrOwnAccess keeps people from locking themselves out.
var ErrOwnAccess = refusal.New(refusal.Conflict, "access.own_access")

// Access is ways into the installation, and ways for news to leave it.
type Access struct {
	Tokens       []account.Token
	Destinations []notify.Destination
	Invitations  []account.Person
	CleanerLinks []account.CleanerLink
}

// Empty reports whether there is none.
func (x Access) Empty() bool {
	return len(x.Tokens)+len(x.Destinations)+len(x.Invitations)+len(x.CleanerLinks) == 0
}

// Removal is what ends with a person.
type Removal struct {
	Person account.Person
	Stops  Access
	// MakerUnknown is what they could have made, but whose maker is unknown. It may as well
	// be the owner's website or phone, so it stops only if whoever removes them names it.
	MakerUnknown Access
}

// RemovePerson signs somebody out everywhere, for good, and ends all the access that they
// made, with whatever of [Removal.MakerUnknown] has its id in also. Their cases go back to the queue.
func (s Service) RemovePerson(ctx context.Context, tx pgx.Tx, who account.Token, id account.PersonID, also ...string) (Removal, error) {
	// Of two people who remove each other at once, one stays.
	if _, err := account.LockMaker(ctx, tx, who); err != nil {
		return Removal{}, err
	}
	p, err := account.LockInReach(ctx, tx, who, id)
	if err != nil {
		return Removal{}, err
	}
	if id == who.Person {
		return Removal{}, ErrOwnAccess
	}
	if err := account.CheckReplaceable(ctx, tx, who, p); err != nil {
		return Removal{}, err
	}
	r, err := PlanRemoval(ctx, tx, p)
	if err != nil {
		return Removal{}, err
	}
	r.include(also)
	if err := s.stop(ctx, tx, who, r); err != nil {
		return Removal{}, err
	}
	if err := account.RemovePerson(ctx, tx, id); err != nil {
		return Removal{}, err
	}
	if err := notify.DeleteOfAgent(ctx, tx, p.Token().Caller()); err != nil {
		return Removal{}, err
	}
	return r, s.releaseCases(ctx, tx, who, p)
}

// PlanRemoval returns what removing somebody would stop.
func PlanRemoval(ctx context.Context, q master.Querier, p account.Person) (Removal, error) {
	r := Removal{Person: p}
	var tokensErr, destinationsErr, invitationsErr, linksErr error
	r.Stops.Tokens, tokensErr = account.TokensMadeBy(ctx, q, p.ID)
	r.Stops.Destinations, destinationsErr = notify.EndingWith(ctx, q, p)
	r.Stops.Invitations, invitationsErr = account.InvitedBy(ctx, q, p.ID)
	r.Stops.CleanerLinks, linksErr = account.CleanerLinksMadeBy(ctx, q, p.ID)
	if err := cmp.Or(tokensErr, destinationsErr, invitationsErr, linksErr); err != nil {
		return Removal{}, err
	}
	// Those who could make nothing are not suspected.
	if !p.Joined || p.Role == account.Support || p.Role == account.Staff {
		return r, nil
	}
	r.MakerUnknown.Tokens, tokensErr = account.TokensPerhapsBy(ctx, q, p)
	r.MakerUnknown.Destinations, destinationsErr = notify.PerhapsMadeBy(ctx, q, p)
	r.MakerUnknown.Invitations, invitationsErr = account.PerhapsInvitedBy(ctx, q, p)
	return r, cmp.Or(tokensErr, destinationsErr, invitationsErr)
}

// include moves those of MakerUnknown that have the ids to what stops.
func (r *Removal) include(ids []string) {
	moveWhere(&r.MakerUnknown.Tokens, &r.Stops.Tokens, func(t account.Token) bool { return slices.Contains(ids, t.ID.String()) })
	moveWhere(&r.MakerUnknown.Destinations, &r.Stops.Destinations, func(d notify.Destination) bool { return slices.Contains(ids, d.ID.String()) })
	moveWhere(&r.MakerUnknown.Invitations, &r.Stops.Invitations, func(p account.Person) bool { return slices.Contains(ids, p.ID.String()) })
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
func (s Service) stop(ctx context.Context, tx pgx.Tx, who account.Token, r Removal) error {
	for _, t := range r.Stops.Tokens {
		_, err := Token(ctx, tx, t.ID, master.AccountID{})
		if err != nil && refusal.CodeOf(err) != refusal.NotFound {
			return err
		}
	}
	for _, d := range r.Stops.Destinations {
		if err := notify.Delete(ctx, tx, d.ID); err != nil {
			return err
		}
	}
	for _, l := range r.Stops.CleanerLinks {
		if err := account.RevokeCleanerLink(ctx, tx, l.ID); err != nil {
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
		if err := s.releaseCases(ctx, tx, who, invited); err != nil {
			return err
		}
	}
	return nil
}

// releaseCases returns somebody's open cases to the queue, and puts them off duty so that any which reopens returns too.
func (s Service) releaseCases(ctx context.Context, tx pgx.Tx, who account.Token, owner account.Person) error {
	if err := rescue.Retire(ctx, tx, owner.Token().Agent()); err != nil {
		return err
	}
	open, err := master.Cases(ctx, tx, master.CaseFilter{Scope: master.Scope{Account: owner.Account}, Open: true}, master.Page[master.Case]{})
	if err != nil {
		return err
	}
	open = slices.DeleteFunc(open, func(c master.Case) bool { return !owner.Token().Agent().Owns(c) })
	slices.SortFunc(open, func(c, d master.Case) int { return c.Property.Compare(d.Property) }) // The order of locks.
	for _, c := range open {
		w, err := rescue.Begin(ctx, tx, c.ID, rescue.Agent{Name: who.Actor()}, s.Playbooks)
		if err != nil {
			return err
		}
		if !owner.Token().Agent().Owns(w.Case) || w.CheckMayDecide() != nil {
			continue
		}
		if err := w.Reassign(ctx, rescue.Agent{}, ""); err != nil {
			return err
		}
	}
	return nil
}

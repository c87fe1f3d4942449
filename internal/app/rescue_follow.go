package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// followRounds bounds how far along a chain of rescues one change is followed at a time.
const followRounds = 4

// catchUpCases has the cases with an offer from or in those properties act on what has
// happened to their stays. With none, it is every case.
func (a *App) catchUpCases(ctx context.Context, properties ...master.PropertyID) error {
	for range followRounds {
		behind, err := rescue.CasesToFollow(ctx, a.db(ctx), properties)
		if err != nil || len(behind) == 0 {
			return err
		}
		for _, id := range behind {
			locked, failed := write(ctx, a, func(tx pgx.Tx) ([]master.PropertyID, error) {
				w, err := rescue.Begin(ctx, tx, id, rescue.Agent{Name: master.Daemon}, a.playbooks)
				if err != nil {
					return nil, err
				}
				return w.Properties(), nil
			})
			err = errors.Join(err, unlessGone(failed))
			if properties != nil {
				properties = append(properties, locked...)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// followRescues is catchUpCases for after a change that has succeeded, and so must not
// fail with it. What it misses, and what sites change, the follow-rescues job finds.
func (a *App) followRescues(ctx context.Context, properties ...master.PropertyID) {
	if err := a.catchUpCases(ctx, properties...); err != nil && ctx.Err() == nil {
		a.log.Warn("a case has yet to follow a change to its stays", "error", err)
	}
}

// RescueTies is how a rescue bears on changing a stay.
type RescueTies struct {
	// Offer is the open or accepted offer that made the stay, if one did.
	Offer rescue.OfferID
	// Refusal is why the caller cannot cancel, confirm, extend or release the stay, or change
	// its dates. It is nil if no rescue stands in the way. Room, guest and note can always change.
	Refusal *refusal.Error
	// Reopens says that cancelling the stay would leave its guest's first booking without a bed.
	Reopens bool
	// Replacements are the accepted offers that gave its guest a bed elsewhere. Cancelling a
	// direct booking cancels those that the guest cannot have arrived at.
	Replacements []rescue.Offer
}

// RescueTies returns how a rescue bears on the caller's changing a stay.
func (a *App) RescueTies(ctx context.Context, who account.Token, id master.StayID) (ties RescueTies, err error) {
	if _, err := a.stay(ctx, who, mayWork, id); err != nil {
		return ties, err
	}
	if ties.Offer, err = rescue.OfferFor(ctx, a.db(ctx), id); err != nil {
		return ties, err
	}
	if !ties.Offer.IsZero() {
		if ties.Reopens, err = rescue.CancellingReopensCase(ctx, a.db(ctx), ties.Offer); err != nil {
			return ties, err
		}
	}
	err = a.spareRescued(ctx, a.db(ctx), who, id)
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		ties.Refusal = refused
	} else if err != nil {
		return ties, err
	}
	ties.Replacements, err = a.Replacements(ctx, who, []master.StayID{id})
	return ties, err
}

// Replacements returns the accepted offers that gave the guests of some stays a bed elsewhere.
func (a *App) Replacements(ctx context.Context, who account.Token, stays []master.StayID) ([]rescue.Offer, error) {
	if err := mayWork.check(who); err != nil || len(stays) == 0 {
		return nil, err
	}
	return rescue.Offers(ctx, a.db(ctx), rescue.OfferFilter{Account: who.Account, Replacing: stays}, master.Page[rescue.Offer]{})
}

// spareRescued refuses an ordinary change that would go behind a rescue's back: any to an
// offer's hold, and a host's to the booking of a guest whom another sent, and who still wants it.
func (a *App) spareRescued(ctx context.Context, q master.Querier, who account.Token, stay master.StayID) error {
	id, err := rescue.OfferFor(ctx, q, stay)
	if err != nil || id.IsZero() {
		return err
	}
	o, err := rescue.GetOffer(ctx, q, id, master.AccountID{})
	if err != nil {
		return err
	}
	if o.State != rescue.Accepted {
		return refusal.New(refusal.Conflict, "offer.holds_room", "Offer", id)
	}
	if who.Role != account.Host || o.Host == o.Property {
		return nil
	}
	shown, err := a.showOffer(ctx, q, who, o)
	if err != nil {
		return err
	}
	if !shown.Received { // It is the host's other house, and the case may be theirs too.
		c, err := master.GetCase(ctx, q, o.Case)
		if err != nil || who.Agent().MayDecide(c) {
			return err
		}
	}
	if givenUp, err := rescue.GuestGaveUp(ctx, q, id); err != nil || givenUp {
		return err
	}
	return refusal.New(refusal.Conflict, "case.guest_needs_support")
}

// ordinarily is editStay for a change that spareRescued may refuse.
func (a *App) ordinarily(ctx context.Context, who account.Token, id master.StayID, f func(*master.Editor) (master.Stay, error)) (master.Stay, error) {
	return a.editStay(ctx, who, maySell, id, func(tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		if err := a.spareRescued(ctx, tx, who, id); err != nil {
			return master.Stay{}, err
		}
		return f(e)
	})
}

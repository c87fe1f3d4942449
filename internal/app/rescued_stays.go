package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// RescueConstraints is how a rescue bears on changing a stay.
type RescueConstraints struct {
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
	// MovedBy is the cases that sent its guest elsewhere, or refunded them.
	MovedBy []master.CaseID
	// KeptClosed is the nights that it gave up by ending early, and that its case by hand still blocks.
	KeptClosed night.Set
}

// RescueConstraints returns how a rescue bears on the caller's changing a stay.
func (a *App) RescueConstraints(ctx context.Context, who account.Token, id master.StayID) (rc RescueConstraints, err error) {
	stay, err := a.stay(ctx, who, mayWork, id)
	if err != nil {
		return rc, err
	}
	if rc.KeptClosed, err = master.FreedButKeptClosed(ctx, a.db(ctx), stay); err != nil {
		return rc, err
	}
	if rc.MovedBy, err = rescue.CasesThatMoved(ctx, a.db(ctx), id); err != nil {
		return rc, err
	}
	if rc.Offer, err = rescue.OfferFor(ctx, a.db(ctx), id); err != nil {
		return rc, err
	}
	if !rc.Offer.IsZero() {
		if rc.Reopens, err = rescue.CancellingReopensCase(ctx, a.db(ctx), rc.Offer); err != nil {
			return rc, err
		}
	}
	err = refuseIfRescued(ctx, a.db(ctx), who, id)
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		rc.Refusal = refused
	} else if err != nil {
		return rc, err
	}
	rc.Replacements, err = a.Replacements(ctx, who, []master.StayID{id})
	return rc, err
}

// Replacements returns the accepted offers that gave the guests of some stays a bed elsewhere.
func (a *App) Replacements(ctx context.Context, who account.Token, stays []master.StayID) ([]rescue.Offer, error) {
	if err := mayWork.check(who); err != nil || len(stays) == 0 {
		return nil, err
	}
	return rescue.Offers(ctx, a.db(ctx), rescue.OfferFilter{Account: who.Account, Replacing: stays}, master.Page[rescue.Offer]{})
}

// refuseIfRescued refuses an ordinary change that would go behind a rescue's back: any to an
// offer's hold, and a host's to the booking of a guest whom another sent, and who still wants it.
func refuseIfRescued(ctx context.Context, q master.Querier, who account.Token, stay master.StayID) error {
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
	received, err := isReceivingHost(ctx, q, who, o)
	if err != nil {
		return err
	}
	if !received { // It is the host's other house, and the case may be theirs too.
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

// editUnlessRescued is editStay for a change that refuseIfRescued may refuse.
func (a *App) editUnlessRescued(ctx context.Context, who account.Token, id master.StayID, f func(context.Context, *master.Editor) (master.Stay, error)) (master.Stay, error) {
	return a.editStay(ctx, who, maySell, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		if err := refuseIfRescued(ctx, tx, who, id); err != nil {
			return master.Stay{}, err
		}
		return f(ctx, e)
	})
}

package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/recheck"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Claimed is a hold or booking that has just been made or changed.
type Claimed struct {
	master.Stay

	Unchecked recheck.Unchecked
	// Overridden is the allotments that it was made in spite of.
	Overridden []master.Allotment
	// Waived is the restrictions that it breaks.
	Waived terms.Breaches
}

// recheckBeforeSelling reads the room's sites, and refuses a sale that must not go ahead. Nothing is sold during a pause.
func (a *App) recheckBeforeSelling(ctx context.Context, who account.Token, property master.PropertyID, room master.RoomID,
	nights night.Set,
) (recheck.Unchecked, error) {
	if err := a.refuseIfPaused(ctx); err != nil {
		return recheck.Unchecked{}, err
	}
	return a.recheck.BeforeSelling(ctx, who.Role == account.Seller, property, room, nights)
}

// claim looks at the room's sites, then runs f under the property's lock.
func (a *App) claim(ctx context.Context, who account.Token, c master.Claim,
	f func(context.Context, pgx.Tx, *master.Editor, master.Claim) (master.Stay, error),
) (Claimed, error) {
	room, err := a.room(ctx, who, maySell, c.Room)
	if err != nil {
		return Claimed{}, err
	}
	if err := rightToClaim(c).check(who); err != nil {
		return Claimed{}, err
	}
	c.App = who.App()
	unchecked, err := a.recheckBeforeSelling(ctx, who, room.Property, room.ID, night.SetOf(c.Dates))
	if err != nil {
		return Claimed{}, err
	}
	claimed := Claimed{Unchecked: unchecked}
	claimed.Stay, err = edit(ctx, a, who.Actor(), room.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		stay, err := f(ctx, tx, e, c)
		claimed.Waived = e.Waived()
		if err != nil || !c.OverrideAllotment {
			return stay, err
		}
		claimed.Overridden, err = e.OverriddenAllotments(ctx, stay)
		return stay, err
	})
	return claimed, redactForSeller(who, err)
}

// Hold takes nights while a guest pays.
func (a *App) Hold(ctx context.Context, who account.Token, c master.Claim) (Claimed, error) {
	return a.claim(ctx, who, c, func(ctx context.Context, _ pgx.Tx, e *master.Editor, c master.Claim) (master.Stay, error) {
		return e.Hold(ctx, c, a.holds)
	})
}

// Book makes a booking with no hold. SameGuest names the sites' entries, if any,
// that already stand for this guest.
func (a *App) Book(ctx context.Context, who account.Token, c master.Claim, sameGuest []master.StayID) (Claimed, error) {
	if err := mayWork.check(who); err != nil && len(sameGuest) > 0 {
		return Claimed{}, err
	}
	return a.claim(ctx, who, c, func(ctx context.Context, tx pgx.Tx, e *master.Editor, c master.Claim) (master.Stay, error) {
		ids, err := a.answerer(tx, e).SplitOff(ctx, sameGuest, c.Dates)
		if err != nil {
			return master.Stay{}, err
		}
		return e.BookSameGuest(ctx, c, ids)
	})
}

// Block closes nights for something other than a guest.
func (a *App) Block(ctx context.Context, who account.Token, c master.Claim) (master.Stay, error) {
	return editRoom(ctx, a, who, mayWork, c.Room, func(ctx context.Context, _ pgx.Tx, e *master.Editor) (master.Stay, error) { return e.Block(ctx, c) })
}

// Confirm turns a hold into a booking, with the others of its group.
func (a *App) Confirm(ctx context.Context, who account.Token, id master.StayID, c master.Confirmation) (Claimed, error) {
	hold, err := a.stay(ctx, who, maySell, id)
	if err != nil {
		return Claimed{}, err
	}
	if err := checkMayPrice(who, hold, c.Guest.Party, c.Price); err != nil {
		return Claimed{}, err
	}
	unchecked, err := a.recheckBeforeConfirming(ctx, who, hold)
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.TooFarAhead {
		refused.Code = refusal.HoldLost // Trying again would not help, so any payment must go back.
	}
	if err != nil {
		return Claimed{}, err
	}
	c.ByApp = who.Role == account.Seller
	claimed := Claimed{Unchecked: unchecked}
	claimed.Stay, err = a.editUnlessRescued(ctx, who, id, func(ctx context.Context, e *master.Editor) (master.Stay, error) {
		stay, err := e.Confirm(ctx, id, c)
		claimed.Waived = e.Waived()
		return stay, err
	})
	return claimed, err
}

// ExtendHold gives a valid hold a fresh term.
func (a *App) ExtendHold(ctx context.Context, who account.Token, id master.StayID) (master.Stay, error) {
	if err := a.refuseIfPaused(ctx); err != nil { // Success would be a reason to take payment.
		return master.Stay{}, err
	}
	return a.editUnlessRescued(ctx, who, id, func(ctx context.Context, e *master.Editor) (master.Stay, error) {
		return e.Extend(ctx, id, a.holds.For)
	})
}

// ReleaseHold gives up a hold.
func (a *App) ReleaseHold(ctx context.Context, who account.Token, id master.StayID) (master.Stay, error) {
	return a.editUnlessRescued(ctx, who, id, func(ctx context.Context, e *master.Editor) (master.Stay, error) { return e.Release(ctx, id) })
}

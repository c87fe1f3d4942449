package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels/manual"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Stay returns one stay.
func (a *App) Stay(ctx context.Context, who account.Token, id master.StayID) (master.Stay, error) {
	return a.stay(ctx, who, maySell, id)
}

// Stays lists the stays that the caller can see.
func (a *App) Stays(ctx context.Context, who account.Token, f master.StayFilter, page master.Page[master.Stay]) ([]master.Stay, error) {
	var err error
	if f.Scope, err = a.scope(ctx, who, maySell, f.Property); err != nil {
		return nil, err
	}
	f.App = who.App()
	return master.Stays(ctx, a.db(ctx), f, page)
}

// editStay runs f with the stay's property locked.
func (a *App) editStay(ctx context.Context, who account.Token, need right, id master.StayID, f func(pgx.Tx, *master.Editor) (master.Stay, error)) (master.Stay, error) {
	stay, err := a.stay(ctx, who, need, id)
	if err != nil {
		return stay, err
	}
	defer a.followRescues(ctx, stay.Property)
	stay, err = edit(ctx, a, who.Actor(), stay.Property, f)
	return stay, discreet(who, err)
}

// Cancel ends a direct booking, a block, or a booking recorded for a manual site.
func (a *App) Cancel(ctx context.Context, who account.Token, id master.StayID) (master.Stay, error) {
	return a.ordinarily(ctx, who, id, func(e *master.Editor) (master.Stay, error) {
		if stay, err := e.Stay(ctx, id); err == nil && manual.Recorded(stay) {
			return manual.Cancel(ctx, e, stay)
		}
		return e.Cancel(ctx, id)
	})
}

// Unblock takes some nights out of a direct block, which may leave it in two.
func (a *App) Unblock(ctx context.Context, who account.Token, id master.StayID, nights night.Range) (master.Stay, error) {
	return a.editStay(ctx, who, mayWork, id, func(_ pgx.Tx, e *master.Editor) (master.Stay, error) { return e.Unblock(ctx, id, nights) })
}

// StayEdit is what can be changed about a stay.
type StayEdit struct {
	master.Move
	master.StayDetails
}

func edited(stay master.Stay, change func(*StayEdit)) StayEdit {
	to := StayEdit{master.Move{Room: stay.Room, Dates: stay.Dates}, stay.StayDetails}
	change(&to)
	return to
}

// UpdateStay applies change to the stay as it stands under the lock, all or nothing.
func (a *App) UpdateStay(ctx context.Context, who account.Token, id master.StayID, change func(*StayEdit)) (Claimed, error) {
	var claimed Claimed
	seen, err := a.stay(ctx, who, maySell, id)
	// New dates for a site's own stay are no sale of ours, and cannot be refused.
	if to := edited(seen, change); err == nil && (to.Room != seen.Room || seen.Connection.IsZero() && !night.SetOf(seen.Dates).Covers(to.Dates)) {
		gained := night.SetOf(to.Dates)
		if !seen.Connection.IsZero() {
			gained = seen.Nights
		}
		if to.Room == seen.Room {
			gained = gained.Minus(night.SetOf(seen.Dates))
		}
		claimed.Unchecked, err = a.lookBeforeSelling(ctx, who, seen.Property, to.Room, gained)
	}
	if err != nil {
		return Claimed{}, err
	}
	claimed.Stay, err = a.editStay(ctx, who, maySell, id, func(tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return stay, err
		}
		to := edited(stay, change)
		to.ByApp = who.Role == account.Seller
		// A move keeps the price, so it is not a seller's to make.
		if err := mayWork.check(who); err != nil && (to.Room != stay.Room || to.IgnoreMinStay || to.OverrideAllotment) {
			return stay, err
		}
		if to.Dates != stay.Dates {
			if err := a.spareRescued(ctx, tx, who, id); err != nil {
				return stay, err
			}
		}
		if to.Dates != stay.Dates && manual.Recorded(stay) {
			if stay, err = manual.Redate(ctx, e, stay, to.Dates); err != nil {
				return stay, err
			}
		}
		if to.Room != stay.Room && stay.Kind == master.Unknown && !stay.Connection.IsZero() {
			if stay.TooLongForAGuest() {
				return stay, refusal.New(refusal.Conflict, "feed_stay.choose_nights", "Nights", stay.Nights.Len())
			}
			guest, err := a.answerer(tx, e).Stay(ctx, stay, ground.IsGuest, night.Range{}) // Only a guest is worth moving.
			if err != nil {
				return stay, err
			}
			if to.Dates == stay.Dates {
				to.Dates = guest.Dates // Its range may have held the site's booking window too.
			}
		}
		if to.Room != stay.Room || to.Dates != stay.Dates {
			if stay, err = e.Move(ctx, id, to.Move); err == nil && to.OverrideAllotment {
				claimed.Overridden, err = e.OverriddenAllotments(ctx, stay)
			}
			if err != nil {
				return stay, err
			}
		}
		return e.SetDetails(ctx, id, to.StayDetails)
	})
	return claimed, err
}

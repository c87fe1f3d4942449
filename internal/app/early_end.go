package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
)

// EndedEarly is a stay whose guest has just been said not to have come, or to have left.
type EndedEarly struct {
	master.Stay

	// Sites still have the guest, and must be told by the host.
	Sites []string
}

// MarkNoShow frees the nights of a guest who did not come, whoever sold the stay.
func (a *App) MarkNoShow(ctx context.Context, who account.Token, id master.StayID) (EndedEarly, error) {
	return a.endEarly(ctx, who, id, func(ctx context.Context, e *master.Editor) (master.Stay, error) { return e.MarkNoShow(ctx, id) })
}

// DepartEarly frees a guest's nights from the date on which they leave, which is today if it is zero.
func (a *App) DepartEarly(ctx context.Context, who account.Token, id master.StayID, on night.Night) (EndedEarly, error) {
	return a.endEarly(ctx, who, id, func(ctx context.Context, e *master.Editor) (master.Stay, error) {
		return e.DepartEarly(ctx, id, cmp.Or(on, e.Property().Today(e.Now())))
	})
}

func (a *App) endEarly(ctx context.Context, who account.Token, id master.StayID,
	end func(context.Context, *master.Editor) (master.Stay, error),
) (ended EndedEarly, err error) {
	ended.Stay, err = a.editStay(ctx, who, mayWork, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		if err := refuseIfRescued(ctx, tx, who, id); err != nil {
			return master.Stay{}, err
		}
		stay, err := end(ctx, e)
		if err != nil {
			return stay, err
		}
		members, err := e.GuestStays(ctx, id)
		if err != nil {
			return stay, err
		}
		ended.Sites = SitesToTell(members)
		return stay, a.refreshFeedsOf(ctx, tx, e, members)
	})
	return ended, err
}

// SitesToTell returns the sites that still have freed nights of some stays.
func SitesToTell(stays []master.Stay) (sites []string) {
	for _, s := range stays {
		if s.Live() && s.Source != master.Direct && !s.Freed.Empty() && !slices.Contains(sites, s.Source) {
			sites = append(sites, s.Source)
		}
	}
	return sites
}

// refreshFeedsOf decides the stays' feeds again, since one may have another guest for the nights that are freed.
func (a *App) refreshFeedsOf(ctx context.Context, tx pgx.Tx, e *master.Editor, stays []master.Stay) error {
	for _, s := range stays {
		if s.Connection.IsZero() {
			continue
		}
		c, err := channels.Get(ctx, tx, s.Connection)
		if err != nil {
			return err
		}
		if c.Room.IsZero() { // A hub or a partner has no feed.
			continue
		}
		if err := a.feeds.Refresh(ctx, tx, e, c); err != nil {
			return err
		}
	}
	return nil
}

// Reinstate undoes a no-show or an early departure, after looking at the room's sites.
func (a *App) Reinstate(ctx context.Context, who account.Token, id master.StayID, overrideAllotment bool) (claimed Claimed, err error) {
	seen, err := a.stay(ctx, who, mayWork, id)
	if err != nil {
		return claimed, err
	}
	if !seen.Freed.Empty() {
		if claimed.Unchecked, err = a.recheckBeforeSelling(ctx, who, seen.Property, seen.Room, seen.Freed); err != nil {
			return claimed, err
		}
	}
	claimed.Stay, err = a.editStay(ctx, who, mayWork, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		stay, err := e.Reinstate(ctx, id, overrideAllotment)
		if err != nil {
			return stay, err
		}
		claimed.Waived = e.Waived()
		if overrideAllotment {
			if claimed.Overridden, err = e.OverriddenAllotments(ctx, stay); err != nil {
				return stay, err
			}
		}
		members, err := e.GuestStays(ctx, id)
		if err != nil {
			return stay, err
		}
		return stay, a.refreshFeedsOf(ctx, tx, e, members)
	})
	return claimed, err
}

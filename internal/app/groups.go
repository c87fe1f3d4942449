package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/recheck"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// ClaimedStays is several stays that were made or changed in one step.
type ClaimedStays struct {
	// Claimed is the first, with the warnings of them all.
	Claimed

	Stays []master.Stay
}

// recheckRooms is [App.recheckBeforeSelling] for several rooms.
func (a *App) recheckRooms(ctx context.Context, who account.Token, property master.PropertyID, legs []master.Leg) (recheck.Unchecked, error) {
	if err := a.refuseIfPaused(ctx); err != nil || len(legs) > master.MaxGroupStays { // The calendar refuses that many, and says why.
		return recheck.Unchecked{}, err
	}
	return a.recheck.BeforeSellingRooms(ctx, who.Role == account.Seller, property, legs)
}

// claimRooms looks at the sites of each leg's room, then runs f under the property's lock.
func (a *App) claimRooms(ctx context.Context, who account.Token, property master.PropertyID, legs []master.Leg, overrideAllotment bool,
	f func(context.Context, pgx.Tx, *master.Editor) ([]master.Stay, error),
) (claimed ClaimedStays, err error) {
	if claimed.Unchecked, err = a.recheckRooms(ctx, who, property, legs); err != nil {
		return ClaimedStays{}, err
	}
	err = a.withLock(ctx, who.Actor(), property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (err error) {
		if claimed.Stays, err = f(ctx, tx, e); err != nil {
			return err
		}
		claimed.Stay, claimed.Waived = claimed.Stays[0], e.Waived()
		if overrideAllotment {
			claimed.Overridden, err = overriddenBy(ctx, e, claimed.Stays)
		}
		return err
	})
	return claimed, redactForSeller(who, err)
}

func overriddenBy(ctx context.Context, e *master.Editor, stays []master.Stay) (all []master.Allotment, err error) {
	for _, stay := range stays {
		overridden, err := e.OverriddenAllotments(ctx, stay)
		if err != nil {
			return nil, err
		}
		all = append(all, overridden...)
	}
	slices.SortFunc(all, func(a, b master.Allotment) int { return a.ID.Compare(b.ID) })
	return slices.CompactFunc(all, func(a, b master.Allotment) bool { return a.ID == b.ID }), nil
}

// rightToClaim returns who may make a claim: a booking app may not waive a rule or agree a total.
func rightToClaim(c master.Claim) right {
	if c.Waive != terms.WaiveNothing || c.OverrideAllotment || c.AgreedTotal != nil {
		return mayWork
	}
	return maySell
}

func (a *App) claimGroup(ctx context.Context, who account.Token, property master.PropertyID, g master.GroupClaim,
	f func(context.Context, *master.Editor, master.GroupClaim) ([]master.Stay, error),
) (ClaimedStays, error) {
	if _, err := a.property(ctx, who, rightToClaim(g.Claim), property); err != nil {
		return ClaimedStays{}, err
	}
	g.App = who.App()
	return a.claimRooms(ctx, who, property, g.Legs(), g.OverrideAllotment, func(ctx context.Context, _ pgx.Tx, e *master.Editor) ([]master.Stay, error) {
		return f(ctx, e, g)
	})
}

// HoldGroup takes several rooms, all or none, while a guest pays.
func (a *App) HoldGroup(ctx context.Context, who account.Token, property master.PropertyID, g master.GroupClaim) (ClaimedStays, error) {
	return a.claimGroup(ctx, who, property, g, func(ctx context.Context, e *master.Editor, g master.GroupClaim) ([]master.Stay, error) {
		return e.HoldGroup(ctx, g, a.holds)
	})
}

// BookGroup books several rooms, all or none, with no hold.
func (a *App) BookGroup(ctx context.Context, who account.Token, property master.PropertyID, g master.GroupClaim) (ClaimedStays, error) {
	return a.claimGroup(ctx, who, property, g, func(ctx context.Context, e *master.Editor, g master.GroupClaim) ([]master.Stay, error) {
		return e.BookGroup(ctx, g)
	})
}

// GroupQuote is [master.QuoteGroup], at a property that the caller works at.
func (a *App) GroupQuote(ctx context.Context, who account.Token, property master.PropertyID, g master.GroupClaim) ([]master.LegQuote, error) {
	if _, err := a.property(ctx, who, mayWork, property); err != nil {
		return nil, err
	}
	return master.QuoteGroup(ctx, a.db(ctx), property, g)
}

// Combinations is [master.FindCombinations]. A host finds only their own.
func (a *App) Combinations(ctx context.Context, who account.Token, s master.Search) ([]master.Combination, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	s.Account = who.Account
	return master.FindCombinations(ctx, a.db(ctx), s)
}

// Group returns those of a stay's group that the caller can see, in whatever state, oldest first. A stay with no group has none.
func (a *App) Group(ctx context.Context, who account.Token, stay master.Stay) ([]master.Stay, error) {
	if stay.Group.IsZero() {
		return nil, nil
	}
	return a.Stays(ctx, who, master.StayFilter{Scope: master.Scope{Property: stay.Property}, Group: stay.Group, Merged: true}, master.Page[master.Stay]{})
}

// AddToGroup books another room for a booking's party. A date that the claim lacks is the guest's own.
func (a *App) AddToGroup(ctx context.Context, who account.Token, id master.StayID, c master.Claim) (Claimed, error) {
	stay, err := a.stay(ctx, who, maySell, id)
	if err != nil {
		return Claimed{}, err
	}
	group, err := a.Group(ctx, who, stay)
	if err != nil {
		return Claimed{}, err
	}
	dates := stay.WholeDates(group)
	c.Dates.From, c.Dates.To = cmp.Or(c.Dates.From, dates.From), cmp.Or(c.Dates.To, dates.To)
	room, err := a.room(ctx, who, maySell, c.Room)
	if err != nil {
		return Claimed{}, err
	}
	if room.Property != stay.Property {
		return Claimed{}, refusal.BadField("room", "room.not_in_property")
	}
	return a.claim(ctx, who, c, func(ctx context.Context, tx pgx.Tx, e *master.Editor, c master.Claim) (master.Stay, error) {
		if err := refuseIfReplacement(ctx, tx, id); err != nil {
			return master.Stay{}, err
		}
		return e.AddToGroup(ctx, id, c)
	})
}

// DropHold gives up one room of a group of holds.
func (a *App) DropHold(ctx context.Context, who account.Token, id master.StayID) (master.Stay, error) {
	return a.editUnlessRescued(ctx, who, id, func(ctx context.Context, e *master.Editor) (master.Stay, error) { return e.DropHold(ctx, id) })
}

// recheckBeforeConfirming looks at the sites of those of a group's holds that must claim their nights again.
func (a *App) recheckBeforeConfirming(ctx context.Context, who account.Token, hold master.Stay) (recheck.Unchecked, error) {
	if !hold.Undecided() {
		return recheck.Unchecked{}, nil
	}
	group, err := a.Group(ctx, who, hold)
	if err != nil {
		return recheck.Unchecked{}, err
	}
	if len(group) == 0 {
		group = []master.Stay{hold}
	}
	var legs []master.Leg
	for _, s := range group {
		if s.State == master.Lapsed || s.State == master.Displaced {
			legs = append(legs, master.Leg{Room: s.Room, Dates: s.Dates})
		}
	}
	return a.recheckRooms(ctx, who, hold.Property, legs)
}

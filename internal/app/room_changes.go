package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/question"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

// Swap gives each of two guests the other's room.
func (a *App) Swap(ctx context.Context, who account.Token, swap master.Swap) (ClaimedStays, error) {
	var seen [2]master.Stay
	for i, id := range swap.Stays {
		var err error
		if seen[i], err = a.stay(ctx, who, mayWork, id); err != nil {
			return ClaimedStays{}, err
		}
	}
	property := seen[0].Property
	if seen[1].Property != property {
		return ClaimedStays{}, refusal.BadField("stays", "swap.two_properties")
	}
	legs := []master.Leg{{Room: seen[1].Room, Dates: seen[0].Nights.Bounds()}, {Room: seen[0].Room, Dates: seen[1].Nights.Bounds()}}
	defer a.tryCatchUpCases(ctx, property)
	return a.claimRooms(ctx, who, property, legs, swap.OverrideAllotment, func(ctx context.Context, tx pgx.Tx, e *master.Editor) ([]master.Stay, error) {
		for i, id := range swap.Stays {
			stay, err := e.Stay(ctx, id)
			if err != nil {
				return nil, err
			}
			if stay.Room != seen[i].Room || !slices.Equal(stay.UnitNames, seen[i].UnitNames) { // Going ahead might swap them back.
				return nil, refusal.New(refusal.Conflict, "swap.moved_meanwhile")
			}
			if _, err := takeForGuest(ctx, a.answerer(tx, e), stay); err != nil {
				return nil, err
			}
		}
		return e.Swap(ctx, swap)
	})
}

// takeForGuest says of a site's unlabelled entry that it is a guest, since only a guest is worth
// moving. Its dates may change, as its range may have held the site's booking window too.
func takeForGuest(ctx context.Context, answerer question.Answerer, stay master.Stay) (master.Stay, error) {
	if stay.Kind != master.Unknown || stay.Connection.IsZero() {
		return stay, nil
	}
	if stay.TooLongForAGuest() {
		return stay, refusal.New(refusal.Conflict, "feed_stay.choose_nights", "Nights", stay.Nights.Len())
	}
	return answerer.Stay(ctx, stay, ground.IsGuest, night.Range{})
}

// ChangeRoom puts a guest in another room from a night on, for the same total. It returns their stay
// in that room: the same one if no night is left in the old room, and otherwise a new one that continues it.
func (a *App) ChangeRoom(ctx context.Context, who account.Token, id master.StayID, to master.PartWayMove) (Claimed, error) {
	seen, err := a.stay(ctx, who, mayWork, id)
	if err != nil {
		return Claimed{}, err
	}
	gained := master.Leg{Room: to.Room, Dates: night.SetOf(seen.Dates).From(to.From).Bounds()}
	return a.moveToRoom(ctx, who, seen, gained, to.OverrideAllotment, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return stay, err
		}
		if !e.MovesWhole(stay, to.RoomChange) {
			if err := refuseIfReplacement(ctx, tx, id); err != nil {
				return stay, err
			}
			return e.ChangeRoomPartWay(ctx, id, to)
		}
		whole := master.Move{Room: to.Room, Dates: stay.Dates, Units: stay.Units, Waive: to.Waive, OverrideAllotment: to.OverrideAllotment}
		if _, err := moveStay(ctx, e, a.answerer(tx, e), stay, whole); err != nil {
			return stay, err
		}
		moved, err := e.Stay(ctx, id)
		if err != nil {
			return stay, err
		}
		return moved, e.CheckParty(stay, moved, false)
	})
}

// UndoRoomChange keeps a guest in the room that they were to leave for this stay's, and returns their stay in it.
func (a *App) UndoRoomChange(ctx context.Context, who account.Token, id master.StayID, waive terms.Waiver, overrideAllotment bool) (Claimed, error) {
	seen, err := a.stay(ctx, who, mayWork, id)
	if err != nil {
		return Claimed{}, err
	}
	group, err := a.Group(ctx, who, seen)
	if err != nil {
		return Claimed{}, err
	}
	first, _ := seen.Previous(group)
	gained := master.Leg{Room: first.Room, Dates: seen.Dates}
	return a.moveToRoom(ctx, who, seen, gained, overrideAllotment, func(ctx context.Context, _ pgx.Tx, e *master.Editor) (master.Stay, error) {
		return e.UndoRoomChange(ctx, id, waive, overrideAllotment)
	})
}

// moveToRoom is [App.claimRooms] for one stay that gains a leg, and may so leave a case.
func (a *App) moveToRoom(ctx context.Context, who account.Token, stay master.Stay, gained master.Leg, overrideAllotment bool,
	f func(context.Context, pgx.Tx, *master.Editor) (master.Stay, error),
) (Claimed, error) {
	defer a.tryCatchUpCases(ctx, stay.Property)
	claimed, err := a.claimRooms(ctx, who, stay.Property, []master.Leg{gained}, overrideAllotment,
		func(ctx context.Context, tx pgx.Tx, e *master.Editor) ([]master.Stay, error) {
			moved, err := f(ctx, tx, e)
			return []master.Stay{moved}, err
		})
	return claimed.Claimed, err
}

// refuseIfReplacement keeps the bed that a rescue found one stay, since its case follows that stay's dates and total.
func refuseIfReplacement(ctx context.Context, q master.Querier, id master.StayID) error {
	offer, err := rescue.OfferFor(ctx, q, id)
	if err != nil || offer.IsZero() {
		return err
	}
	return refusal.New(refusal.Conflict, "group.rescued_guest")
}

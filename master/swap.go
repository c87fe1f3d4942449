package master

import (
	"context"
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Swap is two guests who exchange rooms.
type Swap struct {
	Stays [2]StayID
	Waive terms.Waiver
	// OverrideAllotment takes nights that another seller may be selling.
	OverrideAllotment bool
}

// Swap gives each of two guests the other's room for the nights that they have left. Only the nights
// that the other does not give up must be free, so it works in a full house. Dates and totals stay as they are.
// A guest who has been checked in takes the other's numbered units too, and in one room those are all that they exchange.
func (e *Editor) Swap(ctx context.Context, swap Swap) ([]Stay, error) {
	var guests [2][]Stay // Each with the stays that are merged with it.
	for i, id := range swap.Stays {
		var err error
		if guests[i], err = e.withMerged(ctx, id); err != nil {
			return nil, err
		}
	}
	if err := e.checkSwap(guests[0][0], guests[1][0]); err != nil {
		return nil, err
	}
	if guests[0][0].Room == guests[1][0].Room {
		return e.swapUnits(ctx, guests)
	}
	before := slices.Concat(guests[0], guests[1])
	var moved [2][]Stay
	for i, guest := range guests {
		var err error
		if moved[i], err = e.takeRoomOf(ctx, guests[1-i][0], guest, before, swap); err != nil {
			return nil, err
		}
	}
	after, swapped := slices.Concat(moved[0], moved[1]), []Stay{moved[0][0], moved[1][0]}
	for _, s := range after {
		e.save(s)
	}
	for i, s := range swapped {
		e.recordMove(guests[i][0], s)
	}
	s, err := e.settled(ctx, changeOf(slices.Concat(before, after)...))
	if err != nil {
		return nil, err
	}
	for _, stay := range swapped {
		// The other may have shared the room with a block or a second guest, and so have had no bed to give.
		if overfull := s.overfull(stay).From(e.tonight()); !overfull.Empty() {
			return nil, e.refuseTaken(ctx, stay.Room, overfull, nil)
		}
		if !swap.OverrideAllotment {
			continue
		}
		if err := e.recordOverride(ctx, stay); err != nil {
			return nil, err
		}
	}
	return swapped, nil
}

func (e *Editor) checkSwap(a, b Stay) error {
	switch {
	case a.leadID() == b.leadID():
		return refusal.BadField("stays", "swap.one_guest")
	case a.Room == b.Room && !a.CanSwapUnits(b):
		return refusal.BadField("stays", "swap.one_room")
	case !a.CanSwap(e.tonight()) || !b.CanSwap(e.tonight()):
		return refusal.BadField("stays", "swap.not_a_guest")
	}
	if err := e.checkMove(a, Move{Room: b.Room, Dates: a.Dates}); err != nil {
		return err
	}
	return e.checkMove(b, Move{Room: a.Room, Dates: b.Dates})
}

// CanSwap reports whether the stay is a guest who has a night left in its room.
func (s Stay) CanSwap(tonight night.Night) bool {
	return s.State == Confirmed && s.Kind != Block && s.CheckedOut == nil && !s.TooLongForAGuest() && !s.Nights.Minus(s.Walked).From(tonight).Empty()
}

// CanSwapUnits reports whether two guests have equally many of one room's numbered units.
func (s Stay) CanSwapUnits(other Stay) bool {
	return s.Room == other.Room && s.leadID() != other.leadID() && len(s.UnitNames) > 0 && len(s.UnitNames) == len(other.UnitNames)
}

func (e *Editor) swapUnits(ctx context.Context, guests [2][]Stay) (_ []Stay, err error) {
	swapped := []Stay{guests[0][0], guests[1][0]}
	for i := range swapped {
		swapped[i].changeUnits(guests[1-i][0].UnitNames, e.sleptUntil(e.tonight()))
	}
	for i, stay := range swapped {
		if swapped[i], err = e.savePresence(ctx, stay, guests[i], ActionNumbered); err != nil {
			return nil, err
		}
	}
	return swapped, nil
}

// takeRoomOf returns a guest's stays as they are in the other's room, having taken what they need beyond those in before.
func (e *Editor) takeRoomOf(ctx context.Context, other Stay, guest, before []Stay, swap Swap) ([]Stay, error) {
	first := e.tonight()
	if !other.Nights.Contains(first) {
		var err error
		if first, err = e.firstNightIn(ctx, other.Room, guest[0]); err != nil {
			return nil, err
		}
	}
	moved := slices.Clone(guest)
	e.putInRoom(moved, other.Room, first)
	for i, s := range moved {
		if s.CheckedIn != nil {
			moved[i].UnitNames = other.UnitNames[:min(s.Units, len(other.UnitNames))]
		}
	}
	if _, err := e.take(ctx, before, moved, swap.OverrideAllotment, swap.Waive); err != nil {
		return nil, err
	}
	return moved, e.CheckParty(guest[0], moved[0], false)
}

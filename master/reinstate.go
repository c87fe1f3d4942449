package master

import (
	"context"
	"slices"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Reinstate undoes [Editor.MarkNoShow] or [Editor.DepartEarly]. It claims the nights again,
// and is refused if any has been taken, other than by the block of its own case by hand. A total that has been changed since an early departure
// goes back to what it was. A stay that did not end early is left alone.
func (e *Editor) Reinstate(ctx context.Context, id StayID, overrideAllotment bool) (Stay, error) {
	before, err := e.GuestStays(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	if !slices.ContainsFunc(before, Stay.EndedEarly) {
		return before[0], nil
	}
	after := slices.Clone(before)
	for i, s := range after {
		if err := e.checkMayReinstate(ctx, s); err != nil {
			return Stay{}, err
		}
		after[i].Nights = s.Nights.Union(s.Freed)
		after[i].forgetEarlyEnd()
	}
	// The sites' echoes of these nights are this guest's own.
	claim := func() error { return e.claimFreed(ctx, before, after, overrideAllotment) }
	for _, s := range before {
		inner := claim
		claim = func() error { return e.TransferNights(ctx, s.Room, s.Freed, inner) }
	}
	if err := claim(); err != nil {
		return Stay{}, err
	}
	stay, err := e.restoreQuotes(ctx, after[0])
	if err != nil || !overrideAllotment {
		return stay, err
	}
	return stay, e.recordOverride(ctx, stay)
}

// checkMayReinstate looks at what a claim does not: that the room exists, and that no other guest has slept in the freed nights.
func (e *Editor) checkMayReinstate(ctx context.Context, s Stay) error {
	room, exists := e.rooms[s.Room]
	if !exists {
		return refusal.New(refusal.Conflict, "undo.room_deleted")
	}
	full, sleepers, err := e.sleptByOthers(ctx, room, s.Freed.Before(e.tonight()), s.Units)
	if err != nil || full.Empty() {
		return err
	}
	return refuseOverlap(room, full, sleepers)
}

func (s *Stay) forgetEarlyEnd() {
	if s.NoShow {
		s.CancellationFee = nil
	}
	s.EarlyEnd = EarlyEnd{}
}

// claimFreed waives preparation nights, since no gap is worth turning away a guest who had the room first.
func (e *Editor) claimFreed(ctx context.Context, before, after []Stay, overrideAllotment bool) error {
	c := changeOf(after...)
	if err := e.settle(ctx, c); err != nil { // The counts still have the echo guards.
		return err
	}
	had := slices.Clone(before) // A night that the guest's own case has blocked was never on sale, and needs no claim.
	for i, s := range before {
		kept, err := FreedButKeptClosed(ctx, e.tx, s)
		if err != nil {
			return err
		}
		had[i].Nights = s.Nights.Union(kept)
	}
	if _, err := e.take(ctx, had, after, overrideAllotment, terms.WaiveAll); err != nil {
		return err
	}
	for i, s := range after {
		if before[i].EndedEarly() {
			e.save(s)
			e.recordStay(s, ActionReinstated, refusal.Message{})
		}
	}
	return e.settle(ctx, c)
}

// keepEarlyEnd takes the freed nights out of a stay again, after its seller has reported it. If
// the seller has since sold the guest more, or a later arrival, the host's word no longer holds.
func (e *Editor) keepEarlyEnd(stay *Stay, old Stay, sale Sale) {
	if !stay.EndedEarly() {
		return
	}
	if old.ID.IsZero() { // It is part of a stay that ended early.
		stay.Freed = stay.Freed.Intersect(stay.Nights)
		if stay.Freed.Empty() {
			stay.EarlyEnd = EarlyEnd{}
		}
	} else if e.outdatesEarlyEnd(sale, old) {
		stay.forgetEarlyEnd()
		e.recordStay(*stay, ActionReinstated, refusal.Message{})
	}
	stay.Freed = stay.Freed.Minus(sale.Opens.Nights())
	if sale.Whole {
		stay.Freed = stay.Freed.Within(sale.Dates)
	}
	stay.Nights = stay.Nights.Minus(stay.Freed)
}

func (e *Editor) outdatesEarlyEnd(sale Sale, old Stay) bool {
	gained := sale.Nights.From(e.tonight()).Minus(old.Nights).Minus(old.Freed)
	arrivesLater := old.NoShow && sale.Kind == Booking && sale.Dates.From > old.Dates.From
	return !old.Live() || !gained.Empty() || arrivesLater || sale.Units > old.Units || sale.Room != old.SoldRoom
}

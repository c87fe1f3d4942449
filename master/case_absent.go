package master

import (
	"context"
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// MarkUnreached records that nobody could reach one guest of a case; see [Stay.Unreached]. It opens no night.
func (e *Editor) MarkUnreached(ctx context.Context, id StayID, c Case) error {
	return e.editWalk(ctx, id, func(s *Stay) {
		s.Unreached, s.unreachedAmong = s.Unreached.Union(c.Nights.Within(s.Dates)), slices.Concat(s.unreachedAmong, c.Stays)
	})
}

// MarkReached takes back [Editor.MarkUnreached].
func (e *Editor) MarkReached(ctx context.Context, id StayID) error {
	return e.editWalk(ctx, id, (*Stay).forgetUnreached)
}

func (s *Stay) forgetUnreached() { s.Unreached, s.unreachedAmong = night.Set{}, nil }

// keepUnreached takes a change that a guest has made to their booking as word that they are coming.
func (e *Editor) keepUnreached(stay *Stay, old Stay, sale Sale) {
	if !stay.Unreached.Empty() && (e.outdatesEarlyEnd(sale, old) || sale.Kind == Booking && sale.Dates != old.Dates) {
		stay.forgetUnreached()
	}
}

// withoutUnreached leaves out the guests who could not be reached, unless they have since met with somebody new.
func (c crowd) withoutUnreached(n night.Night) crowd {
	unreached := func(u use) bool { return u.stay.stillUnreached().Contains(n) }
	return slices.DeleteFunc(slices.Clone(c), func(u use) bool {
		return unreached(u) && !slices.ContainsFunc(c, func(other use) bool {
			return !unreached(other) && !slices.Contains(u.stay.unreachedAmong, other.stay.ID)
		})
	})
}

// WaiveNoShowFee is for a guest who did not come, and for whom the house had no bed.
func (e *Editor) WaiveNoShowFee(ctx context.Context, id StayID) error {
	members, err := e.GuestStays(ctx, id)
	if err != nil {
		return err
	}
	for _, s := range members {
		if s.Source == Direct && s.CancellationFee != nil {
			s.CancellationFee = new(terms.Money(0))
			e.save(s)
		}
	}
	return e.flush(ctx)
}

// stillUnreached is [Stay.Unreached], until the guest turns up.
func (s Stay) stillUnreached() night.Set {
	if s.HasArrived() {
		return night.Set{}
	}
	return s.Unreached
}

// IsUnreached reports whether a case was closed for want of the guest, who may yet come.
func (s Stay) IsUnreached() bool { return s.Live() && s.stillUnreached().Overlaps(s.NightsHere()) }

// UndoNoShow is [Editor.Reinstate] for the guest of a case. It claims nothing, since
// their room was never free, and so where the nights are taken there is a clash.
func (e *Editor) UndoNoShow(ctx context.Context, id StayID) error {
	members, err := e.GuestStays(ctx, id)
	if err != nil {
		return err
	}
	var c change
	for _, s := range members {
		if !e.CanUnwalk(s) {
			return refusal.New(refusal.Conflict, "undo.room_deleted")
		}
		s.Nights = s.Nights.Union(s.Freed)
		s.forgetEarlyEnd()
		e.save(s)
		e.recordStay(s, ActionReinstated, refusal.Message{})
		c.add(s)
	}
	return e.settle(ctx, c)
}

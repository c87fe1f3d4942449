package master

import (
	"context"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// SetUnreached records the nights for which nobody could reach a stay's guest; see [Stay.Unreached].
// None takes that back. It opens no night.
func (e *Editor) SetUnreached(ctx context.Context, id StayID, nights night.Set) error {
	return e.editWalk(ctx, id, func(s *Stay) { s.Unreached = nights })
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

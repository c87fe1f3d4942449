package master

import (
	"context"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Walk is what became of a guest who could not have their room. It is stored as JSON.
type Walk struct {
	Outcome Outcome `json:"outcome"`
	Place   string  `json:"place,omitempty"` // Where they sleep. It is erased with the guest.
	// Property, Room and Stay are their new bed, if it is one of ours.
	Property PropertyID  `json:"property,omitzero"`
	Room     RoomID      `json:"room,omitzero"`
	Stay     StayID      `json:"stay,omitzero"`
	Refund   terms.Money `json:"refund,omitempty"`
	// AppRefund is the part of Refund that the stay's booking app sends. It is nil if there is no app or no amount.
	AppRefund *terms.Money `json:"app_refund,omitempty"`
}

var noLongerWalked = refusal.NewMessage("history_detail.no_longer_walked")

// Walk records that a stay's guest sleeps elsewhere on some nights, so that it
// no longer clashes on them. A direct stay gives them up. A site's stay closes
// them as a block does, until they leave its feed. A stay that has ended is left alone.
// The guest still owes the stay's total, since they are given a bed at no extra cost.
func (e *Editor) Walk(ctx context.Context, id StayID, nights night.Set, how Walk) error {
	return e.editWalk(ctx, id, func(s *Stay) {
		walked := s.Nights.Intersect(nights)
		s.Walked = s.Walked.Union(walked)
		if s.Connection.IsZero() {
			s.Nights = s.Nights.Minus(walked)
		}
		e.recordWalk(*s, walked, how)
	})
}

// RedirectWalk records that a guest who was walked on some nights now sleeps at yet another place.
func (e *Editor) RedirectWalk(ctx context.Context, id StayID, nights night.Set, how Walk) error {
	return e.editWalk(ctx, id, func(s *Stay) { e.recordWalk(*s, s.Rehoused().Intersect(nights), how) })
}

// RestateRefund records that a guest who was refunded for some nights now gets another amount back.
func (e *Editor) RestateRefund(ctx context.Context, id StayID, nights night.Set, how Walk) error {
	members, err := e.walkers(ctx, id)
	if err != nil {
		return err
	}
	for _, s := range members {
		e.recordWalk(s, s.Refunded.Intersect(nights), how)
	}
	return e.flush(ctx)
}

func (e *Editor) recordWalk(s Stay, nights night.Set, how Walk) {
	if !nights.Empty() {
		e.recordWith(HistoryLine{Action: ActionWalked, Room: s.Room, Stay: s.ID, Nights: nights}, &eventFacts{Walk: how})
	}
}

// MarkRefunded records that the guest does not pay for some nights on which they have been walked.
func (e *Editor) MarkRefunded(ctx context.Context, id StayID, nights night.Set) error {
	return e.editWalk(ctx, id, func(s *Stay) { s.Refunded = s.Refunded.Union(s.Walked.Intersect(nights)) })
}

// Unwalk undoes [Editor.Walk]. The guest wants those nights again, so where they
// are taken the clash returns. A room that has been deleted takes nobody back.
func (e *Editor) Unwalk(ctx context.Context, id StayID, nights night.Set) error {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return err
	}
	if !e.CanUnwalk(stay) {
		return refusal.New(refusal.Conflict, "undo.room_deleted")
	}
	return e.editWalk(ctx, id, func(s *Stay) {
		s.Nights, s.Walked = s.Nights.Union(s.Walked.Intersect(nights).Within(s.Dates)), s.Walked.Minus(nights)
		s.Refunded = s.Refunded.Minus(nights)
		e.recordStay(*s, ActionMoved, noLongerWalked)
	})
}

// CanUnwalk reports whether the stay's room is still there to go back to.
func (e *Editor) CanUnwalk(s Stay) bool {
	_, exists := e.rooms[s.Room]
	return exists
}

// WalkedAway reports whether the guest sleeps elsewhere on every night of the stay.
func (s Stay) WalkedAway() bool { return !s.Walked.Empty() && s.Walked.Covers(s.Dates) }

// Rehoused returns the walked nights for which the guest was given a bed, and not a refund.
func (s Stay) Rehoused() night.Set { return s.Walked.Minus(s.Refunded) }

// TookRefund reports whether the guest was walked, and was refunded for all those nights.
func (s Stay) TookRefund() bool { return !s.Walked.Empty() && s.Rehoused().Empty() }

// walkers returns the confirmed stays that stand for a stay's guest.
func (e *Editor) walkers(ctx context.Context, id StayID) ([]Stay, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return nil, err
	}
	return e.stays(ctx, selectStoredStays+`WHERE (s.id = $1 OR s.merged_into = $1) AND s.state = 'confirmed'`, stay.leadID())
}

func (e *Editor) editWalk(ctx context.Context, id StayID, edit func(*Stay)) error {
	members, err := e.walkers(ctx, id)
	if err != nil {
		return err
	}
	c := changeOf(members...)
	for _, s := range members {
		edit(&s)
		e.save(s)
		c.add(s)
	}
	return e.settle(ctx, c)
}

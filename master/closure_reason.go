package master

import (
	"slices"

	"nightbook/master/night"
)

// ClosureCause is a kind of reason for a night to be closed.
type ClosureCause string

// The causes of a closed night.
const (
	CausePast     ClosureCause = "past"
	CauseHorizon  ClosureCause = "beyond_horizon"
	CauseClosed   ClosureCause = "closed" // The room, or one inside it, is marked closed.
	CauseNotice   ClosureCause = "notice" // It is too soon for anybody but a host to book.
	CauseStay     ClosureCause = "stay"
	CauseEcho     ClosureCause = "echo"      // A site still shows a closure that we have withdrawn.
	CauseSetAside ClosureCause = "set_aside" // Units are kept for one seller.
	CauseAllotted ClosureCause = "allotted"  // One seller alone may sell it, or is about to.

	CausePreparation ClosureCause = "preparation" // It is kept empty before or after a guest.
)

// ClosureReason is one thing that keeps a night, or a unit of it, off sale.
type ClosureReason struct {
	Cause     ClosureCause
	Room      Room      // Where the cause lies.
	Stay      Stay      // For CauseStay and CausePreparation.
	Seller    Seller    // For CauseEcho, CauseSetAside and CauseAllotted.
	Allotment Allotment // For CauseAllotted.
}

// WhyClosed returns everything that takes from one of the view's nights.
func (v *View) WhyClosed(n night.Night) []ClosureReason {
	s := v.snapshot
	var reasons []ClosureReason
	switch {
	case n < v.Tonight():
		reasons = append(reasons, ClosureReason{Cause: CausePast, Room: v.Room})
	case n >= v.Property.Open.To:
		reasons = append(reasons, ClosureReason{Cause: CauseHorizon, Room: v.Room})
	}
	for _, id := range s.rooms.sharing(v.Room.ID) {
		if (id == v.Room.ID || slices.Contains(v.Room.parts, id)) && s.rows[roomNight{id, n}].closed {
			reasons = append(reasons, ClosureReason{Cause: CauseClosed, Room: s.rooms[id]})
		}
	}
	for _, stay := range s.staysOn(v.Room.ID, night.Collect(n)) {
		reasons = append(reasons, ClosureReason{Cause: CauseStay, Room: s.rooms[stay.Room], Stay: stay})
	}
	for _, r := range s.setAsides {
		if s.rooms.share(v.Room.ID, r.room) && s.unsold(r)[n] > 0 {
			reasons = append(reasons, ClosureReason{Cause: CauseSetAside, Room: s.rooms[r.room], Seller: r.seller})
		}
	}
	for _, a := range s.allotmentsOn(v.Room.ID, n) {
		reasons = append(reasons, ClosureReason{Cause: CauseAllotted, Room: s.rooms[a.Room], Seller: a.Seller, Allotment: a})
	}
	unguarded := s.sold(s.stays, ConnectionID{})
	s.addPreparing(unguarded)
	reasons = append(reasons, v.preparationReasons(n, unguarded)...)
	for _, g := range s.guards {
		if g.nights.Contains(n) && s.rooms.share(v.Room.ID, g.room) && s.guarding(g, n, unguarded) {
			reasons = append(reasons, ClosureReason{Cause: CauseEcho, Room: s.rooms[g.room], Seller: g.seller})
		}
	}
	if n >= v.Tonight() && v.Room.tooSoon(n) {
		reasons = append(reasons, ClosureReason{Cause: CauseNotice, Room: v.Room})
	}
	return reasons
}

package master

import (
	"slices"

	"nightbook/master/night"
)

// Cause is a kind of reason for a night to be closed.
type Cause string

// The causes of a closed night.
const (
	CausePast     Cause = "past"
	CauseHorizon  Cause = "beyond_horizon"
	CauseClosed   Cause = "closed" // The room, or one inside it, is marked closed.
	CauseStay     Cause = "stay"
	CauseEcho     Cause = "echo"      // A site still shows a closure that we have withdrawn.
	CauseSetAside Cause = "set_aside" // Units are kept for one seller.
	CauseAllotted Cause = "allotted"  // One seller alone may sell it, or is about to.
)

// Reason is one thing that keeps a night, or a unit of it, off sale.
type Reason struct {
	Cause     Cause
	Room      Room      // Where the cause lies.
	Stay      Stay      // For CauseStay.
	Seller    Seller    // For CauseEcho, CauseSetAside and CauseAllotted.
	Allotment Allotment // For CauseAllotted.
}

// Why returns everything that takes from one of the view's nights.
func (v *View) Why(n night.Night) []Reason {
	s := v.sheet
	var reasons []Reason
	switch {
	case n < v.Tonight():
		reasons = append(reasons, Reason{Cause: CausePast, Room: v.Room})
	case n >= v.Property.Open.To:
		reasons = append(reasons, Reason{Cause: CauseHorizon, Room: v.Room})
	}
	for _, id := range s.rooms.sharing(v.Room.ID) {
		if (id == v.Room.ID || slices.Contains(v.Room.parts, id)) && s.cells[place{id, n}].closed {
			reasons = append(reasons, Reason{Cause: CauseClosed, Room: s.rooms[id]})
		}
	}
	for _, stay := range s.staysOn(v.Room.ID, night.Collect(n)) {
		reasons = append(reasons, Reason{Cause: CauseStay, Room: s.rooms[stay.Room], Stay: stay})
	}
	for _, r := range s.reserves {
		if s.rooms.share(v.Room.ID, r.room) && s.unsold(r)[n] > 0 {
			reasons = append(reasons, Reason{Cause: CauseSetAside, Room: s.rooms[r.room], Seller: r.seller})
		}
	}
	for _, a := range s.allotmentsOn(v.Room.ID, n) {
		reasons = append(reasons, Reason{Cause: CauseAllotted, Room: s.rooms[a.Room], Seller: a.Seller, Allotment: a})
	}
	unguarded := s.sold(s.stays, ConnectionID{})
	for _, g := range s.guards {
		if g.nights.Contains(n) && s.rooms.share(v.Room.ID, g.room) && s.guarding(g, n, unguarded) {
			reasons = append(reasons, Reason{Cause: CauseEcho, Room: s.rooms[g.room], Seller: g.seller})
		}
	}
	return reasons
}

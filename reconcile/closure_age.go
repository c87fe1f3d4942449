package reconcile

import (
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// age is when the site began to show some of its blocks and unknown entries.
type age struct {
	Nights  night.Set `json:"nights"`
	Version int64     `json:"version"`
	At      time.Time `json:"at"`
	// Suspect says that they appeared on nights that we had given, so may be an echo after all.
	Suspect bool `json:"suspect,omitzero"`
}

func ageNights(a *age) *night.Set { return &a.Nights }

// updateAges dates new closures. One loses its age at the first poll that misses it.
func (d *decision) updateAges() {
	closures := unionOf(d.Stays, func(s stay) night.Set {
		if !notBooking(&s) || d.Edits[s.Ref].Moved {
			return night.Set{}
		}
		return s.Claimed.Minus(s.missing()).Minus(d.freed(&s))
	})
	d.Ages = narrow(d.Ages, ageNights, closures.Intersect)
	fresh := closures.Minus(d.aged(func(age) bool { return true }))
	for _, a := range []age{{fresh.Minus(d.echoable), d.Version, d.Now, false}, {fresh.Intersect(d.echoable), d.Version, d.Now, true}} {
		if !a.Nights.Empty() {
			d.Ages = append(d.Ages, a)
		}
	}
}

// aged returns the nights of the closures that pass the test.
func (s *state) aged(test func(age) bool) night.Set {
	return unionOf(s.Ages, func(a age) night.Set {
		if test(a) {
			return a.Nights
		}
		return night.Set{}
	})
}

// CalledGuest reports whether a stay is a guest only on the host's word. An echo on its
// nights would hide its end, as it would any block's.
func (m Memory) CalledGuest(ref Ref) bool {
	i := m.s.find(ref)
	return i >= 0 && notBooking(&m.s.Stays[i]) && m.s.Stays[i].Said == ground.IsGuest
}

// SuspectNights returns the nights on which the site's closure may be an echo, or be gone.
func (m Memory) SuspectNights() night.Set {
	return m.s.heldNights(notBooking).Minus(m.s.aged(func(a age) bool { return !a.Suspect }))
}

// MustNotBeGiven returns the nights on which this site must not be given other's blocks
// and unknown entries. Were each given the other's, their echoes would hide both
// cancellations for ever. So one goes without: the older, if either can.
//
// An entry that only the host has called a guest is always published, so it counts as the older.
func (m Memory) MustNotBeGiven(other Memory) night.Set {
	older := m.s.heldNights(func(s *stay) bool { return s.Said == ground.IsGuest })
	for _, own := range m.s.Ages {
		older = older.Union(own.Nights.Minus(other.s.aged(func(a age) bool { return a.Version <= own.Version })))
	}
	cannot := other.s.aged(func(age) bool { return true }).Minus(other.canGoWithout(m))
	if !other.MayEcho() {
		cannot = night.Set{} // It holds nothing up, so age alone decides.
	}
	return m.canGoWithout(other).Intersect(older.Union(cannot)).Union(m.awaitsRelease(other))
}

// awaitsRelease returns the missing nights on which an echo of other's block would pass
// for the closure's return, and so start its wait again for ever.
func (m Memory) awaitsRelease(other Memory) night.Set {
	if !m.MayEcho() {
		return night.Set{}
	}
	waiting := m.s.delayed(MassRelease, GuestMissing).Union(m.s.missingNights().Intersect(other.SuspectNights()))
	return waiting.Minus(other.s.mayBeGuests())
}

func (s *state) mayBeGuests() night.Set {
	return s.heldNights(func(st *stay) bool { return st.kind() != ical.Block })
}

// canGoWithout returns the nights that the site has closed itself, so that it need
// not be given other's closure. Once it has been given a night, its own closure may
// be only an echo by now. So the night is never taken back for what may be a guest.
func (m Memory) canGoWithout(other Memory) night.Set {
	if !m.MayEcho() {
		return night.Set{}
	}
	return m.s.aged(func(age) bool { return true }).Minus(m.s.Echo.given().Intersect(other.s.mayBeGuests()))
}

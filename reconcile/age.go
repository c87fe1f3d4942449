package reconcile

import (
	"cmp"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

// age is when the site began to show some of its blocks and unknown entries.
type age struct {
	Nights  night.Set `json:"nights"`
	Version int64     `json:"version"`
	At      time.Time `json:"at"`
	Doubt   doubt     `json:"doubt,omitzero"`
}

// doubt says how readily a closure should give way. One that appeared, or came
// back, on nights that we had given is held to be the site's own, but may be an
// echo after all. Were it to outrank a real guest, the site would sell the night.
type doubt int

const (
	doubtfulEntry doubt = iota + 1
	doubtfulBlock       // Even if it is the site's own, it is no guest.
)

func ageNights(a *age) *night.Set { return &a.Nights }

// before orders closures: the least doubtful first, then the oldest.
func (a age) before(other age) bool {
	return cmp.Or(cmp.Compare(a.Doubt, other.Doubt), cmp.Compare(a.Version, other.Version)) < 0
}

// updateAges dates new closures. One that leaves the feed keeps its age until it
// is released, so that a fault does not hand its place to its own echo.
func (d *decision) updateAges() {
	closures := unionOf(d.Stays, func(s stay) night.Set {
		if s.kind() == ical.Booking || d.Moved[s.Ref] {
			return night.Set{}
		}
		return s.Claimed
	})
	d.Ages = narrow(d.Ages, ageNights, closures.Intersect)
	if fresh := closures.Minus(d.aged(func(age) bool { return true })); !fresh.Empty() {
		d.Ages = append(d.Ages, age{Nights: fresh, Version: d.Version, At: d.Now})
		d.castDoubt(fresh.Intersect(d.echoable))
	}
}

// castDoubt marks the closures on those nights as doubtful.
func (d *decision) castDoubt(nights night.Set) {
	if nights.Empty() {
		return
	}
	mayBeGuests := d.heldNights(func(s *stay) bool { return s.kind() != ical.Block })
	ages := narrow(d.Ages, ageNights, func(old night.Set) night.Set { return old.Minus(nights) })
	mark := func(nights night.Set, level doubt) {
		for _, a := range narrow(d.Ages, ageNights, nights.Intersect) {
			a.Doubt = level
			ages = append(ages, a)
		}
	}
	mark(nights.Intersect(mayBeGuests), doubtfulEntry)
	mark(nights.Minus(mayBeGuests), doubtfulBlock)
	d.Ages = ages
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

// Outranks returns the nights on which this site must not be given other's
// blocks and unknown entries, because it may echo and its own come first. So no
// two closures can hold each other up for ever. One that has left the feed gives
// way, since the site may be selling that night again, but not to what is likely
// its own echo: unless that could be a guest and the wait is long.
//
// An entry that only the host has called a guest is published as a booking, but
// an echo would still hide its cancellation. So it comes before any other.
func (m Memory) Outranks(other Memory) night.Set {
	if !m.MayEcho() {
		return night.Set{}
	}
	declared := unionOf(m.s.Stays, func(s stay) night.Set {
		if s.Verdict != IsGuest || s.Label == ical.Booking {
			return night.Set{}
		}
		return s.Claimed
	})
	first := unionOf(m.s.Ages, func(own age) night.Set {
		return own.Nights.Minus(other.s.aged(func(a age) bool { return !own.before(a) }))
	})
	present := unionOf(m.s.Stays, func(s stay) night.Set { return s.present() })
	longWait := !m.s.Concerns[MassRelease].Empty()
	likelyEchoes := other.s.aged(func(a age) bool { return a.Doubt == doubtfulBlock || a.Doubt == doubtfulEntry && !longWait })
	return declared.Union(first).Intersect(present.Union(likelyEchoes))
}

package reconcile

import (
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

// age is when the site began to show some of its blocks and unknown entries.
type age struct {
	Nights  night.Set `json:"nights"`
	Version int64     `json:"version"`
	At      time.Time `json:"at"`
}

func ageNights(a *age) *night.Set { return &a.Nights }

// updateAges dates new closures. One that a poll misses loses its age at once.
func (d *decision) updateAges() {
	closures := unionOf(d.Stays, func(s stay) night.Set {
		if s.kind() == ical.Booking || d.Moved[s.Ref] {
			return night.Set{}
		}
		return s.Claimed.Minus(s.missing())
	})
	d.Ages = narrow(d.Ages, ageNights, closures.Intersect)
	if fresh := closures.Minus(d.aged(func(age) bool { return true })); !fresh.Empty() {
		d.Ages = append(d.Ages, age{fresh, d.Version, d.Now})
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

// Outranks returns the nights on which this site must not be given other's
// blocks and unknown entries, because it may echo and its own are older. So the
// oldest closure wins, and no two can hold each other up for ever.
//
// An entry that only the host has called a guest is published as a booking, but
// an echo would still hide its cancellation. So it is older than any other.
func (m Memory) Outranks(other Memory) night.Set {
	if !m.MayEcho() {
		return night.Set{}
	}
	declared := unionOf(m.s.Stays, func(s stay) night.Set {
		if s.Verdict != IsGuest || s.Label == ical.Booking {
			return night.Set{}
		}
		return s.Claimed.Minus(s.missing())
	})
	return declared.Union(unionOf(m.s.Ages, func(own age) night.Set {
		return own.Nights.Minus(other.s.aged(func(a age) bool { return a.Version <= own.Version }))
	}))
}

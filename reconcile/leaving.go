package reconcile

import (
	"slices"

	"nightbook/ical"
	"nightbook/master/night"
)

// noteLeaving marks the nights that a guest has all but surely given up; see [Claim.Leaving].
// Those of tonight and tomorrow are left out, since their case cannot wait.
func (d *decision) noteLeaving(r reading) {
	believed := r.whole() && (d.delayed(MassRelease).Empty() || d.lostOneGuestOnly())
	for i := range d.Stays {
		s := &d.Stays[i]
		s.Leaving = night.Set{}
		if believed && s.kind() != ical.Block {
			s.Leaving = s.missing().Intersect(s.Claimed).From(d.today.Add(imminentDays))
		}
	}
}

// lostOneGuestOnly reports whether one cancellation would account for all that the feed lacks.
func (d *decision) lostOneGuestOnly() bool {
	lost := d.missingNights().Union(d.Echo.Outage.Lost).From(d.today)
	return lost.Len() <= massNights && slices.ContainsFunc(d.Stays, func(s stay) bool { return lost.Minus(s.Nights).Empty() })
}

// HasLeaving reports whether any stay has [Claim.Leaving] nights.
func (m Memory) HasLeaving() bool {
	return slices.ContainsFunc(m.s.Stays, func(s stay) bool { return !s.Leaving.Empty() })
}

// PollFailed takes back every [Claim.Leaving], since there is no telling when the site will next be read.
func (m Memory) PollFailed(l Listing, c Calendar) Plan {
	d := m.decide(l, c)
	for i := range d.Stays {
		d.Stays[i].Leaving = night.Set{}
	}
	return d.plan()
}

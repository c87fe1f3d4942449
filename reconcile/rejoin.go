package reconcile

import (
	"slices"

	"nightbook/master/ground"
	"nightbook/master/night"
)

// Rejoin gives back to a stay the parts that an answer cut from it, once that answer
// has been taken back. A part stays apart if it no longer adjoins the stay, or if a
// person has decided something about it alone.
func (m Memory) Rejoin(l Listing, c Calendar, whole Ref, parts []Ref) Plan {
	d := m.decide(l, c)
	i := d.find(whole)
	if i < 0 {
		return d.plan()
	}
	s := &d.Stays[i]
	for {
		j := slices.IndexFunc(d.Stays, func(part stay) bool { return slices.Contains(parts, part.Ref) && d.mayRejoin(s, &part) })
		if j < 0 {
			return d.plan()
		}
		part := &d.Stays[j]
		s.Nights, s.Absent = s.Nights.Union(part.Nights), slices.Concat(s.Absent, part.Absent)
		s.Dates = night.SetOf(s.Dates, part.Dates).Bounds()
		d.open(part, part.Nights, ground.Replaced)
	}
}

func (d *decision) mayRejoin(s, part *stay) bool {
	adjoins := s.Dates.To == part.Dates.From || part.Dates.To == s.Dates.From
	return adjoins && !part.Nights.Empty() && notBooking(part) && !d.hostDecided(s) && !d.hostDecided(part)
}

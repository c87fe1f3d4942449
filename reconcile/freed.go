package reconcile

import (
	"cmp"
	"slices"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// freed returns the nights that a stay keeps only because its site still shows them: the
// host has said that its guest did not come, or has left. They stand in no other stay's way.
func (d *decision) freed(s *stay) night.Set { return d.Edits[cmp.Or(d.splitFrom[s.Ref], s.Ref)].Freed }

// expireFreed ends that word where a whole poll shows only some of the freed nights, and
// nothing names the entry. The old one has gone, so what is left may be a new guest.
func (d *decision) expireFreed(r reading) {
	for i := range d.Stays {
		s := &d.Stays[i]
		freed := d.freed(s).Intersect(s.Nights)
		if freed.Empty() || !r.whole() || s.Code != "" {
			continue
		}
		if !notBooking(s) && s.UID != "" && slices.ContainsFunc(r.entries, func(e ical.Entry) bool { return e.UID == s.UID }) {
			continue
		}
		shown := unionOf(r.entries, func(e ical.Entry) night.Set {
			if e.Kind != s.Label {
				return night.Set{}
			}
			return freed.Within(e.Nights)
		})
		first := d.today
		if night.At(d.Now, farthestEast) > d.today && s.Dates.From < d.today {
			first++ // A site to the east has dropped tonight already.
		}
		if !freed.From(first).Minus(shown).Empty() {
			d.open(s, shown, ground.Replaced)
		}
	}
}

// freedLast orders some stays so that an entry goes to a guest who is coming, before one who is not.
func (d *decision) freedLast(stays []int) {
	rank := func(i int) int { return min(1, d.freed(&d.Stays[i]).Len()) }
	slices.SortStableFunc(stays, func(a, b int) int { return rank(a) - rank(b) })
}

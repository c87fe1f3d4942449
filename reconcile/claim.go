package reconcile

import (
	"cmp"
	"slices"

	"nightbook/ical"
	"nightbook/master/night"
)

// splitAtGaps makes two stays of one that has lost nights from its middle: it
// was two guests whose ranges the site had merged.
func (d *decision) splitAtGaps() {
	for i := range len(d.Stays) {
		if len(d.Stays[i].Absent) > 0 || d.Stays[i].Nights.Empty() {
			continue
		}
		for _, run := range d.Stays[i].Nights.Runs()[1:] {
			d.split(i, night.SetOf(run))
		}
		d.fitDates(&d.Stays[i])
	}
}

// split moves some of a stay's nights to a new stay, and returns that one.
func (d *decision) split(i int, nights night.Set) *stay {
	d.LastRef++
	part := d.Stays[i]
	part.Ref, d.splitFrom[d.LastRef] = d.LastRef, cmp.Or(d.splitFrom[part.Ref], part.Ref)
	part.keep(nights)
	part.Slept = night.Set{}
	d.fitDates(&part)
	d.Stays[i].keep(d.Stays[i].Nights.Minus(nights))
	d.fitDates(&d.Stays[i])
	d.Stays = append(d.Stays, part)
	return &d.Stays[len(d.Stays)-1]
}

// fitDates narrows a stay's dates to the nights that it has left.
func (d *decision) fitDates(s *stay) {
	bounds := s.present().Bounds()
	if bounds.Empty() {
		bounds = s.Nights.Bounds()
	}
	if bounds.From == d.tonight {
		bounds.From = min(bounds.From, s.Dates.From)
	}
	s.Dates = bounds
}

// claim gives each stay the nights that it wants, up to the room's units, so
// that one feed never clashes with itself. The surest guest comes first. But a
// booking keeps what it has: if the room has since shrunk, that clash is real.
func (d *decision) claim() {
	var layers []night.Set // Layer k is the nights on which more than k units are taken.
	stack := func(nights night.Set) {
		for k := 0; !nights.Empty(); k++ {
			if k == len(layers) {
				layers = append(layers, night.Set{})
			}
			layers[k], nights = layers[k].Union(nights), nights.Intersect(layers[k])
		}
	}
	var short []*stay
	for i := range d.Stays {
		s := &d.Stays[i]
		wanted := d.wants(s)
		switch {
		case d.Edits[cmp.Or(d.splitFrom[s.Ref], s.Ref)].Moved:
			s.Claimed = wanted
		case s.kind() == ical.Booking:
			s.Claimed = s.Claimed.Intersect(wanted)
			stack(s.Claimed.Minus(d.freed(s)))
		default:
			s.Claimed = wanted.Intersect(d.freed(s))
		}
		if !s.Claimed.Equal(wanted) {
			short = append(short, s)
		}
	}
	slices.SortStableFunc(short, func(a, b *stay) int { return sureness(b.kind()) - sureness(a.kind()) })
	for _, s := range short {
		more := d.wants(s).Minus(s.Claimed)
		if full := max(1, d.Units) - 1; full < len(layers) {
			more = more.Minus(layers[full])
		}
		s.Claimed = s.Claimed.Union(more)
		stack(more)
	}
}

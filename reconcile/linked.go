package reconcile

import (
	"maps"
	"slices"

	"nightbook/ical"
	"nightbook/master/night"
)

// followLinks finds the nights on which a containing room is closed only because
// the site has linked it to a room inside that is taken. They close that listing
// alone, and spare the other rooms.
func (d *decision) followLinks(r reading, gained map[Ref]night.Set, heldBefore night.Set) {
	if d.Linked.Empty() && d.PartsTaken.Empty() {
		return
	}
	blocks := d.heldNights(func(s *stay) bool { return s.Label == ical.Block })
	fresh := unionOf(slices.Collect(maps.Values(gained)), func(n night.Set) night.Set { return n })
	// Where guests are not labelled, an entry on nights held before may be the same guest.
	candidates := fresh.Minus(heldBefore.Minus(blocks))
	if r.whole() {
		// The two listings are polled in either order, so the sale may follow its link.
		// A block may have been read long before the sale, if that listing's feed was down.
		young := d.aged(func(a age) bool { return d.Now.Sub(a.At) < d.EchoGrace })
		candidates = candidates.Union(young.Union(blocks).Intersect(d.PartsSoldHere))
	}
	stillLinked := d.Linked.Intersect(d.PartsTaken.Union(d.missingNights()))
	d.Linked = candidates.Intersect(d.PartsTaken).Union(stillLinked).Intersect(d.heldNights(d.undecided))

	// A block that has long closed every room may as well be the host's phone guest.
	old := d.aged(func(a age) bool { return d.Now.Sub(a.At) >= d.EchoGrace })
	d.concern(LinkedRoom, d.Concerns[LinkedRoom].Union(d.Linked.Intersect(old)))
}

// doubtfulLinks returns the linked nights that the host is asked about: those of
// unknown entries, and of blocks that were there first.
func (d *decision) doubtfulLinks() night.Set {
	unknown := d.heldNights(func(s *stay) bool { return d.undecided(s) && s.Label == ical.Unknown })
	asked := d.Concerns[LinkedRoom].Intersect(d.heldNights(d.undecided))
	return d.Linked.Intersect(unknown.Union(asked))
}

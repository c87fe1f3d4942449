package feed

import (
	"cmp"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
)

// Copy is a site's closure that seems only to repeat other stays: a block made
// by hand, or one that came through a link between two sites.
type Copy struct {
	master.Stay

	Of []master.Stay
}

// Copies finds the copies among the stays of a room of one unit, given oldest
// first. No copy is another's original, so removing all of them opens no night.
// An unlabelled closure may be a guest, so it must match its originals exactly.
func Copies(stays []master.Stay, today night.Night) (copies []Copy) {
	rank := func(s master.Stay) int {
		if s.Connection.IsZero() {
			return -1
		}
		return slices.Index([]master.Kind{master.Booking, master.Unknown, master.Block}, s.Kind)
	}
	var originals []master.Stay
	for _, stay := range slices.SortedStableFunc(slices.Values(stays), func(a, b master.Stay) int { return cmp.Compare(rank(a), rank(b)) }) {
		c, nights := Copy{Stay: stay}, stay.Nights.From(today)
		var covered night.Set
		for _, other := range originals {
			if other.Connection != stay.Connection && other.Nights.Overlaps(nights) {
				c.Of, covered = append(c.Of, other), covered.Union(other.Nights.From(today))
			}
		}
		if rank(stay) > 0 && len(c.Of) > 0 && (nights.Equal(covered) || stay.Kind == master.Block && nights.Minus(covered).Empty()) {
			copies = append(copies, c)
		} else {
			originals = append(originals, stay)
		}
	}
	slices.SortStableFunc(copies, func(a, b Copy) int { return a.Dates.From.Sub(b.Dates.From) })
	return copies
}

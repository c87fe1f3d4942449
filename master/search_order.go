package master

import (
	"cmp"
	"math"
	"slices"

	"nightbook/master/terms"
)

func (s Search) party() terms.Party {
	units := max(1, s.Units)
	return terms.Party{Units: units, Guests: *cmp.Or(s.Party, new(s.Guests*units))}
}

// candidates is how many rooms, in the order that leaves totals aside, are enough to fill the page.
func (s Search) candidates() int {
	if s.Limit == 0 || s.MaxTotal > 0 {
		return math.MaxInt32
	}
	return s.Offset + s.Limit
}

// page sorts the candidates, and returns those that were asked for.
func (s Search) page(found []Match) []Match {
	found = slices.DeleteFunc(found, func(m Match) bool { return s.MaxTotal > 0 && m.Total > s.MaxTotal })
	slices.SortFunc(found, func(a, b Match) int {
		return cmp.Or(a.tier()-b.tier(), cmp.Compare(a.km(), b.km()), cmp.Compare(a.Total, b.Total), a.Room.ID.Compare(b.Room.ID))
	})
	found = found[min(s.Offset, len(found)):]
	if s.Limit > 0 {
		found = found[:min(s.Limit, len(found))]
	}
	return found
}

// tier puts last the rooms that a rule bars, and before them those with no price, as the query does.
func (m Match) tier() (tier int) {
	if len(m.Broken) > 0 || m.Allotted {
		tier = 2
	}
	if m.Unpriced {
		tier++
	}
	return tier
}

func (m Match) km() float64 {
	if m.DistanceKM == nil {
		return 0
	}
	return *m.DistanceKM
}

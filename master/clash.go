package master

import (
	"cmp"
	"maps"
	"slices"

	"nightbook/master/night"
)

// clash is a clash with its stays as a set.
type clash struct {
	Case

	members map[StayID]bool
}

func clashOf(c Case) *clash {
	g := &clash{c, make(map[StayID]bool, len(c.Stays))}
	for _, id := range c.Stays {
		g.members[id] = true
	}
	return g
}

// shares reports whether two groups have at least n stays in common.
func (g *clash) shares(other *clash, n int) bool {
	small, large := g.members, other.members
	if len(small) > len(large) {
		small, large = large, small
	}
	for id := range small {
		if large[id] {
			if n--; n == 0 {
				return true
			}
		}
	}
	return false
}

// sameGuests reports whether two clashes have two stays in common. A clash has
// only one stay when the bed itself was taken away.
func (g *clash) sameGuests(other *clash) bool {
	return g.shares(other, min(2, len(g.members), len(other.members)))
}

// continuesAs also accepts a clash on the same nights in which one stay has been
// replaced, as by a merger or a split.
func (g *clash) continuesAs(next *clash) bool {
	return g.sameGuests(next) || g.Room == next.Room && g.Nights.Overlaps(next.Nights) && g.shares(next, 1)
}

// absorb makes one group of two, and returns it.
func (g *clash) absorb(other *clash) *clash {
	if len(g.members) < len(other.members) {
		g, other = other, g
	}
	maps.Copy(g.members, other.members)
	g.Nights = g.Nights.Union(other.Nights)
	if other.Certainty == Certain {
		g.Certainty = Certain
	}
	return g
}

// groupClashes groups overfull places into clashes. Places belong together when
// the same two guests meet on them, so one long stay that crosses two others is
// two clashes, and three guests on one night are one. Twins may be a booking
// that is counted already, so they make no clash certain.
func (s *snapshot) groupClashes(overfull []roomNight, reviewed map[StayID]bool, twins []StayID) []*clash {
	at := make(map[roomNight]*clash, len(overfull))
	for _, p := range overfull {
		at[p] = clashOf(Case{Nights: night.Collect(p.night), Certainty: Suspected})
	}
	stays, booked := map[StayID]*Stay{}, map[roomNight]int{}
	for _, u := range s.rooms.uses(s.stays) {
		for n := range u.nights.Intersect(s.nights).All() {
			p := roomNight{u.part, n}
			if at[p] == nil || !u.isGuest() {
				continue
			}
			at[p].members[u.stay.ID], stays[u.stay.ID] = true, u.stay
			if u.kind == Booking && !slices.Contains(twins, u.stay.ID) {
				if booked[p] += u.units; booked[p] > s.rows[p].units {
					at[p].Certainty = Certain
				}
			}
		}
	}
	var found []*clash
	for _, p := range overfull {
		g := at[p]
		found = slices.DeleteFunc(found, func(earlier *clash) bool {
			same := g.sameGuests(earlier)
			if same {
				g = g.absorb(earlier)
			}
			return same
		})
		found = append(found, g)
	}
	for _, g := range found {
		g.Stays = slices.SortedFunc(maps.Keys(g.members), func(a, b StayID) int {
			return cmp.Or(stays[a].Created.Compare(stays[b].Created), a.Compare(b))
		})
		for _, id := range g.Stays {
			if g.Room = stays[id].Room; reviewed[id] && g.Certainty == Suspected {
				g.Review = stays[id].Connection
			}
		}
	}
	return found
}

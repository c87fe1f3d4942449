package master

import (
	"cmp"
	"maps"
	"slices"

	"nightbook/master/night"
)

// clash is stays that want the same beds, as the case that would record them.
type clash struct {
	Case

	members map[StayID]bool
	// needsCase is false while a release that is under way would end it. A case that it has already is kept.
	needsCase bool
}

func clashOf(stored Case) *clash {
	c := &clash{Case: stored, members: make(map[StayID]bool, len(stored.Stays))}
	for _, id := range stored.Stays {
		c.members[id] = true
	}
	return c
}

// shares reports whether two clashes have at least n stays in common.
func (c *clash) shares(other *clash, n int) bool {
	small, large := c.members, other.members
	if len(small) > len(large) {
		small, large = large, small
	}
	for id := range small {
		if large[id] {
			n--
			if n == 0 {
				return true
			}
		}
	}
	return false
}

// sameGuests reports whether two clashes have two stays in common. A clash has
// only one stay when the bed itself was taken away.
func (c *clash) sameGuests(other *clash) bool {
	return c.shares(other, min(2, len(c.members), len(other.members)))
}

// continuesAs also accepts a clash on the same nights in which one stay has been
// replaced, as by a merger or a split.
func (c *clash) continuesAs(next *clash) bool {
	return c.sameGuests(next) || c.Room == next.Room && c.Nights.Overlaps(next.Nights) && c.shares(next, 1)
}

// absorb makes one clash of two, and returns it.
func (c *clash) absorb(other *clash) *clash {
	if len(c.members) < len(other.members) {
		c, other = other, c
	}
	maps.Copy(c.members, other.members)
	c.Nights, c.needsCase = c.Nights.Union(other.Nights), c.needsCase || other.needsCase
	if other.Certainty == Certain {
		c.Certainty = Certain
	}
	return c
}

// groupClashes groups rooms' overfull nights into clashes. Those belong together when
// the same two guests meet on them, so one long stay that crosses two others is
// two clashes, and three guests on one night are one. A possible duplicate
// may be a booking that is counted already, so it makes no clash certain.
func (s *snapshot) groupClashes(overfull []roomNight, reviewed map[StayID]bool, possibleDuplicates []StayID) []*clash {
	crowds, stays := s.crowds(overfull), map[StayID]*Stay{}
	var found []*clash
	for _, p := range overfull {
		if !s.overbooked(p, crowds[p]) {
			continue
		}
		c, booked := clashOf(Case{Nights: night.Collect(p.night), Certainty: Suspected}), 0
		c.needsCase = s.needsCase(p, crowds[p])
		for _, u := range crowds[p] {
			c.members[u.stay.ID], stays[u.stay.ID] = true, u.stay
			if u.kind == Booking && !slices.Contains(possibleDuplicates, u.stay.ID) {
				booked += u.units
			}
		}
		if booked > s.rows[p].units {
			c.Certainty = Certain
		}
		found = slices.DeleteFunc(found, func(earlier *clash) bool {
			same := c.sameGuests(earlier)
			if same {
				c = c.absorb(earlier)
			}
			return same
		})
		found = append(found, c)
	}
	for _, c := range found {
		c.Stays = slices.SortedFunc(maps.Keys(c.members), func(a, b StayID) int {
			return cmp.Or(stays[a].Created.Compare(stays[b].Created), a.Compare(b))
		})
		for _, id := range c.Stays {
			c.Room = stays[id].Room
			if reviewed[id] && c.Certainty == Suspected {
				c.Review = stays[id].Connection
			}
		}
	}
	return found
}

package terms

import (
	"cmp"
	"slices"
)

const (
	maxCombinedRooms = 20
	maxCombinations  = 3
	// maxCombineSteps bounds the work for each number of rooms. The largest and cheapest rooms
	// are tried first, so a search that is cut short still has good answers.
	maxCombineSteps = 5000
)

// FreeRoom is a room that is free throughout a stay, under any key.
type FreeRoom[Key comparable] struct {
	Key    Key
	Sleeps int // In one unit.
	Left   int // Units.
	Cost   func(Party) Money
	// SharesBeds is the other rooms that cannot be had with it.
	SharesBeds []Key
}

// Pick is some units of a room.
type Pick[Key comparable] struct {
	Key   Key
	Units int
}

// Combination is rooms that sleep a party between them, the largest first.
type Combination[Key comparable] struct {
	Picks []Pick[Key]
	Total Money
}

// Combine returns the ways to sleep a party in the fewest rooms: the cheapest few, in order.
func Combine[Key comparable](guests int, rooms []FreeRoom[Key]) []Combination[Key] {
	var candidates []candidate[Key]
	for _, r := range rooms {
		candidates = append(candidates, candidate[Key]{r, r.Cost(Party{Units: 1}), map[Party]Money{}})
	}
	slices.SortStableFunc(candidates, func(a, b candidate[Key]) int { return cmp.Or(b.Sleeps-a.Sleeps, cmp.Compare(a.least, b.least)) })
	for count := 1; count <= min(guests, maxCombinedRooms); count++ {
		c := combiner[Key]{guests: guests}
		c.choose(candidates, count, guests, 0)
		if len(c.found) > 0 {
			return c.found
		}
	}
	return nil
}

type candidate[Key comparable] struct {
	FreeRoom[Key]

	least Money // For one unit, with no extra guest.
	costs map[Party]Money
}

func (c candidate[Key]) lodging(units int) Lodging {
	return Lodging{Sleeps: c.Sleeps * units, Cost: func(guests int) Money {
		party := Party{Units: units, Guests: guests}
		if _, known := c.costs[party]; !known {
			c.costs[party] = c.Cost(party)
		}
		return c.costs[party]
	}}
}

// combiner is a branch-and-bound search for one number of rooms.
type combiner[Key comparable] struct {
	guests, steps int
	picks         []Pick[Key]
	lodgings      []Lodging
	found         []Combination[Key]
}

// choose picks count more units from the rest, for the guests who have no bed yet.
// The picks so far cost at least spent.
func (c *combiner[Key]) choose(rest []candidate[Key], count, bedless int, spent Money) {
	c.steps++
	if c.steps > maxCombineSteps || !c.promising(rest, count, bedless, spent) {
		return
	}
	if count == 0 {
		c.keep()
		return
	}
	room := rest[0]
	apart := slices.DeleteFunc(slices.Clone(rest[1:]), func(other candidate[Key]) bool { return slices.Contains(room.SharesBeds, other.Key) })
	depth := len(c.picks)
	for units := min(count, room.Left); units > 0; units-- {
		c.picks, c.lodgings = append(c.picks, Pick[Key]{room.Key, units}), append(c.lodgings, room.lodging(units))
		c.choose(apart, count-units, bedless-units*room.Sleeps, spent+Money(units)*room.least)
		c.picks, c.lodgings = c.picks[:depth], c.lodgings[:depth]
	}
	c.choose(rest[1:], count, bedless, spent)
}

// promising reports whether count more units might sleep everybody, for less than the dearest that is kept.
func (c *combiner[Key]) promising(rest []candidate[Key], count, bedless int, spent Money) bool {
	unfilled := count
	for _, room := range rest {
		units := min(unfilled, room.Left)
		unfilled, bedless = unfilled-units, bedless-units*room.Sleeps
	}
	if unfilled > 0 || bedless > 0 {
		return false
	}
	if count > 0 {
		spent += Money(count) * slices.MinFunc(rest, func(a, b candidate[Key]) int { return cmp.Compare(a.least, b.least) }).least
	}
	return len(c.found) < maxCombinations || spent < c.found[maxCombinations-1].Total
}

func (c *combiner[Key]) keep() {
	c.steps += c.guests // Dividing them is most of the work.
	_, total := Divide(c.guests, c.lodgings)
	c.found = append(c.found, Combination[Key]{slices.Clone(c.picks), total})
	slices.SortStableFunc(c.found, func(a, b Combination[Key]) int { return cmp.Compare(a.Total, b.Total) })
	c.found = c.found[:min(len(c.found), maxCombinations)]
}

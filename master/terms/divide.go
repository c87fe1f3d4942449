package terms

import (
	"cmp"
	"slices"
)

// Lodging is a room, or several identical ones, as a place for some of a party.
type Lodging struct {
	Sleeps int // In all its units.
	Cost   func(guests int) Money
}

// Divide returns how many of a party go in each lodging, and what that costs. It finds the lowest
// total, and among equals fills the lodgings evenly. None is left empty if there are guests enough.
// Those for whom there is no bed are dealt out in turn.
func Divide(guests int, lodgings []Lodging) (shares []int, total Money) {
	shares = make([]int, len(lodgings))
	bedless := guests
	for i, l := range lodgings {
		shares[i], bedless = l.Sleeps, bedless-l.Sleeps
	}
	for i := range bedless {
		shares[i%len(shares)]++
	}
	if bedless < 0 {
		shares = cheapestShares(guests, lodgings)
	}
	for i, l := range lodgings {
		total += l.Cost(shares[i])
	}
	return shares, total
}

// division is the best way found to put some guests in the first few lodgings.
type division struct {
	total    Money
	crowding float64 // It is least when all are equally full.
	last     int     // The share of the last of them.
}

func cheapestShares(guests int, lodgings []Lodging) []int {
	least := min(1, guests/len(lodgings))
	best := make([][]*division, len(lodgings)+1) // By the lodgings used, then by the guests placed.
	best[0] = []*division{{}}
	for i, l := range lodgings {
		next := make([]*division, guests+1)
		for share := least; share <= min(guests, l.Sleeps); share++ {
			cost, crowding := l.Cost(share), float64(share*share)/float64(l.Sleeps)
			for placed, before := range best[i] {
				if before == nil || placed+share > guests {
					continue
				}
				d := division{before.total + cost, before.crowding + crowding, share}
				if rival := next[placed+share]; rival == nil || cmp.Or(cmp.Compare(d.total, rival.total), cmp.Compare(d.crowding, rival.crowding)) < 0 {
					next[placed+share] = new(d)
				}
			}
		}
		best[i+1] = next
	}
	shares := make([]int, len(lodgings))
	for i := range slices.Backward(shares) {
		shares[i] = best[i+1][guests].last
		guests -= shares[i]
	}
	return shares
}

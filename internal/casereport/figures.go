package casereport

import (
	"cmp"
	"slices"
	"time"

	"nightbook/master/terms"
)

// Figures is what some cases add up to.
type Figures struct {
	Cases    int
	Possible int // Those of them that rest on an entry which may be no guest.
	Open     int

	// Met and Missed are of each case's first deadline. A case that is not yet due, or that
	// ended by itself in time, is in neither.
	Met, Missed int

	Costs       []Cost // One for each currency, in order of their codes.
	CostUnknown int    // How many cases have a cost that is not all known.

	waits []time.Duration // Each housed case's time to a bed, the shortest first.
}

// Cost is what cases have cost in one currency.
type Cost struct {
	Currency       string
	Host, Platform terms.Money // What each bears.
}

// Total returns both shares together.
func (c Cost) Total() terms.Money { return c.Host + c.Platform }

// Housed returns how many of the cases ended with a bed for the guest.
func (f Figures) Housed() int { return len(f.waits) }

// MedianToBed returns the time within which half of the housed guests had a bed.
func (f Figures) MedianToBed() time.Duration { return f.toBed(50) }

// SlowToBed returns the time within which nine in ten of them had.
func (f Figures) SlowToBed() time.Duration { return f.toBed(90) }

// LongestToBed returns the time that the slowest took.
func (f Figures) LongestToBed() time.Duration { return f.toBed(100) }

// toBed is a percentile by nearest rank, so it is always a wait that somebody had. It is zero if nobody was housed.
func (f Figures) toBed(percent int) time.Duration {
	if len(f.waits) == 0 {
		return 0
	}
	return f.waits[(len(f.waits)*percent+99)/100-1]
}

// Judged returns how many deadlines were met or missed.
func (f Figures) Judged() int { return f.Met + f.Missed }

// MetPercent rounds down, so that it is 100 only if none was missed.
func (f Figures) MetPercent() int { return 100 * f.Met / max(1, f.Judged()) }

func (f *Figures) add(r *record) {
	for _, c := range r.costs {
		f.Costs = plus(f.Costs, c)
	}
	if r.standing != counted {
		return
	}
	f.Cases++
	if r.possible() {
		f.Possible++
	}
	if r.closed == nil {
		f.Open++
	}
	if r.costUnknown {
		f.CostUnknown++
	}
	if r.housed() {
		f.waits = append(f.waits, r.closed.Sub(r.opened))
	}
	switch r.deadline {
	case met:
		f.Met++
	case missed:
		f.Missed++
	}
}

// sorted returns the figures once the last record has been added.
func (f *Figures) sorted() Figures {
	slices.Sort(f.waits)
	slices.SortFunc(f.Costs, func(a, b Cost) int { return cmp.Compare(a.Currency, b.Currency) })
	return *f
}

// plus adds a cost to the sum in its currency. A sum that has all been taken back is dropped.
func plus(sums []Cost, c Cost) []Cost {
	i := slices.IndexFunc(sums, func(sum Cost) bool { return sum.Currency == c.Currency })
	if i < 0 {
		return append(sums, c)
	}
	sums[i].Host += c.Host
	sums[i].Platform += c.Platform
	if sums[i].Host == 0 && sums[i].Platform == 0 {
		return slices.Delete(sums, i, i+1)
	}
	return sums
}

// WaitBand counts the cases whose time to a bed was at least From, and under To. The last band's To is zero.
type WaitBand struct {
	From, To time.Duration
	Cases    int
}

var bandEdges = []time.Duration{15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 6 * time.Hour, 24 * time.Hour}

func waitBands(waits []time.Duration) (bands []WaitBand) {
	var from time.Duration
	for _, to := range bandEdges {
		quicker, _ := slices.BinarySearch(waits, to)
		bands = append(bands, WaitBand{From: from, To: to, Cases: quicker})
		from, waits = to, waits[quicker:]
	}
	return append(bands, WaitBand{From: from, Cases: len(waits)})
}

package sim

import (
	"fmt"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

// purpose is why a reservation was made.
type purpose string

const (
	guest    purpose = "guest"
	block    purpose = "block"
	handCopy purpose = "copy" // A block that stands for a guest of another seller.
)

// reservation is one true fact: somebody has taken a unit of a room.
type reservation struct {
	number  int
	purpose purpose
	room    *room         // Where the guest sleeps, which the host may have changed since the sale.
	listing *listing      // Where it was made, if on a site.
	partner *partnerSale  // Set if it was made with the push partner.
	stay    master.StayID // Set if it was made with nightbook.
	dates   night.Range   // Empty once cancelled.
	copies  []*reservation
	// freed is the nights for which the guest did not come, or has left. Their site shows them until it is told.
	freed night.Range
	// likeEcho is the nights that a site with no codes had once been given when it sold them.
	likeEcho night.Set
	// fromSheet marks a direct guest who came in with a spreadsheet.
	fromSheet bool

	// told is the nights that nightbook has been shown, and honoured those of
	// them that it then took off sale.
	told, honoured night.Set
	// gaveUp is when a site's guest gave up each night that no later export has shown. If
	// they take it back, that is a new sale, which an older export cannot have had honoured.
	gaveUp map[night.Night]time.Time
}

func (v *reservation) String() string {
	seller := "direct/" + v.room.name
	if v.listing != nil {
		seller = v.listing.String()
	} else if v.partner != nil {
		seller = "partner/" + v.room.name
	}
	if v.rehoused() {
		seller += " (now in " + v.room.name + ")"
	}
	return fmt.Sprintf("%s %d on %s, %s", v.purpose, v.number, seller, v.dates)
}

func (v *reservation) move(to night.Range) {
	v.dates, v.told, v.honoured = to, v.told.Within(to), v.honoured.Within(to)
}

// rehoused reports whether the host has moved a site's guest out of the room that it sold.
func (v *reservation) rehoused() bool { return v.listing != nil && v.listing.room != v.room }

// ledger is the truth: every reservation with every seller.
type ledger []*reservation

func (g *ledger) add(v reservation) *reservation {
	v.number = len(*g) + 1
	*g = append(*g, &v)
	return &v
}

// measure says whether a reservation counts on a night.
type measure func(*reservation, night.Night) bool

func guests(v *reservation, n night.Night) bool { return v.purpose == guest && anyCause(v, n) }

func toldGuests(v *reservation, n night.Night) bool { return guests(v, n) && v.told.Contains(n) }

func honouredGuests(v *reservation, n night.Night) bool {
	return guests(v, n) && v.honoured.Contains(n)
}

func anyCause(v *reservation, n night.Night) bool { return v.dates.Contains(n) && !v.freed.Contains(n) }

// free returns how many units of a room are left. Below zero, it is oversold.
func (g *ledger) free(rm *room, n night.Night, counts measure) int {
	left := rm.units
	for _, part := range rm.parts {
		beds := part.units
		for _, v := range *g {
			if counts(v, n) && slices.Contains(v.room.parts, part) {
				beds--
			}
		}
		left = min(left, beds)
	}
	return left
}

// oversold returns those of the nights on which a room has more guests than beds.
func (g *ledger) oversold(rm *room, nights night.Set, counts measure) night.Set {
	return filter(nights, func(n night.Night) bool { return g.free(rm, n, counts) < 0 })
}

// nights returns the nights of the reservations that pass the test.
func (g *ledger) nights(test func(*reservation) bool) night.Set {
	var runs []night.Range
	for _, v := range *g {
		if test(v) {
			runs = append(runs, v.dates)
		}
	}
	return night.SetOf(runs...)
}

func filter(nights night.Set, keep func(night.Night) bool) night.Set {
	return night.Collect(slices.DeleteFunc(slices.Collect(nights.All()), func(n night.Night) bool { return !keep(n) })...)
}

// Package festival decides which seller should have each room on a festival's
// nights. It is pure: from a property as it stands, it returns the lots to allot.
//
// A guest takes whichever room is open where they shop, so a seller's first room
// on a night is worth the most and each further one less. Rooms therefore go out
// as seats do in a proportional election, by the Sainte-Laguë rule, with the
// nights sold before as votes.
package festival

import (
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

// PropertyState is a property as it stands.
type PropertyState struct {
	Now        time.Time
	Property   master.Property
	Rooms      []Room
	Allotments []master.Allotment
}

// Sold returns the nights that each site has sold, in all rooms.
func (h PropertyState) Sold() map[string]int {
	sold := map[string]int{}
	for _, r := range h.Rooms {
		for site, nights := range r.Sold {
			sold[site] += nights
		}
	}
	return sold
}

// Room is a room, with where it is sold and how that has gone.
type Room struct {
	master.Room

	Sellers []RoomSeller // Who could be given it, direct sale included.
	// Slow are the connections to its beds that hear of a sale late.
	Slow   []master.ConnectionID
	Sold   map[string]int      // Nights, by site.
	Unsold map[night.Night]int // Units left on the festival's nights.
}

// RoomSeller is a seller of one room.
type RoomSeller struct {
	master.Seller

	Slow bool
}

// unsold returns those of the nights on which the room has units left.
func (r Room) unsold(nights night.Set) night.Set {
	return where(nights, func(n night.Night) bool { return r.Unsold[n] > 0 })
}

func where(nights night.Set, keep func(night.Night) bool) night.Set {
	return night.Collect(slices.DeleteFunc(slices.Collect(nights.All()), func(n night.Night) bool { return !keep(n) })...)
}

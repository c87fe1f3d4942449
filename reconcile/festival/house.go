// Package festival decides which seller should have each room on a festival's
// nights. It is pure: from a house as it stands, it returns the lots to allot.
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

const (
	// A seller that has sold nothing counts as having sold this many nights, so
	// that a new house is spread evenly. Direct sale is presumed to do less.
	presumedSales, presumedDirectSales = 2, 1
	// houseWeight is how many of a room's own sold nights count as much as the
	// whole house's habits.
	houseWeight = 100
)

// House is a property as it stands.
type House struct {
	Now        time.Time
	Property   master.Property
	Rooms      []Room
	Allotments []master.Allotment
}

// Sold returns the nights that each site has sold, in all rooms.
func (h House) Sold() map[string]int {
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

	Outlets []Outlet // Who could be given it, direct sale included.
	// Slow are the connections to its beds that hear of a sale late.
	Slow   []master.SellerID
	Sold   map[string]int      // Nights, by site.
	Unsold map[night.Night]int // Units left on the festival's nights.
}

// Outlet is a seller of one room.
type Outlet struct {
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

// planner is one decision's working state.
type planner struct {
	House

	festival master.Festival
	rooms    map[master.RoomID]Room
	sold     map[string]int // The house's nights, by site.
	// open counts the rooms that each site has to sell on each night.
	open map[string]map[night.Night]int
}

func newPlanner(h House, f master.Festival) *planner {
	p := &planner{House: h, festival: f, rooms: map[master.RoomID]Room{}, sold: h.Sold(), open: map[string]map[night.Night]int{}}
	p.Rooms = slices.Clone(h.Rooms)
	for i := range p.Rooms {
		r := &p.Rooms[i]
		r.Outlets = slices.DeleteFunc(slices.Clone(r.Outlets), func(o Outlet) bool { return slices.Contains(f.LeaveOut, o.Site) })
		p.rooms[r.ID] = *r
	}
	for _, a := range h.Allotments {
		p.count(a.Lot, 1)
	}
	return p
}

// coming returns the festival's nights from today on.
func (p *planner) coming() night.Set {
	return night.SetOf(p.festival.Dates).From(p.Property.Today(p.Now))
}

// count adds a lot to what its seller has, or takes it away.
func (p *planner) count(lot master.Lot, by int) {
	if lot.LastUnits > 0 {
		return
	}
	if p.open[lot.Seller.Site] == nil {
		p.open[lot.Seller.Site] = map[night.Night]int{}
	}
	for n := range p.rooms[lot.Room].unsold(lot.Nights.Within(p.festival.Dates)).All() {
		p.open[lot.Seller.Site][n] += by
	}
}

// share is the part of a room's guests that a site can be expected to bring.
func (p *planner) share(r Room, site string) float64 {
	votes := func(site string) int {
		if site == master.Direct {
			return p.sold[site] + presumedDirectSales
		}
		return p.sold[site] + presumedSales
	}
	inHouse, inRoom := 0, 0
	for _, o := range r.Outlets {
		inHouse, inRoom = inHouse+votes(o.Site), inRoom+r.Sold[o.Site]
	}
	return (float64(r.Sold[site]) + houseWeight*float64(votes(site))/float64(max(1, inHouse))) / float64(inRoom+houseWeight)
}

// worth is what one more room is worth to a site, on average over some nights.
func (p *planner) worth(r Room, site string, nights night.Set) float64 {
	total := 0.0
	for n := range nights.All() {
		total += 1 / float64(2*p.open[site][n]+1)
	}
	return p.share(r, site) * total / float64(max(1, nights.Len()))
}

// best returns the seller to whom those nights of a room are worth the most. With
// every seller left out, that is direct sale after all.
func (p *planner) best(r Room, nights night.Set) (seller master.Seller, worth float64) {
	seller = direct
	for _, o := range r.Outlets {
		if w := p.worth(r, o.Site, nights); w > worth {
			seller, worth = o.Seller, w
		}
	}
	return seller, worth
}

var direct = master.Seller{Site: master.Direct}

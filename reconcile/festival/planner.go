package festival

import (
	"slices"

	"nightbook/master"
	"nightbook/master/night"
)

const (
	// A seller that has sold nothing counts as having sold this many nights, so
	// that a new property is spread evenly. Direct sale is presumed to do less.
	presumedSales, presumedDirectSales = 2, 1
	// propertyWeight is how many of a room's own sold nights count as much as the
	// whole property's.
	propertyWeight = 100
)

// planner is one decision's working state.
type planner struct {
	PropertyState

	festival master.Festival
	rooms    map[master.RoomID]Room
	sold     map[string]int // The property's nights, by site.
	// open counts the rooms that each site has to sell on each night.
	open map[string]map[night.Night]int
}

func newPlanner(h PropertyState, f master.Festival) *planner {
	p := &planner{PropertyState: h, festival: f, rooms: map[master.RoomID]Room{}, sold: h.Sold(), open: map[string]map[night.Night]int{}}
	p.Rooms = slices.Clone(h.Rooms)
	for i := range p.Rooms {
		r := &p.Rooms[i]
		r.Sellers = slices.DeleteFunc(slices.Clone(r.Sellers), func(o RoomSeller) bool { return slices.Contains(f.LeaveOut, o.Site) })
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
	inProperty, inRoom := 0, 0
	for _, o := range r.Sellers {
		inProperty, inRoom = inProperty+votes(o.Site), inRoom+r.Sold[o.Site]
	}
	return (float64(r.Sold[site]) + propertyWeight*float64(votes(site))/float64(max(1, inProperty))) / float64(inRoom+propertyWeight)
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
	for _, o := range r.Sellers {
		if w := p.worth(r, o.Site, nights); w > worth {
			seller, worth = o.Seller, w
		}
	}
	return seller, worth
}

var direct = master.Seller{Site: master.Direct}

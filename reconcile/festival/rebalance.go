package festival

import (
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

const (
	// A move takes nights off sale for hours, so another seller must be this much
	// more likely to sell them.
	moveAdvantage = 1.5
	// A seller keeps new nights for minHold, or for one holdDivisor-th of the time
	// until them if that is longer.
	minHold     = 6 * time.Hour
	holdDivisor = 10
	// sellApartWithin is how long before its nights a cottage that has not sold is let by the room.
	sellApartWithin = 4 * 24 * time.Hour
	// lastMove is how far into its day a night may still be moved, and be on sale by evening.
	lastMove = 10 * time.Hour
)

// Changes is what a running festival needs. End comes first.
type Changes struct {
	End   []master.Lot
	Allot []master.Lot
}

// Empty reports whether there is nothing to do.
func (c Changes) Empty() bool { return len(c.End)+len(c.Allot) == 0 }

// Rebalance keeps a festival's unsold nights where they can be sold. It touches only
// the festival's own allotments.
func Rebalance(h PropertyState, f master.Festival) Changes {
	p := newPlanner(h, f)
	var c Changes
	for _, a := range h.Allotments {
		r := p.rooms[a.Room]
		a.Nights = a.Nights.Intersect(p.adjustable(r))
		if a.Festival != f.ID || a.Nights.Empty() {
			continue
		}
		switch {
		case len(a.OneEach) > 0 && slices.ContainsFunc(r.Slow, func(id master.ConnectionID) bool { return !slices.Contains(a.OneEach, id) }):
			// A slow site has been connected since, and needs a unit kept back too.
			c.End, c.Allot = append(c.End, a.Lot), append(c.Allot, p.assign([]master.Lot{{Room: r.ID, Nights: a.Nights}})...)
		case a.LastUnits > 0:
			p.readmitSlowSites(&c, r, a)
		case len(r.Contains) > 0:
			p.sellApart(&c, r, a)
		case r.Units > 1 && slices.Contains(r.Sellers, RoomSeller{a.Seller, true}):
			p.withdrawRest(&c, r, a)
		}
	}
	if !f.Fixed {
		for _, r := range p.Rooms {
			if !slices.ContainsFunc(slices.Concat(c.End, c.Allot), func(lot master.Lot) bool { return lot.Room == r.ID }) {
				p.move(&c, r)
			}
		}
	}
	return c
}

// adjustable returns the nights to come, less those on which a person has allotted a
// linked room to the same seller: the two can only move together.
func (p *planner) adjustable(r Room) night.Set {
	nights := p.coming()
	for _, a := range p.Allotments {
		if a.Room != r.ID && r.SharesBeds(p.rooms[a.Room].Room) {
			nights = nights.Minus(a.Nights)
		}
	}
	return nights
}

func (p *planner) until(a master.Allotment) time.Duration {
	return a.Nights.Bounds().From.Start(p.Property.Zone).Sub(p.Now)
}

func (p *planner) heldLongEnough(a master.Allotment) bool {
	return a.Opened != nil && p.Now.Sub(*a.Opened) >= max(minHold, p.until(a)/holdDivisor)
}

func (p *planner) movable(n night.Night) bool {
	return p.Now.Before(n.Start(p.Property.Zone).Add(lastMove))
}

// readmitSlowSites lets slow sites back in once cancellations leave more than the last few.
func (p *planner) readmitSlowSites(c *Changes, r Room, a master.Allotment) {
	lot := a.Lot
	lot.Nights = where(a.Nights.Minus(a.Waiting), func(n night.Night) bool { return r.Unsold[n] > a.LastUnits })
	if !lot.Nights.Empty() {
		c.End, c.Allot = append(c.End, lot), append(c.Allot, lot)
	}
}

// sellApart sells the other rooms of a cottage apart, on nights when one has been
// taken, or that are drawing near with nobody wanting the whole.
func (p *planner) sellApart(c *Changes, r Room, a master.Allotment) {
	lot := a.Lot
	giveUp := !p.festival.Fixed && p.heldLongEnough(a) && p.until(a) < sellApartWithin && p.listedApart(r)
	lot.Nights = where(a.Nights, func(n night.Night) bool {
		if r.Unsold[n] > 0 {
			return giveUp && !a.Waiting.Contains(n) && p.movable(n)
		}
		return slices.ContainsFunc(r.Parts(), func(part master.RoomID) bool { return p.rooms[part].Unsold[n] > 0 })
	})
	if lot.Nights.Empty() {
		return
	}
	var parts []master.Lot
	for _, part := range r.Parts() {
		parts = append(parts, master.Lot{Room: part, Nights: lot.Nights})
	}
	c.End, c.Allot = append(c.End, lot), append(c.Allot, p.assign(parts)...)
}

// withdrawRest takes identical units back from a slow site that has sold one. Its
// listing closes with the first sale, so it would never sell the others.
func (p *planner) withdrawRest(c *Changes, r Room, a master.Allotment) {
	nights := where(a.Nights.Minus(a.Waiting), func(n night.Night) bool { return r.Unsold[n] > 0 && r.Unsold[n] < r.Units })
	if !nights.Empty() {
		c.Allot = append(c.Allot, master.Lot{Room: r.ID, Nights: nights, Seller: direct, LastUnits: r.Units})
	}
}

// move gives each run of a room's unsold nights that its seller has had long enough to a seller
// that is clearly more likely to sell it: as a rule, one that has sold out.
func (p *planner) move(c *Changes, r Room) {
	var holders []master.Seller
	held, fresh := map[master.Seller]night.Set{}, night.Set{}
	for _, a := range p.Allotments {
		if a.Room != r.ID || a.Festival != p.festival.ID || a.LastUnits > 0 {
			continue
		}
		if !slices.Contains(holders, a.Seller) {
			holders = append(holders, a.Seller)
		}
		held[a.Seller], fresh = held[a.Seller].Union(a.Nights), fresh.Union(a.Waiting)
		if a.Opened != nil && !p.heldLongEnough(a) {
			fresh = fresh.Union(a.Nights)
		}
	}
	for _, holder := range holders {
		movable := where(r.unsold(held[holder].Intersect(p.adjustable(r))), func(n night.Night) bool { return p.movable(n) && r.Unsold[n] >= r.Units })
		for _, run := range movable.Runs() {
			lot := master.Lot{Room: r.ID, Nights: night.SetOf(run), Seller: holder}
			if lot.Nights.Overlaps(fresh) {
				continue
			}
			p.count(lot, -1)
			if to, worth := p.best(r, lot.Nights); worth > moveAdvantage*p.worth(r, holder.Site, lot.Nights) {
				lot.Seller = to
				c.Allot = append(c.Allot, lot)
			}
			p.count(lot, 1)
		}
	}
}

package report

import (
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

type roomNight struct {
	room  master.RoomID
	night night.Night
}

// share is where one guest's money is counted.
type share struct {
	stay  master.Stay
	room  master.RoomID
	total terms.Money
}

// tally is a report while it is being added up.
type tally struct {
	Report

	rooms    []master.RoomCapacity // In the order of Rooms.
	index    map[master.RoomID]int
	taken    map[roomNight]int // Units, of the room that was sold and of those inside it.
	balances []master.Balance
	shares   map[master.StayID][]share // By their balance's lead.
}

func newTally(p master.Property, dates night.Range, rooms []master.RoomCapacity) *tally {
	t := &tally{
		Report: Report{Property: p, Dates: dates}, rooms: rooms,
		index: map[master.RoomID]int{}, taken: map[roomNight]int{}, shares: map[master.StayID][]share{},
	}
	for i, r := range rooms {
		t.Rooms, t.index[r.ID] = append(t.Rooms, Room{ID: r.ID, Name: r.Name, Deleted: r.Deleted}), i
	}
	for n := range dates.All() {
		t.Nights = append(t.Nights, Night{Date: n})
	}
	return t
}

func (t *tally) site(id string) *Site {
	i := slices.IndexFunc(t.Sites, func(s Site) bool { return s.ID == id })
	if i < 0 {
		i, t.Sites = len(t.Sites), append(t.Sites, Site{ID: id})
	}
	return &t.Sites[i]
}

// add counts something in the total, and under its room and its site.
func (t *tally) add(room master.RoomID, site string, f Figures) {
	t.addSales(f)
	t.Rooms[t.index[room]].addSales(f)
	t.site(site).addSales(f)
}

func (t *tally) addGuest(g guest) {
	var room master.RoomID
	switch c := g.charge; {
	case c.Fee && c.Quote != nil && c.Quote.Total > 0 && t.Dates.Contains(c.Stay.Dates.From):
		room = c.Stay.Room
		t.add(room, c.Stay.SoldBy(), Figures{CancellationFees: c.Quote.Net(), Taxes: c.Quote.Tax(), Commission: c.Commission})
	case !c.Fee && !g.Unsure:
		room = t.addNights(g)
	}
	switch lead := g.balance.Lead; {
	case room.IsZero():
	case g.charge.Quote != nil:
		if t.shares[lead] == nil {
			t.balances = append(t.balances, g.balance)
		}
		t.shares[lead] = append(t.shares[lead], share{g.Stay, room, g.charge.Quote.Total})
	case g.charge.Whole == nil:
		t.Unpriced = append(t.Unpriced, g.Stay)
	}
}

// addNights counts a guest's nights in the range, and returns the room of the last, if there is one.
func (t *tally) addNights(g guest) (last master.RoomID) {
	for i, f := range byNight(g.charge, g.nightsPaidFor(), g.Units) {
		n := g.Dates.From.Add(i)
		switch room, slept := g.roomOn(n); {
		case !t.Dates.Contains(n):
		case slept:
			if g.SoldByApp() && g.balance.Prepaid {
				f.NightsPrepaid = f.NightsSold
			}
			t.add(room, g.SoldBy(), f)
			t.Nights[n.Sub(t.Dates.From)].addSales(f)
			t.site(g.SoldBy()).Occupied += t.take(room, n, g.Units)
			last = room
		case g.Missed.Contains(n) && f.NightsPriced > 0:
			t.add(g.Room, g.SoldBy(), Figures{CancellationFees: f.Revenue, Taxes: f.Taxes, Commission: f.Commission})
			last = g.Room
		}
	}
	return last
}

// byNight divides a charge among a stay's nights, so that its months add up to the whole.
func byNight(c master.Charge, nights, units int) []Figures {
	all := slices.Repeat([]Figures{{NightsSold: units}}, nights)
	net := make([]terms.Money, nights)
	if c.Whole != nil {
		net = c.Whole.NetByNight(nights)
		for i, tax := range c.Whole.TaxByNight(nights) {
			all[i].NightsPriced, all[i].Revenue, all[i].Taxes = units, net[i], tax
		}
	}
	for i, commission := range c.Commission.Spread(net) {
		all[i].Commission = commission
	}
	return all
}

// take marks a room as having a guest, and returns how many room nights that is.
func (t *tally) take(id master.RoomID, n night.Night, units int) (roomNights int) {
	t.taken[roomNight{id, n}] += units
	room := t.rooms[t.index[id]]
	if len(room.Contains) == 0 {
		return units
	}
	for _, part := range room.Parts() {
		all := t.rooms[t.index[part]].UnitsOn(n)
		t.taken[roomNight{part, n}] += all
		roomNights += all
	}
	return roomNights
}

// addIfUnsure lists an entry that may be a guest, unless known guests had its beds on all its nights.
func (t *tally) addIfUnsure(g guest) {
	if !g.Unsure {
		return
	}
	before := t.UnsureNights
	for n := range g.Sleeps.Within(t.Dates).All() {
		full := func(part master.RoomID) bool { return t.taken[roomNight{part, n}] >= t.rooms[t.index[part]].UnitsOn(n) }
		if !slices.ContainsFunc(t.rooms[t.index[g.RoomOn(n)]].Parts(), full) {
			t.UnsureNights += g.Units
		}
	}
	if t.UnsureNights > before {
		t.Unsure = append(t.Unsure, g.Stay)
	}
}

// addDebts counts each balance once. A group's is divided among its rooms by what they cost.
func (t *tally) addDebts() {
	for _, b := range t.balances {
		owed := b.ToPay()
		if owed == 0 {
			continue
		}
		shares := t.shares[b.Lead]
		if b.Unrecorded {
			t.Unrecorded = append(t.Unrecorded, shares[0].stay)
			continue
		}
		totals := make([]terms.Money, len(shares))
		for i, s := range shares {
			totals[i] = s.total
		}
		for i, part := range owed.Spread(totals) {
			t.add(shares[i].room, shares[i].stay.SoldBy(), Figures{Owed: part})
		}
		t.Debts = append(t.Debts, Debt{shares[0].stay, owed})
	}
}

// addOccupancy never counts more guests than beds, as a double booking would have it.
func (t *tally) addOccupancy() {
	for i, room := range t.rooms {
		for j := range t.Nights {
			n := &t.Nights[j]
			taken, units := t.taken[roomNight{room.ID, n.Date}], room.UnitsOn(n.Date)
			if taken == 0 && !room.Existed.Contains(n.Date) {
				continue
			}
			counted := []*Figures{&t.Rooms[i].Figures}
			if len(room.Contains) == 0 {
				counted = append(counted, &t.Figures, &n.Figures)
			}
			for _, f := range counted {
				f.Occupied, f.Capacity = f.Occupied+min(taken, units), f.Capacity+units
			}
		}
	}
	for i := range t.Sites {
		t.Sites[i].Capacity = t.Capacity
	}
}

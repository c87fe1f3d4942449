package frontdesk

import (
	"context"
	"fmt"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

// house is a property's rooms, with its guests and ticks from some days ago on.
type house struct {
	master.Property

	now   time.Time
	today night.Night
	rooms map[master.RoomID]master.Room
	stays []master.Stay
	beds  []occupancy
	ticks map[turnover]tick
}

// readHouse reads what bears on that many days from today.
func readHouse(ctx context.Context, q master.Querier, p master.Property, days int) (*house, error) {
	now, err := master.Now(ctx, q)
	if err != nil {
		return nil, err
	}
	h := &house{Property: p, now: now, today: p.Today(now), rooms: map[master.RoomID]master.Room{}}
	rooms, err := master.Rooms(ctx, q, p.ID, master.Page[master.Room]{})
	if err != nil {
		return nil, fmt.Errorf("read the rooms of property %s: %w", p.ID, err)
	}
	for _, room := range rooms {
		h.rooms[room.ID] = room
	}
	stays, err := master.Stays(ctx, q, master.StayFilter{
		Scope: master.Scope{Property: p.ID}, States: []master.State{master.Confirmed, master.Cancelled},
		Dates: night.Range{From: h.today.Add(-untickedDays - 1), To: h.today.Add(days)},
	}, master.Page[master.Stay]{})
	if err != nil {
		return nil, fmt.Errorf("read the guests of property %s: %w", p.ID, err)
	}
	cancelled, err := cancelledAfterArrival(ctx, q, stays, p.Zone)
	if err != nil {
		return nil, err
	}
	h.stays = slices.DeleteFunc(stays, func(s master.Stay) bool { return !s.ExpectsGuest() })
	for _, stay := range slices.Concat(h.stays, cancelled) {
		h.beds = append(h.beds, h.occupancies(stay)...)
	}
	h.ticks, err = readTicks(ctx, q, p.ID, h.today.Add(-untickedDays))
	return h, err
}

// place is what is cleaned: a room that contains no other, or one of its units. In a
// room of several units, no unit stands for those of the guests who were given no number.
type place struct {
	room master.RoomID
	unit string
}

// occupancy is a guest's use of a place, from their day of arrival to that of departure.
type occupancy struct {
	place

	dates night.Range
	left  int // The units that are vacated at its end.
}

func (h *house) occupancies(s master.Stay) (all []occupancy) {
	legs, kept := s.NumberedLegs(), h.keptAfter(s)
	for i, leg := range legs {
		unnumbered := s.Units - len(leg.UnitNames)
		if i+1 < len(legs) && legs[i+1].Room == leg.Room {
			unnumbered = 0 // The guest changed some units, and kept the rest.
		}
		for at, units := range h.placesOf(leg, unnumbered) {
			for _, dates := range Visits(s, leg.Dates, h.Zone) {
				bed := occupancy{at, dates, units}
				if dates.To == s.Dates.To {
					bed.left = max(0, units-kept[at])
				}
				all = append(all, bed)
			}
		}
	}
	return all
}

// keptAfter returns the places in which a stay's guest goes on, under the stay that continues it.
func (h *house) keptAfter(s master.Stay) map[place]int {
	if !s.MovesOn(h.stays) {
		return nil
	}
	next, _ := s.Next(h.stays)
	leg := next.NumberedLegs()[0]
	return h.placesOf(leg, next.Units-len(leg.UnitNames))
}

// placesOf returns how many units of each place a leg takes. A cottage takes all that is in it.
func (h *house) placesOf(leg master.NumberedLeg, unnumbered int) map[place]int {
	places := map[place]int{}
	for _, id := range h.rooms[leg.Room].Parts() {
		part := h.rooms[id]
		names, rest := leg.UnitNames, unnumbered
		switch {
		case part.Units == 1:
			names, rest = nil, 1
		case id != leg.Room:
			names, rest = part.NamedUnits(), 0
		}
		for _, name := range names {
			places[place{id, name}] = 1
		}
		if rest > 0 {
			places[place{room: id}] = rest
		}
	}
	return places
}

package master

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"nightbook/master/night"
	"nightbook/master/terms"
)

const (
	// maxCombinedProperties bounds the calendars that one search for combinations reads.
	maxCombinedProperties = 10
	// MaxProposedChanges is how often a combination has a guest change room.
	MaxProposedChanges = 2
)

// Combination is a way to fit in a party for whom a property has no one room.
type Combination struct {
	Property Property
	Rooms    []GroupRoom
	Quotes   []LegQuote
	// Restricted says that a host would have to waive a restriction.
	Restricted bool
}

// Total returns what the party would pay.
func (c Combination) Total() terms.Money { return TotalOf(c.Quotes) }

// FindCombinations proposes several rooms side by side, or one after another, at the properties of a search's
// scope and town that have no one room for the party. It reads only the search's dates and guests besides.
func FindCombinations(ctx context.Context, q Querier, s Search) ([]Combination, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	properties, err := list(ctx, q, scanValue[PropertyID], `
		SELECT p.id FROM properties p WHERE `+inScope+` AND `+inTown(`$3`)+`
			AND (SELECT sum(sleeps * units) >= $4 AND sum(units) > 1 FROM rooms WHERE property_id = p.id AND deleted_in IS NULL)
		ORDER BY p.id LIMIT $5`, s.Account, s.Property, strings.TrimSpace(s.Town), s.Guests, maxCombinedProperties)
	if err != nil {
		return nil, err
	}
	var found []Combination
	for _, id := range properties {
		// The date of departure has a restriction of its own.
		v, err := ReadView(ctx, q, id, everyRoom, night.SetOf(s.Dates).Union(night.Collect(s.Dates.To)))
		if err != nil {
			return nil, err
		}
		found = append(found, vacancies{v, s.Dates, s.Guests, v.snapshot.demand(ConnectionID{}), v.forSale()}.combinations()...)
	}
	return found, nil
}

// vacancies is what a property has left for one party.
type vacancies struct {
	*View

	dates   night.Range
	guests  int
	demand  map[roomNight]demand
	forSale night.Set
}

// combinations keeps to the restrictions if it can.
func (v vacancies) combinations() (found []Combination) {
	for _, waived := range []bool{false, true} {
		together := v.sideBySide(waived)
		if len(together) > 0 && len(together[0]) == 1 && together[0][0].Units == 1 {
			return nil // One room will do.
		}
		for _, rooms := range append(together, v.oneAfterAnother(waived)...) {
			g := GroupClaim{Claim{Dates: v.dates, StayDetails: StayDetails{Guest: Guest{Party: v.guests}}}, rooms}
			found = append(found, Combination{v.Property, rooms, v.snapshot.quoteGroup(g, v.Property.PropertyTariff), waived})
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// left returns the units that can be sold on a night. One with no price is not for a proposal to give away.
func (v vacancies) left(room RoomID, n night.Night) int {
	if !v.forSale.Contains(n) || v.snapshot.rows[roomNight{room, n}].Price == 0 {
		return 0
	}
	return v.snapshot.left(room, n, v.demand)
}

func (v vacancies) breaksRestrictions(leg Leg) bool {
	return len(v.snapshot.restrictions(leg.Room, v.dates).CheckLeg(v.dates, leg.Dates)) > 0
}

func (v vacancies) cost(leg Leg, party terms.Party) terms.Money {
	return v.snapshot.quoteLeg(leg, v.dates, party, v.Property.PropertyTariff).Total
}

// sideBySide returns the best few sets of rooms that are free throughout.
func (v vacancies) sideBySide(waived bool) (sets [][]GroupRoom) {
	var free []terms.FreeRoom[RoomID]
	for _, id := range v.snapshot.rooms.ids() {
		leg, left := Leg{id, v.dates}, maxUnits
		for n := range v.dates.All() {
			left = min(left, v.left(id, n))
		}
		if left > 0 && (waived || !v.breaksRestrictions(leg)) {
			free = append(free, terms.FreeRoom[RoomID]{
				Key: id, Sleeps: v.snapshot.rooms[id].Sleeps, Left: left, SharesBeds: v.snapshot.rooms.sharing(id),
				Cost: func(party terms.Party) terms.Money { return v.cost(leg, party) },
			})
		}
	}
	for _, c := range terms.Combine(v.guests, free) {
		var rooms []GroupRoom
		for _, pick := range c.Picks {
			rooms = append(rooms, GroupRoom{Room: pick.Key, Units: pick.Units})
		}
		sets = append(sets, rooms)
	}
	return sets
}

// oneAfterAnother returns the way with the fewest changes of room, if there is one with few enough.
func (v vacancies) oneAfterAnother(waived bool) [][]GroupRoom {
	var rooms []RoomChange
	for from := v.dates.From; from < v.dates.To; {
		leg, found := v.longestLeg(from, waived)
		if !found || len(rooms) > MaxProposedChanges {
			return nil
		}
		rooms, from = append(rooms, RoomChange{leg.Room, from}), leg.Dates.To
	}
	return [][]GroupRoom{{{Room: rooms[0].Room, Units: 1, Then: rooms[1:]}}}
}

// longestLeg returns the room that sleeps the party for longest from a night on, and of those the cheapest.
func (v vacancies) longestLeg(from night.Night, waived bool) (Leg, bool) {
	var legs []Leg
	for _, id := range v.snapshot.rooms.ids() {
		leg := Leg{id, night.Span(from, 0)}
		for leg.Dates.To < v.dates.To && v.left(id, leg.Dates.To) > 0 {
			leg.Dates.To++
		}
		if !leg.Dates.Empty() && v.snapshot.rooms[id].Sleeps >= v.guests && (waived || !v.breaksRestrictions(leg)) {
			legs = append(legs, leg)
		}
	}
	if len(legs) == 0 {
		return Leg{}, false
	}
	party := terms.Party{Units: 1, Guests: v.guests}
	return slices.MinFunc(legs, func(a, b Leg) int {
		return cmp.Or(cmp.Compare(b.Dates.To, a.Dates.To), cmp.Compare(v.cost(a, party), v.cost(b, party)))
	}), true
}

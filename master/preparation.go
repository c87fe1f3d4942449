package master

import (
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// Preparation nights are worked out from the stays whenever nights are counted. They
// are no stays themselves, so they cause no more of their kind, and never a case.

const maxPreparationNights = 14

// longestPreparation returns the most preparation nights that any of the rooms has.
func (l layout) longestPreparation(rooms []RoomID) (longest int) {
	for _, id := range rooms {
		longest = max(longest, l[id].PreparationNights)
	}
	return longest
}

// preparationReach returns how far from a stay in the rooms it can close nights.
func (l layout) preparationReach(rooms ...RoomID) int {
	return l.longestPreparation(l.family(rooms...))
}

// gap returns for how many nights a part is kept empty around a guest in a room.
func (l layout) gap(room, part RoomID) int {
	return max(l[room].PreparationNights, l[part].PreparationNights)
}

// gapsOf returns the nights around a stay on which it keeps something of a room from sale.
func (l layout) gapsOf(stay Stay, room RoomID) night.Set {
	gap := 0
	for _, part := range l[stay.Room].parts {
		if slices.Contains(l[room].parts, part) {
			gap = max(gap, l.gap(stay.Room, part), l[room].PreparationNights)
		}
	}
	return stay.guestNights().Widen(gap, gap).Minus(stay.Nights.Minus(stay.Walked).Union(stay.guestNights()))
}

// guestNights returns the nights that a room is prepared for. Those that may be our own
// closure shown back are left out, or each echo would push the closure further.
func (s Stay) guestNights() night.Set {
	if s.Kind == Block {
		return night.Set{}
	}
	return s.Nights.Minus(s.Walked).Minus(s.MayBeEcho)
}

// loadEarlierLegs queues the read of the guests who slept in the family's rooms until they were moved.
func (s *snapshot) loadEarlierLegs(batch *pgx.Batch, property PropertyID, family []RoomID, dates night.Range) {
	batch.Queue(selectStoredStays+`
		WHERE s.property_id = $1 AND s.earlier_rooms <> '[]' AND s.check_out > $2 AND s.check_in < $3
			AND s.state = 'confirmed' AND NOT s.no_show ORDER BY s.id`, property, dates.From, dates.To).Query(func(rows pgx.Rows) error {
		moved, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (Stay, error) { return scanStay(row) })
		for _, stay := range moved {
			for _, leg := range stay.EarlierLegs() {
				if slices.Contains(family, leg.Room) {
					stay.Room, stay.Nights = leg.Room, night.SetOf(leg.Dates)
					s.earlierLegs = append(s.earlierLegs, stay)
				}
			}
		}
		return err
	})
}

// guests returns the stays that rooms are prepared for, less those that are the same guest as any in except.
func (s *snapshot) guests(except ...Stay) []Stay {
	if s.reach == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(s.stays, s.earlierLegs), func(stay Stay) bool {
		return slices.ContainsFunc(except, func(other Stay) bool { return other.ID == stay.ID || other.leadID() == stay.leadID() })
	})
}

// preparing returns how many units some guests keep empty on each of the snapshot's nights.
//
// A guest keeps a unit until the gap after them has passed. So a new guest, who would do
// the same, can have a night only if a unit is free from then until their own gap ends.
// In identical rooms this lets one guest's gap after be another's gap before.
func (s *snapshot) preparing(guests []Stay) map[roomNight]int {
	if len(guests) == 0 {
		return nil
	}
	asleep := s.rooms.unitsKept(guests, s.nights, func(RoomID, RoomID) (before, after int) { return 0, 0 })
	kept := s.rooms.unitsKept(guests, s.nights.Widen(0, s.reach), func(room, part RoomID) (before, after int) {
		gap := s.rooms.gap(room, part)
		return gap - s.rooms[part].PreparationNights, gap
	})
	empty := map[roomNight]int{}
	for at, units := range kept {
		for n := at.night.Add(-s.rooms[at.room].PreparationNights); n <= at.night; n++ {
			if earlier := (roomNight{at.room, n}); units-asleep[earlier] > empty[earlier] && s.nights.Contains(n) {
				empty[earlier] = units - asleep[earlier]
			}
		}
	}
	for id, room := range s.rooms {
		if len(room.Contains) > 0 && room.PreparationNights > 0 {
			for n := range s.ownGaps(room, guests).All() {
				empty[roomNight{id, n}] = 1
			}
		}
	}
	return empty
}

// ownGaps returns the nights on which a room that contains others is too close to a guest in
// any of them. It may need longer than they do, and that closes none of them.
func (s *snapshot) ownGaps(room Room, guests []Stay) night.Set {
	var runs []night.Range
	for _, stay := range guests {
		if s.rooms.share(room.ID, stay.Room) {
			runs = append(runs, stay.guestNights().Runs()...)
		}
	}
	taken := night.SetOf(runs...)
	return taken.Widen(room.PreparationNights, room.PreparationNights).Minus(taken).Intersect(s.nights)
}

// unitsKept adds up the guests on some nights, each lengthened by its margins. Merged stays count once.
func (l layout) unitsKept(guests []Stay, within night.Set, margins func(room, part RoomID) (before, after int)) map[roomNight]int {
	type guestNight struct {
		guest StayID
		at    roomNight
	}
	counted, total := map[guestNight]int{}, map[roomNight]int{}
	for _, stay := range guests {
		for _, part := range l[stay.Room].parts {
			for n := range stay.guestNights().Widen(margins(stay.Room, part)).Intersect(within).All() {
				key := guestNight{stay.leadID(), roomNight{part, n}}
				more := max(0, l.takes(stay.Room, part, stay.Units)-counted[key])
				counted[key] += more
				total[key.at] += more
			}
		}
	}
	return total
}

// addPreparing adds to total the units that are kept empty around the snapshot's guests.
func (s *snapshot) addPreparing(total map[roomNight]demand) {
	for at, units := range s.preparing(s.guests()) {
		d := total[at]
		d.preparing = units
		total[at] = d
	}
}

// isPreparing reports whether preparation keeps any of a room's units from sale.
func (s *snapshot) isPreparing(room RoomID, n night.Night, total map[roomNight]demand) bool {
	kept := func(id RoomID) bool { return s.countsAt(roomNight{id, n}, total).preparing > 0 }
	return kept(room) || slices.ContainsFunc(s.rooms[room].parts, kept)
}

// closedForPreparation returns the nights that only preparation closes to a seller of feeds.
//
// It leaves out those on which the seller has a closure of its own that an echo would
// prolong. Two neighbouring guests' gaps could otherwise keep each other's nights for ever.
func (v *View) closedForPreparation(seller ConnectionID, masked night.Set) night.Set {
	s := v.snapshot
	if s.reach == 0 {
		return night.Set{}
	}
	candidates := v.forSale()
	for _, stay := range s.stays {
		if stay.Connection == seller && stay.Kind != Booking {
			candidates = candidates.Minus(stay.Nights.Intersect(masked))
		}
	}
	sold, prepared := s.sold(s.stays, seller), s.sold(s.stays, seller)
	s.addPreparing(prepared)
	var closed []night.Night
	for n := range candidates.All() {
		if s.left(v.Room.ID, n, prepared) == 0 && s.left(v.Room.ID, n, sold) > 0 {
			closed = append(closed, n)
		}
	}
	return night.Collect(closed...)
}

// PreparationFor returns the nights around a stay on which it keeps something of the view's room from sale.
func (v *View) PreparationFor(stay Stay) night.Set { return v.snapshot.rooms.gapsOf(stay, v.Room.ID) }

// preparationReasons names the guests for whom the view's room is kept empty on a night.
func (v *View) preparationReasons(n night.Night, total map[roomNight]demand) (reasons []ClosureReason) {
	s := v.snapshot
	if !s.isPreparing(v.Room.ID, n, total) {
		return nil
	}
	for _, stay := range s.guests() {
		named := slices.ContainsFunc(reasons, func(r ClosureReason) bool { return r.Stay.leadID() == stay.leadID() })
		if !named && v.PreparationFor(stay).Contains(n) {
			reasons = append(reasons, ClosureReason{Cause: CausePreparation, Room: s.rooms[stay.Room], Stay: stay})
		}
	}
	return reasons
}

// withPreparation widens a change to the nights that are kept empty around its stays.
func (c change) withPreparation(l layout) change {
	for _, leg := range c.earlierLegs {
		if l.preparationReach(leg.Room) > 0 {
			c.add(Stay{Room: leg.Room, Nights: night.SetOf(leg.Dates)})
		}
	}
	reach := l.preparationReach(c.rooms...)
	c.nights = c.nights.Widen(reach, reach)
	return c
}

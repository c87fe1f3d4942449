package master

import (
	"context"
	"maps"
	"slices"

	"nightbook/master/night"
)

// change is a part of the calendar whose stays or capacity have been edited.
type change struct {
	rooms  []RoomID
	nights night.Set
	// resize, if set, gives each night its new capacity.
	resize func(at roomNight, row nightRow) int
	// keepGuests refuses the change if it would add overflow or displace a hold.
	keepGuests bool
	// possibleDuplicates are left out of that count, since they may be the very guest who is added.
	possibleDuplicates map[StayID]bool
	// reviewed are the stays whose suspected cases go to a review.
	reviewed map[StayID]bool
	// earlierLegs are where its guests slept before they were moved.
	earlierLegs []Leg
	// hadGaps says that the rooms had preparation nights before the change.
	hadGaps bool
}

// add widens the change to a stay's nights.
func (c *change) add(s Stay) {
	if !slices.Contains(c.rooms, s.Room) {
		c.rooms = append(c.rooms, s.Room)
	}
	if !s.Nights.Minus(c.nights).Empty() {
		c.nights = c.nights.Union(s.Nights)
	}
	c.earlierLegs = append(c.earlierLegs, s.EarlierLegs()...)
}

func changeOf(stays ...Stay) change {
	var c change
	for _, s := range stays {
		c.add(s)
	}
	return c
}

// settle brings counts and cases into step with the stays. Every write but a
// direct claim ends here. Because beds go to whoever still wants them in the
// same step that frees them, a clashing night is never on sale in between.
func (e *Editor) settle(ctx context.Context, c change) error {
	_, err := e.settled(ctx, c)
	return err
}

// settled is settle for callers that go on to read the result.
func (e *Editor) settled(ctx context.Context, c change) (*snapshot, error) {
	c = c.withPreparation(e.rooms)
	s, err := e.snapshot(ctx, c.rooms, c.nights)
	if err != nil {
		return nil, err
	}
	stored := make(map[roomNight]counts, len(s.rows))
	for at, row := range s.rows {
		stored[at] = row.counts
		if c.resize != nil {
			row.units = c.resize(at, row)
			s.rows[at] = row
		}
	}
	displaced := s.displaceHolds()
	s.recount()
	if c.keepGuests {
		if err := e.checkNobodyLoses(s.without(c.possibleDuplicates), stored, displaced); err != nil {
			return nil, err
		}
	}
	e.writeCounts(s, stored)
	if s.reach > 0 || c.hadGaps {
		if err := e.closePreparationAlerts(ctx, s, c.rooms); err != nil {
			return nil, err
		}
	}
	if len(displaced) > 0 {
		// A displaced hold also gives up its nights outside this change.
		for _, hold := range displaced {
			e.displace(hold)
		}
		freed := changeOf(displaced...)
		freed.reviewed = c.reviewed
		return s, e.settle(ctx, freed)
	}
	e.closeBlockAlerts()
	e.closeSameGuestQuestions()
	return s, e.refreshCases(ctx, c.reviewed)
}

// displaceHolds takes off the snapshot the holds that no longer fit beside the
// guests. The older hold keeps its place.
func (s *snapshot) displaceHolds() []Stay {
	isHold := func(stay Stay) bool { return stay.State == Held }
	if !slices.ContainsFunc(s.stays, isHold) {
		return nil
	}
	all := s.stays
	s.stays = slices.DeleteFunc(slices.Clone(all), isHold)
	total := tally(s.rooms.uses(s.stays), s.nights)
	var displaced []Stay
	for _, hold := range all {
		if !isHold(hold) {
			continue
		}
		wanted, fits := tally(s.rooms.uses([]Stay{hold}), s.nights), true
		for at, d := range wanted {
			fits = fits && total[at].guests+total[at].held+d.held <= s.rows[at].units
		}
		if !fits {
			displaced = append(displaced, hold)
			continue
		}
		s.stays = append(s.stays, hold)
		for at, d := range wanted {
			sum := total[at]
			sum.held += d.held
			total[at] = sum
		}
	}
	return displaced
}

func (s *snapshot) recount() {
	total := s.demand(ConnectionID{})
	for at, row := range s.rows {
		row.counts = s.countsAt(at, total)
		s.rows[at] = row
	}
}

// without returns the snapshot as it would be counted if some stays were not on it.
func (s *snapshot) without(stays map[StayID]bool) *snapshot {
	if len(stays) == 0 {
		return s
	}
	less := *s
	less.rows, less.stays = maps.Clone(s.rows), slices.DeleteFunc(slices.Clone(s.stays), func(stay Stay) bool { return stays[stay.ID] })
	less.recount()
	return &less
}

func (e *Editor) checkNobodyLoses(s *snapshot, stored map[roomNight]counts, displaced []Stay) error {
	short := map[RoomID][]night.Night{}
	for at, row := range s.rows {
		if row.overflow > stored[at].overflow && at.night >= e.tonight() {
			short[at.room] = append(short[at.room], at.night)
		}
	}
	if len(short) == 0 && len(displaced) == 0 {
		return nil
	}
	losers, nights := displaced, changeOf(displaced...).nights
	for room, list := range short {
		nights = nights.Union(night.Collect(list...))
		losers = append(losers, s.staysOn(room, night.Collect(list...))...)
	}
	slices.SortFunc(losers, func(a, b Stay) int { return a.ID.Compare(b.ID) })
	losers = slices.CompactFunc(losers, func(a, b Stay) bool { return a.ID == b.ID })
	refused := staysInTheWay(losers, "nights.more_guests_than_beds", "Nights", nights)
	refused.Nights = nights
	return refused
}

// writeCounts queues one statement for the rows that differ from what is stored.
func (e *Editor) writeCounts(s *snapshot, stored map[roomNight]counts) {
	var rooms []RoomID
	var nights []night.Night
	var units, booked, held, overflow, blocked, guarded, allotted, preparing []int
	for at, row := range s.rows {
		if row.counts == stored[at] {
			continue
		}
		rooms, nights = append(rooms, at.room), append(nights, at.night)
		units, booked, held = append(units, row.units), append(booked, row.booked), append(held, row.held)
		overflow, blocked, guarded = append(overflow, row.overflow), append(blocked, row.blocked), append(guarded, row.guarded)
		allotted, preparing = append(allotted, row.allotted), append(preparing, row.preparing)
	}
	if len(rooms) == 0 {
		return
	}
	e.queue(`
		UPDATE nights n SET (units, booked, held, overflow, blocked, guarded, allotted, preparing, version) =
			(c.units, c.booked, c.held, c.overflow, c.blocked, c.guarded, c.allotted, c.preparing, $11)
		FROM unnest($1::uuid[], $2::date[], $3::int[], $4::int[], $5::int[], $6::int[], $7::int[], $8::int[], $9::int[], $10::int[])
			c (room_id, night, units, booked, held, overflow, blocked, guarded, allotted, preparing)
		WHERE n.room_id = c.room_id AND n.night = c.night`,
		rooms, nights, units, booked, held, overflow, blocked, guarded, allotted, preparing, e.property.Version)
}

package master

import (
	"context"
	"slices"
	"time"

	"nightbook/master/night"
)

// Dawn is how long after midnight the night in progress counts as slept.
const Dawn = 5 * time.Hour

// EarlierRoom is where a guest slept until they were moved.
type EarlierRoom struct {
	Room  RoomID      `json:"room"`
	Until night.Night `json:"until"` // The first night in the next room.
	// UnitNames is the units that they gave up. The next room may be the same one, with other units.
	UnitNames []string `json:"unit_names,omitempty"`
}

// Leg is the part of a stay that is in one room.
type Leg struct {
	Room  RoomID
	Dates night.Range
}

// NumberedLeg is a leg with the units that the guest was given for it, if any.
type NumberedLeg struct {
	Leg

	UnitNames []string
}

// NumberedLegs returns the earlier legs and then the present one, which has no night if the guest moved on their last morning.
func (s Stay) NumberedLegs() (legs []NumberedLeg) {
	rest := s.Dates
	for _, earlier := range s.Earlier {
		if dates := (night.Range{From: rest.From, To: min(earlier.Until, rest.To)}); !dates.Empty() {
			legs, rest.From = append(legs, NumberedLeg{Leg{earlier.Room, dates}, earlier.UnitNames}), dates.To
		}
	}
	return append(legs, NumberedLeg{Leg{s.Room, rest}, s.UnitNames})
}

// EarlierLegs returns the nights that were slept before each move, earliest first.
func (s Stay) EarlierLegs() (legs []Leg) {
	all := s.NumberedLegs()
	for _, leg := range all[:len(all)-1] {
		legs = append(legs, leg.Leg)
	}
	return legs
}

func (s Stay) sleptIn(room RoomID) (nights night.Set) {
	for _, leg := range s.EarlierLegs() {
		if leg.Room == room {
			nights = nights.Union(night.SetOf(leg.Dates))
		}
	}
	return nights.Minus(s.Walked)
}

// sleptUntil returns the first night that a moving guest spends in the new room, which is
// claimed from first. After dawn it is kept for the night in progress, but not slept in.
func (e *Editor) sleptUntil(first night.Night) night.Night {
	return max(first, e.property.FirstUnslept(e.now))
}

// FirstUnslept returns the first night for which a guest who must leave their room needs another.
func (p Property) FirstUnslept(now time.Time) night.Night { return night.At(now.Add(-Dawn), p.Zone) }

// leaveRoom puts the stay in another room from a night on. A move back before a night has passed leaves no trace.
func (s *Stay) leaveRoom(to RoomID, from night.Night) {
	since := s.Dates.From
	if len(s.Earlier) > 0 {
		since = max(since, s.Earlier[len(s.Earlier)-1].Until)
	}
	if since < from {
		s.Earlier = append(slices.Clip(s.Earlier), EarlierRoom{s.Room, from, s.UnitNames})
	}
	s.Room, s.UnitNames, s.turnedAway = to, nil, false
	s.forgetUnreached()
}

// addEarlierRooms shows guests who have been moved in the rooms where they slept.
func (g Grid) addEarlierRooms(ctx context.Context, q Querier, property PropertyID, dates night.Range) error {
	moved, err := collect(ctx, q, scanStay, selectStays+`
		WHERE s.property_id = $1 AND s.earlier_rooms <> '[]' AND s.check_out > $2 AND s.check_in < $3
			AND s.state = 'confirmed' AND NOT EXISTS (SELECT FROM stays m WHERE m.id = s.merged_into AND m.state = 'confirmed')
		ORDER BY s.id`, property, dates.From, dates.To)
	if err != nil {
		return err
	}
	for _, stay := range moved {
		for i := range g.Rooms {
			g.Rooms[i].showEarlier(stay)
		}
	}
	return nil
}

func (r *GridRoom) showEarlier(stay Stay) {
	slept := stay.sleptIn(r.ID)
	i := slices.IndexFunc(r.Stays, func(s Stay) bool { return s.ID == stay.ID })
	switch {
	case i >= 0:
		r.Stays[i].Nights = r.Stays[i].Nights.From(stay.Earlier[len(stay.Earlier)-1].Until).Union(slept)
	case !slept.Empty():
		stay.Room, stay.Nights = r.ID, slept
		r.Stays = append(r.Stays, stay)
	}
}

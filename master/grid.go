package master

import (
	"context"
	"slices"

	"nightbook/master/night"
)

// everyRoom asks [ReadView] for the whole property. No room has this id.
var everyRoom = RoomID{15: 1}

// Grid is all of a property's rooms over some nights, as they stood at one version.
type Grid struct {
	Rooms []GridRoom // Oldest first.
}

// GridRoom is one room's row of a [Grid].
type GridRoom struct {
	Room

	Nights []GridNight
	// Stays are the live ones in this very room, oldest first. Merged stays are
	// one, with the nights of all.
	Stays []Stay
}

// GridNight is a night, with the main reason why nothing is left of it.
type GridNight struct {
	NightState

	Cause ClosureCause // Empty if something is.
}

// ReadGrid reads a property's calendar without locking it.
func ReadGrid(ctx context.Context, q Querier, property PropertyID, dates night.Range) (Grid, error) {
	v, err := ReadView(ctx, q, property, everyRoom, night.SetOf(dates))
	if err != nil {
		return Grid{}, err
	}
	s, forSale := v.snapshot, v.forSale()
	total := s.demand(ConnectionID{})
	var g Grid
	for _, id := range s.rooms.ids() {
		row := GridRoom{Room: s.rooms[id], Stays: s.mergedStaysIn(id)}
		for _, state := range s.states(row.Room, s.nights, forSale, total) {
			row.Nights = append(row.Nights, GridNight{state, v.mainCause(row.Room, state, total)})
		}
		g.Rooms = append(g.Rooms, row)
	}
	return g, g.addEarlierRooms(ctx, q, property, dates)
}

func (s *snapshot) mergedStaysIn(room RoomID) (stays []Stay) {
	for _, stay := range s.stays {
		if stay.Room != room || !stay.Nights.Overlaps(s.nights) {
			continue
		}
		i := slices.IndexFunc(stays, func(other Stay) bool { return other.leadID() == stay.leadID() })
		if i < 0 {
			stays = append(stays, stay)
			continue
		}
		nights := stays[i].Nights.Union(stay.Nights)
		if stay.ID == stay.leadID() {
			stays[i] = stay
		}
		stays[i].Nights = nights
	}
	return stays
}

// mainCause is a cheap [View.WhyClosed], from the counts alone.
func (v *View) mainCause(room Room, state NightState, total map[roomNight]demand) ClosureCause {
	inPart := func(test func(roomNight) bool) bool {
		return slices.ContainsFunc(room.parts, func(part RoomID) bool { return test(roomNight{part, state.Night}) })
	}
	switch {
	case state.Available > 0:
		return ""
	case state.TooSoon && v.snapshot.left(room.ID, state.Night, total) > 0:
		return CauseNotice
	case state.Night < v.Tonight():
		return CausePast
	case state.Night >= v.Property.Open.To:
		return CauseHorizon
	case state.Closed, state.Units == 0, inPart(func(at roomNight) bool { return v.snapshot.rows[at].closed }):
		return CauseClosed
	case inPart(func(at roomNight) bool {
		return v.snapshot.countsAt(at, total).unsold() < v.snapshot.rooms.takes(room.ID, at.room, 1)
	}):
		return CauseStay
	case v.snapshot.isPreparing(room.ID, state.Night, total) && (state.Allotment == nil || room.Units == 1):
		return CausePreparation
	case state.Allotment != nil:
		return CauseAllotted
	case slices.ContainsFunc(v.snapshot.setAsides, func(r setAside) bool { return v.snapshot.rooms.share(room.ID, r.room) }):
		return CauseSetAside
	}
	return CauseEcho
}

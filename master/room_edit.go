package master

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// AddRoom adds a room and opens its nights to the horizon.
func (e *Editor) AddRoom(ctx context.Context, d RoomDetails) (Room, error) {
	if len(e.rooms) >= maxRooms {
		return Room{}, refusal.New(refusal.Conflict, "property.too_many_rooms", "Most", maxRooms)
	}
	room, err := e.putRoom(NewID[Room](), d)
	if err != nil {
		return Room{}, err
	}
	first := max(e.property.Open.From, e.today().Add(-pastNights))
	e.openNights([]RoomID{room.ID}, night.Range{From: first, To: e.property.Open.To})
	e.record(HistoryLine{Action: ActionRoomAdded, Room: room.ID})
	if err := e.followNotice(ctx); err != nil {
		return Room{}, err
	}
	if len(d.Contains) > 0 && d.PreparationNights > 0 { // The rooms inside may have guests already.
		return room, e.settle(ctx, change{rooms: []RoomID{room.ID}, nights: night.SetOf(e.property.Open)})
	}
	return room, e.flush(ctx)
}

// UpdateRoom replaces a room's details. A new price, minimum stay or number of
// units goes to the coming nights that have none of their own.
//
// A change that would leave a guest without a bed, take a hold away, or take a room out of
// a place that somebody has booked whole, is refused with the stays named, unless force is set.
func (e *Editor) UpdateRoom(ctx context.Context, id RoomID, d RoomDetails, force bool) (Room, error) {
	old, err := e.rooms.get(id)
	if err != nil {
		return Room{}, err
	}
	if !slices.Equal(old.Contains, d.Contains) {
		if err := e.checkUnallotted(ctx, id); err != nil {
			return Room{}, err
		}
	}
	linked, before := e.rooms.family(id), maps.Clone(e.rooms)
	room, err := e.putRoom(id, d)
	if err != nil {
		return Room{}, err
	}
	for _, outer := range linked {
		e.saveRoom(outer)
	}
	if !force {
		if err := e.checkNoPartIsLost(ctx, before); err != nil {
			return Room{}, err
		}
	}
	e.record(HistoryLine{Action: ActionRoomChanged, Room: id})
	e.renameUnits(old, room)
	e.queue(`
		UPDATE nights SET rate_version = $3,
			price = CASE WHEN own_price THEN price ELSE $4 END,
			min_stay = CASE WHEN own_min_stay THEN min_stay ELSE $5 END
		WHERE room_id = $1 AND night >= $2 AND (NOT own_price AND price <> $4 OR NOT own_min_stay AND min_stay <> $5)`,
		id, e.tonight(), e.property.Version, d.Price, d.MinStay)
	if err := e.applyRoomRestrictions(ctx, old, room); err != nil {
		return Room{}, err
	}
	if !slices.Equal(old.Contains, d.Contains) {
		// New contents change what each night has left, though no count may move.
		e.queue(`UPDATE nights SET version = $3 WHERE room_id = ANY($1) AND night >= $2`, linked, e.tonight(), e.property.Version)
	}
	// A row cannot have fewer units than guests, so it is settle that lowers those.
	err = e.settle(ctx, change{
		rooms:      append(linked, id),
		nights:     night.SetOf(e.property.Open),
		keepGuests: !force,
		hadGaps:    before.longestPreparation(linked) > 0,
		resize: func(at roomNight, row nightRow) int {
			switch {
			case at.room != id, at.night < e.today() && d.Units < row.units, row.ownUnits && row.units > old.Units:
				return row.units
			case row.ownUnits:
				return min(row.units, d.Units)
			}
			return d.Units
		},
	})
	if err != nil {
		return Room{}, err
	}
	return room, e.followNotice(ctx)
}

// checkNoPartIsLost refuses a new layout in which a guest's room lacks beds that it had.
func (e *Editor) checkNoPartIsLost(ctx context.Context, before layout) error {
	shrunk := slices.DeleteFunc(e.rooms.ids(), func(id RoomID) bool {
		lost := func(part RoomID) bool { return !slices.Contains(e.rooms[id].parts, part) }
		return len(before[id].Contains) == 0 || !slices.ContainsFunc(before[id].parts, lost)
	})
	if len(shrunk) == 0 {
		return nil
	}
	guests, err := e.stays(ctx, selectLiveStays+` AND s.kind <> 'block' AND upper(s.nights) > $2 ORDER BY s.id`, shrunk, e.tonight())
	if err != nil || len(guests) == 0 {
		return err
	}
	nights := changeOf(guests...).nights.From(e.tonight())
	refused := staysInTheWay(guests, "room.booked_whole", "Room", e.rooms[guests[0].Room].Name, "Nights", nights)
	refused.Nights = nights
	return refused
}

func (e *Editor) putRoom(id RoomID, d RoomDetails) (Room, error) {
	if err := d.check(); err != nil {
		return Room{}, err
	}
	state := e.rooms[id].restrictionState
	state.everRestricted = state.everRestricted || d.MaxStay > 0
	e.rooms[id] = Room{RoomDetails: d, restrictionState: state, ID: id, Property: e.property.ID}
	if err := e.rooms.checkContents(e.rooms[id]); err != nil {
		return Room{}, err
	}
	e.saveRoom(id)
	return e.rooms[id], nil
}

func (e *Editor) saveRoom(id RoomID) {
	r := e.rooms[id]
	r.parts = e.rooms.flatten(id)
	e.rooms[id] = r
	e.markRearranged()
	r.Features, r.Contains = append([]string{}, r.Features...), append([]RoomID{}, r.Contains...) // A nil slice would be NULL.
	e.queue(saveRoom, r.columns().fields()...)
}

// DeleteRoom removes a room that no other contains and that has no stay to
// come. Its past stays and its history are kept.
func (e *Editor) DeleteRoom(ctx context.Context, id RoomID) error {
	room, err := e.rooms.get(id)
	if err != nil {
		return err
	}
	for _, outer := range e.rooms {
		if slices.Contains(outer.Contains, id) {
			return refusal.New(refusal.Conflict, "room.is_contained", "Container", outer.Name)
		}
	}
	coming, err := e.stays(ctx, selectLiveStays+` AND upper(s.nights) > $2`,
		[]RoomID{id}, e.tonight())
	if err != nil {
		return err
	}
	if len(coming) > 0 {
		return staysInTheWay(coming, "room.has_stays", "Room", room.Name)
	}
	if err := e.Unallot(ctx, id, night.SetOf(e.property.Open)); err != nil {
		return err
	}
	e.queue(`DELETE FROM guards WHERE property_id = $1 AND room_id = $2`, e.property.ID, id)
	e.queue(`DELETE FROM reserves WHERE property_id = $1 AND room_id = $2`, e.property.ID, id)
	e.queue(`DELETE FROM nights WHERE room_id = $1`, id)
	e.queue(`UPDATE rooms SET deleted_in = $2, deleted_at = $3 WHERE id = $1`, id, e.property.Version, e.now)
	e.queue(`DELETE FROM past_prices WHERE room_id = $1`, id)
	e.record(HistoryLine{Action: ActionRoomDeleted, Room: id})
	delete(e.rooms, id)
	return e.settle(ctx, change{rooms: room.parts, nights: night.SetOf(e.property.Open)})
}

func staysInTheWay(stays []Stay, key string, pairs ...any) *refusal.Error {
	refused := refusal.New(refusal.HasStays, key, pairs...)
	for _, s := range stays {
		refused.Stays = append(refused.Stays, uuid.UUID(s.ID))
	}
	return refused
}

package master

import (
	"context"
	"slices"

	"nightbook/master/night"
)

// StayOnPreparation is a site's stay that leaves too short a gap to another guest.
// Everybody has a bed, so it is no case.
const StayOnPreparation AlertKind = "stay_on_preparation"

// tooClose returns those of a stay's nights that the other guests' gaps needed.
func (s *snapshot) tooClose(stay Stay) night.Set {
	preparing := s.preparing(s.guests(stay))
	if len(preparing) == 0 || stay.Kind == Block {
		return night.Set{}
	}
	room := s.rooms[stay.Room]
	var nights []night.Night
	for n := range stay.Nights.Minus(stay.Walked).Intersect(s.nights).All() {
		short := func(part RoomID) bool {
			at := roomNight{part, n}
			c := s.rows[at]
			return preparing[at] > c.units-c.booked-c.held
		}
		if slices.ContainsFunc(room.parts, short) || len(room.Contains) > 0 && preparing[roomNight{room.ID, n}] > 0 {
			nights = append(nights, n)
		}
	}
	return night.Collect(nights...)
}

// clashes reports whether somebody lacks a bed on any of a stay's nights.
func (s *snapshot) clashes(stay Stay) bool {
	for n := range stay.Nights.Intersect(s.nights).All() {
		if slices.ContainsFunc(s.rooms[stay.Room].parts, func(part RoomID) bool { return s.rows[roomNight{part, n}].overflow > 0 }) {
			return true
		}
	}
	return false
}

// alertOnPreparation raises an alert for each stay whose newly gained nights were kept
// empty for another guest. One that has a case needs no alert as well.
func (e *Editor) alertOnPreparation(s *snapshot, gained []Stay) {
	for _, stay := range gained {
		if nights := s.tooClose(stay); !nights.Empty() && !s.clashes(stay) {
			e.queue(raiseAlert, Alert{
				Property: e.property.ID, Kind: StayOnPreparation, Room: stay.Room, Stay: stay.ID, Seller: Seller{stay.Connection, stay.Source}, Nights: nights,
			}.args()...)
		}
	}
}

// closePreparationAlerts closes those on the snapshot's nights whose stays now have their gaps.
func (e *Editor) closePreparationAlerts(ctx context.Context, s *snapshot, rooms []RoomID) error {
	open, err := collect(ctx, e.tx, scanAlert, selectAlerts+`
		WHERE a.property_id = $1 AND a.closed_at IS NULL AND a.kind = $2 AND a.room_id = ANY($3) AND a.nights && $4`,
		e.property.ID, StayOnPreparation, e.rooms.family(rooms...), s.nights)
	if err != nil {
		return wrap(err, "read the alerts of property", e.property.ID)
	}
	for _, a := range open {
		left := a.Nights.Minus(s.nights)
		if i := slices.IndexFunc(s.stays, func(stay Stay) bool { return stay.ID == a.Stay }); i >= 0 {
			left = left.Union(a.Nights.Intersect(s.tooClose(s.stays[i])))
		}
		if left.Empty() {
			e.queue(`UPDATE alerts SET closed_at = $2 WHERE id = $1`, a.ID, e.now)
		} else if !left.Equal(a.Nights) {
			e.queue(`UPDATE alerts SET nights = $2 WHERE id = $1`, a.ID, left)
		}
	}
	return nil
}

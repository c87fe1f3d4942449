package master

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// NightValues are what can be set on a night. A nil field is left as it is. A value
// that differs from the room's is the night's own, and outlasts changes to the room.
type NightValues struct {
	NightRestrictions

	Price   *terms.Money
	Closed  *bool // Stops sale everywhere; stays already there are untouched.
	MinStay *int  // For stays that begin on the night.
	// Units is the capacity before any sale.
	Units *int
}

// NightsEdit gives some nights of a room the same values.
type NightsEdit struct {
	NightValues

	Dates    night.Range
	Weekdays []time.Weekday // Empty means every day.
	// ExtraUnits allows more units than the room has, and Force fewer than are sold.
	ExtraUnits, Force bool
}

// EditableNights checks a range of nights that a person wants changed, and returns those
// of them from tonight on.
func (p Property) EditableNights(dates night.Range, now time.Time) (night.Set, error) {
	switch {
	case dates.Empty():
		return night.Set{}, refusal.BadField("to", "nights.empty_range")
	case dates.To <= p.Tonight(now):
		return night.Set{}, refusal.BadField("to", "nights.passed", "Today", p.Today(now))
	case dates.To > p.Open.To:
		return night.Set{}, refusal.BadField("to", "nights.beyond_horizon", "Last", p.Open.To, "Days", HorizonDays)
	}
	return night.SetOf(dates).From(p.Tonight(now)), nil
}

// nights returns those that the edit is for, from tonight on.
func (edit NightsEdit) nights(p Property, now time.Time) (night.Set, error) {
	coming, err := p.EditableNights(edit.Dates, now)
	var chosen []night.Night
	for n := range coming.All() {
		if len(edit.Weekdays) == 0 || slices.Contains(edit.Weekdays, n.Weekday()) {
			chosen = append(chosen, n)
		}
	}
	return night.Collect(chosen...), err
}

func (edit NightsEdit) check(r Room) error {
	if err := edit.Check(r); err != nil {
		return err
	}
	if edit.Units != nil && *edit.Units > r.Units && !edit.ExtraUnits {
		return refusal.New(refusal.ExtraUnits, "nights.extra_units", "Room", r.Name, "Units", r.Units).At("units")
	}
	return nil
}

// EditNights applies an edit to the nights from tonight on, and returns them.
func (e *Editor) EditNights(ctx context.Context, room RoomID, edit NightsEdit) (night.Set, error) {
	if _, err := e.rooms.get(room); err != nil {
		return night.Set{}, err
	}
	edited, err := e.EditRooms(ctx, RoomsEdit{NightsEdit: edit, Rooms: []RoomID{room}})
	if err != nil {
		return night.Set{}, err
	}
	return edited[0].Nights, nil
}

// NightPatch is new values for one night of one room.
type NightPatch struct {
	Room  RoomID
	Night night.Night
	NightValues
}

// PatchNights applies values that differ from night to night, at most one patch
// to each. Nights that have passed or are beyond the horizon are left out.
// Fewer units than are sold open a case.
func (e *Editor) PatchNights(ctx context.Context, patches []NightPatch) error {
	patches = slices.DeleteFunc(slices.Clone(patches), func(p NightPatch) bool { return p.Night < e.tonight() || p.Night >= e.property.Open.To })
	edited := map[RoomID][]night.Night{}
	for _, p := range patches {
		room, err := e.rooms.get(p.Room)
		if err != nil {
			return err
		}
		if err := p.Check(room); err != nil {
			return err
		}
		edited[p.Room] = append(edited[p.Room], p.Night)
	}
	for room, nights := range edited {
		e.record(HistoryLine{Action: ActionNightsEdited, Room: room, Nights: night.Collect(nights...)})
	}
	return e.patch(ctx, patches, false)
}

func (e *Editor) patch(ctx context.Context, patches []NightPatch, keepGuests bool) error {
	if err := e.property.CheckActive(); err != nil {
		return err
	}
	var rooms []RoomID
	var nights, recounted []night.Night
	var prices []*terms.Money
	var closed []*bool
	var minStays, capacities []*int
	units := map[roomNight]int{}
	for _, p := range patches {
		rooms, nights = append(rooms, p.Room), append(nights, p.Night)
		prices, closed, minStays = append(prices, p.Price), append(closed, p.Closed), append(minStays, p.MinStay)
		capacities = append(capacities, p.Units)
		if p.Units != nil {
			units[roomNight{p.Room, p.Night}] = *p.Units
		}
		if p.Units != nil || p.Closed != nil { // Echo guards depend on the flag.
			recounted = append(recounted, p.Night)
		}
	}
	e.queue(`
		UPDATE nights n SET price = coalesce(p.price, n.price), closed = coalesce(p.closed, n.closed),
			min_stay = coalesce(p.min_stay, n.min_stay), rate_version = $6,
			version = CASE WHEN p.closed <> n.closed THEN $6 ELSE n.version END
		FROM unnest($1::uuid[], $2::date[], $3::bigint[], $4::boolean[], $5::int[]) p (room_id, night, price, closed, min_stay)
		WHERE n.room_id = p.room_id AND n.night = p.night AND (p.price <> n.price OR p.closed <> n.closed OR p.min_stay <> n.min_stay)`,
		rooms, nights, prices, closed, minStays, e.property.Version)
	e.queue(`
		UPDATE nights n SET (own_price, own_min_stay, own_units) =
			(coalesce(own.price, own_price), coalesce(own.min_stay, own_min_stay), coalesce(own.units, own_units))
		FROM (
			SELECT p.room_id, p.night, p.price <> r.price AS price, p.min_stay <> r.min_stay AS min_stay, p.units <> r.units AS units
			FROM unnest($1::uuid[], $2::date[], $3::bigint[], $4::int[], $5::int[]) p (room_id, night, price, min_stay, units)
			JOIN rooms r ON r.id = p.room_id) own
		WHERE n.room_id = own.room_id AND n.night = own.night
			AND (own.price <> own_price OR own.min_stay <> own_min_stay OR own.units <> own_units)`,
		rooms, nights, prices, minStays, capacities)
	if err := e.patchRestrictions(ctx, patches); err != nil {
		return err
	}
	if len(recounted) == 0 {
		return e.flush(ctx)
	}
	return e.settle(ctx, change{rooms: rooms, nights: night.Collect(recounted...), keepGuests: keepGuests, resize: func(at roomNight, row nightRow) int {
		if patched, ok := units[at]; ok {
			return patched
		}
		return row.units
	}})
}

// Check refuses values that the room's nights cannot take.
func (v NightValues) Check(room Room) error {
	switch {
	case v == NightValues{}:
		return refusal.BadField("price", "nights.nothing_to_change")
	case v.Units != nil && len(room.Contains) > 0:
		return refusal.BadField("units", "nights.units_of_container")
	}
	return cmp.Or(checkIfSet("price", v.Price, 0, maxPrice), checkIfSet("min_stay", v.MinStay, 1, HorizonDays),
		checkIfSet("max_stay", v.MaxStay, 0, HorizonDays), checkIfSet("units", v.Units, 0, maxUnits))
}

// String lists the values that are set.
func (v NightValues) String() string {
	return strings.TrimSpace(ifSet("price", v.Price) + ifSet("min_stay", v.MinStay) + ifSet("closed", v.Closed) + ifSet("units", v.Units) +
		ifSet("max_stay", v.MaxStay) + ifSet("closed_to_arrival", v.ClosedToArrival) + ifSet("closed_to_departure", v.ClosedToDeparture))
}

func ifSet[T any](name string, value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf("%s=%v ", name, *value)
}

// NightOverride is a run of nights that differ from their room in the same way.
type NightOverride struct {
	NightValues

	Room  RoomID
	Dates night.Range
}

// NightOverrides lists the runs from a night on whose price, restrictions or units
// are their own, or that the host has closed.
func NightOverrides(ctx context.Context, q Querier, property PropertyID, from night.Night) ([]NightOverride, error) {
	return collect(ctx, q, func(row pgx.Row) (s NightOverride, err error) {
		err = row.Scan(&s.Room, &s.Dates, &s.Price, &s.MinStay, &s.Units, &s.Closed, &s.MaxStay, &s.ClosedToArrival, &s.ClosedToDeparture)
		return s, err
	}, `
		SELECT room_id, run, price, min_stay, units, closed, max_stay, no_arrival, no_departure FROM (
			SELECT n.room_id, unnest(range_agg(daterange(night, night + 1))) AS run, own.*
			FROM rooms r JOIN properties p ON p.id = r.property_id JOIN nights n ON n.room_id = r.id AND n.night >= $2,
				LATERAL (SELECT nullif(n.price, r.price) AS price, nullif(n.min_stay, r.min_stay) AS min_stay,
					nullif(n.units, r.units) AS units, nullif(n.closed AND NOT p.retired, false) AS closed, nullif(n.max_stay, 0) AS max_stay,
					nullif(n.closed_to_arrival, false) AS no_arrival, nullif(n.closed_to_departure, false) AS no_departure) own
			WHERE r.property_id = $1 AND num_nonnulls(own.price, own.min_stay, own.units, own.closed, own.max_stay, own.no_arrival, own.no_departure) > 0
			GROUP BY n.room_id, own.price, own.min_stay, own.units, own.closed, own.max_stay, own.no_arrival, own.no_departure) runs
		ORDER BY room_id, run`, property, from)
}

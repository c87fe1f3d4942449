package master

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

const (
	maxUnits    = 1000
	maxSleeps   = 500
	maxFeatures = 50
	maxRooms    = 500
)

// RoomDetails is what a host says about a room.
type RoomDetails struct {
	RoomTariff
	RoomRestrictions

	Name     string
	Price    terms.Money // For nights that have no price of their own.
	MinStay  int         // Likewise.
	Sleeps   int         // In one unit.
	Units    int         // Identical rooms sold under this name.
	Grade    int         // From 1 to 5.
	Features []string
	// Contains makes this a room such as the whole cottage: a stay in it takes
	// every unit of every room inside.
	Contains []RoomID
	// UnitNames has a name for each unit, such as 101, or is empty; see [RoomDetails.NamedUnits].
	UnitNames []string
	// PreparationNights are closed before and after each guest. Two guests may share them.
	PreparationNights int
}

// Room is something that a guest can book.
type Room struct {
	RoomDetails
	restrictionState

	ID       RoomID
	Property PropertyID
	parts    []RoomID
}

// Parts returns the rooms whose nights a stay here takes: those inside it that
// contain no other, or else the room itself.
func (r Room) Parts() []RoomID { return slices.Clone(r.parts) }

// SharesBeds reports whether a stay in one room can be in the way of a stay in the other.
func (r Room) SharesBeds(other Room) bool {
	return slices.ContainsFunc(r.parts, func(part RoomID) bool { return slices.Contains(other.parts, part) })
}

func (d RoomDetails) check() error {
	if len(d.Contains) > 0 && d.Units != 1 {
		return refusal.BadField("units", "room.container_is_one_unit")
	}
	return cmp.Or(CheckName("name", d.Name), checkBetween("price", d.Price, 0, maxPrice),
		checkBetween("sleeps", d.Sleeps, 1, maxSleeps), checkBetween("units", d.Units, 1, maxUnits),
		checkBetween("grade", d.Grade, 1, 5), checkBetween("min_stay", d.MinStay, 1, HorizonDays),
		checkBetween("preparation_nights", d.PreparationNights, 0, maxPreparationNights),
		checkFeatures(d.Features), d.checkUnitNames(), d.checkExtraGuests(d.Sleeps), d.RoomRestrictions.check(d.MinStay))
}

func checkFeatures(features []string) error {
	if len(features) > maxFeatures {
		return refusal.BadField("features", "input.too_many", "Most", maxFeatures)
	}
	for _, feature := range features {
		if err := CheckName("features", feature); err != nil {
			return err
		}
	}
	return nil
}

// checkContents refuses contents that are not this property's or that lead
// back to the room. The layout already holds the room as proposed.
func (l layout) checkContents(r Room) error {
	for i, inner := range r.Contains {
		if _, ok := l[inner]; !ok {
			return refusal.BadField("contains", "room.contains_stranger", "Room", inner)
		}
		if slices.Contains(r.Contains[:i], inner) {
			return refusal.BadField("contains", "room.contains_twice", "Room", l[inner].Name)
		}
	}
	if slices.Contains(l.inside(r.ID), r.ID) {
		return refusal.BadField("contains", "room.contains_itself")
	}
	return nil
}

func (r *Room) columns() columns {
	return append(columns{
		{"id", &r.ID}, {"property_id", &r.Property}, {"name", &r.Name},
		{"price", &r.Price}, {"included_guests", &r.IncludedGuests}, {"extra_guest_price", &r.ExtraGuestPrice},
		{"min_stay", &r.MinStay},
		{"sleeps", &r.Sleeps}, {"units", &r.Units}, {"grade", &r.Grade}, {"preparation_nights", &r.PreparationNights},
		{"features", &r.Features}, {"contains", &r.Contains}, {"parts", &r.parts}, {"unit_names", &r.UnitNames},
	}, r.restrictionColumns()...)
}

var (
	roomColumns = new(Room).columns().list("r.")
	selectRooms = `SELECT ` + roomColumns + ` FROM rooms r WHERE property_id = $1 AND deleted_in IS NULL`
	saveRoom    = newTable("rooms", new(Room).columns().names()...).upsert("id", "property_id")
)

func scanRoom(row pgx.Row) (Room, error) {
	var r Room
	err := row.Scan(r.columns().fields()...)
	return r, orMissing(err, "room")
}

// GetRoom returns one room.
func GetRoom(ctx context.Context, q Querier, id RoomID) (Room, error) {
	r, err := scanRoom(q.QueryRow(ctx, `SELECT `+roomColumns+` FROM rooms r WHERE id = $1 AND deleted_in IS NULL`, id))
	return r, wrap(err, "read room", id)
}

// Rooms lists a property's rooms, oldest first.
func Rooms(ctx context.Context, q Querier, property PropertyID, page Page[Room]) ([]Room, error) {
	return collect(ctx, q, scanRoom, selectRooms+` AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT nullif($3, 0)`,
		property, page.After, page.Limit)
}

// RoomsWithin lists the rooms of all the scope's properties.
func RoomsWithin(ctx context.Context, q Querier, scope Scope) ([]Room, error) {
	return collect(ctx, q, scanRoom, `
		SELECT `+roomColumns+` FROM rooms r WHERE deleted_in IS NULL AND property_id IN (
			SELECT id FROM properties WHERE ($1::uuid IS NULL OR account_id = $1) AND ($2::uuid IS NULL OR id = $2))`,
		scope.Account, scope.Property)
}

// Room returns one of the locked property's rooms.
func (e *Editor) Room(id RoomID) (Room, error) { return e.rooms.get(id) }

// LinkedRooms returns the rooms that have a bed in common with r, itself included.
func LinkedRooms(ctx context.Context, q Querier, r Room) ([]RoomID, error) {
	return collect(ctx, q, scanValue[RoomID],
		`SELECT id FROM rooms WHERE property_id = $1 AND deleted_in IS NULL AND parts && $2`, r.Property, r.parts)
}

// PropertiesAndRooms returns those of the rooms that are within the scope, and their properties.
func PropertiesAndRooms(ctx context.Context, q Querier, scope Scope, ids []RoomID) ([]Property, []Room, error) {
	properties, err := collect(ctx, q, scanProperty, `
		SELECT `+propertyColumns+` FROM properties p WHERE `+inScope+` AND p.id IN (SELECT property_id FROM rooms WHERE id = ANY($3))`,
		scope.Account, scope.Property, ids)
	if err != nil {
		return nil, nil, err
	}
	rooms, err := collect(ctx, q, scanRoom, `
		SELECT `+roomColumns+` FROM rooms r JOIN properties p ON p.id = r.property_id WHERE `+inScope+` AND r.id = ANY($3) AND r.deleted_in IS NULL`,
		scope.Account, scope.Property, ids)
	return properties, rooms, err
}

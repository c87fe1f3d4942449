package master

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

const maxUnitNameLength = 30

// NamedUnits returns the names of a room's identical units: the host's, or else 1 to N. A room of one unit has none.
func (d RoomDetails) NamedUnits() []string {
	if d.Units <= 1 {
		return nil
	}
	if len(d.UnitNames) > 0 {
		return slices.Clone(d.UnitNames)
	}
	names := make([]string, d.Units)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}

func (d RoomDetails) checkUnitNames() error {
	if len(d.UnitNames) > 0 && len(d.UnitNames) != d.Units {
		return refusal.BadField("unit_names", "unit.one_name_each", "Names", len(d.UnitNames), "Units", d.Units)
	}
	for i, name := range d.UnitNames {
		if err := checkText("unit_names", name, maxUnitNameLength); err != nil {
			return err
		}
		if name == "" || name != strings.TrimSpace(name) || strings.Contains(name, ",") {
			return refusal.BadField("unit_names", "unit.bad_name")
		}
		if indexOfName(d.UnitNames[:i], name) >= 0 {
			return refusal.BadField("unit_names", "unit.named_twice", "Name", name)
		}
	}
	return nil
}

func indexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func namesNotIn(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// renameUnits keeps the guests in the house in their units, where a new name has taken an old one's place.
func (e *Editor) renameUnits(old, room Room) {
	before, after := old.NamedUnits(), room.NamedUnits()
	for i := range min(len(before), len(after)) {
		if !slices.Contains(after, before[i]) && !slices.Contains(before, after[i]) {
			e.queue(`
				UPDATE stays SET unit_names = array_replace(unit_names, $2, $3)
				WHERE room_id = $1 AND state = 'confirmed' AND $2 = ANY(unit_names) AND check_out >= $4`,
				room.ID, before[i], after[i], e.today())
		}
	}
}

// UnitsOfOthers returns the units of a stay's room that other guests have. A guest
// has theirs until they are checked out or change room, or their day of departure is over.
func UnitsOfOthers(ctx context.Context, q Querier, s Stay, today night.Night) ([]string, error) {
	names, err := collect(ctx, q, scanValue[string], `
		SELECT unnest(unit_names) FROM stays
		WHERE room_id = $1 AND state = 'confirmed' AND kind <> 'block' AND checked_out_at IS NULL AND least(check_out, left_on) >= $2
			AND coalesce(merged_into, id) <> $3
			AND NOT EXISTS (SELECT FROM stays next WHERE next.follows_id = stays.id AND next.state = 'confirmed' AND next.check_in <= $2)`, s.Room, today, s.leadID())
	return names, wrap(err, "read who is in room", s.Room)
}

// resolveUnits returns the units that a stay asks for, spelled and ordered as its room has them, if it can have them.
func (e *Editor) resolveUnits(ctx context.Context, stay Stay, wanted []string) ([]string, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	if len(wanted) > stay.Units {
		return nil, refusal.BadField("unit_names", "input.too_many", "Most", stay.Units)
	}
	taken, err := UnitsOfOthers(ctx, e.tx, stay, e.today())
	if err != nil {
		return nil, err
	}
	room := e.rooms[stay.Room]
	known := room.NamedUnits()
	known = append(known, namesNotIn(stay.UnitNames, known)...) // A guest may keep a unit that is no longer let.
	for i, name := range wanted {
		switch {
		case indexOfName(known, name) < 0:
			return nil, refusal.BadField("unit_names", "unit.unknown", "Room", room.Name)
		case indexOfName(wanted[:i], name) >= 0:
			return nil, refusal.BadField("unit_names", "unit.named_twice", "Name", name)
		case indexOfName(taken, name) >= 0:
			return nil, refusal.New(refusal.Conflict, "unit.taken", "Name", name).At("unit_names")
		}
	}
	return slices.DeleteFunc(known, func(name string) bool { return indexOfName(wanted, name) < 0 }), nil
}

// changeUnits gives a guest other units from a night on, and remembers those that they slept in and gave up.
func (s *Stay) changeUnits(names []string, from night.Night) {
	if s.UnitNames = namesNotIn(s.UnitNames, names); len(s.UnitNames) > 0 {
		s.leaveRoom(s.Room, from)
	}
	s.UnitNames = names
}

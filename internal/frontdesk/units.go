package frontdesk

import (
	"context"
	"slices"

	"nightbook/master"
)

// Unit is one of a room's identical units that a guest could be given.
type Unit struct {
	Name  string
	Clean bool // It is on no list of what to clean, or has been ticked.
}

// Units is those that no other guest has: a guest's own, then the clean, then the rest.
type Units []Unit

// Proposal returns the names to give a stay of that many units. It has fewer if too few are free.
func (units Units) Proposal(wanted int) (names []string) {
	for _, u := range units[:min(wanted, len(units))] {
		names = append(names, u.Name)
	}
	return names
}

// FreeUnits returns the units that a stay could be given. There are none in a room of one unit.
func FreeUnits(ctx context.Context, q master.Querier, p master.Property, room master.Room, stay master.Stay) (Units, error) {
	if room.Units <= 1 {
		return nil, nil
	}
	h, err := readHouse(ctx, q, p, 1)
	if err != nil {
		return nil, err
	}
	taken, err := master.UnitsOfOthers(ctx, q, stay, h.today)
	if err != nil {
		return nil, err
	}
	dirty := map[string]bool{}
	for _, c := range h.cleaningOn(h.today) {
		if c.Room == room.ID && !c.Done {
			dirty[c.UnitName] = true
		}
	}
	var own, clean, rest Units
	for _, name := range stay.UnitNames {
		own = append(own, Unit{name, true})
	}
	for _, name := range room.NamedUnits() {
		switch {
		case slices.Contains(taken, name), slices.Contains(stay.UnitNames, name):
		case dirty[name]:
			rest = append(rest, Unit{name, false})
		default:
			clean = append(clean, Unit{name, true})
		}
	}
	return slices.Concat(own, clean, rest), nil
}

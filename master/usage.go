package master

import (
	"cmp"
	"slices"

	"nightbook/master/night"
)

// roomNight is one room on one night.
type roomNight struct {
	room  RoomID
	night night.Night
}

// use is what one guest, hold or block takes of one room that contains no other.
type use struct {
	stay   *Stay // For merged stays, the one that stands for them all.
	kind   Kind
	part   RoomID
	units  int
	nights night.Set
}

func (u use) isGuest() bool { return u.stay.State == Confirmed && u.kind != Block }

// uses spreads stays over the rooms that they take, oldest first. Merged stays
// are one guest, so they count once where they overlap, as their surest kind.
func (l layout) uses(stays []Stay) []use {
	byLead := map[StayID][]Stay{}
	var order []StayID
	for _, s := range stays {
		if byLead[s.leadID()] == nil {
			order = append(order, s.leadID())
		}
		byLead[s.leadID()] = append(byLead[s.leadID()], s)
	}
	slices.SortFunc(order, StayID.Compare)
	var all []use
	for _, lead := range order {
		all = append(all, l.mergedUses(byLead[lead])...)
	}
	return all
}

func (l layout) mergedUses(members []Stay) []use {
	lead := &members[max(0, slices.IndexFunc(members, func(s Stay) bool { return s.MergedInto.IsZero() }))]
	kind := slices.MaxFunc(members, func(a, b Stay) int { return cmp.Compare(a.Kind.weight(), b.Kind.weight()) }).Kind
	var uses []use
	for _, s := range members {
		for _, part := range l[s.Room].parts {
			units := l.takes(s.Room, part, s.Units)
			uses = append(uses, use{lead, kind, part, units, s.Nights.Minus(s.Walked)})
			if s.Nights.Overlaps(s.Walked) {
				uses = append(uses, use{lead, Block, part, units, s.Nights.Intersect(s.Walked)})
			}
		}
	}
	if len(members) == 1 {
		return uses
	}
	for _, s := range members {
		if !s.Connection.IsZero() && lead.sameReservation(s) { // The guest is not leaving while another feed shows them.
			lead.Leaving = lead.Leaving.Minus(s.Nights.Minus(s.Leaving))
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Or(b.kind.weight()-a.kind.weight(), b.units-a.units) })
	counted := map[RoomID]night.Set{}
	for i, u := range uses {
		uses[i].nights = u.nights.Minus(counted[u.part])
		counted[u.part] = counted[u.part].Union(u.nights)
	}
	return uses
}

// demand is what the stays ask of one room on one night.
type demand struct {
	guests, held, blocked, guarded, allotted, preparing int
}

func (d demand) taken() int { return d.guests + d.held + d.blocked }

// tally adds up the uses on the given nights.
func tally(uses []use, within night.Set) map[roomNight]demand {
	total := map[roomNight]demand{}
	for _, u := range uses {
		for n := range u.nights.Intersect(within).All() {
			at := roomNight{u.part, n}
			d := total[at]
			switch {
			case u.stay.State == Held:
				d.held += u.units
			case u.kind == Block:
				d.blocked += u.units
			default:
				d.guests += u.units
			}
			total[at] = d
		}
	}
	return total
}

package master

import (
	"maps"
	"slices"

	"nightbook/master/refusal"
)

// layout is a property's rooms, and how they contain one another.
type layout map[RoomID]Room

func newLayout(rooms []Room) layout {
	l := make(layout, len(rooms))
	for _, r := range rooms {
		l[r.ID] = r
	}
	return l
}

func (l layout) ids() []RoomID { return slices.SortedFunc(maps.Keys(l), RoomID.Compare) }

func (l layout) get(id RoomID) (Room, error) {
	r, ok := l[id]
	if !ok {
		return Room{}, refusal.Missing("room")
	}
	return r, nil
}

// inside returns every room that id contains, however deep. It ends even if
// the rooms form a loop.
func (l layout) inside(id RoomID) []RoomID {
	found := slices.Clone(l[id].Contains)
	for i := 0; i < len(found); i++ {
		for _, inner := range l[found[i]].Contains {
			if !slices.Contains(found, inner) {
				found = append(found, inner)
			}
		}
	}
	return found
}

// flatten returns the rooms whose nights a stay in id takes.
func (l layout) flatten(id RoomID) []RoomID {
	if len(l[id].Contains) == 0 {
		return []RoomID{id}
	}
	return slices.DeleteFunc(l.inside(id), func(inner RoomID) bool { return len(l[inner].Contains) > 0 })
}

// takes returns how many units of part are taken by that many units of room.
func (l layout) takes(room, part RoomID, units int) int {
	if room == part {
		return units
	}
	return l[part].Units
}

// family returns the given rooms and all that are linked to them through
// shared parts, directly or not.
func (l layout) family(rooms ...RoomID) []RoomID {
	var found []RoomID
	member, parts := map[RoomID]bool{}, map[RoomID]bool{}
	join := func(r Room) {
		found, member[r.ID] = append(found, r.ID), true
		for _, part := range r.parts {
			parts[part] = true
		}
	}
	for _, id := range rooms {
		if r, ok := l[id]; ok && !member[id] {
			join(r)
		}
	}
	for size := -1; size != len(found); {
		size = len(found)
		for id, r := range l {
			if !member[id] && slices.ContainsFunc(r.parts, func(part RoomID) bool { return parts[part] }) {
				join(r)
			}
		}
	}
	return found
}

// sharing returns the rooms that have a part in common with id, itself included.
func (l layout) sharing(id RoomID) []RoomID {
	return slices.DeleteFunc(l.ids(), func(other RoomID) bool { return !l.share(id, other) })
}

func (l layout) share(a, b RoomID) bool { return l[a].SharesBeds(l[b]) }

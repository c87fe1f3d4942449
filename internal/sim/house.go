package sim

import (
	"slices"
	"time"

	"nightbook/master"
)

// room is something that guests book.
type room struct {
	name  string
	units int
	parts []*room // The rooms whose beds it takes: itself, unless it is the cottage.
	id    master.RoomID
	// stamp is the version that last changed its festival nights, as of version stampedAt.
	stamp, stampedAt int64
}

func newRoom(name string, units int) *room {
	rm := &room{name: name, units: units}
	rm.parts = []*room{rm}
	return rm
}

func (rm *room) sharesBeds(other *room) bool {
	return slices.ContainsFunc(rm.parts, func(part *room) bool { return slices.Contains(other.parts, part) })
}

// buildHouse chooses the rooms, and the sites that list them.
func (r *run) buildHouse() {
	labelled, merging, third := r.newSite(airbnb), r.newSite(booking), r.newSite(pick(r, vrbo, lodgify))
	if r.oneIn(5) {
		upper, lower := newRoom("upper", 1), newRoom("lower", 1)
		cottage := &room{name: "cottage", units: 1, parts: []*room{upper, lower}}
		r.rooms = []*room{upper, lower, cottage}
		r.list(cottage, labelled, merging)
		r.list(upper, pick(r, labelled, merging))
		r.list(lower, third)
	} else {
		r.rooms = []*room{pick(r, newRoom("room", 1), newRoom("room", 1), newRoom("twin", 2))}
		r.list(r.rooms[0], labelled, merging, third)
	}
	if r.Leftover {
		// A chain, since two echoing sites that import each other close nights for ever by themselves.
		merging.echoes = true
		for i, l := range r.listings[1:] {
			if before := r.listings[i]; before.room == l.room {
				l.leftover = before
			}
		}
	}
	for _, l := range r.listings {
		r.logf("%s: %d unit(s), reads us every %s, echoes %t, links rooms %t", l, l.room.units, l.readsEvery, l.echoes, l.linksRooms)
	}
}

func (r *run) newSite(f format) *site {
	return &site{
		format: f, readsEvery: pick(r, 30*time.Minute, 2*time.Hour, 3*time.Hour), echoes: !r.oneIn(3), linksRooms: r.oneIn(2),
	}
}

func (r *run) list(rm *room, sites ...*site) {
	for _, s := range sites {
		r.listings = append(r.listings, &listing{site: s, room: rm})
	}
}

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

// roomOf returns nil for the zero id.
func (r *run) roomOf(id master.RoomID) *room {
	for _, rm := range r.rooms {
		if rm.id == id {
			return rm
		}
	}
	return nil
}

// buildHouse chooses the rooms, and the sites that list them.
func (r *run) buildHouse() {
	labelled, merging, third := r.newSite(airbnb), r.newSite(booking), r.newSite(pick(r, vrbo, lodgify))
	switch {
	case r.HalfListed || r.oneIn(5):
		r.buildCottage(labelled, merging, third)
	case r.oneIn(6):
		east, west := newRoom("east", 1), newRoom("west", 1)
		r.rooms = []*room{east, west}
		r.list(east, labelled, merging)
		r.list(west, pick(r, labelled, merging), third)
	default:
		r.rooms = []*room{pick(r, newRoom("room", 1), newRoom("room", 1), newRoom("twin", 2))}
		r.list(r.rooms[0], labelled, merging, third)
	}
	if r.Leftover {
		// A chain, since two echoing sites that import each other close nights for ever by themselves.
		merging.echoes = true
		before := map[*room]*listing{}
		for _, l := range r.listings {
			l.leftover, before[l.room] = before[l.room], l
		}
	}
	for _, l := range r.listings {
		l.limits = r.drawLimits()
		r.logf("%s: %d unit(s), reads us every %s, echoes %t, links rooms %t, keeps tonight %t, exports %s late, notice %d, window %d",
			l, l.room.units, l.readsEvery, l.echoes, l.linksRooms, l.keepsTonight, l.lag, l.limits.noticeDays, l.limits.windowDays)
	}
}

// buildCottage lists the cottage on two sites, and each of its rooms on one site at least.
func (r *run) buildCottage(labelled, merging, third *site) {
	upper, lower := newRoom("upper", 1), newRoom("lower", 1)
	cottage := &room{name: "cottage", units: 1, parts: []*room{upper, lower}}
	r.rooms = []*room{upper, lower, cottage}
	r.list(cottage, labelled, merging)
	r.list(lower, third)
	withUpper := pick(r, labelled, merging)
	r.list(upper, withUpper)
	if r.HalfListed {
		withUpper.linksRooms = true
		return
	}
	for _, s := range []*site{labelled, merging} {
		if s.linksRooms = r.oneIn(2); !s.linksRooms {
			continue
		}
		r.list(lower, s)
		if s != withUpper {
			r.list(upper, s)
		}
	}
}

func (r *run) newSite(f format) *site {
	return &site{
		format: f, readsEvery: pick(r, 30*time.Minute, 2*time.Hour, 3*time.Hour), lag: r.upTo(r.Lag + time.Second),
		echoes: !r.oneIn(3), keepsTonight: r.oneIn(2),
	}
}

func (r *run) list(rm *room, sites ...*site) {
	for _, s := range sites {
		r.listings = append(r.listings, &listing{site: s, room: rm})
	}
}

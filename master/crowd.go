package master

import (
	"slices"

	"nightbook/master/ground"
	"nightbook/master/night"
)

// imminentDays are tonight and tomorrow, on which no clash waits for a guest who is leaving.
const imminentDays = 2

// crowd is the guests who want one room on one night.
type crowd []use

// crowds returns the crowd on each of those nights that the snapshot has.
func (s *snapshot) crowds(on []roomNight) map[roomNight]crowd {
	crowds := make(map[roomNight]crowd, len(on))
	for _, at := range on {
		crowds[at] = nil
	}
	for _, u := range s.rooms.uses(s.stays) {
		for n := range u.nights.Intersect(s.nights).All() {
			at := roomNight{u.part, n}
			if c, wanted := crowds[at]; wanted && u.isGuest() {
				crowds[at] = append(c, u)
			}
		}
	}
	for at, c := range crowds {
		crowds[at] = c.withoutUnreached(at.night)
	}
	return crowds
}

// overbooked reports whether a crowd needs more units than there are. A site that links
// rooms shows one guest on the whole place and on a room inside, so the two count once.
func (s *snapshot) overbooked(at roomNight, c crowd) bool {
	needed, counted := 0, map[RoomID]bool{}
	for _, whole := range c {
		inside := 0
		for _, u := range c {
			if s.rooms.linked(whole, u) && !counted[whole.stay.Room] {
				inside += u.units
			}
		}
		needed += max(0, whole.units-inside)
		counted[whole.stay.Room] = counted[whole.stay.Room] || inside > 0
	}
	return needed > s.rows[at].units
}

// linked reports whether one site may be showing one guest as both.
func (l layout) linked(whole, inside use) bool {
	w, in := whole.stay, inside.stay
	return w.Linked && w.Room == w.SoldRoom && w.Source == in.Source && !w.Connection.IsZero() && !in.Connection.IsZero() &&
		l.share(w.Room, in.SoldRoom) && len(l[in.SoldRoom].parts) < len(l[w.Room].parts) && (whole.kind != Booking || inside.kind != Booking)
}

// needsCase reports whether a crowd is overbooked even without the guests who are leaving.
func (s *snapshot) needsCase(at roomNight, c crowd) bool {
	return s.overbooked(at, slices.DeleteFunc(slices.Clone(c), func(u use) bool {
		return !u.stay.Connection.IsZero() && u.stay.Leaving.Contains(at.night)
	}))
}

// WhyNoCase returns the rule by which one of the view's nights has more guests than beds
// and yet opens no case: [ground.SaidLinked], [ground.SaidUnreachable] or [ground.Absent]. It is
// [ground.SameCode] where two stays are one reservation, and empty on any other night.
func (v *View) WhyNoCase(n night.Night) (rule ground.Rule) {
	s := v.snapshot
	if v.hasSameReservation(n) {
		rule = ground.SameCode
	}
	for _, part := range v.Room.parts {
		at := roomNight{part, n}
		if s.rows[at].overflow == 0 || n < v.Tonight() {
			continue
		}
		switch c := s.crowds([]roomNight{at})[at]; {
		case !s.overbooked(at, c) && slices.ContainsFunc(s.staysOn(part, night.Collect(n)), Stay.IsUnreached):
			rule = ground.SaidUnreachable
		case !s.overbooked(at, c):
			rule = ground.SaidLinked
		case s.needsCase(at, c) || n < v.Today().Add(imminentDays):
			return ""
		default:
			rule = ground.Absent
		}
	}
	return rule
}

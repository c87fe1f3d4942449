package master_test

import (
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// sleeps returns the units of a part in which a guest or a hold sleeps on a night.
func (s modelStay) sleeps(part, day int) int {
	if s.block || s.walked.Contains(today.Add(day)) {
		return 0
	}
	return s.takes(part, day)
}

// busiest returns the most units of a part that guests other than one sleep in, or are being
// cleaned up after, from a night until a new guest on it would have been cleaned up after too.
func (m *model) busiest(part, day int, except master.StayID) (most int) {
	for later := day; later <= day+m.gaps[part]; later++ {
		kept := 0
		for _, s := range m.stays {
			gap, units := max(m.gaps[s.room], m.gaps[part]), 0
			for slept := later - gap; slept <= later+gap-m.gaps[part] && s.id != except; slept++ {
				units = max(units, s.sleeps(part, slept))
			}
			kept += units
		}
		most = max(most, kept)
	}
	return most
}

func (m *model) preparing(part, day int) int {
	guests, held, _ := count(m.stays, part, day)
	return max(0, min(m.busiest(part, day, master.StayID{}), modelUnits[part])-guests-held)
}

// hasGaps reports whether the nights that s gains over old are far enough from other guests.
func (m *model) hasGaps(s, old modelStay) bool {
	hasOthers := func(day int) bool {
		return slices.ContainsFunc(m.stays, func(other modelStay) bool {
			return other.id != old.id && slices.ContainsFunc(modelParts[s.room], func(part int) bool { return other.sleeps(part, day) > 0 })
		})
	}
	enough := true
	for day := range modelNights {
		for _, part := range modelParts[s.room] {
			if _, _, blocked := count(m.stays, part, day); s.sleeps(part, day) > old.sleeps(part, day) {
				enough = enough && m.busiest(part, day, old.id)+blocked+s.sleeps(part, day) <= modelUnits[part]
			}
		}
		first := modelParts[s.room][0]
		if gained := s.sleeps(first, day) > 0 && (old.room != s.room || old.sleeps(first, day) == 0); gained && s.room >= 3 && !hasOthers(day) {
			for near := day - m.gaps[s.room]; near <= day+m.gaps[s.room]; near++ {
				enough = enough && !hasOthers(near)
			}
		}
	}
	if !enough {
		m.met["too short a gap"]++
	}
	return enough
}

func (m *model) changeGap() {
	room := m.rng.IntN(len(m.rooms))
	m.gaps[room] = m.rng.IntN(3)
	m.prepare(m.rooms[room], m.gaps[room])
}

// endEarly has a guest who is due today not come, or leave early.
func (m *model) endEarly() {
	i := slices.IndexFunc(m.stays, func(s modelStay) bool {
		return s.from == 0 && !s.block && s.expires.IsZero() && s.walked.Empty() && s.freed.Empty()
	})
	if i < 0 {
		return
	}
	s := &m.stays[i]
	day := m.rng.IntN(s.to)
	if day == 0 {
		m.ok(m.noShow(s.id))
	} else {
		m.ok(m.departEarly(s.id, day))
	}
	s.freed = set(day, s.to)
	m.met["an early end"]++
}

func (m *model) undoEarlyEnd(i int) {
	back := m.stays[i]
	back.freed = night.Set{}
	if m.expect(m.hasBeds(back, m.stays[i]), m.reinstate(back.id)) {
		m.stays[i] = back
	}
}

// claimGroup books or holds two rooms that share no bed.
func (m *model) claimGroup() {
	first, second := m.random(), m.random()
	if slices.ContainsFunc(modelParts[first.room], func(part int) bool { return slices.Contains(modelParts[second.room], part) }) {
		return
	}
	second.from, second.to = first.from, first.to
	g := master.GroupClaim{Claim: master.Claim{Dates: days(first.from, first.to)}, Rooms: []master.GroupRoom{
		{Room: m.rooms[first.room], Units: first.units}, {Room: m.rooms[second.room], Units: second.units},
	}}
	var expires time.Time
	stays, err := edit(m.house, func(e *master.Editor) ([]master.Stay, error) {
		if m.rng.IntN(2) == 0 {
			return e.BookGroup(m.t.Context(), g)
		}
		expires = m.Now().Add(holdTerms.For)
		return e.HoldGroup(m.t.Context(), g, holdTerms)
	})
	if !m.expect(m.fits(first, modelStay{}) && m.fits(second, modelStay{}), err) {
		m.met["a group refused"]++
		return
	}
	for i, s := range []modelStay{first, second} {
		s.id, s.group, s.expires = stays[i].ID, stays[i].Group, expires
		m.stays = append(m.stays, s)
	}
	m.met["a group"]++
}

// decideGroup releases or confirms all the holds of a group. One that was displaced must claim its nights again.
func (m *model) decideGroup(hold modelStay, release bool) {
	inGroup := func(s modelStay) bool { return s.group == hold.group }
	if release {
		m.ok(m.do(func(e *master.Editor) error { return errorOnly(e.Release(m.t.Context(), hold.id)) }))
		m.stays = slices.DeleteFunc(m.stays, inGroup)
		return
	}
	_, err := m.confirm(hold.id)
	if i := slices.IndexFunc(m.lost, inGroup); i >= 0 {
		if !m.fits(m.lost[i], modelStay{}) {
			m.refused(err, refusal.HoldLost)
			return
		}
		m.stays = append(m.stays, m.lost[i])
	}
	m.ok(err)
	for i, s := range m.stays {
		if inGroup(s) {
			m.stays[i].expires = time.Time{}
		}
	}
}

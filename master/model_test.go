package master_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const modelNights = 12

// modelStay is a live stay as the model sees it.
type modelStay struct {
	id       master.StayID
	ref      string // Set if a site sold it.
	room     int
	from, to int
	units    int
	block    bool
	expires  time.Time // Set while it is a hold.
	walked   night.Set
	freed    night.Set // By a no-show or an early departure.
	group    master.GroupID
}

// model is a naive calendar: a list of stays, counted afresh for every question.
// Rooms 0, 1 and 2 have beds; room 3 contains 0 and 1; room 4 contains 3 and 2.
type model struct {
	*house

	rng    *rand.Rand
	rooms  []master.RoomID
	seller master.Seller
	stays  []modelStay
	gaps   [5]int      // Each room's preparation nights.
	lost   []modelStay // Displaced holds.
	met    map[string]int
}

var (
	modelUnits = []int{1, 3, 1, 1, 1}
	modelParts = [][]int{{0}, {1}, {2}, {0, 1}, {0, 1, 2}}
)

func (s modelStay) takes(part, day int) int {
	switch {
	case day < s.from || day >= s.to || s.freed.Contains(today.Add(day)) || !slices.Contains(modelParts[s.room], part):
		return 0
	case s.ref == "" && s.walked.Contains(today.Add(day)): // A site's stay lingers, as a block.
		return 0
	case s.room == part:
		return s.units
	default:
		return modelUnits[part]
	}
}

func count(stays []modelStay, part, day int) (guests, held, blocked int) {
	for _, s := range stays {
		switch n := s.takes(part, day); {
		case s.block, s.walked.Contains(today.Add(day)):
			blocked += n
		case !s.expires.IsZero():
			held += n
		default:
			guests += n
		}
	}
	return guests, held, blocked
}

// fits reports whether s can be claimed in place of old.
func (m *model) fits(s, old modelStay) bool { return m.hasBeds(s, old) && m.hasGaps(s, old) }

// hasBeds reports whether all that s needs beyond old is free.
func (m *model) hasBeds(s, old modelStay) bool {
	for part := range 3 {
		for day := range modelNights {
			guests, held, blocked := count(m.stays, part, day)
			if more := s.takes(part, day) - old.takes(part, day); more > 0 && guests+held+blocked+more > modelUnits[part] {
				return false
			}
		}
	}
	return true
}

func (m *model) random() modelStay {
	s := modelStay{room: m.rng.IntN(5), from: max(0, m.rng.IntN(modelNights-2)-1)}
	s.to, s.units = s.from+1+m.rng.IntN(3), 1+m.rng.IntN(modelUnits[s.room])
	return s
}

func (m *model) expect(fits bool, err error) bool {
	m.t.Helper()
	if fits {
		m.ok(err)
	} else {
		m.refused(err, refusal.NightsTaken)
	}
	return fits
}

func (m *model) claim() {
	s, ctx := m.random(), m.t.Context()
	c := master.Claim{Room: m.rooms[s.room], Dates: days(s.from, s.to), Units: s.units}
	kind := m.rng.IntN(3)
	if found := m.searchFinds(c.Room, master.Search{Dates: c.Dates, Units: c.Units}); found != m.fits(s, modelStay{}) {
		m.t.Fatalf("a search for %+v finds it: %t", s, found)
	}
	stay, err := edit(m.house, func(e *master.Editor) (master.Stay, error) {
		switch kind {
		case 0:
			return e.Book(ctx, c)
		case 1:
			s.block = true
			return e.Block(ctx, c)
		default:
			s.expires = m.Now().Add(holdTerms.For)
			return e.Hold(ctx, c, holdTerms)
		}
	})
	if s.id = stay.ID; m.expect(m.fits(s, modelStay{}), err) {
		m.stays = append(m.stays, s)
	}
}

// siteSells adds a site's stay, or changes the one at index i.
func (m *model) siteSells(i int, ref string) {
	s := m.random()
	s.ref, s.block = ref, m.rng.IntN(5) == 0
	sold := sale(ref, m.rooms[s.room], master.Booking, s.from, s.to)
	if sold.Units = s.units; s.block {
		sold.Kind = master.Block
	}
	s.id = m.sell(m.seller, sold).ID
	if i < 0 {
		m.stays = append(m.stays, s)
	} else {
		s.walked = m.stays[i].walked.Within(days(s.from, s.to))
		m.stays[i] = s
	}
	m.displaceHolds()
}

// walk sends a guest elsewhere for some nights, or takes that back if they have been.
func (m *model) walk(i int) {
	s, ctx := &m.stays[i], m.t.Context()
	switch {
	case s.block || !s.expires.IsZero() || !s.freed.Empty():
	case s.walked.Empty():
		s.walked = night.SetOf(days(s.from+m.rng.IntN(s.to-s.from), s.to))
		m.ok(m.do(func(e *master.Editor) error { return e.Walk(ctx, s.id, s.walked, master.Walk{}) }))
	default:
		m.ok(m.do(func(e *master.Editor) error { return e.Unwalk(ctx, s.id, s.walked) }))
		s.walked = night.Set{}
		m.met["a walk undone"]++
		m.displaceHolds()
	}
}

// displaceHolds drops the holds that no longer fit beside the guests.
func (m *model) displaceHolds() {
	isHold := func(s modelStay) bool { return !s.expires.IsZero() }
	kept := slices.DeleteFunc(slices.Clone(m.stays), isHold)
	for _, hold := range m.stays {
		fits := isHold(hold)
		for part := range 3 {
			for day := range modelNights {
				guests, held, _ := count(kept, part, day)
				fits = fits && (hold.takes(part, day) == 0 || guests+held+hold.takes(part, day) <= modelUnits[part])
			}
		}
		if fits {
			kept = append(kept, hold)
		} else if isHold(hold) {
			m.lost = append(m.lost, hold)
		}
	}
	m.stays = kept
}

func (m *model) change(i int) {
	s, end := m.stays[i], m.rng.IntN(2) == 0
	switch {
	case !s.freed.Empty() && !end:
		m.undoEarlyEnd(i)
	case !s.expires.IsZero() && !s.group.IsZero():
		m.decideGroup(s, end)
		return
	case s.ref != "" && end:
		m.withdraw(m.seller, s.ref)
	case s.ref != "":
		m.siteSells(i, s.ref)
	case !s.expires.IsZero() && end:
		_, err := edit(m.house, func(e *master.Editor) (master.Stay, error) { return e.Release(m.t.Context(), s.id) })
		m.ok(err)
	case !s.expires.IsZero():
		_, err := m.confirm(s.id)
		m.ok(err)
		m.stays[i].expires = time.Time{}
	case end:
		m.ok(m.cancel(s.id))
	default:
		to := m.random()
		to.id, to.units, to.block, to.walked = s.id, s.units, s.block, s.walked
		if s.units > 1 {
			to.room = s.room
		}
		if _, err := m.move(s.id, m.rooms[to.room], to.from, to.to); m.expect(m.fits(to, s), err) {
			m.stays[i] = to
		}
	}
	if end {
		m.stays = slices.Delete(m.stays, i, i+1)
	}
}

// check compares every count, and the nights of the open cases, with the model.
func (m *model) check(step int) {
	var overfull []night.Night
	rows, err := m.Pool.Query(m.t.Context(), `
		SELECT array_position($1, room_id) - 1, night - $2::date, booked, overflow, held, blocked, preparing FROM nights
		WHERE room_id = ANY($1) AND night >= $2 AND night < $2::date + $3::int`, m.rooms[:3], today, modelNights)
	m.ok(err)
	defer rows.Close()
	for rows.Next() {
		var part, day int
		var got [5]int
		m.ok(rows.Scan(&part, &day, &got[0], &got[1], &got[2], &got[3], &got[4]))
		guests, held, blocked := count(m.stays, part, day)
		beds := min(guests, modelUnits[part])
		if want := [5]int{beds, guests - beds, held, blocked, m.preparing(part, day)}; got != want {
			m.t.Fatalf("step %d, room %d, night %d: counts %v, want %v", step, part, day, got, want)
		}
		if guests > beds {
			overfull = append(overfull, today.Add(day))
		}
	}
	m.ok(rows.Err())
	cases, err := master.Cases(m.t.Context(), m.Pool, master.CaseFilter{Open: true}, master.Page[master.Case]{})
	m.ok(err)
	var inCases night.Set
	for _, c := range cases {
		inCases = inCases.Union(c.Nights)
	}
	if want := night.Collect(overfull...); !inCases.Equal(want) {
		m.t.Fatalf("step %d: cases cover %v, want %v", step, inCases, want)
	}
}

func TestAfterRandomOperationsTheCountsEqualTheStays(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{house: newHouse(t), rng: rand.New(rand.NewPCG(seed, 0)), seller: newSeller("airbnb"), met: map[string]int{}}
			for _, units := range modelUnits[:3] {
				m.rooms = append(m.rooms, m.room(units))
			}
			m.rooms = append(m.rooms, m.room(1, m.rooms[0], m.rooms[1]))
			m.rooms = append(m.rooms, m.room(1, m.rooms[3], m.rooms[2]))
			for step := range 350 {
				switch op := m.rng.IntN(22); {
				case op < 5 || len(m.stays) == 0:
					m.claim()
				case op == 5:
					m.siteSells(-1, fmt.Sprint(step))
				case op == 6:
					m.Advance(t, 4*time.Minute)
					m.ok(m.do(func(*master.Editor) error { return nil }))
					m.stays = slices.DeleteFunc(m.stays, func(s modelStay) bool { return !s.expires.IsZero() && !s.expires.After(m.Now()) })
				case op == 21 && seed > 0:
					m.changeGap()
				case op >= 19:
					m.claimGroup()
				case op >= 16:
					m.endEarly()
				case op >= 12:
					m.walk(m.rng.IntN(len(m.stays)))
				default:
					m.change(m.rng.IntN(len(m.stays)))
				}
				m.check(step)
			}
			m.wantSound()
			for _, what := range []string{"a walk undone", "an early end", "a group", "a group refused"} {
				if m.met[what] == 0 {
					t.Errorf("it never met %s", what)
				}
			}
			if refused := m.met["too short a gap"] > 0; refused != (seed > 0) {
				t.Errorf("a claim left too short a gap: %t", refused)
			}
		})
	}
}

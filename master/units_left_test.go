package master_test

import (
	"slices"
	"testing"

	"nightbook/master"
	"nightbook/master/refusal"
)

func TestTheCalendarTheSearchAndAClaimAgreeOnWhatIsLeft(t *testing.T) {
	h := newHouse(t)
	ctx := t.Context()
	dorm, single := h.room(3), h.room(1)
	cottage := h.room(1, dorm, single)
	h.hold(dorm, 1, 3)
	h.hold(cottage, 7, 8)
	h.Advance(t, holdTerms.For/2)
	h.hold(dorm, 2, 4)
	h.book(dorm, 3, 6)
	h.book(single, 5, 7)
	h.editNights(single, master.NightsEdit{Dates: days(8, 9), NightValues: master.NightValues{Closed: new(true)}})
	h.ok(h.do(func(e *master.Editor) error {
		if _, err := e.Block(ctx, claim(dorm, 4, 5)); err != nil {
			return err
		}
		return e.SetEchoGuard(ctx, master.Seller{ID: master.NewID[master.Connection](), Site: "airbnb"}, dorm, set(9, 10))
	}))
	h.Advance(t, holdTerms.For/2) // The first two holds have lapsed, and are still in the counts.

	left := map[master.RoomID][]int{
		dorm:    {3, 3, 2, 1, 1, 2, 3, 3, 3, 2},
		single:  {1, 1, 1, 1, 1, 0, 0, 1, 0, 1},
		cottage: {1, 1, 0, 0, 0, 0, 0, 1, 0, 0},
	}
	for room, want := range left {
		view, err := master.ReadView(ctx, h.Pool, h.id, room, set(0, len(want)))
		h.ok(err)
		for day, state := range view.Nights() {
			if state.Available != want[day] {
				t.Errorf("day %d: the calendar has %d left, want %d", day, state.Available, want[day])
			}
			for units := 1; units <= view.Room.Units; units++ {
				matches, err := master.FindRooms(ctx, h.Pool, master.Search{Dates: days(day, day+1), Guests: 1, Units: units})
				h.ok(err)
				if found := slices.ContainsFunc(matches, func(m master.Match) bool { return m.Room.ID == room }); found != (units <= want[day]) {
					t.Errorf("day %d: with %d left, a search for %d finds the room: %t", day, want[day], units, found)
				}
			}
		}
	}
	for room, want := range left {
		for day, units := range want {
			c := claim(room, day, day+1)
			for c.Units = 1; c.Units <= want[0]; c.Units++ {
				stay, err := h.tryBook(c)
				if c.Units > units {
					h.refused(err, refusal.NightsTaken)
					continue
				}
				h.ok(err)
				h.ok(h.cancel(stay.ID))
			}
		}
	}

	unsold, err := master.Unsold(ctx, h.Pool, h.id, days(0, 10))
	h.ok(err)
	left[dorm][9], left[cottage][9] = 3, 1 // A guarded unit is still unsold.
	for room, want := range left {
		for day, units := range want {
			if got := unsold[room][today.Add(day)]; got != units {
				t.Errorf("day %d: %d unsold, want %d", day, got, units)
			}
		}
	}
}

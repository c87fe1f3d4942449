package master_test

import (
	"testing"
	"time"

	"nightbook/master"
	"nightbook/master/refusal"
)

func (h *house) noShow(id master.StayID) error {
	return h.do(func(e *master.Editor) error { return errorOnly(e.MarkNoShow(h.t.Context(), id)) })
}

func (h *house) departEarly(id master.StayID, day int) error {
	return h.do(func(e *master.Editor) error { return errorOnly(e.DepartEarly(h.t.Context(), id, today.Add(day))) })
}

func (h *house) reinstate(id master.StayID) error {
	return h.do(func(e *master.Editor) error { return errorOnly(e.Reinstate(h.t.Context(), id, false)) })
}

func TestANoShowFreesItsNightsAndGapsUntilItIsUndone(t *testing.T) {
	h := newHouse(t)
	room := h.prepare(h.room(1), 1)
	stay := h.book(room, 1, 4)
	h.refused(h.noShow(stay.ID), refusal.Conflict)
	h.Advance(t, 24*time.Hour)
	h.ok(h.noShow(stay.ID))
	h.ok(h.noShow(stay.ID))
	h.wantFree(room, 1, 1, 1, 1, 1)
	if s := h.stay(stay.ID); !s.NoShow || !s.StayedDates().Empty() || s.Dates != stay.Dates {
		t.Errorf("the stay is %+v", s)
	}
	h.refused(errorOnly(h.move(stay.ID, room, 1, 5)), refusal.Conflict)

	other := h.book(room, 3, 5)
	if refused := h.refused(h.reinstate(stay.ID), refusal.NightsTaken); !refused.Nights.Equal(set(3, 4)) {
		t.Errorf("refused for %s", refused.Nights)
	}
	h.ok(errorOnly(h.move(other.ID, room, 4, 5)))
	h.ok(h.do(func(e *master.Editor) error {
		return e.SetEchoGuard(t.Context(), newSeller("booking"), room, set(1, 4))
	}))
	h.ok(h.reinstate(stay.ID))
	h.wantFree(room, 1, 0, 0, 0, 0, 0, 1)
	h.wantSound()
}

func TestAnEarlyDepartureKeepsItsTotalAndMovesItsGap(t *testing.T) {
	h := newHouse(t)
	room := h.prepare(h.room(1), 1)
	stay := h.book(room, 0, 5)
	for _, day := range []int{0, 5} {
		if refused := h.refused(h.departEarly(stay.ID, day), refusal.Invalid); refused.Field != "date" {
			t.Errorf("the refusal names %q", refused.Field)
		}
	}
	h.ok(h.departEarly(stay.ID, 3))
	h.ok(h.departEarly(stay.ID, 2))
	h.refused(h.departEarly(stay.ID, 3), refusal.Conflict)
	h.wantFree(room, 0, 0, 0, 0, 1, 1, 1)
	if s := h.stay(stay.ID); s.Total() != stay.Total() || s.StayedDates() != days(0, 2) {
		t.Errorf("the stay is %+v", s)
	}
	h.ok(h.reinstate(stay.ID))
	h.wantFree(room, 3, 0, 0, 0, 1)
}

func TestOneGuestsStaysEndEarlyTogether(t *testing.T) {
	h := newHouse(t)
	first, second, family := h.room(1), h.room(1), h.room(1)
	stays, err := edit(h, func(e *master.Editor) ([]master.Stay, error) {
		return e.BookGroup(t.Context(), master.GroupClaim{Claim: master.Claim{Dates: days(0, 4)}, Rooms: []master.GroupRoom{
			{Room: first, Units: 1, Then: []master.RoomChange{{Room: second, From: today.Add(2)}}}, {Room: family, Units: 1},
		}})
	})
	h.ok(err)
	entry := h.sell(newSeller("booking"), sale("copy", first, master.Unknown, 0, 2))
	h.ok(h.do(func(e *master.Editor) error {
		return errorOnly(e.Merge(t.Context(), []master.StayID{stays[0].ID, entry.ID}))
	}))
	h.ok(h.noShow(entry.ID))
	h.wantFree(first, 0, 1, 1)
	h.wantFree(second, 2, 1, 1)
	h.wantFree(family, 0, 0, 0)
	h.ok(h.reinstate(stays[0].ID))
	h.wantCases(0)
	h.ok(h.departEarly(stays[0].ID, 2))
	h.wantFree(first, 0, 0, 0)
	h.wantFree(second, 2, 1, 1)
	h.wantSound()
}

func TestANoShowOutlastsItsSellersRepeatsButNotAChangeOfPlan(t *testing.T) {
	for name, c := range map[string]struct{ from, to, units, cases int }{
		"repeated": {0, 3, 1, 0}, "shortened": {0, 2, 1, 0}, "arrives later": {1, 3, 1, 1}, "lengthened": {0, 4, 1, 1}, "more rooms": {0, 3, 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHouse(t)
			room, partner := h.room(1), newSeller("partner")
			sold := master.Sale{Ref: "a", Room: room, Kind: master.Booking, Dates: days(0, 3), Whole: true, Units: 1}
			h.ok(h.noShow(h.sell(partner, sold).ID))
			h.book(room, 1, 2)
			sold.Dates, sold.Units = days(c.from, c.to), c.units
			if stay := h.sell(partner, sold); stay.NoShow != (c.cases == 0) {
				t.Errorf("it is a no-show: %t", stay.NoShow)
			}
			h.wantCases(c.cases)
		})
	}
}

func TestAnUndoIsRefusedIfAnotherGuestHasSleptInAFreedNight(t *testing.T) {
	h := newHouse(t)
	resold, empty := h.room(1), h.room(1)
	turnedAway, late := h.book(resold, 0, 4), h.book(empty, 0, 4)
	h.ok(h.noShow(turnedAway.ID))
	h.ok(h.noShow(late.ID))
	h.book(resold, 0, 1)
	h.Advance(t, 48*time.Hour)
	if refused := h.refused(h.reinstate(turnedAway.ID), refusal.NightsTaken); !refused.Nights.Equal(set(0, 1)) {
		t.Errorf("refused for %s", refused.Nights)
	}
	h.ok(h.reinstate(late.ID))
}

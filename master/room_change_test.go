package master_test

import (
	"testing"
	"time"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

func (h *house) swap(a, b master.Stay) error {
	_, err := edit(h, func(e *master.Editor) ([]master.Stay, error) {
		return e.Swap(h.t.Context(), master.Swap{Stays: [2]master.StayID{a.ID, b.ID}})
	})
	return err
}

func (h *house) changeRoom(id master.StayID, room master.RoomID, from int) (master.Stay, error) {
	return edit(h, func(e *master.Editor) (master.Stay, error) {
		return e.ChangeRoomPartWay(h.t.Context(), id, master.PartWayMove{RoomChange: master.RoomChange{Room: room, From: today.Add(from)}})
	})
}

func (h *house) undoRoomChange(id master.StayID) (master.Stay, error) {
	return edit(h, func(e *master.Editor) (master.Stay, error) {
		return e.UndoRoomChange(h.t.Context(), id, terms.WaiveNothing, false)
	})
}

func TestASwapNeedsOnlyTheNightsThatTheOtherLacks(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	long, short, next := h.book(a, 2, 6), h.book(b, 2, 4), h.book(b, 5, 7)
	if got := h.refused(h.swap(short, long), refusal.NightsTaken).Nights; !got.Equal(set(5, 6)) {
		t.Errorf("the nights in the way are %s", got)
	}
	h.ok(h.cancel(next.ID))
	h.ok(h.swap(short, long))
	h.wantFree(a, 2, 0, 0, 1, 1)
	h.wantFree(b, 2, 0, 0, 0, 0, 1)
	h.wantCases(0)
}

func TestASwapPutsNobodyIntoAClash(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	clashing, safe := h.book(a, 2, 4), h.book(b, 2, 4)
	h.sell(newSeller("airbnb"), sale("x", a, master.Booking, 3, 4))
	h.refused(h.swap(clashing, safe), refusal.NightsTaken)
}

func TestGuestsInTheHouseSwapFromTheNightInProgress(t *testing.T) {
	for wait, slept := range map[time.Duration]int{35*time.Hour + 30*time.Minute: 1, 44 * time.Hour: 2} { // 00:30 and 09:00.
		t.Run(wait.String(), func(t *testing.T) {
			h := newHouse(t)
			a, b := h.room(1), h.room(1)
			one, other := h.book(a, 0, 4), h.book(b, 0, 4)
			h.Advance(t, wait)
			h.ok(h.swap(one, other))
			got := h.stay(one.ID)
			if legs := got.EarlierLegs(); got.Room != b || len(legs) != 1 || legs[0] != (master.Leg{Room: a, Dates: days(0, slept)}) {
				t.Errorf("the guest slept in %+v", legs)
			}
			h.wantFree(a, 1, 0, 0, 0, 1)
			h.wantFree(b, 1, 0, 0, 0, 1)
		})
	}
}

func TestAChangeOfRoomIsCutAndUndone(t *testing.T) {
	h := newHouse(t)
	a, b, c := h.room(1), h.room(1), h.room(1)
	stay := h.book(a, 2, 8)
	last, err := h.changeRoom(stay.ID, c, 6)
	h.ok(err)
	middle, err := h.changeRoom(stay.ID, b, 4)
	h.ok(err)
	if first, last := h.stay(stay.ID), h.stay(last.ID); !middle.Continues(first) || !last.Continues(middle) || first.Total()+middle.Total()+last.Total() != stay.Total() {
		t.Errorf("the parts are %+v, %+v and %+v", first, middle, last)
	}
	h.wantFree(a, 2, 0, 0, 1, 1, 1, 1)
	h.wantFree(b, 2, 1, 1, 0, 0, 1, 1)
	_, err = h.move(stay.ID, a, 2, 5)
	h.refused(err, refusal.Conflict)

	rival := h.book(a, 5, 6)
	_, err = h.undoRoomChange(middle.ID)
	h.refused(err, refusal.NightsTaken)
	h.ok(h.cancel(rival.ID))
	_, err = h.undoRoomChange(middle.ID)
	h.ok(err)
	whole, err := h.undoRoomChange(last.ID)
	h.ok(err)
	if whole.ID != stay.ID || whole.Dates != stay.Dates || whole.Total() != stay.Total() {
		t.Errorf("the stay came back as %+v", whole)
	}
	h.wantFree(a, 2, 0, 0, 0, 0, 0, 0)
	h.wantFree(c, 6, 1, 1)
}

func TestAChangeOfRoomCanEndAClashButNotCutASitesStay(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	direct := h.book(a, 2, 6)
	sold := h.sell(newSeller("airbnb"), sale("x", a, master.Booking, 4, 7))
	_, err := h.changeRoom(sold.ID, b, 5)
	h.refused(err, refusal.Invalid)
	_, err = h.changeRoom(direct.ID, b, 4)
	h.ok(err)
	h.wantCases(0)
	h.wantFree(a, 2, 0, 0, 0, 0, 0)
}

func TestASwapKeepsTheGapBeforeTheNextGuest(t *testing.T) {
	h := newHouse(t)
	d := details(1)
	d.PreparationNights = 1
	prepared, err := edit(h, func(e *master.Editor) (master.Room, error) { return e.AddRoom(t.Context(), d) })
	h.ok(err)
	plain := h.room(1)
	short, long, next := h.book(prepared.ID, 2, 4), h.book(plain, 2, 5), h.book(prepared.ID, 5, 7)
	h.refused(h.swap(short, long), refusal.NightsTaken)
	h.ok(h.cancel(next.ID))
	h.ok(h.swap(short, long))
	h.wantFree(prepared.ID, 0, 1, 0, 0, 0, 0, 0, 1)
}

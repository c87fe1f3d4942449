package master_test

import (
	"testing"
	"time"

	"nightbook/master"
	"nightbook/master/refusal"
)

func groupClaim(from, to int, rooms ...master.RoomID) master.GroupClaim {
	g := master.GroupClaim{Claim: master.Claim{Dates: days(from, to)}}
	for _, room := range rooms {
		g.Rooms = append(g.Rooms, master.GroupRoom{Room: room, Units: 1})
	}
	return g
}

func (h *house) tryBookGroup(g master.GroupClaim) ([]master.Stay, error) {
	return edit(h, func(e *master.Editor) ([]master.Stay, error) { return e.BookGroup(h.t.Context(), g) })
}

func (h *house) tryHoldGroup(g master.GroupClaim) ([]master.Stay, error) {
	return edit(h, func(e *master.Editor) ([]master.Stay, error) { return e.HoldGroup(h.t.Context(), g, holdTerms) })
}

func (h *house) holdGroup(from, to int, rooms ...master.RoomID) []master.Stay {
	h.t.Helper()
	holds, err := h.tryHoldGroup(groupClaim(from, to, rooms...))
	h.ok(err)
	return holds
}

func (h *house) wantStates(stays []master.Stay, want ...master.State) {
	h.t.Helper()
	for i, s := range stays {
		if got := h.stay(s.ID).State; got != want[i] {
			h.t.Fatalf("stay %d is %s, want %s", i, got, want[i])
		}
	}
}

func TestAGroupGetsAllItsRoomsOrNone(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	cottage := h.room(1, a)
	h.book(b, 3, 4)
	_, err := h.tryBookGroup(groupClaim(2, 5, a, b))
	if got := h.refused(err, refusal.NightsTaken).Nights; !got.Equal(set(3, 4)) {
		t.Errorf("the nights in the way are %s", got)
	}
	h.wantFree(a, 2, 1, 1, 1)
	_, err = h.tryBookGroup(groupClaim(5, 7, cottage, a))
	h.refused(err, refusal.Invalid)

	g := groupClaim(5, 7, a, b)
	g.Guest = master.Guest{Name: "Asha", Party: 3}
	stays, err := h.tryBookGroup(g)
	h.ok(err)
	if stays[0].Group.IsZero() || stays[0].Group != stays[1].Group || stays[0].Guest.Party+stays[1].Guest.Party != 3 {
		t.Errorf("the stays are %+v", stays)
	}
}

func TestAGroupsHoldsAreConfirmedTogetherOrNotAtAll(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	holds := h.holdGroup(2, 4, a, b)
	h.Advance(t, 11*time.Minute)
	rival := h.book(b, 3, 4)
	_, err := h.confirm(holds[0].ID)
	h.refused(err, refusal.HoldLost)
	h.wantFree(a, 2, 1, 1)

	h.ok(h.cancel(rival.ID))
	_, err = h.confirm(holds[1].ID)
	h.ok(err)
	h.wantStates(holds, master.Confirmed, master.Confirmed)
	h.wantFree(a, 2, 0, 0)
}

func TestAGroupThatHasLostARoomIsNotWhole(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	holds := h.holdGroup(2, 4, a, b)
	h.sell(newSeller("airbnb"), sale("x", b, master.Booking, 3, 5))
	_, err := edit(h, func(e *master.Editor) (master.Stay, error) { return e.Extend(t.Context(), holds[0].ID, time.Minute) })
	h.refused(err, refusal.Conflict)
	_, err = h.confirm(holds[0].ID)
	h.refused(err, refusal.HoldLost)
	h.wantStates(holds, master.Held, master.Displaced)

	_, err = edit(h, func(e *master.Editor) (master.Stay, error) { return e.DropHold(t.Context(), holds[1].ID) })
	h.ok(err)
	_, err = h.confirm(holds[0].ID)
	h.ok(err)
	h.wantStates(holds, master.Confirmed, master.Released)
}

func TestReleasingAGroupLeavesNothingToConfirm(t *testing.T) {
	h := newHouse(t)
	a, b, site := h.room(1), h.room(1), newSeller("airbnb")
	holds := h.holdGroup(2, 4, a, b)
	h.sell(site, sale("x", b, master.Booking, 3, 5))
	h.withdraw(site, "x")
	_, err := edit(h, func(e *master.Editor) (master.Stay, error) { return e.Release(t.Context(), holds[1].ID) })
	h.ok(err)
	h.wantFree(a, 2, 1, 1)
	_, err = h.confirm(holds[1].ID)
	h.refused(err, refusal.HoldLost)
}

func TestAGroupIsOneOfAShoppersHoldsButNotOfAnySize(t *testing.T) {
	h := newHouse(t)
	dorm := h.room(30)
	hold := func(rooms int) error {
		g := groupClaim(2, 4)
		g.App, g.Shopper = "app", "asha"
		for range rooms {
			g.Rooms = append(g.Rooms, master.GroupRoom{Room: dorm, Units: 1})
		}
		_, err := h.tryHoldGroup(g)
		return err
	}
	h.ok(hold(4))
	h.refused(hold(7), refusal.TooManyHolds)
	h.ok(hold(3))
	h.refused(hold(1), refusal.TooManyHolds)
}

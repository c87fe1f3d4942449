package master_test

import (
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

func (h *house) prepare(room master.RoomID, nights int) master.RoomID {
	h.t.Helper()
	h.ok(h.do(func(e *master.Editor) error {
		r, err := e.Room(room)
		h.ok(err)
		r.PreparationNights = nights
		_, err = e.UpdateRoom(h.t.Context(), room, r.RoomDetails, false)
		return err
	}))
	return room
}

func (h *house) wantSound() {
	h.t.Helper()
	h.ok(pgx.BeginFunc(h.t.Context(), h.Pool, func(tx pgx.Tx) error {
		faults, err := master.Audit(h.t.Context(), tx, h.id)
		if len(faults) > 0 {
			h.t.Fatalf("%s is broken on %s", faults[0].Invariant, faults[0].Nights)
		}
		return err
	}))
}

func (h *house) wantAlertsOf(kind master.AlertKind, n int) {
	h.t.Helper()
	open, err := master.Alerts(h.t.Context(), h.Pool, master.Scope{Property: h.id}, false, master.Page[master.Alert]{})
	h.ok(err)
	if open = slices.DeleteFunc(open, func(a master.Alert) bool { return a.Kind != kind }); len(open) != n {
		h.t.Fatalf("%d alerts of %s are open, want %d", len(open), kind, n)
	}
}

func (h *house) searchFinds(room master.RoomID, s master.Search) bool {
	h.t.Helper()
	s.Guests = 1
	matches, err := master.FindRooms(h.t.Context(), h.Pool, s)
	h.ok(err)
	return slices.ContainsFunc(matches, func(m master.Match) bool { return m.Room.ID == room })
}

func TestTwoGuestsShareAGapButNeitherSleepsInIt(t *testing.T) {
	h := newHouse(t)
	room := h.prepare(h.room(1), 2)
	first := h.book(room, 3, 5)
	h.wantFree(room, 0, 1, 0, 0, 0, 0, 0, 0, 1)
	_, err := h.tryBook(claim(room, 6, 9))
	if refused := h.refused(err, refusal.NightsTaken); !refused.Preparation || !refused.Nights.Equal(set(6, 7)) {
		t.Errorf("refused as %+v", refused)
	}
	_, err = h.tryBook(claim(room, 4, 9))
	if refused := h.refused(err, refusal.NightsTaken); refused.Preparation || !refused.Nights.Equal(set(4, 7)) {
		t.Errorf("refused as %+v", refused)
	}
	h.book(room, 7, 8)
	h.ok(h.cancel(first.ID))
	h.wantFree(room, 3, 1, 1, 0, 0, 0, 0, 0, 1)

	h.ok(h.do(func(e *master.Editor) error { return errorOnly(e.Block(t.Context(), claim(room, 9, 12))) }))
	h.wantFree(room, 11, 0, 1)
	h.wantSound()
}

func errorOnly[T any](_ T, err error) error { return err }

func TestOnlyTheWholeWaiverTakesPreparationNights(t *testing.T) {
	h := newHouse(t)
	room := h.prepare(h.room(1), 1)
	h.book(room, 3, 5)
	c := claim(room, 5, 6)
	for _, c.Waive = range []terms.Waiver{terms.WaiveMinStay, terms.WaiveAll} {
		found := h.searchFinds(room, master.Search{Dates: c.Dates, Waive: c.Waive})
		if _, err := h.tryBook(c); found != (c.Waive == terms.WaiveAll) || found != (err == nil) {
			t.Errorf("with waiver %v the search finds it: %t, and the claim gives %v", c.Waive, found, err)
		}
	}
	h.wantFree(room, 5, 0, 0, 1)
}

func TestAStayMayGrowIntoItsOwnGapButNotAnothers(t *testing.T) {
	h := newHouse(t)
	room := h.prepare(h.room(1), 1)
	stay := h.book(room, 2, 4)
	h.book(room, 6, 7)
	h.ok(errorOnly(h.move(stay.ID, room, 1, 5)))
	h.refused(errorOnly(h.move(stay.ID, room, 1, 6)), refusal.NightsTaken)
	h.ok(errorOnly(h.move(stay.ID, room, 3, 4)))
	h.wantFree(room, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1)
}

func TestIdenticalRoomsKeepOnlyAsManyEmptyAsTheirGuestsNeed(t *testing.T) {
	h := newHouse(t)
	room := h.prepare(h.room(2), 1)
	h.book(room, 1, 3)
	h.book(room, 4, 6) // In the same unit.
	h.wantFree(room, 0, 1, 1, 1, 1, 1, 1, 1, 2)
	h.book(room, 6, 7) // In the other.
	h.wantFree(room, 4, 1, 0, 0, 1, 2)
	h.book(room, 0, 5)
	h.wantSound()
}

func TestACottageAndItsRoomsEachKeepTheirOwnGap(t *testing.T) {
	h := newHouse(t)
	upper, lower := h.prepare(h.room(1), 1), h.room(1)
	cottage := h.room(1, upper, lower)
	whole := h.book(cottage, 2, 3)
	h.wantFree(upper, 0, 1, 0, 0, 0, 1)
	h.wantFree(lower, 0, 1, 1, 0, 1, 1)
	h.prepare(cottage, 2)
	h.wantFree(lower, 0, 0, 0, 0, 0, 0, 1)
	h.ok(h.cancel(whole.ID))

	h.book(lower, 3, 4)
	h.wantFree(lower, 2, 1, 0, 1)
	h.wantFree(upper, 2, 1, 1, 1)
	h.wantFree(cottage, 0, 1, 0, 0, 0, 0, 0, 1)
	h.refused(errorOnly(h.tryBook(claim(cottage, 5, 7))), refusal.NightsTaken)

	annexe := details(1, lower)
	annexe.PreparationNights = 1
	h.ok(h.do(func(e *master.Editor) error { return errorOnly(e.AddRoom(t.Context(), annexe)) }))
	h.wantSound()
}

func TestALapsedHoldsGapIsFreeAtOnceUnlessAGuestSharesIt(t *testing.T) {
	h := newHouse(t)
	room := h.prepare(h.room(1), 1)
	hold := h.hold(room, 2, 4)
	h.book(room, 5, 6)
	h.wantFree(room, 0, 1, 0, 0, 0, 0, 0)
	h.Advance(t, holdTerms.For)
	h.wantFree(room, 0, 1, 1, 1, 1, 0, 0)
	if !h.searchFinds(room, master.Search{Dates: days(1, 4)}) || h.searchFinds(room, master.Search{Dates: days(3, 5)}) {
		t.Error("the search disagrees with the calendar")
	}
	h.book(room, 1, 2)
	h.refused(errorOnly(h.confirm(hold.ID)), refusal.HoldLost)
}

func TestASitesSaleOnPreparationNightsIsAnAlertWhileItLasts(t *testing.T) {
	h := newHouse(t)
	room, airbnb := h.prepare(h.room(1), 1), newSeller("airbnb")
	direct := h.book(room, 2, 4)
	h.sell(airbnb, sale("a", room, master.Booking, 5, 6))
	h.sell(airbnb, sale("a", room, master.Booking, 5, 8))
	h.sell(airbnb, sale("block", room, master.Block, 1, 2))
	h.wantAlertsOf(master.StayOnPreparation, 0)

	h.sell(airbnb, sale("a", room, master.Booking, 4, 8))
	h.wantCases(0)
	h.wantAlertsOf(master.StayOnPreparation, 1)
	h.ok(h.cancel(direct.ID))
	h.wantAlertsOf(master.StayOnPreparation, 0)

	h.sell(airbnb, sale("b", room, master.Booking, 8, 9))
	h.wantAlertsOf(master.StayOnPreparation, 1)
	h.prepare(room, 0)
	h.wantAlertsOf(master.StayOnPreparation, 0)
	h.wantFree(room, 9, 1)
	h.wantSound()
}

func TestARoomIsPreparedAfterAGuestWhoHasLeftOrBeenMoved(t *testing.T) {
	h := newHouse(t)
	left, moved, other := h.prepare(h.room(1), 1), h.prepare(h.room(1), 1), h.room(1)
	h.book(left, 0, 1)
	stay := h.book(moved, 0, 4)
	h.Advance(t, 24*time.Hour)
	h.ok(errorOnly(h.move(stay.ID, other, 0, 4)))
	h.wantFree(left, 1, 0, 1)
	h.wantFree(moved, 1, 0, 1)
	h.wantSound()
	h.ok(h.cancel(stay.ID))
	h.wantSound()
}

func TestGapsReachAcrossTheHorizon(t *testing.T) {
	const last = master.HorizonDays - 1
	h := newHouse(t)
	before, after := h.prepare(h.room(1), 1), h.prepare(h.room(1), 1)
	h.sell(newSeller("airbnb"), sale("a", before, master.Booking, last+1, last+3))
	h.book(after, last, last+1)
	h.refused(errorOnly(h.tryBook(claim(before, last, last+1))), refusal.NightsTaken)
	h.Advance(t, 48*time.Hour)
	h.ok(h.do(func(*master.Editor) error { return nil }))
	if h.searchFinds(after, master.Search{Dates: days(last+1, last+2)}) || !h.searchFinds(after, master.Search{Dates: days(last+2, last+3)}) {
		t.Error("the new nights do not have the gap")
	}
	h.wantSound()
}

func TestTheAuditFindsAWrongCountOfPreparation(t *testing.T) {
	h := newHouse(t)
	h.book(h.prepare(h.room(1), 1), 2, 4)
	h.ok(errorOnly(h.Pool.Exec(t.Context(), `UPDATE nights SET preparing = 0`)))
	h.ok(pgx.BeginFunc(t.Context(), h.Pool, func(tx pgx.Tx) error {
		faults, err := master.Audit(t.Context(), tx, h.id)
		if len(faults) != 1 || !faults[0].Nights.Equal(set(1, 2).Union(set(4, 5))) {
			t.Errorf("the audit finds %+v", faults)
		}
		return err
	}))
	h.ok(h.do(func(e *master.Editor) error { return e.Repair(t.Context()) }))
	h.wantSound()
}

func TestAPastStayKeepsWhatIsLeftOfItsGap(t *testing.T) {
	h := newHouse(t)
	room := h.prepare(h.room(1), 2)
	for _, past := range []master.PastStay{{Dates: days(-3, -1)}, {Dates: days(-4, -3)}, {Dates: days(-200, -198)}} {
		past.Room, past.Units, past.Source = room, 1, master.Direct
		h.ok(h.do(func(e *master.Editor) error { return errorOnly(e.AddPast(t.Context(), past)) }))
	}
	h.wantFree(room, 0, 0, 1)
	h.wantAlertsOf(master.StayOnPreparation, 0)
	h.wantSound()
}

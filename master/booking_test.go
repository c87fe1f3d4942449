package master_test

import (
	"testing"
	"time"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

func TestARefusalNamesTheNightsAndTakesNone(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	h.book(room, 3, 5)
	_, err := h.tryBook(claim(room, 1, 7))
	if got := h.refused(err, refusal.NightsTaken).Nights; !got.Equal(set(3, 5)) {
		t.Errorf("named %v", got)
	}
	h.wantFree(room, 1, 1, 1, 0, 0, 1, 1)
	h.book(room, 5, 6) // One guest arrives on the day that another leaves.
}

func TestBadClaimsNameTheField(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	for field, claims := range map[string][]master.Claim{
		"check_out":  {claim(room, 3, 3), claim(room, 5, 3), claim(room, 729, 731)},
		"check_in":   {claim(room, -1, 2)},
		"units":      {{Room: room, Dates: days(1, 2)}, {Room: h.room(1, room), Dates: days(1, 2), Units: 2}},
		"guest.name": {{Room: room, Dates: days(1, 2), Units: 1, StayDetails: master.StayDetails{Guest: master.Guest{Name: "a\x00b"}}}},
	} {
		for _, c := range claims {
			if _, err := h.tryBook(c); h.refused(err, refusal.Invalid).Field != field {
				t.Errorf("%v: want %s named", err, field)
			}
		}
	}
}

func TestTheCottageAndItsRoomsShareBeds(t *testing.T) {
	h := newHouse(t)
	attic, twins, garden := h.room(1), h.room(2), h.room(1)
	floor := h.room(1, attic, twins)
	cottage := h.room(1, floor, garden)
	h.book(twins, 1, 2)
	h.book(floor, 2, 3)
	h.book(cottage, 3, 4)
	h.wantFree(cottage, 1, 0, 0, 0, 1)
	h.wantFree(floor, 1, 0, 0, 0, 1)
	h.wantFree(twins, 1, 1, 0, 0, 2)
	h.wantFree(attic, 1, 1, 0, 0, 1)
	h.wantFree(garden, 1, 1, 1, 0, 1)

	h.editNights(cottage, master.NightsEdit{Dates: days(5, 6), NightValues: master.NightValues{Closed: new(true)}})
	h.editNights(garden, master.NightsEdit{Dates: days(6, 7), NightValues: master.NightValues{Closed: new(true)}})
	h.wantFree(garden, 5, 1, 0)
	_, err := h.tryBook(claim(cottage, 4, 8))
	if got := h.refused(err, refusal.NightsTaken).Nights; !got.Equal(set(5, 7)) {
		t.Errorf("named %v", got)
	}
}

func TestTheTotalIsFixedWhenHeld(t *testing.T) {
	h := newHouse(t)
	room := h.room(3)
	h.editNights(room, master.NightsEdit{Dates: days(0, 14), Weekdays: []time.Weekday{time.Saturday}, NightValues: master.NightValues{Price: new(terms.Money(2500))}})
	hold, err := h.tryHold(master.Claim{Room: room, Dates: days(4, 7), Units: 2})
	h.ok(err)
	h.editNights(room, master.NightsEdit{Dates: days(0, 14), NightValues: master.NightValues{Price: new(terms.Money(9000))}})
	booking, err := h.confirm(hold.ID)
	h.ok(err)
	if hold.Total() != 9000 || booking.Total() != 9000 {
		t.Errorf("held at %d, booked at %d, want 2 × (1000 + 2500 + 1000)", hold.Total(), booking.Total())
	}
	longer, err := h.move(booking.ID, room, 5, 8)
	h.ok(err)
	if longer.Total() != 2*(2500+1000+9000) {
		t.Errorf("after a date change the total is %d", longer.Total())
	}
}

func TestMinimumStayBindsTheArrivalNight(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	h.editNights(room, master.NightsEdit{Dates: days(5, 6), NightValues: master.NightValues{MinStay: new(3)}})
	_, err := h.tryBook(claim(room, 5, 7))
	h.refused(err, refusal.MinimumStay)
	h.wantFree(room, 5, 1, 1)
	stay := h.book(room, 4, 6)
	_, err = h.move(stay.ID, room, 5, 6)
	h.refused(err, refusal.MinimumStay)
}

func TestALapsedHoldFreesItsNightsWithoutAWriter(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	hold := h.hold(room, 2, 4)
	h.Advance(t, holdTerms.For-time.Second)
	h.wantFree(room, 2, 0, 0)
	h.Advance(t, time.Second)
	h.wantFree(room, 2, 1, 1)
	if got := h.stay(hold.ID).State; got != master.Lapsed {
		t.Errorf("the hold is %s", got)
	}
	_, err := edit(h, func(e *master.Editor) (master.Stay, error) { return e.Extend(t.Context(), hold.ID, holdTerms.For) })
	h.refused(err, refusal.Conflict)

	for range 2 {
		booking, err := h.confirm(hold.ID)
		h.ok(err)
		if booking.State != master.Confirmed {
			t.Errorf("the booking is %s", booking.State)
		}
		h.wantFree(room, 2, 0, 0)
	}
	h.ok(h.cancel(hold.ID))
	h.wantFree(room, 2, 1, 1)
}

func TestALostHoldSaysToReturnThePayment(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	hold := h.hold(room, 2, 4)
	h.Advance(t, holdTerms.For)
	h.book(room, 3, 5)
	_, err := h.confirm(hold.ID)
	if got := h.refused(err, refusal.HoldLost).Nights; !got.Equal(set(3, 4)) {
		t.Errorf("named %v", got)
	}
	h.wantFree(room, 2, 1)
}

func TestAHoldIsExtendedButNotForEver(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	hold := h.hold(room, 2, 3)
	extensions := 0
	for ; extensions < 20; extensions++ {
		h.Advance(t, holdTerms.For-time.Minute)
		h.wantFree(room, 2, 0)
		if _, err := edit(h, func(e *master.Editor) (master.Stay, error) { return e.Extend(t.Context(), hold.ID, holdTerms.For) }); err != nil {
			h.refused(err, refusal.Conflict)
			break
		}
	}
	if extensions != 5 {
		t.Errorf("extended %d times, want 5 within the hour", extensions)
	}
}

func TestOneShoppersHoldsAreCappedAcrossProperties(t *testing.T) {
	h := newHouse(t)
	other := h.neighbour(master.PropertyDetails{Name: "Oak View"})
	here, there := h.room(9), other.room(9)
	hold := func(at *house, room master.RoomID, shopper string) error {
		_, err := at.tryHold(master.Claim{Room: room, Dates: days(1, 2), Units: 1, App: "app", Shopper: shopper})
		return err
	}
	h.ok(hold(h, here, "a"))
	h.ok(hold(other, there, "a"))
	h.refused(hold(h, here, "a"), refusal.TooManyHolds)
	h.ok(hold(h, here, "b"))
	h.Advance(t, holdTerms.For)
	h.ok(hold(h, here, "a"))
}

func TestAMoveIsAllOrNothing(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	cottage := h.room(1, a, b)
	stay := h.book(a, 2, 4)
	h.book(b, 5, 6)
	_, err := h.move(stay.ID, b, 3, 6)
	h.refused(err, refusal.NightsTaken)
	h.wantFree(a, 2, 0, 0, 1)
	h.wantFree(b, 2, 1, 1, 1)

	_, err = h.move(stay.ID, cottage, 3, 5) // Its own night is not in its way.
	h.ok(err)
	h.wantFree(a, 2, 1, 0, 0)
	h.wantFree(b, 2, 1, 0, 0)
}

func TestAStayInProgressCanBeExtendedAndMoved(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	stay := h.book(a, 0, 3)
	h.book(b, 0, 2)
	h.Advance(t, 42*time.Hour) // Seven in the morning, so last night still counts.
	moved, err := h.move(stay.ID, b, 0, 4)
	h.ok(err)
	if moved.Total() != 4000 {
		t.Errorf("the total is %d", moved.Total())
	}
	h.wantFree(a, 2, 1, 1)
	h.wantFree(b, 2, 0, 0)
	h.wantCases(0)
}

func TestTheHorizonRollsAndFarStaysTakeEffect(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	h.sell(newSeller("airbnb"), sale("1", room, master.Booking, 731, 733))
	h.sell(newSeller("vrbo"), sale("1", room, master.Booking, 732, 733))
	h.wantFree(room, 729, 1, 0)
	h.wantCases(0)

	h.Advance(t, 4*24*time.Hour)
	behind, err := master.DueToRollForward(t.Context(), h.Pool)
	h.ok(err)
	if len(behind) != 1 {
		t.Fatalf("due to roll forward: %v", behind)
	}
	h.ok(h.do(func(e *master.Editor) error { return e.RollForward(t.Context()) }))
	h.wantFree(room, 730, 1, 0, 0, 1, 0)
	h.wantCases(1)
	if behind, _ = master.DueToRollForward(t.Context(), h.Pool); len(behind) != 0 {
		t.Errorf("still due to roll forward: %v", behind)
	}
}

func TestEveryClosedNightSaysWhy(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	cottage := h.room(1, room)
	stay := h.book(cottage, 1, 2)
	h.editNights(room, master.NightsEdit{Dates: days(2, 3), NightValues: master.NightValues{Closed: new(true)}})
	h.ok(h.do(func(e *master.Editor) error { return e.SetEchoGuard(t.Context(), newSeller("agoda"), room, set(3, 4)) }))
	v := h.view(room, -1, 731)
	for day, want := range map[int]master.ClosureCause{
		-1: master.CausePast, 1: master.CauseStay, 2: master.CauseClosed, 3: master.CauseEcho, 730: master.CauseHorizon,
	} {
		if why := v.WhyClosed(today.Add(day)); len(why) != 1 || why[0].Cause != want {
			t.Errorf("night %d: %+v, want %s", day, why, want)
		}
	}
	lines, err := master.History(t.Context(), h.Pool,
		master.HistoryFilter{Property: h.id, Rooms: v.Linked(), Nights: night.Span(today.Add(1), 1)}, master.Page[master.HistoryLine]{})
	h.ok(err)
	if len(lines) != 1 || lines[0].Stay != stay.ID || lines[0].Action != master.ActionBooked || lines[0].Actor != "test" {
		t.Errorf("history: %+v", lines)
	}
}

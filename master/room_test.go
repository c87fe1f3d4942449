package master_test

import (
	"testing"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

func (h *house) update(room master.RoomID, d master.RoomDetails, force bool) error {
	_, err := edit(h, func(e *master.Editor) (master.Room, error) { return e.UpdateRoom(h.t.Context(), room, d, force) })
	return err
}

func TestARoomCannotContainItself(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	floor := h.room(1, room)
	stranger := h.neighbour(master.PropertyDetails{Name: "Oak View"}).room(1)
	for _, contents := range [][]master.RoomID{{room}, {floor}, {h.room(1, floor)}, {stranger}} {
		if got := h.refused(h.update(room, details(1, contents...), false), refusal.Invalid); got.Field != "contains" {
			t.Errorf("got %v", got)
		}
	}
}

func TestShrinkingARoomLosesNoGuestSilently(t *testing.T) {
	h := newHouse(t)
	room := h.room(3)
	h.book(room, 2, 4)
	h.book(room, 3, 5)
	h.ok(h.update(room, details(2), false))
	refused := h.refused(h.update(room, details(1), false), refusal.HasStays)
	if len(refused.Stays) != 2 || !refused.Nights.Equal(set(3, 4)) {
		t.Errorf("refusal: %+v", refused)
	}
	h.wantFree(room, 1, 2, 1, 0, 1)

	h.ok(h.update(room, details(1), true))
	h.wantCases(1)
	h.ok(h.update(room, details(3), false))
	h.wantCases(0)
	h.wantFree(room, 1, 3, 2, 1, 2)
}

func TestNewContentsMoveTheClaimsOfStaysAlreadyThere(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	cottage := h.room(1, a)
	h.book(cottage, 2, 3)
	inB := h.book(b, 2, 3)
	h.refused(h.update(cottage, details(1, a, b), false), refusal.HasStays)
	h.ok(h.cancel(inB.ID))
	h.refused(h.update(cottage, details(1, b), false), refusal.HasStays)
	h.ok(h.update(cottage, details(1, b), true))
	h.wantFree(a, 2, 1)
	h.wantFree(b, 2, 0)
}

func TestANewBasePriceSparesNightsPricedByHand(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	h.editNights(room, master.NightsEdit{Dates: days(1, 2), NightValues: master.NightValues{Price: new(terms.Money(5000))}})
	dearer := details(1)
	dearer.Price = 1200
	h.ok(h.update(room, dearer, false))
	if got := h.book(room, 0, 2).Total(); got != 6200 {
		t.Errorf("the total is %d", got)
	}
}

func TestARoomOrSellerWithStaysToComeIsNotDeleted(t *testing.T) {
	h := newHouse(t)
	room, airbnb := h.room(1), newSeller("airbnb")
	stay := h.sell(airbnb, sale("1", room, master.Booking, 2, 3))
	deleteRoom := func(e *master.Editor) error { return e.DeleteRoom(t.Context(), room) }
	drop := func(stays master.StaysOnDisconnect) error {
		return h.do(func(e *master.Editor) error { return e.DropSeller(t.Context(), airbnb, room, stays) })
	}
	h.refused(h.do(deleteRoom), refusal.HasStays)
	h.refused(drop(master.RefuseIfStays), refusal.HasStays)
	h.ok(drop(master.KeepStays))
	h.wantFree(room, 2, 0)
	h.ok(h.cancel(stay.ID))
	h.ok(h.do(deleteRoom))
	_, err := master.GetRoom(t.Context(), h.Pool, room)
	h.refused(err, refusal.NotFound)
}

func TestSearchOffersOnlyWhatCanBeBooked(t *testing.T) {
	h := newHouse(t)
	near := h.neighbour(master.PropertyDetails{Name: "Near", Town: "Landour", Latitude: new(30.46), Longitude: new(78.09)})
	far := h.neighbour(master.PropertyDetails{Name: "Far", Town: "Lansdowne", Latitude: new(29.84), Longitude: new(78.68)})
	free, held, closed, long := near.room(1), near.room(1), near.room(1), near.room(1)
	near.room(1, free, held)
	farRoom := far.room(1)
	h.room(1)
	near.hold(held, 3, 4)
	near.editNights(closed, master.NightsEdit{Dates: days(3, 4), NightValues: master.NightValues{Closed: new(true)}})
	near.editNights(long, master.NightsEdit{Dates: days(2, 3), NightValues: master.NightValues{MinStay: new(3)}})
	find := func(s master.Search) []master.Match {
		t.Helper()
		if s.Dates.Empty() {
			s.Dates = days(2, 4)
		}
		s.Guests = max(s.Guests, 2)
		found, err := master.FindRooms(t.Context(), h.Pool, s)
		h.ok(err)
		return found
	}
	if got := find(master.Search{Town: "landour"}); len(got) != 1 || got[0].Room.ID != free || got[0].Total != 2000 {
		t.Errorf("by town: %+v", got)
	}
	around := master.Search{Latitude: new(30.45), Longitude: new(78.07), RadiusKM: 100}
	if got := find(around); len(got) != 2 || got[1].Room.ID != farRoom || *got[1].DistanceKM < 88 || *got[1].DistanceKM > 91 {
		t.Errorf("within 100 km: %+v", got)
	}
	for name, s := range map[string]master.Search{
		"too many": {Guests: 3}, "too dear": {MaxTotal: 1999}, "past": {Dates: days(-1, 1)}, "lacking": {Features: []string{"fireplace"}},
	} {
		if got := find(s); len(got) != 0 {
			t.Errorf("%s: %+v", name, got)
		}
	}
	h.Advance(t, holdTerms.For)
	if got := find(master.Search{Town: "Landour"}); len(got) != 3 {
		t.Errorf("after the hold lapsed: %d rooms, want its room and the cottage too", len(got))
	}
}

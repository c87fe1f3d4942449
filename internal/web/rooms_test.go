package web_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestMoreRoomsOnANightThanThereAreTakesConfirming(t *testing.T) {
	h := newHome(t)
	h.Room(h.property, body{"name": "Dorm", "units": 4})
	prices := "/properties/" + h.property + "/prices?room=" + h.room + "&from=" + day(1) + "&last=" + day(1)
	b := h.host.Open(prices)
	b.Press("Save", "units", "6").WantStatus(http.StatusUnprocessableEntity).Want("You have 1 of Attic", "There really are 6 separate rooms")
	b.Press("Save", "units", "7", "extra_units", "6").Want("There really are 7 separate rooms")
	h.WantFree(h.room, 1, "1")
	b.Press("Save", "units", "2", "extra_units", "2")
	h.WantFree(h.room, 0, "121")

	b.Open(prices).Press("Save", "units", "3").Press("Save", "extra_units", "3")
	for range 3 {
		h.Book(h.room, 1, 2)
	}
	b.Open(prices).Press("Save", "units", "2").Press("Save", "extra_units", "2").Press("Save", "force", "true")
	h.Cases(1)
}

func TestFewerRoomsOnANightThanGuestsTakesConfirming(t *testing.T) {
	h := newHome(t)
	pair := h.Room(h.property, body{"name": "Pair", "units": 2})
	h.Book(pair, 1, 2)
	h.host.Open("/properties/"+h.property+"/book?room="+pair).
		Press("Confirm booking", "check_in", day(1), "check_out", day(2), "units", "2").Want("Pair has only 1 left on 2 Mar")
	h.Book(pair, 1, 2)
	b := h.host.Open("/properties/" + h.property + "/prices?room=" + pair + "&from=" + day(1) + "&last=" + day(1))
	b.Press("Save", "units", "1").Want("more guests than beds on 2 Mar")
	h.Cases(0)
	b.Press("Save", "force", "true")
	h.Cases(1)
}

func TestARoomIsNotTakenOutOfABookedCottageUnasked(t *testing.T) {
	h := newHome(t)
	loft := h.Room(h.property, body{"name": "Loft"})
	floor := h.Room(h.property, body{"name": "Floor", "contains": []string{h.room, loft}})
	h.Book(h.Room(h.property, body{"name": "Cottage", "contains": []string{floor}}), 1, 3)
	h.Do("PATCH /v1/rooms/"+floor, body{"contains": []string{loft}}).Want(http.StatusConflict)
	b := h.host.Open("/rooms/"+floor).Press("Save", "contains", loft).Want("Guests have booked all of Cottage on 2–3 Mar")
	h.WantFree(h.room, 1, "00")
	b.Press("Save", "force", "true")
	h.WantFree(h.room, 1, "11")
}

func TestTwoRoomsAreNotGivenOneName(t *testing.T) {
	h := newHome(t)
	h.host.Open("/properties/"+h.property+"/rooms/new").Press("Add a room", "name", " attic", "price", "900").Want("You already have a room called Attic")
	h.host.Open("/rooms/"+h.room).Press("Save", "name", "ATTIC").WantStatus(http.StatusOK)
	h.OK("DELETE /v1/rooms/"+h.Room(h.property, body{"name": "Shed"}), nil)
	h.host.Open("/properties/"+h.property+"/history").Want("Room changed · ATTIC", "Room deleted · Shed")
}

func TestNightsAreUnblockedFromTheBlocksOwnPage(t *testing.T) {
	h := newHome(t)
	block := h.Create("/v1/rooms/"+h.room+"/blocks", apitest.Dates(1, 6)).ID()
	b := h.host.Open("/stays/" + block)
	b.Press("Unblock these nights", "from", day(5), "last", day(6)).Want("no block of yours on 6–7 Mar")
	b.Press("Unblock these nights", "from", day(2), "last", day(3)).Want("Those nights are unblocked")
	h.WantFree(h.room, 1, "01100")
}

func TestAGuestWhoIsMovedInMidStayHasStillSleptInTheFirstRoom(t *testing.T) {
	h := newHome(t)
	loft, stay := h.Room(h.property, body{"name": "Loft"}), h.bookGuest(h.room, "Asha", 0, 4)
	bars := func(want ...string) {
		t.Helper()
		rooms := h.host.Open("/properties/" + h.property + "/calendar?from=" + day(0)).Find("tbody[data-room]")
		for i, span := range want {
			if got := rooms.Eq(i).Find(`a[href="/stays/`+stay+`"]`).Parent().AttrOr("colspan", "none"); got != span {
				t.Errorf("room %d has the guest for %s nights, want %s", i, got, span)
			}
		}
	}
	h.Wait(44 * time.Hour) // 9 in the morning, while the second night is still in progress.
	h.host.Open("/stays/"+stay).Press("Change the stay", "room", loft).Press("Change the stay", "price", "keep").Want("Slept in", "Attic · Mon 1 Mar to Wed 3 Mar")
	h.Get("/v1/stays/"+stay).Is("room", loft).Is("earlier_rooms.0.room", h.room).Is("earlier_rooms.0.to", day(2))
	bars("2", "2")

	h.host.Open("/stays/"+stay).Press("Change the stay", "room", h.room)
	bars("4", "none")

	h.Wait(48 * time.Hour) // The morning of check-out.
	h.OK("PATCH /v1/stays/"+stay, body{"room": loft})
	bars("4", "none")
}

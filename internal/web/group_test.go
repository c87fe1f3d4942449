package web_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestFindLeadsAFamilyToOneBookingOfSeveralRooms(t *testing.T) {
	h := newHome(t)
	twins := h.Room(h.property, body{"name": "Twin", "price": 200000, "units": 2})
	h.find(2, 4, "2", "").WantNot("In more than one room")
	b := h.find(2, 4, "5", "").Want("In more than one room", "Twin ×2", "₹16,400").WantNot("No room sleeps").Follow("Twin ×2").Want("₹16,400")
	b.Press("Confirm booking", "guest.name", "Asha", "check_out", day(5)).Want("Nothing is saved yet", "₹24,600")
	b.Press("Confirm booking", "amount", "5000", "method", "upi").Want("Booked together", "₹19,600")
	h.WantFree(twins, 2, "0002")
	h.WantFree(h.room, 2, "0001")
	b.Press("Yes, cancel them all")
	h.WantFree(twins, 2, "222")
	h.WantFree(h.room, 2, "111")
}

func TestRoomsArePickedByHandHeldAndOneLeftOut(t *testing.T) {
	h := newHome(t)
	suite := h.Room(h.property, body{"name": "Suite"})
	site := h.Connect(suite, "airbnb")
	b := h.host.Open("/properties/" + h.property + "/book?check_in=" + day(2) + "&check_out=" + day(4)).Follow("Book several rooms")
	b.Press("Confirm booking").Want("Choose from 1 to 50 rooms")
	b.Press("Show the total", "rooms", h.room, "rooms", suite, "hold", "true").Press("Confirm booking").Want("let go together")
	site.Sell(apitest.Reserved(3, 4, "HMAAAA1111"))
	b.Open(b.URL.Path).Want("Suite is no longer held").Follow("Suite").Press("Leave this room out").Follow("Attic").Press("Confirm booking")
	h.Get("/v1/bookings?room=" + h.room).Items(1)

	b.Follow("Add a room").Press("Show the total", "room", suite, "check_out", day(3)).Press("Confirm booking").Want("Booked together", "Attic")
	h.WantFree(suite, 2, "00")
}

func TestAGuestWhoChangesRoomNeitherLeavesNorArrives(t *testing.T) {
	h := newHome(t)
	suite := h.Room(h.property, body{"name": "Suite"})
	h.Book(h.room, 3, 4)
	h.Create("/v1/rooms/"+suite+"/blocks", apitest.Dates(0, 2))
	b := h.find(0, 4, "2", "").Follow("Suite").Press("Confirm booking", "guest.name", "Asha").Want("moves to Suite")
	first := b.URL.Path
	h.Wait(48 * time.Hour)
	if b.Open("/today").Find("#guests").Find("b:contains(Asha)").Length() != 1 {
		t.Errorf("the day before, Today says %s", b.Words())
	}
	h.Wait(24 * time.Hour)
	b.Open("/today").Want("Staying on D Asha", "Changes room today, from Attic").WantNot("Leaving D Asha", "Arriving D Asha")
	b.Open(first).Press("Undo the change of room").Want("Attic is not free")
}

func TestRoomsAreSwappedCutAndCountedFromTheStaysPage(t *testing.T) {
	h := newHome(t)
	twins := h.Room(h.property, body{"name": "Twin", "price": 200000, "units": 3})
	asha := h.bookGuest(h.room, "Asha", 2, 5)
	h.bookGuest(twins, "Bela", 2, 5)
	b := h.host.Open("/stays/" + asha)
	_, action, stale := b.Form("Swap rooms")
	b.Press("Swap rooms").Want("Both totals are as they were", "₹12,600")
	stale.Set("once", "another device")
	b.Post(action, stale).Want("has just been given another room")

	b.Open("/stays/"+asha).Press("Change the stay", "units", "2").Want("Nothing is saved yet", "₹25,200").Press("Change the stay")
	h.WantFree(twins, 2, "111")
	b.Press("Change room part-way", "room", h.room, "from", day(4)).Want("Attic is not free")
	b.Press("Change room part-way", "room", twins).Want("moves here from Twin").Press("Undo the change of room").WantNot("other rooms")
	h.Get("/v1/stays/"+asha).Is("check_out", day(5)).Is("total", 2520000)
}

func TestNumberedRoomsAreSwappedOnceFromTwoDevices(t *testing.T) {
	h := newHome(t)
	twins := h.Room(h.property, body{"name": "Twin", "units": 2})
	asha, bela := h.bookGuest(twins, "Asha", 0, 3), h.bookGuest(twins, "Bela", 0, 3)
	h.OK("POST /v1/stays/"+asha+"/check-in", nil)
	h.OK("POST /v1/stays/"+bela+"/check-in", nil)
	b := h.host.Open("/stays/" + asha)
	_, action, stale := b.Form("Swap rooms")
	b.Press("Swap rooms").Want("Room number2")
	stale.Set("once", "another device")
	b.Post(action, stale).Want("has just been given another room", "Room number2")
}

func TestASitesStaySaysHowToChangeRoomPartWay(t *testing.T) {
	h := newHome(t)
	h.Room(h.property, body{"name": "Suite"})
	stay := h.Connect(h.room, "airbnb", apitest.Reserved(2, 6, "HMAAAA1111")).Stays(1)[0].ID()
	h.host.Open("/stays/" + stay).Want("To change their room part-way")
}

func TestHistoryWordsTheDateOfAChangeOfRoom(t *testing.T) {
	h := newHome(t)
	first, _ := h.bookInTwoRooms()
	h.host.Open(first).Want("Changes to Loft on Wed 3 Mar").Press("हिन्दी").WantNot(day(2))
}

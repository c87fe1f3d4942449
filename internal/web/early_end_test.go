package web_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestTheHostMarksANoShowAndUndoesIt(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "booking", apitest.Closed(0, 3))
	b := h.host.Open("/stays/" + site.Stays(1)[0].ID()).Want("Booking.com shows neighbouring guests as one")
	b.Press("Mark as no-show").Want("No-show", "Freed for other guests: 1–3 Mar.", "Mark it on Booking.com too.").WantNot("leaving early")
	resold := h.Book(h.room, 2, 4)
	b.Press("Undo: the guest has come").Want("is not free on 3 Mar")
	h.Cancel(resold)
	b.Press("Undo: the guest has come").Want("The guest has their nights again.").WantNot("Mark it on")
	h.WantFree(h.room, 0, "0001")
}

func TestTheHostFreesTheNightsOfAGuestWhoLeavesEarly(t *testing.T) {
	h := newHome(t)
	h.host.Open("/stays/"+h.Book(h.room, 5, 8)).WantNot("did not come", "leaving early")
	b := h.host.Open("/stays/" + h.Book(h.room, 0, 3))
	if offered := b.Find(`#early-departure [name="date"]`).AttrOr("value", ""); offered != day(1) {
		t.Errorf("the date offered is %q", offered)
	}
	b.Press("Free the nights", "date", day(3)).Want("must be after Mon 1 Mar and before Thu 4 Mar")
	b.Press("Free the nights", "date", day(1)).Want("Left early", "The stay ends early, on Tue 2 Mar.", "₹12,600").WantNot("Mark it on")
	b.Want("Check-outTue 2 Mar · 1 night", "Was booked untilThu 4 Mar")
	h.WantFree(h.room, 0, "011")
	b.Press("हिन्दी").Press("पलटें: मेहमान रुक रहे हैं")
	h.WantFree(h.room, 0, "000")
}

func TestADirectNoShowOwesItsCancellationFee(t *testing.T) {
	h := newHome(t)
	h.OK("PATCH /v1/properties/"+h.property, body{"cancellation": []body{{"within_days": 1, "fee_percent": 50}}})
	stay := "/stays/" + h.Book(h.room, 0, 2)
	b := h.host.Open(stay).Want("will owe the cancellation fee, ₹4,200").Press("Mark as no-show")
	h.Get("/v1"+stay).Is("balance", 420000)
	b.Press("Undo: the guest has come")
	h.Get("/v1"+stay).Is("balance", 840000)
}

func TestTheFrontDeskFollowsAStayThatEndsEarly(t *testing.T) {
	h := newHome(t)
	absent := "/v1/stays/" + h.Book(h.room, 0, 4)
	h.OK("POST "+absent+"/no-show", nil)
	h.Do("POST "+absent+"/check-in", nil).Want(409)

	stay := "/stays/" + h.Book(h.room, 0, 4)
	h.OK("POST /v1"+stay+"/check-in", nil)
	h.Do("POST /v1"+stay+"/no-show", nil).Want(409)
	h.Wait(24 * time.Hour)
	b := h.host.Open(stay).WantNot("did not come").Press("Check out")
	if b.Open(stay).Find("#early-departure[open]").Length() != 1 {
		t.Error("a guest who checks out early is not offered an early departure")
	}
	b.Press("Free the nights").Open("/today").Want("Leaving")
	h.WantFree(h.room, 1, "111")
}

func TestTodayListsAGuestWhoLeavesEarlyThoughNoNightOfTheirsWasEverClosedHere(t *testing.T) {
	h := newHome(t)
	stay := h.Connect(h.room, "airbnb", apitest.Reserved(-2, 3, "HMAAAAAAAA")).Stays(1)[0].ID()
	h.OK("POST /v1/stays/"+stay+"/early-departure", nil)
	h.host.Open("/today").Want("Leaving", "Left early")
}

func TestNoGuestIsBothCheckedInAndANoShow(t *testing.T) {
	h := newHome(t)
	absent := h.Connect(h.room, "booking", apitest.Closed(0, 3)).Stays(1)[0].ID()
	stale := h.host.Open("/stays/" + absent).Want("Check in")
	h.OK("POST /v1/stays/"+absent+"/no-show", nil)
	stale.Press("Check in").Want("The stay is marked as a no-show").WantNot("Checked in")
	h.Do("POST /v1/stays/"+absent+"/check-out", nil).Want(409)

	came := h.Book(h.room, 0, 4)
	stale = h.host.Open("/stays/" + came)
	h.OK("POST /v1/stays/"+came+"/check-in", nil)
	stale.Press("Mark as no-show").Want("has been checked in or out").WantNot("No-show")
	h.Do("POST /v1/stays/merge", body{"stays": []string{came, absent}}).Want(409).Has("detail", "no-show")
}

func TestAGuestWhoChangesRoomIsNoNoShowInTheNext(t *testing.T) {
	h := newHome(t)
	first := h.Book(h.room, 0, 4)
	h.OK("POST /v1/stays/"+first+"/change-room", body{"room": h.Room(h.property, body{"name": "Loft"}), "from": day(2)})
	h.OK("POST /v1/stays/"+first+"/check-in", nil)
	h.Wait(48 * time.Hour)
	next := "/stays/" + h.Get("/v1/stays").Items(2)[1].Is("follows", first).ID()
	h.host.Open(next).WantNot("did not come")
	h.Do("POST /v1"+next+"/no-show", nil).Want(409)
}

func TestUndoingAnEarlyDepartureBringsBackTheTotalOnce(t *testing.T) {
	h := newHome(t)
	stay := "/stays/" + h.Book(h.room, 0, 4)
	h.Create("/v1"+stay+"/payments", body{"amount": 1680000, "method": "cash"})
	b := h.host.Open(stay).Press("Free the nights", "date", day(1))
	b.Press("Agree this total", "total", "5,000").Press("Agree this total", "total", "4,200").Want("₹12,600 to refund")
	b.Press("Undo: the guest is staying").Want("The total is back to ₹16,800", "Total changed from ₹4,200 to ₹16,800", "Paid in full")
	b.Open("/today").WantNot("₹12,600")

	b.Open(stay).Press("Agree this total", "total", "15,000").Press("Free the nights", "date", day(1))
	b.Press("Undo: the guest is staying").WantNot("is back to")
	h.Get("/v1"+stay).Is("total", 1500000)
}

func TestUndoingAnEarlyDepartureRestoresEveryRoomThatSharedTheNewTotal(t *testing.T) {
	h := newHome(t)
	first, rest := h.bookInTwoRooms()
	b := h.host.Open(first).Press("Free the nights", "date", day(3)).Press("Agree this total", "total", "9,000")
	b.Open(rest).Press("Undo: the guest is staying").Want("The total is back to ₹16,800")

	cheap, dear := h.bookSideBySide()
	b.Open(cheap).Press("Free the nights", "date", day(1)).Press("Agree this total", "total", "9,000")
	b.Press("Undo: the guest is staying").Want("The total is back to ₹14,000")
	b.Press("Free the nights", "date", day(1)).Open(dear).Press("Agree it for this room", "total", "7,000")
	b.Open(cheap).Press("Undo: the guest is staying").Want("Due for the group₹13,000")
}

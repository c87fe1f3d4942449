package web_test

import (
	"testing"
	"time"
)

func TestCancellingAStayThatHasBegunLeadsToAnEarlyDeparture(t *testing.T) {
	h := newHome(t)
	stay := "/stays/" + h.Book(h.room, 0, 3)
	stale := h.host.Open(stay).WantNot("has begun")
	h.OK("POST /v1"+stay+"/check-in", nil)
	b := stale.Press("Yes, cancel", "by", "host").Want("nothing is cancelled yet", "nights already slept leave the month page")
	h.Get("/v1"+stay).Is("state", "confirmed")

	h.Wait(24 * time.Hour)
	if b.Open(stay).Follow("The guest is leaving early").Find("#early-departure[open]").Length() != 1 {
		t.Error("the form for an early departure is not open")
	}
	b.Press("Yes, cancel", "by", "host", "although_begun", "true")
	h.Get("/v1"+stay).Is("state", "cancelled")
}

func TestCancellingAGroupAsksIfAnyOfItHasCome(t *testing.T) {
	h := newHome(t)
	cheap, dear := h.bookSideBySide()
	h.OK("POST /v1"+dear+"/check-in", nil)
	b := h.host.Open(cheap).Press("Yes, cancel them all").Want("nothing is cancelled yet")
	b.Press("Yes, cancel them all", "although_begun", "true")
	h.Get("/v1"+dear).Is("state", "cancelled")
}

func TestAGuestCanLeaveEarlyFromAFirstRoomOfOneNight(t *testing.T) {
	h := newHome(t)
	first := "/stays/" + h.Book(h.room, 0, 3)
	loft := h.Room(h.property, body{"name": "Loft"})
	h.OK("POST /v1"+first+"/change-room", body{"room": loft, "from": day(1)})
	h.host.Open(first).Press("Free the nights")
	h.WantFree(loft, 1, "11")
}

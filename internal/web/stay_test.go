package web_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestAStaysPageOffersOnlyWhatARescueAllows(t *testing.T) {
	d := soldTwice(t)
	d.offer()
	hold := "/stays/" + d.Get("/v1/stays?room=" + d.spare).Items(1)[0].ID()
	d.neighbour.Open(hold).Want("held for a guest who lost their room").WantNot("Confirm booking")

	d.OK("POST /v1/offers/"+d.Get("/v1/offers").Items(1)[0].ID()+"/accept", nil)
	attic := d.Room(d.Get("/v1/rooms/" + d.spare).Str("property"))
	b := d.neighbour.Open(hold).Want("came to you because they lost their room").WantNot("Cancel this booking", "Change the dates")
	b.Press("Change the stay", "room", attic).Want("Saved")
	d.host.Open("/stays/"+d.site.Stays(1)[0].ID()).Want("Moved elsewhere").WantNot("Confirmed", "Give them another room")
}

func TestALapsedHoldIsNotOfferedForNightsThatHavePassed(t *testing.T) {
	h := newHome(t)
	hold := "/stays/" + h.Create("/v1/rooms/"+h.room+"/holds", apitest.Dates(0, 2)).ID()
	h.Wait(time.Hour)
	if h.host.Open(hold).Find("#lapsed button").Length() != 1 {
		t.Error("a hold that has just lapsed cannot be booked")
	}
	h.Wait(24 * time.Hour)
	if h.host.Open(hold).Find("#lapsed button").Length() != 0 {
		t.Error("its first night has passed, and it can still be booked")
	}
}

func TestTheCountryThatWasAssumedIsShownBeforeALinkIsSent(t *testing.T) {
	d := soldTwice(t)
	guest := "PATCH /v1/stays/" + d.site.Stays(1)[0].ID()
	d.OK(guest, body{"guest": body{"phone": "07700 900123"}})
	d.offer()
	d.support.Want("this goes to +91 77009 00123, in India")
	d.OK(guest, body{"guest": body{"phone": "+44 7700 900123"}})
	if number, _ := chatLink(t, d.support.Open(d.path).WantNot("in India"), "Send on WhatsApp"); number != "447700900123" {
		t.Errorf("the link goes to %s", number)
	}
}

func TestAFullRoomIsNotSaidToHaveRoomsLeftForASiteThatHasClosedIt(t *testing.T) {
	h := newHome(t)
	pair := h.Room(h.property, body{"name": "Pair", "units": 2})
	h.Connect(pair, "booking", apitest.Closed(2, 4))
	h.host.Open("/stays/" + h.Book(pair, 2, 4)).WantNot("rooms left")
	h.host.Open("/stays/" + h.Book(pair, 6, 8)).Want("rooms left")
}

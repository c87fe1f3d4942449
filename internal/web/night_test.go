package web_test

import (
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestEachReasonForAClosedNightCanBeOverridden(t *testing.T) {
	h := newHome(t)
	open := func(n int) *webtest.Browser { return h.host.Open("/rooms/" + h.room + "/nights/" + day(n)) }

	h.host.Open("/properties/"+h.property+"/block").Press("Block nights", "from", day(1), "last", day(4), "note", "Painting").Want("Blocked: 2–5 Mar.")
	open(2).Want("Attic is blocked here").Press("Unblock this night").Want("On sale")
	open(1).Press("Unblock this night")
	open(4).Press("Unblock this night")
	h.WantFree(h.room, 0, "111011")
	h.Get("/v1/stays").Items(1)[0].Is("note", "Painting")

	h.OK("PATCH /v1/rooms/"+h.room+"/nights", body{"from": day(6), "to": day(8), "closed": true})
	webtest.SignIn(t, h.Daemon, account.Support).Open("/rooms/" + h.room + "/nights/" + day(6)).Want("not for sale").WantNot("Put it on sale")
	open(6).Want("Attic is marked as not for sale").Press("Put it on sale")
	h.WantFree(h.room, 6, "10")

	site := h.Connect(h.room, "booking", apitest.Closed(10, 12), apitest.Closed(20, 22))
	open(10).Want("Attic is closed on Booking.com").Press("No guest: close only that site")
	h.WantFree(h.room, 10, "10")
	site.Sell(apitest.Closed(10, 12))
	open(20).Want("has left Booking.com's calendar").Press("It is free: reopen now")
	h.WantFree(h.room, 20, "10")
	open(21).Follow("See the stay").Want("Booking.com no longer shows 22 Mar").Press("It is free: reopen now")
	h.WantFree(h.room, 20, "11")
}

// A block that a site has sold over must survive losing one of its other nights.
func TestUnblockingSparesANightThatASiteHasSold(t *testing.T) {
	h := newHome(t)
	h.Create("/v1/rooms/"+h.room+"/blocks", apitest.Dates(1, 5))
	h.Connect(h.room, "airbnb").Sell(apitest.Reserved(4, 5, "HMAAAAAAAA"))
	h.host.Open("/rooms/" + h.room + "/nights/" + day(2)).Press("Unblock this night")
	h.WantFree(h.room, 0, "101001")
	h.host.Open("/today").Want("Airbnb may have sold blocked nights").Follow("See the stay").Want("Airbnb guest")
}

func TestANightSaysWhyItsClashIsNoCase(t *testing.T) {
	h := newHome(t)
	open := func(n int) *webtest.Browser { return h.host.Open("/rooms/" + h.room + "/nights/" + day(n)) }
	cottage := h.Room(h.property, body{"contains": []string{h.room, h.Room(h.property)}})
	whole, inside := h.Connect(cottage, "booking"), h.Connect(h.room, "booking")
	h.OK("PATCH "+whole.Path, body{"links_rooms": true})
	guest := apitest.Reserved(20, 22, "HMAAAA1111")
	airbnb := h.Connect(h.room, "airbnb", guest)
	airbnb.Sell()
	inside.Sell(apitest.Closed(10, 12), apitest.Closed(20, 22))
	whole.Sell(apitest.Closed(10, 12))
	h.Cases(0)
	open(10).Want("we count that as one guest")
	open(20).Want("unless they come back")
	airbnb.Sell(guest)
	open(20).WantNot("unless they come back")
}

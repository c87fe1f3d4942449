package feed_test

import (
	"testing"
	"time"
)

// toMidnight is the time from the start of a test to the property's first midnight.
const toMidnight = 11 * time.Hour

func TestTonightLastsUntilNoon(t *testing.T) {
	d := withTwoRooms(t)
	site := d.Connect(d.a, "booking")
	other := d.Connect(d.a, "airbnb")
	d.Wait(toMidnight + 3*time.Minute)
	site.Sell(closed(0, 1))
	other.WantFeed(0, 1)
	d.Do("POST /v1/bookings", dates(0, 1, body{"room": d.a})).Want(409)

	d.Wait(50 * time.Minute)
	d.WantFree(d.b, 0, "1")
	d.Book(d.b, 0, 1)
	d.WantFree(d.b, 0, "0")

	d.Wait(12 * time.Hour)
	other.WantFeed()
	d.Do("POST /v1/bookings", dates(0, 2, body{"room": d.b})).Want(422)
}

func TestAGuestWhoExtendsOnCheckOutDayKeepsTheirDetailsAndRoom(t *testing.T) {
	d := withTwoRooms(t)
	site := d.Connect(d.a, "airbnb", reserved(0, 2, "HMAAAA1111"))
	d.OK("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"room": d.b, "guest": body{"name": "Meera", "phone": "98100 00000"}})
	d.Wait(50 * time.Hour)
	site.Sell(reserved(0, 2, "HMAAAA1111"))
	site.Sell(reserved(0, 3, "HMAAAA1111"))
	site.Stays(1)[0].Is("check_in", day(0)).Is("check_out", day(3)).Is("guest.name", "Meera").Is("room", d.b)
	d.WantFree(d.b, 2, "01")
}

func TestCorrectingAZoneWestwardOpensNoOccupiedNight(t *testing.T) {
	d := withTwoRooms(t)
	site := d.Connect(d.a, "airbnb", reserved(0, 1, "HMAAAA1111"), reserved(1, 3, "HMBBBB2222"))
	d.Wait(24 * time.Hour)
	site.Sell(reserved(0, 1, "HMAAAA1111"), reserved(1, 4, "HMBBBB2222"))
	d.OK("PATCH /v1/properties/"+d.property, body{"timezone": "America/Los_Angeles"})
	site.Sync()
	d.WantFree(d.a, 0, "00001")
	site.Stays(2)
	d.Cases(0)
}

func TestAZoneCorrectedWestwardClosesANightFromBeforeTheFirstRead(t *testing.T) {
	d := withTwoRooms(t)
	d.Wait(24 * time.Hour)
	d.Connect(d.a, "airbnb", reserved(0, 3, "HMAAAA1111"))
	d.OK("PATCH /v1/properties/"+d.property, body{"timezone": "America/Los_Angeles"})
	d.WantFree(d.a, 0, "0001")
}

func TestAMovedGuestWhoExtendsAtMidnightHasTheNightInProgress(t *testing.T) {
	d := withTwoRooms(t)
	site := d.Connect(d.a, "airbnb", reserved(0, 2, "HMAAAA1111"))
	d.OK("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"room": d.b})
	d.Wait(48*time.Hour + toMidnight + 3*time.Minute)
	site.Sell(reserved(0, 4, "HMAAAA1111"))
	d.WantFree(d.b, 2, "001")
}

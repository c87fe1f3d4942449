package feed_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestGuestDetailsAndRoomMovesSurviveChurn(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	a, b := d.Room(property), d.Room(property)
	site := d.Connect(a, "booking", closed(0, 4), closed(6, 8))
	stay := site.Stays(2)[0].ID()
	d.OK("PATCH /v1/stays/"+stay, body{"room": b, "guest": body{"name": "A guest"}})
	lines := len(d.Get("/v1/properties/" + property + "/history").List("items"))

	d.Wait(24 * time.Hour)
	site.Sell(closed(1, 4), closed(6, 8)) // Restarted overnight, with a new UID.
	site.Sell(closed(1, 2), closed(2, 4), closed(6, 8))
	d.Get("/v1/properties/" + property + "/history").Items(lines)
	site.Sell(closed(1, 8)) // A new guest joins the two ranges.
	site.Stays(3)[0].Is("id", stay).Is("room", b).Is("guest.name", "A guest").Is("check_in", day(0)).Is("check_out", day(4))
	d.WantFree(a, 1, "1110000")
	d.WantFree(b, 1, "0001111")
}

func TestOneStaleAnswerDoesNotEraseGuestDetails(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb", reserved(5, 8, "HMBBBB2222"))
	d.OK("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"guest": body{"name": "A guest"}})
	site.Sell(reserved(5, 8, "HMAAAA1111"))
	site.Sell(reserved(5, 8, "HMBBBB2222"))
	site.Stays(1)[0].Is("guest.name", "A guest")
}

func TestMovingAGuestAtTheEdgeOfAWindowLeavesTheWindow(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, barn := d.Room(property), d.Room(property)
	d.Book(barn, 90, 92)
	site := d.Connect(attic, "booking", closed(27, 540))
	d.Do("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"room": d.Room(property)}).Want(http.StatusConflict).Has("detail", "513 nights")
	d.OK("PATCH "+site.Path, body{"window_days": 30})
	d.OK("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"room": barn}).Is("check_out", day(30))
	site.Sync()
	d.WantFree(barn, 26, "100011")
	d.WantFree(attic, 26, "111111")
}

func TestAMovedGuestsEntryThatGoesAndComesBackClosesBothRooms(t *testing.T) {
	d := withTwoRooms(t)
	site := d.Connect(d.a, "booking", closed(12, 14), closed(30, 40))
	d.OK("PATCH /v1/stays/"+site.Stays(2)[0].ID(), body{"room": d.b, "guest": body{"name": "Meera"}})
	site.Sell(closed(30, 40))
	site.Sell(closed(12, 14), closed(30, 40))
	d.WantFree(d.a, 12, "00")
	d.WantFree(d.b, 12, "00")
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", body{"answer": "same_guest"})
	site.Sync()
	d.WantFree(d.a, 12, "11")
	site.Stays(2)[1].Is("guest.name", "Meera").Is("room", d.b)
}

func TestNightsResoldFromAMovedGuestCloseTheRoomThatWasSold(t *testing.T) {
	d := withTwoRooms(t)
	site := d.Connect(d.a, "booking", closed(12, 16))
	d.OK("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"room": d.b})
	site.Sell(closed(12, 14))
	site.Sell(closed(12, 14), closed(14, 16))
	d.WantFree(d.a, 14, "00")
	d.WantFree(d.b, 12, "0000")
	for _, q := range d.Get("/v1/alerts").Items(2) {
		d.OK("POST /v1/alerts/"+q.ID()+"/answer", body{"answer": "same_guest"})
	}
	site.Sync()
	d.WantFree(d.a, 12, "1111")
	d.WantFree(d.b, 12, "0000")
	d.Cases(0)
}

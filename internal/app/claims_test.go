package app_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestACheckoutFromHoldToCancellation(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(0), "to": day(14), "weekdays": []string{"sat"}, "price": 2500}).Items(2)
	hold := d.Create("/v1/rooms/"+room+"/holds", dates(4, 6)).Is("total", 3500).Is("expires", "2027-03-01T07:40:00Z").ID()
	d.Do("POST /v1/rooms/"+room+"/holds", dates(3, 5)).Want(409).Is("nights", `["`+day(4)+`"]`).Has("type", "nights-taken")
	d.Wait(9 * time.Minute)
	d.OK("POST /v1/holds/"+hold+"/extend", nil).Is("expires", "2027-03-01T07:49:00Z")
	d.Wait(9 * time.Minute)
	booking := d.Create("/v1/bookings", body{"hold": hold, "guest": body{"name": "A guest", "party": 2}}).Is("state", "confirmed").ID()
	d.OK("PATCH /v1/bookings/"+booking, body{"check_out": day(7)}).Is("total", 4500).Is("guest.party", 2)
	d.Get("/v1/rooms/"+room+"/nights/"+day(6)).Has("reasons.0.message", "Attic is booked here").Is("history.0.action", "moved")
	d.Cancel(booking)
	d.Get("/v1/bookings/"+booking).Is("state", "cancelled")
	d.Do("POST /v1/bookings", body{"hold": hold}).Want(409)
	d.WantFree(room, 4, "111")
}

func TestALostHoldAsksForARefund(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb")
	hold := d.Create("/v1/rooms/"+room+"/holds", dates(4, 6)).ID()
	site.Sell(reserved(5, 7, "HMAAAA1111"))
	d.Get("/v1/holds/"+hold).Is("state", "displaced")
	d.Do("POST /v1/bookings", body{"hold": hold}).Want(409).Is("refund", true).Has("detail", "payment must be returned")
	d.Cases(0)
}

func TestJobsReapHoldsAndRollTheHorizon(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	d.Create("/v1/rooms/"+room+"/holds", dates(4, 6))
	d.Wait(11 * time.Minute)
	d.RunJobs()
	d.Get("/v1/properties/"+property+"/history").Is("items.0.action", "lapsed").Is("items.0.actor", "nightbook")
	d.WantFree(room, 729, "100")
	d.Wait(24 * time.Hour)
	d.RunJobs()
	d.WantFree(room, 729, "110")
}

func TestDeletingNeverLosesAGuestSilently(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property, body{"units": 2})
	booking := d.Book(room, 2, 3)
	site := d.Connect(room, "airbnb", reserved(2, 4, "HMAAAA1111"))
	sold := site.Stays(1)[0].ID()
	d.Do("PATCH /v1/rooms/"+room, body{"units": 1}).Want(409).Has("stays", booking).Has("stays", sold)
	d.Do("DELETE /v1/rooms/"+room, nil).Want(409).Has("stays", sold)
	d.Do("DELETE "+site.Path, nil).Want(409).Has("stays", sold)
	d.Do("PATCH "+site.Path, body{"import_url": ""}).Want(409)
	d.Do("DELETE /v1/properties/"+property, nil).Want(409)

	d.OK("DELETE "+site.Path+"?stays=keep", nil)
	d.Do("GET "+site.FeedURL, nil).Want(404)
	d.WantFree(room, 2, "01")
	d.Cancel(sold)
	d.Cancel(booking)
	d.OK("DELETE /v1/rooms/"+room, nil)
	d.OK("DELETE /v1/properties/"+property, nil)
	d.Get("/v1/properties").Items(0)
}

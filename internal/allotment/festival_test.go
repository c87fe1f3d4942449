package allotment_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestAFestivalIsPlannedAppliedTendedAndEnded(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	festivals, allotments := "/v1/properties/"+property+"/festivals", "/v1/properties/"+property+"/allotments"
	attic, garden := d.Room(property), d.Room(property)
	atticAirbnb, atticBooking := d.Connect(attic, "airbnb", reserved(20, 30, "HM1")), d.Connect(attic, "booking")
	gardenAirbnb, gardenBooking := d.Connect(garden, "airbnb"), d.Connect(garden, "booking", closed(20, 23))
	terms := body{"name": "Holi", "from": day(3), "to": day(5)}
	plan := d.OK("POST "+festivals+"/preview", terms).Is("sold_before.airbnb", 10).
		Is("lots.0.connection", idOfSite(atticAirbnb)).Is("lots.1.connection", idOfSite(gardenBooking))
	d.Get(allotments).Items(0)
	d.Do("POST "+festivals, body{"from": day(3), "to": day(6), "plan": plan.Str("plan")}).Want(409)
	d.Do("POST "+festivals, body{"from": day(3), "to": day(6), "leave_out": []string{"agoda"}}).Want(422)
	terms["plan"] = plan.Str("plan")
	festival := d.Create(festivals, terms).ID()
	d.Do("POST "+festivals, body{"from": day(4), "to": day(9)}).Want(409)

	atticBooking.WantFeed(3, 5, 20, 30)
	gardenAirbnb.WantFeed(3, 5, 20, 23)
	d.Wait(echoGrace)
	atticBooking.Sync()
	gardenAirbnb.Sync()
	atticAirbnb.WantFeed()
	gardenBooking.WantFeed()

	// Airbnb sells out, so the other room goes to it once Booking.com has had its turn.
	atticAirbnb.Sell(reserved(3, 5, "HM2"), reserved(20, 30, "HM1"))
	d.RunJobs()
	d.Wait(time.Hour)
	d.RunJobs()
	gardenBooking.WantFeed()
	d.Wait(6 * time.Hour)
	d.RunJobs()
	d.Get(allotments + "?pending=true&festival=" + festival).Items(1)[0].Is("connection", idOfSite(gardenAirbnb))
	gardenAirbnb.WantFeed(3, 5, 20, 23)

	allotted(d, garden, 4, 5, "direct")
	d.OK("POST /v1/festivals/"+festival+"/end", nil)
	d.Get(allotments).Items(1)[0].Is("connection", "direct")
	d.Get(festivals).Items(0)
	d.Get(festivals + "?over=true").Items(1)
}

func TestAFestivalKeepsTheLastUnitsFromSlowSites(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property, body{"units": 5})
	airbnb, booking := d.Connect(room, "airbnb"), d.Connect(room, "booking")
	partner := d.Partner(property, nil)
	d.Create("/v1/properties/"+property+"/festivals", body{"from": day(10), "to": day(12)})
	d.Get("/v1/rooms/" + room + "/allotments").Items(1)[0].Is("last_units", 2).Is("state", "standby")
	airbnb.WantFeed()
	d.WantFree(room, 10, "335") // Each site can still sell one.

	booking.Sell(closed(11, 12))
	d.WantFree(room, 10, "33") // Now only Airbnb can, on that night.

	group := d.Create("/v1/bookings", dates(10, 11, body{"room": room, "units": 3})).ID()
	airbnb.Show(reserved(10, 11, "HM1"))
	airbnb.WantFeed(10, 11)
	booking.WantFeed(10, 11)
	d.WantFree(room, 10, "03")
	d.Wait(echoGrace)
	airbnb.Sync()
	booking.Sell(closed(10, 12))
	d.WantFree(room, 10, "13")
	d.PushDue()
	if got := partner.Holds(room, 10).Available; got != 1 {
		t.Fatalf("the partner is offered %d of the last unit", got)
	}

	d.Cancel(group)
	d.RunJobs()
	d.Wait(time.Hour)
	d.RunJobs()
	booking.WantFeed()
	d.Cases(0)
}

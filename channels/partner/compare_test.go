package partner_test

import (
	"slices"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

// compare runs the next night's comparison, with the partner listing those bookings.
func compare(t *testing.T, d *apitest.Daemon, p *apitest.Partner, bookings any) {
	t.Helper()
	run := func() {
		d.Pass(2*time.Second, time.Second)
		if err := d.Daemon.Sender().CompareDue(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	run() // The first only sets its time.
	p.ListBookings(bookings)
	p.Take()
	d.Wait(24 * time.Hour)
	run()
	if len(p.Take("state.requested")) != 1 {
		t.Fatal("the partner was not asked")
	}
}

func listed(room string, from, to int, more body) body {
	return apitest.Dates(from, to, body{"room": room}, more)
}

func TestAPartnerThatListsOurStateBackDiffersInNothing(t *testing.T) {
	d, p, room := connected(t, body{"units": 3})
	other := d.Room(p.Get(p.Path).Str("property"))
	d.Book(room, 0, 4)
	d.OK("POST /v1/stays/"+d.Book(room, 0, 5)+"/no-show", nil)
	p.Put("own", 1, "confirmed", room, 6, 8, body{"units": 2})
	p.Put("moved", 1, "confirmed", room, 9, 10)
	var bookings []body
	for _, b := range p.Get(p.Path + "/state").List("bookings") {
		units := map[string]int{"1": 1, "2": 2}[b.Str("units")]
		bookings = append(bookings, body{"id": b.ID(), "room": b.Str("room"), "check_in": b.Str("check_in"), "check_out": b.Str("check_out"), "units": units})
	}
	d.OK("PATCH /v1/stays/"+bookings[3]["id"].(string), body{"room": other})
	p.ReadBack()
	compare(t, d, p, bookings)
	d.Get("/v1/alerts").Items(0)
	heard(t, d, p.Receiver, "")
}

func TestAPartnerWithNoListOfBookingsHasOnlyItsNightsCompared(t *testing.T) {
	d, p, room := connected(t)
	d.Book(room, 5, 6)
	p.Put("own", 1, "confirmed", room, 7, 8)
	p.ReadBack()
	compare(t, d, p, nil)
	d.Get("/v1/alerts").Items(0)
	p.Corrupt(room, 9, 7)
	compare(t, d, p, 12) // A count, in a field that meant nothing before.
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "drift")
	heard(t, d, p.Receiver, "")
}

func TestBookingsMadeHereAreSentAgainToThePartnerThatHasThemWrong(t *testing.T) {
	d, p, room := connected(t)
	bystander := d.Partner(p.Get(p.Path).Str("property"), nil)
	bystander.ReadBack() // Or else its own repair would put off the other's comparison.
	lost, redated, cancelled, right := d.Book(room, 4, 5), d.Book(room, 6, 8), d.Book(room, 9, 10), d.Book(room, 11, 12)
	d.Cancel(cancelled)
	d.PushDue()
	bystander.Take()
	compare(t, d, p, []body{listed(room, 6, 7, body{"id": redated}), listed(room, 9, 10, body{"id": cancelled}), listed(room, 11, 12, body{"id": right, "ref": "their own"})})
	hooks := heard(t, d, p.Receiver, "booking.changed booking.cancelled booking.created")
	hooks[0].Is("data.id", redated).Is("data.check_out", day(8))
	hooks[1].Is("data.id", cancelled)
	hooks[2].Is("data.id", lost).Is("data.check_in", day(4))
	heard(t, d, bystander.Receiver, "")
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "bookings_differ").Has("message", "sent again")

	compare(t, d, p, []body{listed(room, 4, 5, body{"id": lost}), listed(room, 6, 8, body{"id": redated}), listed(room, 11, 12, body{"id": right})})
	d.Get("/v1/alerts").Items(0)
}

func TestADifferenceOpensNoNightWithoutAHigherVersion(t *testing.T) {
	d, p, room := connected(t)
	p.Put("unlisted", 1, "confirmed", room, 4, 5)
	p.Put("shorter", 3, "confirmed", room, 5, 7)
	p.Put("called off", 1, "confirmed", room, 7, 8)
	p.Put("cancelled", 2, "cancelled", room, 8, 9)
	compare(t, d, p, []body{
		listed(room, 5, 6, body{"ref": "shorter", "version": 3}), listed(room, 7, 8, body{"ref": "called off", "version": 2, "status": "cancelled"}),
		listed(room, 8, 9, body{"ref": "cancelled", "version": 1}), listed("no room of ours", 9, 10, body{"ref": "astray"}), listed(room, 10, 9, body{"ref": "\x00"}),
	})
	d.WantFree(room, 4, "000011")
	alerts := d.Get("/v1/alerts")
	alerts.Items(2)
	alerts.Has("items", "(unlisted, called off)").Has("items", "(shorter, cancelled, astray, ?)")
}

func TestAPartnersBookingThatNeverArrivedClosesItsNights(t *testing.T) {
	d, p, room := connected(t)
	p.Put("redated", 1, "confirmed", room, 4, 5, body{"guest": body{"name": "Meera"}})
	d.Connect(room, "airbnb", apitest.Reserved(8, 9, "HMAAAA1111"))
	compare(t, d, p, []body{listed(room, 5, 6, body{"ref": "redated", "version": 2}), listed(room, 7, 9, body{"ref": "lost"})})
	d.WantFree(room, 4, "10100")
	d.Cases(1)
	d.Get("/v1/alerts").Has("items", "(redated, lost)")
	d.Get("/v1/stays?q=Meera").Items(1)[0].Is("check_in", day(5))

	p.Put("redated", 1, "confirmed", room, 4, 5).Is("result", "stale")
	p.Put("lost", 0, "confirmed", room, 7, 9, body{"guest": body{"name": "Tara"}}).Is("result", "applied")
	d.Get("/v1/stays").Items(3)
}

func TestAListIsNotUsedIfTheCalendarChangedWhileItWasOnItsWay(t *testing.T) {
	d, p, room := connected(t)
	compare(t, d, p, []body{})
	d.Pass(2*time.Second, time.Second)
	d.Wait(24 * time.Hour)
	p.During(func() { p.Put("new", 1, "confirmed", room, 7, 8) })
	if err := d.Daemon.Sender().CompareDue(t.Context()); err != nil {
		t.Fatal(err)
	}
	d.WantFree(room, 7, "0")
	d.Get("/v1/alerts").Items(0)
}

func TestAListPastTheLimitIsNotCompared(t *testing.T) {
	d, p, room := connected(t)
	p.ReadBack()
	compare(t, d, p, slices.Repeat([]body{listed(room, 5, 6, body{"ref": "own", "version": 1})}, 10_001))
	d.WantFree(room, 5, "1")
}

package allotment_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
)

func TestANewConnectionTakesAnAllotmentBackIntoHandover(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	property := d.Property()
	room, other := d.Room(property), d.Room(property)
	cottage := d.Room(property, body{"contains": []string{room}})
	a := allotted(d, room, 10, 12, "direct")
	allotted(d, other, 10, 12, "direct")
	wantWait := func(site string) {
		t.Helper()
		d.Get(a).Is("state", "handover").Is("waiting_for.0.site", site)
		d.WantFree(room, 10, "00")
	}
	wantOpen := func() {
		t.Helper()
		for range 4 {
			d.Pass(time.Minute, time.Minute)
			d.RunJobs()
		}
		d.WantFree(room, 10, "11")
	}

	site := d.Connect(cottage, "airbnb")
	wantWait("airbnb")
	d.WantFree(other, 10, "11")
	site.WantFeed(10, 12)
	d.Wait(echoGrace)
	site.Sell(reserved(40, 41, "HM1"))
	d.WantFree(room, 10, "11")

	d.ConnectHub(fake, channextest.Property{}, property, room, 1)
	wantWait("channex")
	wantOpen()
	d.Partner(property, nil)
	wantWait("pms")
	wantOpen()
}

func TestALateTickOfReopenTakesAnAllotmentBackIntoHandover(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Manual(room, nil)
	booking := d.Book(room, 10, 12)
	d.Tick(d.Task(site, "close"))
	d.Cancel(booking)
	reopen := d.Task(site, "reopen")
	a := allotted(d, room, 10, 12, "direct")
	d.WantFree(room, 10, "11") // As far as we know, the site still has them closed.

	d.Tick(reopen)
	d.Get(a).Is("waiting_for.0.step", "task")
	d.WantFree(room, 10, "00")
	d.Tick(d.Task(site, "close"))
	d.RunJobs()
	d.Wait(time.Minute)
	d.RunJobs()
	d.WantFree(room, 10, "11")
}

func TestADismissedStuckHandoverStaysQuietForAWhile(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Connect(room, "airbnb")
	allotted(d, room, 10, 12, "direct")
	after := func(wait time.Duration) (alert string) {
		d.Wait(wait)
		d.RunJobs()
		for _, open := range d.Get("/v1/alerts").List("items") {
			if open.Str("kind") == "handover_stuck" {
				alert = open.ID()
			}
		}
		return alert
	}
	d.RunJobs()
	d.OK("POST /v1/alerts/"+after(7*time.Hour)+"/dismiss", nil)
	if after(time.Hour) != "" {
		t.Fatal("the alert is back")
	}
	d.OK("POST /v1/alerts/"+after(6*time.Hour)+"/dismiss", nil)
	d.Wait(time.Minute)
	allotted(d, room, 20, 22, "direct")
	if after(0) == "" {
		t.Fatal("another allotment is stuck, and nobody is told")
	}
}

package feed_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

// toCutOff is the time from the start of a test to six in the evening.
const toCutOff = 5 * time.Hour

func withNotice(t *testing.T, notice body) (*apitest.Daemon, string) {
	d := apitest.Start(t)
	return d, d.Room(d.Property(), notice)
}

func walkIn(d *apitest.Daemon, room string, day int) apitest.Reply {
	return d.Do("POST /v1/bookings", dates(day, day+1, body{"room": room, "ignore_restrictions": true}))
}

func TestAFeedClosesTonightAtTheCutOffWithNoWrite(t *testing.T) {
	d, room := withNotice(t, body{"cut_off": "18:00"})
	site := d.Connect(room, "airbnb")
	d.Wait(toCutOff - time.Second)
	site.WantFeed()
	d.Wait(time.Second)
	site.WantFeed(0, 1)
}

func TestAnEchoOfTheNoticePeriodNeverGrowsNorStopsAWalkIn(t *testing.T) {
	d, room := withNotice(t, body{"notice_days": 2})
	booking, agoda := d.Connect(room, "booking"), d.Connect(room, "agoda")
	for half := range 16 { // At one in the afternoon, and one at night.
		tonight, first := half/2, (half+1)/2+2
		for _, site := range []*apitest.Site{booking, agoda} {
			site.WantFeed(tonight, first)
			site.Sell(closed((half+1)/2, first))
			site.Stays(0)
		}
		d.WantFree(room, first, "1")
		d.Cancel(walkIn(d, room, tonight).Want(201).ID())
		d.Wait(12 * time.Hour)
	}
	d.Cases(0)
	d.Get("/v1/alerts").Items(0)
}

func TestASaleJustBeforeTheCutOffIsSeenAndSoIsItsCancellation(t *testing.T) {
	d, room := withNotice(t, body{"cut_off": "18:00"})
	site, other := d.Connect(room, "booking", anchor), d.Connect(room, "agoda")
	d.Wait(toCutOff)
	site.Show(closed(0, 1), anchor) // Sold there, and not yet polled.
	site.WantFeed()
	site.Stays(2)
	other.WantFeed(0, 1, 100, 110)
	walkIn(d, room, 0).Want(409)

	site.Show(anchor)
	d.Pass(4*time.Hour, 30*time.Minute)
	site.WantFeed(0, 1)
	walkIn(d, room, 0).Want(201)
}

func TestAnEchoGuardsItsNightsOnceTheNoticeIsDropped(t *testing.T) {
	d, room := withNotice(t, body{"notice_days": 2})
	site := d.Connect(room, "booking")
	site.WantFeed(0, 2)
	site.Sell(closed(0, 2))
	d.OK("PATCH /v1/rooms/"+room, body{"notice_days": 0})
	walkIn(d, room, 1).Want(409)
	site.WantFeed()
	site.Sell()
	d.Book(room, 1, 2)
}

func TestNobodyIsAskedToCloseTheNoticePeriodByHand(t *testing.T) {
	d, room := withNotice(t, body{"notice_days": 2})
	byHand := d.Manual(room, nil)
	d.Book(room, 5, 6)
	d.WantTasks(byHand, "close [5 6]")
}

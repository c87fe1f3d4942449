package question_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestTheHostIsAskedAboutTheirCopyOfAGuestWhoHasLeftItsNights(t *testing.T) {
	other := reserved(40, 50, "HMBBBB2222")
	for name, c := range map[string]struct {
		feed  []apitest.Event
		asked bool
	}{
		"cancelled": {[]apitest.Event{other}, true},
		"re-dated":  {[]apitest.Event{reserved(14, 17, "HMAAAA1111"), other}, true},
		"extended":  {[]apitest.Event{reserved(4, 8, "HMAAAA1111"), other}, false},
	} {
		t.Run(name, func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
			d.Book(room, 4, 7)
			airbnb := d.Connect(room, "airbnb")
			airbnb.Sell(reserved(4, 7, "HMAAAA1111"), other)
			d.OK("POST /v1/rescues/"+d.Cases(1)[0].ID()+"/answer", body{"answer": "same_guest"})
			for range 3 {
				airbnb.Sell(c.feed...)
				d.Wait(15 * time.Minute)
			}
			d.WantFree(room, 4, "000")
			if !c.asked {
				d.Get("/v1/alerts").Items(0)
				return
			}
			d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].Is("kind", "twin_gone").ID()+"/answer", body{"answer": "release"})
			d.WantFree(room, 4, "111")
		})
	}
}

func TestTheHostIsAskedAboutTheirCopyOfAGuestWhoLeavesBeforeNoon(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Book(room, 0, 4)
	other := reserved(40, 50, "HMBBBB2222")
	airbnb := d.Connect(room, "airbnb")
	airbnb.Sell(reserved(0, 4, "HMAAAA1111"), other)
	d.OK("POST /v1/rescues/"+d.Cases(1)[0].ID()+"/answer", body{"answer": "same_guest"})
	d.Wait(37 * time.Hour) // It is two in the morning.
	for range 5 {
		airbnb.Sell(other)
		d.Wait(time.Hour)
	}
	d.Get("/v1/alerts").Has("items", "twin_gone")
}

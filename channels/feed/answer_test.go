package feed_test

import (
	"nightbook/internal/testkit/apitest"
	"testing"
	"time"
)

func TestAnEmptiedFeedIsHeldBackUntilTheHostsWord(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb", reserved(2, 4, "HMAAAA1111"), reserved(5, 6, "HMBBBB2222"))
	for range 4 {
		site.Sell()
		d.Wait(30 * time.Minute)
	}
	d.WantFree(room, 2, "0010")
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "mass_release").Has("message", "Airbnb's calendar")
	d.OK("POST /v1/stays/"+site.Stays(2)[1].ID()+"/ruling", body{"verdict": "release"}).Is("state", "cancelled")
	d.WantFree(room, 2, "0011")
	d.OK("POST "+site.Path+"/release", nil).Is("nights.held", "[]")
	d.WantFree(room, 2, "1111")
	d.Get("/v1/alerts").Items(0)
}

func TestVerdictsBindToTheirNights(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking")
	d.Book(room, 2, 4)
	d.Book(room, 5, 6)
	site.Sell(closed(1, 4), anchor)
	d.OK("POST /v1/rescues/"+d.Cases(1)[0].ID()+"/answer", body{"answer": "block"}).Is("state", "closed")
	site.Sell(closed(1, 6), anchor)
	c := d.Cases(1)[0].Is("nights", `["`+day(5)+`"]`)
	d.OK("POST /v1/rescues/"+c.ID()+"/answer", body{"answer": "guest"}).Is("certainty", "confirmed")
}

func TestClosingOneSiteOnly(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	airbnb, booking := d.Connect(room, "airbnb", blocked(2, 3), reserved(3, 4, "HMAAAA1111")), d.Connect(room, "booking", closed(200, 540))
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "long_closure")
	d.OK("POST /v1/stays/"+booking.Stays(1)[0].ID()+"/ruling", body{"verdict": "site_only"}).Is("closes", "[]")
	d.OK("PATCH "+airbnb.Path, body{"ignore_blocks": true}).Is("nights.site_only.0.from", day(2))
	d.WantFree(room, 2, "10")
	d.Do("POST /v1/stays/"+airbnb.Stays(2)[1].ID()+"/ruling", body{"verdict": "block"}).Want(409)

	d.Wait(24 * time.Hour)
	booking.Sell(closed(200, 541))
	airbnb.WantFeed()
	d.Get("/v1/alerts").Items(0)
}

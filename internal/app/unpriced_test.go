package app_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestABookingAppCannotBuyANightWithNoPrice(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	priced, unpriced := d.Room(property), d.Room(property, body{"price": 0})
	d.OK("PATCH /v1/rooms/"+priced+"/nights", body{"from": day(3), "to": day(4), "price": 0})
	app := d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "app"}).Str("token"))

	search := "/v1/search?guests=1&check_in=" + day(1) + "&check_out=" + day(3)
	app.Get(search).Items(1)[0].Is("room", priced)
	d.Get(search).Items(2)[1].Is("room", unpriced)
	app.WantFree(priced, 1, "1101")

	app.Do("POST /v1/rooms/"+unpriced+"/holds", dates(1, 3)).Want(http.StatusConflict).Has("detail", "has no price")
	app.Do("POST /v1/bookings", apitest.Dates(2, 4, body{"room": priced})).Want(http.StatusConflict).Is("nights.0", day(3))
	app.Do("PATCH /v1/bookings/"+app.Book(priced, 1, 3), body{"check_out": day(4)}).Want(http.StatusConflict)
	d.Book(unpriced, 1, 3)
}

func TestAPartnerIsOfferedNoNightWithoutAPrice(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	partner, room := d.Partner(property, nil), d.Room(property, body{"price": 0})
	for _, want := range []int{0, 1} {
		d.Wait(time.Minute)
		d.PushDue()
		if got := partner.Holds(room, 3); got.Available != want {
			t.Errorf("the partner holds %+v", got)
		}
		d.OK("PATCH /v1/rooms/"+room, body{"price": 900})
	}
}

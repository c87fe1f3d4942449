package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func wantPrices(t *testing.T, d *apitest.Daemon, room string, from int, want string) {
	t.Helper()
	var got []string
	for _, n := range d.Get(fmt.Sprintf("/v1/rooms/%s/nights?from=%s&to=%s", room, apitest.Day(from), apitest.Day(from+len(strings.Fields(want))))).List("items") {
		got = append(got, n.Str("price"))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("from day %d the prices are %v, want %s", from, got, want)
	}
}

func season(from, to int, change body, rooms ...string) body {
	var listed []body
	for _, room := range rooms {
		listed = append(listed, body{"room": room})
	}
	change["from"], change["to"], change["rooms"] = apitest.Day(from), apitest.Day(to), listed
	return change
}

func TestSeveralRoomsArePricedOnceAndAllOrNothing(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	dear, cheap, unpriced := d.Room(property, body{"price": 2499_00}), d.Room(property), d.Room(property, body{"price": 0})
	route := "POST /v1/properties/" + property + "/prices"
	for range 2 {
		d.With("Idempotency-Key", "summer").OK(route, season(0, 14, body{"change_percent": 10, "weekdays": []string{"sat"}}, dear, cheap, unpriced)).
			Is("items.0.nights", 2).Is("items.2.nights", 0).Is("items.2.unpriced.0.from", apitest.Day(5))
	}
	d.Do(route, season(0, 14, body{"change_amount": -1000}, dear, cheap)).Want(422).Is("errors.0.field", "change_amount")
	d.Do(route, season(0, 14, body{"change_amount": 1, "price": 5}, dear)).Want(422).Is("errors.0.field", "price")
	d.Do(route, season(0, 14, body{"price": 5}, dear, d.Room(d.Property()))).Want(422).Is("errors.0.field", "rooms")
	wantPrices(t, d, dear, 4, "249900 274900 249900")
	wantPrices(t, d, cheap, 4, "1000 1100 1000")
}

func TestLastYearsPricesOutliveTheirNights(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	setNights(d, room, 5, 6, body{"price": 5000}).Want(200)
	for range 2 {
		d.Wait(150 * 24 * time.Hour)
		d.OK("PATCH /v1/rooms/"+room, body{"price": 1500})
	}
	d.OK("POST /v1/properties/"+property+"/prices", season(360, 371, body{"copy_last_year": true, "change_percent": 10}, room)).
		Is("items.0.unpriced.0.from", apitest.Day(360)).Is("items.0.unpriced.0.to", apitest.Day(362))
	wantPrices(t, d, room, 361, "1500 1100 1100 1100 1100 1100 1100 1100 5500 1100 1500")
}

package recheck_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
)

func bookingApp(d *apitest.Daemon) apitest.Client {
	return d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "app"}).Str("token"))
}

func search(from, to int) string {
	return "/v1/search?town=Mussoorie&check_in=" + day(from) + "&check_out=" + day(to)
}

var unreadableEvent = apitest.Event(strings.Replace(string(closed(8, 9)), "DATE:2027", "DATE:x", 1))

func TestAnAppIsRefusedOnceAFeedHasNotBeenReadWholeFor30Minutes(t *testing.T) {
	for alert, spoil := range map[string]func(*apitest.Site){
		"feed_failing": func(s *apitest.Site) { s.Answer(http.StatusNotFound, "") },
		"feed_partial": func(s *apitest.Site) { s.Show(unreadableEvent) },
	} {
		t.Run(alert, func(t *testing.T) {
			d, property, room := rechecking(t)
			cottage := d.Room(property, body{"name": "Cottage", "contains": []string{room, d.Room(property, body{"name": "Loft"})}})
			app, site, holds := bookingApp(d), d.Connect(room, "booking"), "/v1/rooms/"+room+"/holds"
			booking, lapsed := app.Book(room, 1, 3), app.Create(holds, dates(5, 6)).ID()
			spoil(site)
			d.Pass(29*time.Minute, 29*time.Minute)
			valid := app.Create(holds, dates(7, 8)).Is("unchecked", `["booking"]`).ID()
			app.Get(search(20, 21)).Items(3)

			d.Wait(time.Minute)
			claims := map[string]body{
				"POST " + holds:                 dates(10, 11),
				"POST /v1/bookings":             dates(12, 13, body{"room": cottage}),
				"POST /v1/bookings?":            {"hold": lapsed},
				"PATCH /v1/bookings/" + booking: {"check_out": day(4)},
			}
			for route, claim := range claims {
				app.Do(route, claim).Want(503).Has("type", "sites-unchecked").Has("detail", "Booking.com has not been read whole")
			}
			app.Get(search(20, 21)).Items(1)[0].Is("room_name", "Loft")
			app.WantFree(room, 20, "00")
			app.Create("/v1/bookings", body{"hold": valid})
			app.OK("PATCH /v1/bookings/"+booking, body{"check_out": day(2)})

			d.WantFree(room, 20, "11")
			d.Create(holds, dates(30, 31)).Is("unchecked", `["booking"]`).Has("warnings.0", "could not be read")
			d.RunJobs()
			d.Get("/v1/alerts").Items(1)[0].Is("kind", alert).Has("message", "Sales through booking apps have stopped")

			site.Show()
			for route, claim := range claims {
				app.Do(route, claim).Is("state", map[bool]string{true: "held", false: "confirmed"}[route == "POST "+holds]).Is("unchecked", "")
			}
			d.Wait(time.Minute)
			d.RunJobs()
			d.Get("/v1/alerts").Items(0)
		})
	}
}

func TestALinkThatHasNeverAnsweredStopsAppsAtOnce(t *testing.T) {
	d, _, room := rechecking(t)
	site := apitest.NewSite(t, "airbnb")
	site.Answer(http.StatusNotFound, "")
	d.Attach(room, site)
	bookingApp(d).Do("POST /v1/bookings", dates(1, 2, body{"room": room})).Want(503)
}

func TestAFeedThatIsOnlyOverdueIsReadAndStopsNothing(t *testing.T) {
	d := apitest.Start(t)
	app, room := bookingApp(d), d.Room(d.Property())
	d.Connect(room, "airbnb").Show(reserved(1, 2, "HMAAAA1111"))
	d.Wait(time.Hour)
	app.Get(search(2, 3)).Items(1)
	app.Do("POST /v1/bookings", dates(1, 2, body{"room": room})).Want(409)
	app.Book(room, 2, 3)
}

func TestAnAppIsRefusedWhereAirbnbCannotShowItsGuests(t *testing.T) {
	d, property, room := rechecking(t)
	app, holds, elsewhere := bookingApp(d), "/v1/rooms/"+room+"/holds", d.Room(property)
	site := d.Connect(room, "airbnb")
	d.Connect(elsewhere, "booking")
	app.Do("POST "+holds, dates(364, 366)).Want(409).Has("type", "nights-unchecked").
		Has("detail", "Airbnb shows its guests only 365 days ahead").Is("nights", `["`+day(365)+`"]`)
	app.Do("POST "+holds, dates(729, 740)).Want(422)
	app.WantFree(room, 363, "1100")
	app.Get(search(400, 401)).Items(1)[0].Is("room", elsewhere)
	app.Book(elsewhere, 400, 401)
	app.Do("PATCH /v1/bookings/"+app.Book(room, 364, 365), body{"check_out": day(366)}).Want(409)
	d.Create(holds, dates(410, 411)).Is("unchecked", `["airbnb"]`).Has("warnings.0", "that far ahead")

	d.OK("PATCH "+site.Path, body{"ignore_blocks": true})
	site.Sell(apitest.Blocked(400, 402))
	app.WantFree(room, 399, "0110")
	hold := app.Create(holds, dates(400, 402)).Is("unchecked", "").ID()
	d.Wait(time.Hour)
	site.Sell()
	app.Do("POST /v1/bookings", body{"hold": hold}).Want(409).Is("refund", true)

	d.OK("PATCH /v1/properties/"+property, body{"refuse_unchecked": true})
	d.Do("POST "+holds, dates(420, 421)).Want(409)
}

func TestAnAppsSearchPagesOverTheRoomsThatAreLeft(t *testing.T) {
	d := apitest.Start(t)
	app, property := bookingApp(d), d.Property()
	for i, site := range []string{"airbnb", "airbnb", "airbnb", "booking", "airbnb", "booking"} {
		d.Connect(d.Room(property, body{"price": 100 + i}), site)
	}
	first := app.Get(search(400, 401) + "&limit=1")
	first.Items(1)[0].Is("total", 103)
	app.Get(search(400, 401)+"&limit=1&cursor="+first.Str("next")).Is("next", "").Items(1)[0].Is("total", 105)
}

func TestAHubThatCannotBeReadStopsAppsInItsRoomsOnly(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	app, property := bookingApp(d), d.Property()
	room, unmapped := d.Room(property), d.Room(property)
	hub := d.ConnectHub(fake, channextest.Property{}, property, room, 1, "airbnb")
	d.Pass(time.Minute, time.Minute)
	for range 10 {
		fake.Fail(channextest.Fault{Status: 503})
	}
	d.Wait(30 * time.Minute)
	app.Do("POST /v1/bookings", dates(1, 2, body{"room": room})).Want(503).Has("detail", "Channex has not been read")
	app.Get(search(1, 2)).Items(1)[0].Is("room", unmapped)
	app.Book(unmapped, 1, 2)
	d.Create("/v1/bookings", dates(5, 6, body{"room": room})).Is("unchecked", `["channex"]`)

	fake.ClearFaults()
	hub.Revise(hub.Booking("1", 1, 2))
	d.Wait(2 * time.Minute)
	app.Do("POST /v1/bookings", dates(1, 2, body{"room": room})).Want(409)
	app.Book(room, 400, 401)
}

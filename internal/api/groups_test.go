package api_test

import (
	"testing"
	"time"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

// twoRooms is a property with an attic and a dearer suite, which sleep two each.
type twoRooms struct {
	*apitest.Daemon

	path, attic, suite string
}

func startWithTwoRooms(t *testing.T) twoRooms {
	d := apitest.Start(t, func(s *settings.Settings) { s.RecheckAfter = 30 * time.Second })
	property := d.Property()
	return twoRooms{d, "/v1/properties/" + property, d.Room(property), d.Room(property, body{"name": "Suite", "price": 3000})}
}

func (h twoRooms) both(from, to int, extra ...body) body {
	return dates(from, to, append(extra, body{"rooms": []body{{"room": h.attic}, {"room": h.suite}}})...)
}

func (h twoRooms) app() apitest.Client {
	return h.As(h.Create("/v1/tokens", body{"role": "seller", "name": "hillstays"}).Str("token"))
}

func TestAGroupFromHoldToCancellation(t *testing.T) {
	h := startWithTwoRooms(t)
	h.OK("PATCH "+h.path, body{"cancellation": []body{{"within_days": 30, "fee_percent": 50}}})
	app := h.app()
	app.Do("POST "+h.path+"/holds", h.both(2, 4, body{"guests": 5})).Want(422).Has("detail", "Attic")
	app.Do("POST "+h.path+"/bookings", h.both(2, 4, body{"total": 1})).Want(403)
	holds := app.Create(h.path+"/holds", h.both(2, 4, body{"guests": 4})).Items(2)
	holds[0].Is("total", 2000).Is("guest.party", 2).Is("balance", 8000)
	app.Create("/v1/bookings", body{"hold": holds[1].ID(), "guest": body{"name": "Asha"}})
	app.Get("/v1/bookings?group=" + holds[0].Str("group")).Items(2)[0].Is("state", "confirmed").Is("guest.name", "Asha").Is("guest.party", 2)

	h.Create("/v1/stays/"+holds[0].ID()+"/payments", body{"amount": 5000, "method": "upi"})
	cancelled := h.OK("POST /v1/bookings/"+holds[0].ID()+"/cancel-group", body{"by": "guest", "fee": 2000}).Items(2)
	cancelled[0].Is("fee", 500)
	cancelled[1].Is("fee", 1500).Is("balance", -3000)
	h.WantFree(h.suite, 2, "11")
}

func TestEveryRoomOfAGroupIsRecheckedFirst(t *testing.T) {
	h := startWithTwoRooms(t)
	site := h.Connect(h.suite, "airbnb")
	holds := h.Create(h.path+"/holds", h.both(6, 8)).Items(2)
	site.Show(reserved(3, 4, "HMAAAA1111"))
	h.Wait(time.Minute)
	h.Do("POST "+h.path+"/bookings", h.both(2, 4)).Want(409).Has("detail", "Suite").Is("nights", `["`+day(3)+`"]`)
	h.WantFree(h.attic, 2, "11")

	site.Show(reserved(3, 4, "HMAAAA1111"), reserved(7, 8, "HMBBBB2222"))
	h.Wait(10 * time.Minute)
	h.Do("POST /v1/bookings", body{"hold": holds[0].ID()}).Want(409).Is("refund", true).Has("detail", "Suite")
	h.Cases(0)
}

func TestARoomIsAddedAndCancelledAlone(t *testing.T) {
	h := startWithTwoRooms(t)
	first := h.Create("/v1/bookings", dates(2, 4, body{"room": h.attic, "guest": body{"name": "Asha", "party": 2}})).ID()
	added := h.Create("/v1/bookings/"+first+"/rooms", body{"room": h.suite})
	added.Is("check_out", day(4)).Is("guest.name", "Asha").Is("guest.party", "").Is("balance", 8000)
	h.Cancel(first)
	h.Get("/v1/bookings/"+added.ID()).Is("state", "confirmed").Is("balance", 6000)
}

func TestASwapOfSitesGuestsOutlastsPollsAndClosesBothFeeds(t *testing.T) {
	h := startWithTwoRooms(t)
	airbnb, booking := h.Connect(h.attic, "airbnb", reserved(2, 5, "HMAAAA1111")), h.Connect(h.suite, "booking", apitest.Closed(2, 4))
	one, other := airbnb.Stays(1)[0].ID(), booking.Stays(1)[0].ID()
	swap := body{"stays": []string{one, other}}
	h.app().Do("POST /v1/stays/swap", swap).Want(403)
	h.OK("POST /v1/stays/swap", swap).Is("items.0.room", h.suite).Is("items.1.room", h.attic)
	airbnb.WantFeed(2, 4)
	booking.WantFeed(2, 5)
	h.Pass(time.Hour, 20*time.Minute)
	airbnb.Stays(1)[0].Is("room", h.suite)
	booking.Stays(1)[0].Is("room", h.attic)
	h.WantFree(h.attic, 2, "001")
	h.WantFree(h.suite, 2, "000")
	h.Cases(0)

	h.OK("POST /v1/stays/swap", swap)
	airbnb.WantFeed()
	h.WantFree(h.attic, 2, "000")
}

func TestAStayBookedInTwoRoomsIsOneStayToTheTerms(t *testing.T) {
	h := startWithTwoRooms(t)
	h.OK("PATCH "+h.path, body{"stay_discounts": []body{{"nights": 4, "percent": 10}}, "cancellation": []body{{"within_days": 2, "fee_percent": 100}}})
	for _, room := range []string{h.attic, h.suite} {
		h.OK("PATCH /v1/rooms/"+room, body{"min_stay": 3})
	}
	app := h.app()
	parts := app.Create(h.path+"/bookings", dates(2, 6, body{"rooms": []body{{"room": h.attic, "then": []body{{"room": h.suite, "from": day(4)}}}}})).Items(2)
	first, second := "/v1/bookings/"+parts[0].ID(), "/v1/bookings/"+parts[1].ID()
	parts[1].Is("follows", parts[0].ID()).Is("total", 5400).Is("balance", 7200)
	app.Get(first+"/cancellation").Is("fee", 7200)
	app.Do("PATCH "+second, body{"check_out": day(5)}).Want(409) // It would lower that fee.
	h.OK("PATCH "+second, body{"check_out": day(5)}).Is("total", 3000)
	app.Cancel(parts[0].ID())
	app.Get(second).Is("state", "cancelled")
}

func TestAGuestWhoDoesNotComeFreesTheirNextRoomToo(t *testing.T) {
	h := startWithTwoRooms(t)
	first := h.Book(h.attic, 0, 4)
	h.OK("POST /v1/stays/"+first+"/change-room", body{"room": h.suite, "from": day(2)}).Is("total", 2000).Is("balance", 4000)
	changeDay := h.Get("/v1/front-desk?days=3").At("items.0.days.2")
	changeDay.Is("arrivals", "[]").Is("departures", "[]").Is("staying.0.room", h.suite)
	h.OK("POST /v1/stays/"+first+"/no-show", nil)
	h.WantFree(h.suite, 2, "11")
}

func TestASitesGuestChangesRoomOnlyOnTheDay(t *testing.T) {
	h := startWithTwoRooms(t)
	stay := h.Connect(h.attic, "airbnb", reserved(0, 4, "HMAAAA1111")).Stays(1)[0].ID()
	change := body{"room": h.suite, "from": day(1)}
	h.Do("POST /v1/stays/"+stay+"/change-room", change).Want(422).Has("detail", "on the day")
	h.Wait(20 * time.Hour) // Nine the next morning.
	h.OK("POST /v1/stays/"+stay+"/change-room", change).Is("id", stay).Is("earlier_rooms.0.to", day(1))
}

func TestAStayChangesItsNumberOfRooms(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"units": 3})
	path := "/v1/stays/" + d.Book(room, 0, 3)
	d.Book(room, 2, 3)
	d.Do("PATCH "+path, body{"units": 3}).Want(409).Is("nights", `["`+day(2)+`"]`)
	d.OK("PATCH "+path+"?preview=true", body{"units": 2}).Is("total", 6000)
	d.WantFree(room, 0, "221")
	d.OK("PATCH "+path, body{"units": 2}).Is("total", 6000)
	d.WantFree(room, 0, "110")

	d.Wait(24 * time.Hour)
	d.Do("PATCH "+path, body{"units": 1}).Want(409).Has("detail", "slept")
	rest := d.OK("POST "+path+"/change-room", body{"room": room, "from": day(1)}).ID()
	d.OK("PATCH /v1/stays/"+rest, body{"units": 1}).Is("balance", 4000)
	d.WantFree(room, 1, "21")

	sold := d.Connect(room, "airbnb", reserved(9, 10, "HMAAAA1111")).Stays(1)[0].ID()
	d.Do("PATCH /v1/stays/"+sold, body{"units": 2}).Want(409).Has("detail", "there")
}

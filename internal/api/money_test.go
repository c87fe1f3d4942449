package api_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

var halfThenAll = body{"cancellation": []body{{"within_days": 7, "fee_percent": 50}, {"within_days": 1, "fee_percent": 100}}}

func TestPaymentsAddUpOnEveryAnswerWithAStay(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	id := d.Create("/v1/rooms/"+room+"/holds", dates(2, 4)).Is("paid", 0).Is("balance", 2000).ID()
	payments := "/v1/stays/" + id + "/payments"
	d.Create(payments, body{"amount": 800, "method": "upi", "reference": "T1", "date": day(-2), "currency": "inr"}).
		Is("date", day(-2)).Has("recorded_by", "operator")
	d.Create(payments, body{"amount": -300, "method": "cash"}).Is("date", day(0))
	d.Create("/v1/bookings", body{"hold": id}).Is("paid", 500).Is("balance", 1500)
	d.Get("/v1/stays/"+id+"/exposure").Is("stay.balance", 1500)
	d.OK("PATCH /v1/stays/"+id+"?preview=true", body{"check_out": day(5)}).Is("balance", 2500)
	first := d.Get(payments + "?limit=1")
	first.Items(1)[0].Is("reference", "T1")
	d.Get(payments + "?cursor=" + first.Str("next")).Items(1)[0].Is("amount", -300)

	d.Create("/v1/rooms/"+room+"/blocks", dates(10, 11)).Is("paid", "").Is("balance", "")
	d.Connect(room, "airbnb", reserved(3, 5, "HMAAAA1111"))
	stays := d.Get("/v1/bookings").Items(2)
	stays[0].Is("balance", 1500)
	sold := "PATCH /v1/stays/" + stays[1].Is("paid", "").Is("balance", "").ID()
	d.OK(sold, body{"payout": 1700, "commission": 300}).Is("paid", 2000).Is("balance", 0)
	d.OK(sold, body{"note": "x"}).Is("payout", 1700)
	d.Get("/v1/rescues/"+d.Cases(1)[0].ID()).Is("parties.0.paid", 500).Is("parties.0.stay.balance", 1500).Is("parties.1.paid", 2000)
	d.OK(sold, body{"payout": nil}).Is("payout", "").Is("commission", 300).Is("balance", "")
}

func TestBadMoneyNamesTheFieldAndChangesNothing(t *testing.T) {
	d := apitest.Start(t)
	property := "/v1/properties/" + d.Property()
	room := d.Create(property+"/rooms", body{"name": "x", "price": 1000, "sleeps": 2}).ID()
	d.OK("PATCH "+property, halfThenAll)
	stay := "/v1/stays/" + d.Book(room, 3, 5)
	sold := "/v1/stays/" + d.Connect(room, "airbnb", reserved(8, 9, "HMAAAA1111")).Stays(1)[0].ID()
	d.Create(stay+"/payments", body{"amount": 500, "method": "upi"})
	before := d.Get(property).Str("version")
	for _, c := range []struct {
		route string
		body  body
		field string
	}{
		{"POST " + stay + "/payments", body{"amount": 0, "method": "upi"}, "amount"},
		{"POST " + stay + "/payments", body{"amount": -501, "method": "upi"}, "amount"},
		{"POST " + stay + "/payments", body{"amount": 1 << 60, "method": "upi"}, "amount"},
		{"POST " + stay + "/payments", body{"amount": 1, "method": "gold"}, "method"},
		{"POST " + stay + "/payments", body{"amount": 1, "method": "upi", "currency": "USD"}, "currency"},
		{"POST " + stay + "/payments", body{"amount": 1, "method": "upi", "date": day(1)}, "date"},
		{"POST " + stay + "/cancel", body{"by": "guest", "fee": 1001}, "fee"},
		{"POST " + stay + "/cancel", body{"fee": 1}, "fee"},
		{"POST " + stay + "/cancel", body{"reason": "a\x00"}, "reason"},
		{"PATCH " + stay, body{"payout": 1}, "payout"},
		{"PATCH " + stay, body{"fee": 1}, "fee"},
		{"PATCH " + sold, body{"commission": -1}, "commission"},
		{"PATCH " + sold, body{"payout": "much"}, "payout"},
		{"PATCH " + property, body{"cancellation": []body{{"within_days": 7, "fee_percent": 50}, {"within_days": 1, "fee_percent": 20}}}, "cancellation[1].fee_percent"},
	} {
		d.Do(c.route, c.body).Want(422).Is("errors.0.field", c.field)
	}
	d.Get(property).Is("version", before)
}

func TestMoneyOnASitesStayFixesTheCurrency(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	sold := d.Connect(room, "airbnb", reserved(8, 9, "HMAAAA1111")).Stays(1)[0]
	rename := "PATCH /v1/properties/" + sold.Str("property")
	d.OK("PATCH /v1/stays/"+sold.ID(), body{"payout": 900})
	d.Do(rename, body{"currency": "USD"}).Want(422)
	d.OK("PATCH /v1/stays/"+sold.ID(), body{"payout": nil})
	d.OK(rename, body{"currency": "USD"})
	d.Create("/v1/stays/"+sold.ID()+"/payments", body{"amount": 500, "method": "cash"})
	d.Do(rename, body{"currency": "INR"}).Want(422)
}

func TestCancellingGoesByTheTermsThatTheHoldCopied(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property, body{"units": 4})
	d.OK("PATCH /v1/properties/"+property, halfThenAll)
	d.OK("PATCH /v1/properties/"+property, body{"town": "Landour"}).Is("cancellation.1.fee_percent", 100)
	hold := d.Create("/v1/rooms/"+room+"/holds", dates(8, 10)).ID()
	byHost, lowered := d.Book(room, 8, 10), d.Book(room, 8, 10)
	d.OK("PATCH /v1/properties/"+property, body{"cancellation": []body{}}).Is("cancellation", "")
	booking := "/v1/bookings/" + d.Create("/v1/bookings", body{"hold": hold}).Is("cancellation.0.within_days", 7).ID()
	d.Create("/v1/stays/"+hold+"/payments", body{"amount": 1500, "method": "upi"})
	d.Get(booking+"/cancellation").Is("fee", 0).Is("refund", 1500)

	d.Wait(11*time.Hour + time.Minute) // Past midnight in India.
	d.Get(booking+"/cancellation").Is("fee", 1000).Is("refund", 500)
	d.OK("POST "+booking+"/cancel", body{"by": "guest", "reason": "Ill"}).Is("state", "cancelled").Is("fee", 1000).Is("refund", 500).Is("balance", -500)
	d.OK("POST "+booking+"/cancel", nil).Is("fee", 1000).Is("cancelled_by", "guest").Is("reason", "Ill")
	d.OK("POST /v1/bookings/"+byHost+"/cancel", nil).Is("cancelled_by", "host").Is("fee", 0).Is("refund", 0)
	d.OK("POST /v1/bookings/"+lowered+"/cancel", body{"by": "guest", "fee": 200}).Is("fee", 200).Is("refund", 0).Is("balance", 200)
}

func TestAnAppCancelsForItsGuestAndAloneIsToldTheMoney(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	d.OK("PATCH /v1/properties/"+property, halfThenAll)
	app := d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "hillstays"}).Str("token"))
	receiver, partner := apitest.NewReceiver(t), d.Partner(property, nil)
	receiver.Trust(app.Create("/v1/subscriptions", body{"callback_url": receiver.URL}).Str("secret"))
	d.PushDue()

	stay := "/v1/stays/" + app.Book(room, 3, 5)
	app.Create(stay+"/payments", body{"amount": 2000, "method": "site"})
	app.Do("POST "+stay+"/cancel", body{"by": "host"}).Want(403)
	app.Do("POST "+stay+"/cancel", body{"fee": 0}).Want(403)
	app.OK("POST "+stay+"/cancel", body{"reason": "Snow"}).Is("fee", 1000).Is("refund", 1000)
	app.Do("PATCH "+stay, body{"fee": 0}).Want(403)
	app.Create(stay+"/payments", body{"amount": -1000, "method": "site"})
	app.Get(stay).Is("refund", 0).Is("balance", 0)

	d.Pass(30*time.Second, 15*time.Second)
	receiver.Take("booking.cancelled")[0].Is("data.by", "guest").Is("data.reason", "Snow").Is("data.fee", 1000).Is("data.refund", 1000)
	partner.Take("booking.cancelled")[0].Is("data.by", "guest").Is("data.reason", "Snow").Is("data.fee", "").Is("data.refund", "")
}

func TestAnAppCannotShedTheFeeByChangingTheBookingFirst(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room, app := d.Room(property), shopApp(d)
	d.OK("PATCH /v1/properties/"+property, halfThenAll)
	near, far := "/v1/bookings/"+app.Book(room, 3, 7), "/v1/bookings/"+app.Book(room, 20, 24)
	app.Do("PATCH "+near, dates(40, 44)).Want(409)
	app.Do("PATCH "+near, dates(3, 4)).Want(409)
	app.Get(near+"/cancellation").Is("fee", 2000)

	app.OK("PATCH "+near, dates(4, 9))
	app.OK("PATCH "+far, dates(30, 31))
	d.OK("PATCH "+near, dates(40, 44))
}

func TestAnAppRefundsJustWhatItsOwnStayWasPaid(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	app, receiver := shopApp(d), apitest.NewReceiver(t)
	receiver.Trust(app.Create("/v1/subscriptions", body{"callback_url": receiver.URL}).Str("secret"))
	d.PushDue()
	id := app.Book(room, 3, 5)
	stay, entry := "/v1/stays/"+id, d.Connect(room, "booking", apitest.Closed(3, 5)).Stays(1)[0].ID()
	d.OK("POST /v1/stays/merge", body{"stays": []string{id, entry}})
	app.Create(stay+"/payments", body{"amount": 1500, "method": "site"})
	d.Create("/v1/stays/"+entry+"/payments", body{"amount": 400, "method": "cash"})
	app.Do("POST "+stay+"/payments", body{"amount": -1501, "method": "site"}).Want(422)

	app.OK("POST "+stay+"/cancel", nil).Is("refund", 1500)
	d.Get(stay).Is("refund", 1900)
	d.Pass(30*time.Second, 15*time.Second)
	receiver.Take("booking.cancelled")[0].Is("data.refund", 1500)
}

func TestAnAppGainsNothingInOneRoomByChangingItsPartyInAnother(t *testing.T) {
	h := startWithTwoRooms(t)
	h.OK("PATCH "+h.path, halfThenAll)
	h.OK("PATCH /v1/rooms/"+h.suite, body{"included_guests": 1, "extra_guest_price": 500})
	app, rooms := h.app(), []body{{"room": h.attic, "then": []body{{"room": h.suite, "from": day(4)}}}}
	parts := app.Create(h.path+"/bookings", dates(3, 5, body{"rooms": rooms, "guests": 2})).Items(2)
	first, one, two := "PATCH /v1/bookings/"+parts[0].ID(), body{"guest": body{"party": 1}}, body{"guest": body{"party": 2}}
	app.Do(first, one).Want(409).Has("detail", "fee")

	h.OK(first, one)
	h.OK("PATCH /v1/bookings/"+parts[1].ID(), body{"total": 2000})
	app.Do(first, two).Want(409).Is("errors.0.field", "guest.party")
	app.OK(first, body{"guest": body{"name": "Asha"}})
}

func TestATotalForARoomThatWasNeverSleptInIsNoAccommodation(t *testing.T) {
	h := startWithTwoRooms(t)
	first := "/v1/stays/" + h.Book(h.attic, 0, 4)
	rest := "/v1/stays/" + h.OK("POST "+first+"/change-room", body{"room": h.suite, "from": day(2)}).ID()
	h.OK("POST "+first+"/early-departure", body{"date": day(2)})
	h.OK("PATCH "+rest, body{"total": 600})
	h.Get(first+"/bill").Is("lines.1.kind", "cancellation_fee").Is("lines.1.check_out", day(4)).Is("lines.1.amount", 600).Is("warnings", "")
}

package report_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

var day, dates = apitest.Day, apitest.Dates

// house is a property on 1 March, with a room at 1000 a night.
type house struct {
	*apitest.Daemon

	id, room string
}

func newHouse(t *testing.T) house {
	h := house{Daemon: apitest.Start(t)}
	h.id = h.Property()
	h.room = h.Room(h.id)
	return h
}

func (h house) report(from, to int) apitest.Value {
	return h.Get("/v1/properties/" + h.id + "/report?from=" + day(from) + "&to=" + day(to)).Value
}

func (h house) march() apitest.Value { return h.report(0, 31) }

func TestAStayIsDividedAtTheMonthsEndByWhatEachNightCost(t *testing.T) {
	h := newHouse(t)
	h.OK("PATCH /v1/properties/"+h.id, body{"taxes": []body{{"name": "GST", "percent": 5, "up_to": 2000}, {"name": "GST", "percent": 18, "above": 2000}}})
	h.OK("PATCH /v1/rooms/"+h.room+"/nights", body{"from": day(31), "to": day(32), "price": 3000})
	stay := h.Book(h.room, 29, 32)
	h.Create("/v1/stays/"+stay+"/payments", body{"amount": 640, "method": "upi"})
	h.Create("/v1/rooms/"+h.room+"/holds", dates(1, 3))
	h.Create("/v1/rooms/"+h.room+"/blocks", dates(5, 9))
	h.Cancel(h.Book(h.room, 10, 12))

	h.march().Is("nights_sold", 2).Is("revenue", 2000).Is("taxes", 100).Is("average_price", 1000).Is("occupancy", 6.5).Is("owed", 5000).
		Is("by_room.0.revenue", 2000).Is("by_site.0.site", "direct").Is("by_night.30.occupied", 1).Is("debts.0.stay", stay)
	h.report(31, 61).Is("nights_sold", 1).Is("revenue", 3000).Is("taxes", 540)

	h.Wait(200 * 24 * time.Hour)
	h.Book(h.room, 201, 202) // The old nights' rows go.
	h.march().Is("nights_sold", 2).Is("revenue", 2000).Is("capacity", 31)
}

func TestACottageFillsItsRoomsAndIdenticalRoomsEachCount(t *testing.T) {
	h := newHouse(t)
	dorm := h.Room(h.id, body{"name": "Dorm", "units": 3})
	cottage := h.Room(h.id, body{"name": "Cottage", "price": 5000, "contains": []string{h.room, dorm}})
	h.Book(cottage, 0, 2)
	h.Create("/v1/bookings", dates(2, 3, body{"room": dorm, "units": 2}))
	h.report(0, 5).Is("nights_sold", 4).Is("revenue", 12000).Is("occupied", 10).Is("capacity", 20).Is("by_site.0.occupancy", 50).
		Is("by_room.0.nights_sold", 0).Is("by_room.0.occupied", 2).Is("by_room.1.occupied", 8).Is("by_room.2.revenue", 10000).Is("by_room.2.capacity", 5)
}

func TestWhatSitesDoNotTellIsListedAndNeverGuessed(t *testing.T) {
	h := newHouse(t)
	airbnb := h.Connect(h.room, "airbnb", apitest.Reserved(2, 4, "HMAAAAAAAA"), apitest.Blocked(20, 22)).Stays(2)[0].ID()
	entries := h.Connect(h.room, "booking", apitest.Closed(2, 4), apitest.Closed(6, 9)).Stays(2)
	h.OK("POST /v1/stays/merge", body{"stays": []string{airbnb, entries[0].ID()}})
	h.Book(h.room, 10, 11)
	h.march().Is("nights_sold", 3).Is("revenue", 1000).Is("average_price", 1000).Is("unpriced_stays", `["`+airbnb+`"]`).
		Is("unsure_nights", 3).Is("unsure_stays", `["`+entries[1].ID()+`"]`)

	h.Wait(20 * 24 * time.Hour) // They can be filled in afterwards.
	h.OK("PATCH /v1/stays/"+airbnb, body{"payout": 1700, "commission": 300})
	h.OK("PATCH /v1/stays/"+entries[1].ID(), body{"total": 6000})
	h.march().Is("nights_sold", 6).Is("revenue", 9000).Is("commission", 300).Is("unrecorded_stays.0", entries[1].ID()).Is("unpriced_stays", "[]").Is("unsure_nights", 0).
		Is("by_site.0.site", "booking").Is("by_site.1.revenue", 2000)
}

func TestAMovedGuestCountsInEachRoomEvenOnceOneIsDeleted(t *testing.T) {
	h := newHouse(t)
	loft := h.Room(h.id, body{"name": "Loft"})
	h.OK("DELETE /v1/rooms/"+h.Room(h.id, body{"name": "A slip"}), nil)
	h.Book(h.room, 0, 1)
	stay := h.Book(h.room, 1, 5)
	h.Wait(48 * time.Hour)
	h.OK("PATCH /v1/stays/"+stay, body{"room": loft})
	h.Wait(8 * 24 * time.Hour)
	h.OK("DELETE /v1/rooms/"+h.room, nil)
	h.Room(h.id, body{"name": "Annexe"})
	h.march().Is("by_room.0.deleted", true).Is("by_room.0.revenue", 2000).Is("by_room.0.capacity", 10).
		Is("by_room.1.revenue", 3000).Is("by_room.2.name", "Annexe").Is("by_room.2.capacity", 21).Is("capacity", 62)
}

func TestARescuedGuestCountsOnceWhereTheySleep(t *testing.T) {
	h := newHouse(t)
	suite := h.Room(h.id, body{"name": "Suite", "price": 9000})
	other := house{Daemon: h.Daemon, id: h.Create("/v1/properties", body{"name": "Oak", "timezone": "Asia/Kolkata", "currency": "INR", "takes_rescues": true}).ID()}
	other.room = h.Room(other.id, body{"price": 1500})
	near, far := h.Book(h.room, 2, 4), h.Book(h.room, 10, 12)
	h.Connect(h.room, "airbnb").Sell(apitest.Reserved(2, 4, "HMAAAAAAAA"), apitest.Reserved(10, 12, "HMBBBBBBBB"))
	h.march().Is("nights_sold", 8).Is("occupied", 4)
	cases := h.Cases(2)
	for i, offer := range []body{{"room": suite, "stay": near}, {"room": other.room, "stay": far}} {
		h.OK("POST /v1/offers/"+h.Create("/v1/rescues/"+cases[i].ID()+"/offers", offer).ID()+"/accept", nil)
	}
	h.march().Is("nights_sold", 6).Is("occupied", 6).Is("revenue", 2000).Is("by_room.1.revenue", 2000)
	other.march().Is("nights_sold", 2).Is("revenue", 3000).Is("owed", 0)
}

func TestACancellationFeeIsShownApartInTheMonthOfArrival(t *testing.T) {
	h := newHouse(t)
	h.OK("PATCH /v1/properties/"+h.id, body{"taxes": []body{{"name": "GST", "percent": 5}}, "cancellation": []body{{"within_days": 60, "fee_percent": 50}}})
	h.OK("POST /v1/bookings/"+h.Book(h.room, 30, 34)+"/cancel", body{"by": "guest"})
	h.march().Is("nights_sold", 0).Is("revenue", 0).Is("cancellation_fees", 2000).Is("taxes", 100).Is("owed", 2100)
	h.report(31, 61).Is("cancellation_fees", 0).Is("owed", 0)
}

func TestNightsLeftEmptyAreNotSold(t *testing.T) {
	h := newHouse(t)
	h.OK("PATCH /v1/properties/"+h.id, body{"cancellation": []body{{"within_days": 0, "fee_percent": 50}}})
	h.OK("POST /v1/stays/"+h.Book(h.room, 0, 3)+"/no-show", nil)
	h.OK("POST /v1/stays/"+h.Connect(h.room, "airbnb", apitest.Reserved(0, 2, "HMAAAAAAAA")).Stays(1)[0].ID()+"/no-show", nil)
	h.march().Is("nights_sold", 0).Is("cancellation_fees", 1500).Is("unpriced_stays", "[]")

	loft := h.Room(h.id, body{"preparation_nights": 1})
	early := "/v1/stays/" + h.Book(loft, 0, 4)
	h.OK("POST "+early+"/early-departure", body{"date": day(1)})
	h.march().Is("nights_sold", 1).Is("occupied", 1).Is("revenue", 1000).Is("cancellation_fees", 4500)
	h.OK("PATCH "+early, body{"total": 1200})
	h.march().Is("revenue", 1200).Is("cancellation_fees", 1500)
}

func TestAGroupsDebtCountsOnce(t *testing.T) {
	h := newHouse(t)
	rooms := []body{{"room": h.room}, {"room": h.Room(h.id, body{"price": 3000})}}
	stay := h.Create("/v1/properties/"+h.id+"/bookings", dates(1, 3, body{"rooms": rooms})).Items(2)[1].ID()
	h.Create("/v1/stays/"+stay+"/payments", body{"amount": 4000, "method": "upi"})
	h.march().Is("revenue", 8000).Is("owed", 4000).Is("by_room.0.owed", 1000).Is("by_room.1.owed", 3000).Is("debts.0.owed", 4000)
}

func TestAReportIsBoundedAndNotForSellers(t *testing.T) {
	h := newHouse(t)
	path := "GET /v1/properties/" + h.id + "/report?from=" + day(0) + "&to="
	h.Do(path+day(731), nil).Want(http.StatusOK)
	h.Do(path+day(732), nil).Want(http.StatusUnprocessableEntity).Has("detail", "to: must be at most 731")
	h.Do(path+day(0), nil).Want(http.StatusUnprocessableEntity).Has("detail", "to:")
	h.As(h.Create("/v1/tokens", body{"role": "seller", "name": "hills"}).Str("token")).Do(path+day(1), nil).Want(http.StatusForbidden)
}

func TestAPastStayIsForTheBooksAlone(t *testing.T) {
	h := newHouse(t)
	hook := apitest.NewReceiver(t)
	hook.Trust(h.Create("/v1/subscriptions", body{"app": "hills", "callback_url": hook.URL}).Str("secret"))
	site := h.Connect(h.room, "booking", apitest.Closed(0, 2))
	h.Wait(5 * 24 * time.Hour)
	h.RunJobs() // The horizon moves, and the app is told of that.
	h.Pass(4*time.Second, 2*time.Second)
	hook.Take()

	path := "/v1/rooms/" + h.room + "/past-stays"
	h.Create(path, dates(-200, -198, body{"site": "airbnb", "total": 2500, "code": "HMAAAAAAAA"})).Is("source", "airbnb").Is("total", 2500)
	closedByHand := h.Create(path, dates(0, 2)).Is("total", "").ID()
	h.Create(path, dates(2, 5, body{"total": 3000, "method": "cash"})).Is("balance", 0)
	h.report(-200, 31).Is("nights_sold", 7).Is("revenue", 5500).Is("unpriced_stays", `["`+closedByHand+`"]`).Is("unsure_nights", 0)

	h.Cases(0)
	site.WantFeed()
	h.Pass(4*time.Second, 2*time.Second)
	if got := hook.Take(); len(got) > 0 {
		t.Errorf("an app was told %v", got)
	}
}

func TestAPastStayNeedsABedThatWasFree(t *testing.T) {
	h := newHouse(t)
	dorm := h.Room(h.id, body{"name": "Dorm", "units": 2})
	cottage := h.Room(h.id, body{"name": "Cottage", "contains": []string{h.room, dorm}})
	enter := func(room string, b body) apitest.Reply { return h.Do("POST /v1/rooms/"+room+"/past-stays", b) }
	first := enter(dorm, dates(-100, -98)).Want(http.StatusCreated).ID()
	enter(cottage, dates(-99, -97)).Want(http.StatusConflict).Is("stays", `["`+first+`"]`).Is("nights", `["`+day(-99)+`"]`)
	enter(dorm, dates(-99, -97, body{"units": 2})).Want(http.StatusConflict)
	enter(dorm, dates(-99, -97)).Want(http.StatusCreated)
	enter(cottage, dates(-97, -96)).Want(http.StatusCreated)
	enter(h.room, dates(-97, -96)).Want(http.StatusConflict)
	enter(h.room, dates(-3, -2, body{"method": "cash"})).Has("detail", "total:")
	for field, b := range map[string]body{
		"check_out": dates(-1, 1), "check_in": dates(-800, -799), "units": dates(-3, -2, body{"units": 3}),
		"total": dates(-3, -2, body{"total": -1}), "site": dates(-3, -2, body{"site": "=Air bnb"}),
	} {
		enter(dorm, b).Want(http.StatusUnprocessableEntity).Has("detail", field+":")
	}

	h.Wait(11*time.Hour + 30*time.Minute) // Half past midnight, when the last night is still on sale.
	h.Create("/v1/rooms/"+h.room+"/holds", dates(0, 1))
	enter(h.room, dates(-2, 1)).Want(http.StatusConflict)
	enter(dorm, dates(-2, 1)).Want(http.StatusCreated)
	h.WantFree(dorm, 0, "12")
}

func TestATotalAgreedBeforeAnEarlyDepartureIsDividedAsItsBillIs(t *testing.T) {
	h := newHouse(t)
	stay := "/v1/stays/" + h.Create("/v1/bookings", dates(0, 4, body{"room": h.room, "total": 3600})).ID()
	h.OK("POST "+stay+"/early-departure", body{"date": day(1)})
	h.Get(stay+"/bill").Is("lines.0.amount", 900).Is("lines.1.amount", 2700)
	h.march().Is("revenue", 900).Is("cancellation_fees", 2700)
}

func TestGuestsWhoLeftBeforeTheFirstPaymentOweNothing(t *testing.T) {
	h := newHouse(t)
	h.Book(h.room, 0, 1)
	h.OK("POST /v1/stays/"+h.Book(h.Room(h.id), 0, 5)+"/early-departure", body{"date": day(1)})
	h.Wait(37 * time.Hour) // It is 02:00 on day 2, and still day 1 in UTC.
	h.Create("/v1/stays/"+h.Book(h.room, 9, 10)+"/payments", body{"amount": 400, "method": "upi"})
	h.march().Is("owed", 600)
}

func TestAnAppsPaymentsDoNotMakeTheHostsOwnGuestsOwe(t *testing.T) {
	h := newHouse(t)
	h.Book(h.room, 0, 1)
	app := h.As(h.Create("/v1/tokens", body{"role": "seller", "name": "Shop"}).Str("token"))
	app.Create("/v1/stays/"+app.Book(h.room, 9, 10)+"/payments", body{"amount": 400, "method": "card"})
	h.march().Is("owed", 600)
}

func TestAPastStayEnteredAsUnpaidIsOwedOnceTheHouseRecordsPayments(t *testing.T) {
	h := newHouse(t)
	h.Wait(5 * 24 * time.Hour)
	h.Create("/v1/rooms/"+h.room+"/past-stays", dates(0, 1, body{"total": 900, "method": "cash"}))
	h.Create("/v1/rooms/"+h.room+"/past-stays", dates(1, 2, body{"total": 700}))
	h.march().Is("owed", 700)
}

package web_test

import (
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestAnAppsSaleShowsUnderItsNameAndAsPrepaid(t *testing.T) {
	h := newHome(t)
	app := h.As(h.Create("/v1/tokens", body{"role": "seller", "name": "<Hill> Stays"}).Str("token"))
	id := app.Create("/v1/bookings", apitest.Dates(0, 2, body{"room": h.room})).ID()
	const prepaid = "Prepaid on <Hill> Stays"
	property, stay := "/properties/"+h.property, "/stays/"+id
	for _, page := range []string{"/today", stay, stay + "/bill"} {
		h.host.Open(page).Want(prepaid).WantNot("Direct", "to pay")
	}
	h.host.Open(property + "/calendar").Want("<Hill> Stays guest · Prepaid")
	h.host.Open(property+"/month").Want("<Hill> Stays", "Prepaid").WantNot("Direct", "no payment recorded")
	h.host.Open(stay + "/confirmation").Want("Balance: ₹0")
	staff := webtest.SignIn(t, h.Daemon, account.Staff, h.property)
	staff.Open("/today").Want(prepaid)
	staff.Open("/front-desk/" + id).Want(prepaid).WantNot("₹")

	h.host.Open(stay).Press("Keep this amount", "paid_to_app", "2,000").Want("₹6,400 to pay", "Paid to <Hill> Stays₹2,000").WantNot("Prepaid")
	h.host.Open("/today").Want("<Hill> Stays", "₹6,400 to pay")
	staff.Open("/today").Want("Booked on <Hill> Stays")
}

func TestAnAppWithNoNameIsNotShownByItsToken(t *testing.T) {
	h := newHome(t)
	id := h.As(h.Create("/v1/tokens", body{"role": "seller"}).Str("token")).Book(h.room, 0, 1)
	h.host.Open("/stays/" + id).Want("Prepaid on A booking app")
}

func TestAHostTrustsAPartnerAndKeepsAPropertyFromApps(t *testing.T) {
	h := newHome(t)
	p := h.Partner(h.property, nil)
	h.host.Open(p.Path[len("/v1"):]).Press("Save", "share_guests", "true").Press("Save")
	h.Get(p.Path).Is("push.rules.share_guests", true)
	h.host.Open("/properties/"+h.property).Press("Save", "kept_from_apps", "true").Press("Save")
	h.Get("/v1/properties/"+h.property).Is("kept_from_apps", true)
}

func TestACaseNamesTheAppThatSoldItsGuest(t *testing.T) {
	h := newHome(t)
	sold := h.As(h.Create("/v1/tokens", body{"role": "seller", "name": "Hill Stays"}).Str("token")).Book(h.room, 2, 4)
	h.Connect(h.room, "airbnb").Sell(apitest.Reserved(2, 4, "HMAAAA1111"))
	h.host.Open("/rescues").Want("Hill Stays")
	path := "/rescues/" + h.Cases(1)[0].ID()
	h.host.Open(path).Want("Hill Stays guest", "Booked on Hill Stays").WantNot("Direct", "Booked directly", "For a direct booking")
	h.OK("POST /v1"+path+"/close", body{"outcome": "refunded", "stay": sold})
	h.host.Open(path).WantNot("Direct")
	h.Get("/v1"+path+"/timeline").Is("events.0.site", "app:Hill Stays").Is("events.0.actor", "direct")
}

func TestAnAppsGuestWhoIsMovedWithinTheHouseIsStillPrepaid(t *testing.T) {
	h := newHome(t)
	sold := h.As(h.Create("/v1/tokens", body{"role": "seller", "name": "Hill Stays"}).Str("token")).Book(h.room, 0, 2)
	path := "/v1/rescues/" + h.Create("/v1/rescues", body{"stay": sold, "reason": "A burst pipe"}).ID()
	offer := h.Create(path+"/offers", body{"room": h.Room(h.property, body{"name": "Loft"})}).ID()
	bed := h.OK("POST /v1/offers/"+offer+"/accept", nil).Str("booking")
	h.host.Open("/stays/"+bed).Want("Prepaid on Hill Stays", "Moved from another booking").WantNot("Direct")
	staff := webtest.SignIn(t, h.Daemon, account.Staff, h.property)
	staff.Open("/today").Want("Collect nothing")
	staff.Open("/front-desk/" + bed).Want("Collect nothing")
	h.Get("/v1/front-desk").Is("items.0.days.0.arrivals.0.rescued", true).Is("items.0.days.0.arrivals.0.prepaid", true)

	h.OK("PATCH /v1/stays/"+sold, body{"paid_to_app": 0})
	staff.Open("/front-desk/" + bed).Want("Ask the host").WantNot("Collect nothing")
}

func TestAHostIsToldThatTheAppSendsTheRefund(t *testing.T) {
	h := newHome(t)
	app := h.As(h.Create("/v1/tokens", body{"role": "seller", "name": "Hill Stays"}).Str("token"))
	path := "/v1/rescues/" + h.Create("/v1/rescues", body{"stay": app.Book(h.room, 2, 4), "reason": "A burst pipe"}).ID()
	h.OK("POST "+path+"/close", body{"outcome": "refunded", "amount": 840000})
	h.host.Open("/settlements").Want("You → The guest, through Hill Stays", "Hill Stays sends the guest ₹8,400 of this")
	h.host.Open(path[len("/v1"):]).Want("Hill Stays sends the guest ₹8,400 of this")
	h.Get("/v1/settlements/debts").Items(1)[0].Is("amount", 840000).Is("app", "Hill Stays").Is("app_refund", 840000)

	cancelled := app.Book(h.room, 10, 11)
	h.OK("POST /v1/stays/"+cancelled+"/cancel", nil)
	h.host.Open("/stays/" + cancelled).Want("Hill Stays refunds the guest ₹4,200")
}

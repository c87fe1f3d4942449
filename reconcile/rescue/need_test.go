package rescue_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

// threeWay has a direct guest, an Airbnb guest and a second Airbnb link that has yet to sell, all on days 4 to 7.
type threeWay struct {
	*scene
	second *apitest.Site
}

func newThreeWay(t *testing.T) threeWay {
	d := apitest.Start(t)
	s := &scene{Daemon: d, support: agent(d, "night shift")}
	s.host, s.property = house(d, 0, false)
	s.room = s.host.Room(s.property)
	s.direct, s.airbnb = s.host.Book(s.room, 4, 7), s.host.Connect(s.room, "airbnb")
	s.airbnb.Sell(apitest.Reserved(4, 7, "HMAAAA1111"))
	s.path = "/v1/rescues/" + s.Cases(1)[0].ID()
	return threeWay{s, s.host.Connect(s.room, "airbnb")}
}

func TestAGuestWhoMayHaveArrivedKeepsTheNewBedAndTheHostIsTold(t *testing.T) {
	for _, wait := range []time.Duration{4 * 24 * time.Hour, (4*24 + 13) * time.Hour, (4*24 + 21) * time.Hour} {
		t.Run(wait.String(), func(t *testing.T) {
			r := newRehoused(t)
			r.Wait(wait)
			r.app.Cancel(r.booking)
			r.receiver.Get("/v1/stays/"+r.bed).Is("state", "confirmed").Is("guest.name", "Meera")
			r.host.Get("/v1/alerts").Has("items", "rescue_changed")
			r.receiver.Cancel(r.bed)
		})
	}
}

func TestAWalkedBookingThatChangesItsDatesIsFollowed(t *testing.T) {
	r := newRehoused(t)
	r.app.OK("PATCH /v1/bookings/"+r.booking, apitest.Dates(4, 6))
	r.host.Get("/v1/alerts").Has("items", "rescue_changed")
	r.WantFree(r.near, 4, "000")

	r.app.OK("PATCH /v1/bookings/"+r.booking, apitest.Dates(20, 23))
	r.WantFree(r.near, 4, "111")
	r.Get(r.path).Is("outcome", "cancelled").Is("ledger.1.amount", -1500)
	r.app.Do("PATCH /v1/bookings/"+r.booking, apitest.Dates(4, 7)).Want(409)
}

func TestTheHostIsToldWhenASiteCancelsAWalkedGuest(t *testing.T) {
	s := newScene(t)
	_, near := s.neighbour(3)
	s.accept(s.offer(near).Want(201)).Want(200)
	for range 3 {
		s.airbnb.Sell(apitest.Reserved(40, 50, "HMBBBB2222"))
		s.Wait(15 * time.Minute)
	}
	s.RunJobs()
	s.host.Get("/v1/alerts").Has("items", "rescue_changed")
}

func TestCancellingTheCopyOfASitesGuestLeavesTheirNewBed(t *testing.T) {
	s := newThreeWay(t)
	s.host.OK("POST "+s.path+"/answer", body{"answer": "same_guest"})
	s.second.Sell(apitest.Reserved(4, 7, "HMBBBB2222"))
	s.path = "/v1/rescues/" + s.Cases(1)[0].ID()
	receiver, near := s.neighbour(3)
	bed := s.accept(s.offer(near, body{"stay": s.direct}).Want(201)).Want(200).Str("booking")
	s.host.Cancel(s.direct)
	s.RunJobs()
	s.Get("/v1/stays/"+bed).Is("state", "confirmed")
	receiver.Do("POST /v1/bookings/"+bed+"/cancel", nil).Want(409)
}

func TestTwoWalksOfOneCostAreEachTakenBack(t *testing.T) {
	s := newThreeWay(t)
	s.second.Sell(apitest.Reserved(4, 7, "HMBBBB2222"))
	_, near := s.neighbour(3, body{"price": 1500})
	_, next := s.neighbour(4, body{"price": 1500})
	s.accept(s.offer(near, body{"stay": s.direct}).Want(201)).Want(200)
	s.accept(s.offer(next, body{"stay": s.second.Stays(1)[0].ID()}).Want(201)).Want(200)
	s.host.Cancel(s.direct)
	s.Get(s.path).Is("outcome", "rehoused")
	s.support.OK("POST "+s.path+"/undo", nil)
	if total := ledgerTotal(t, s.Get(s.path).Value); total != 0 {
		t.Errorf("nobody is moved, and the ledger comes to %d", total)
	}
}

func TestAGuestWhoHasLostBothBedsCanBeOfferedAnother(t *testing.T) {
	s := newScene(t)
	_, near := s.neighbour(3)
	bed := s.accept(s.offer(near, body{"stay": s.direct}).Want(201)).Want(200).Str("booking")
	s.host.OK("DELETE "+s.airbnb.Path+"?stays=cancel", nil)
	s.host.OK("DELETE /v1/rooms/"+s.room, nil)
	s.support.Cancel(bed)
	s.Get(s.path + "/options?stay=" + s.direct).Items(1)
	s.accept(s.offer(near, body{"stay": s.direct}).Want(201)).Want(200)
	s.Get(s.path).Is("state", "closed")
}

func TestAHostHasNoOtherWayToEndSupportsRescue(t *testing.T) {
	s := newScene(t)
	annexe := s.host.Create("/v1/properties", body{
		"name": "Annexe", "timezone": "Asia/Kolkata", "currency": "INR", "latitude": 30.46, "longitude": 78.07, "takes_rescues": true,
	}).ID()
	offer := s.offer(s.host.Room(annexe, body{"price": 1500})).Want(201)
	s.host.Get("/v1/offers/"+offer.ID()).Is("guest_url", "")
	s.host.Do("POST /v1/bookings/"+s.accept(offer).Want(200).Str("booking")+"/cancel", nil).Want(409)
}

func TestAnUndoLeavesTheGuestsNameOnNoneOfTheReceivingHostsStays(t *testing.T) {
	for name, settle := range map[string]func(r rehoused, second string){
		"a merged entry": func(r rehoused, second string) { r.receiver.OK("POST "+second+"/answer", body{"answer": "same_guest"}) },
		"a second bed": func(r rehoused, second string) {
			barn := r.receiver.Room(r.receiver.Get("/v1/rooms/" + r.near).Str("property"))
			r.accept(r.support.Create(second+"/offers", body{"room": barn, "stay": r.bed})).Want(200)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRehoused(t)
			settle(r, r.sellBedTwice())
			r.support.OK("POST "+r.path+"/undo", nil)
			r.RunJobs()
			for _, s := range r.receiver.Get("/v1/stays?merged=true&state=confirmed,cancelled").List("items") {
				if s.Str("guest.name")+s.Str("guest.phone") != "" {
					t.Errorf("the receiving host still has %s", s.Str("guest"))
				}
			}
		})
	}
}

func TestACurrencyIsFixedOnceACaseHasRecordedMoney(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	d.Connect(room, "airbnb", apitest.Reserved(4, 7, "HMAAAA1111"))
	d.Connect(room, "airbnb", apitest.Reserved(4, 7, "HMBBBB2222"))
	d.OK("PATCH /v1/properties/"+property, body{"currency": "EUR"})
	c := d.Cases(1)[0]
	d.OK("POST /v1/rescues/"+c.ID()+"/facts", body{"stay": c.Str("stays.0"), "paid": 2500})
	d.Do("PATCH /v1/properties/"+property, body{"currency": "JPY"}).Want(422)
}

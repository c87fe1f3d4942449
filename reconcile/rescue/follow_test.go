package rescue_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

// rehoused is a scene in which an app's guest has accepted a dearer room at another host's.
type rehoused struct {
	*scene
	app, receiver           apitest.Client
	booking, near, bed, yes string
}

func newRehoused(t *testing.T) rehoused {
	d := apitest.Start(t)
	r := rehoused{scene: &scene{Daemon: d, support: agent(d, "night shift")}}
	r.host, r.property = house(d, 0, false)
	r.room = r.host.Room(r.property)
	r.app = d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "an app"}).Str("token"))
	r.booking = r.app.Create("/v1/bookings", apitest.Dates(4, 7, body{"room": r.room, "guest": body{"name": "Meera", "phone": "+911000011111", "party": 2}})).ID()
	r.airbnb = r.host.Connect(r.room, "airbnb")
	r.airbnb.Sell(apitest.Reserved(4, 7, "HMAAAA1111"))
	r.path = "/v1/rescues/" + r.Cases(1)[0].ID()
	r.receiver, r.near = r.neighbour(3, body{"price": 1500})
	accepted := r.accept(r.offer(r.near, body{"stay": r.booking}).Want(201)).Want(200)
	r.bed, r.yes = accepted.Str("booking"), "/v1/offers/"+accepted.ID()
	return r
}

// sellBedTwice has a site sell the new bed, and returns the path of the case that opens.
func (r rehoused) sellBedTwice() string {
	r.receiver.Connect(r.near, "airbnb").Sell(apitest.Reserved(4, 7, "HMBBBB2222"))
	r.RunJobs()
	return "/v1/rescues/" + r.receiver.Cases(1)[0].ID()
}

func TestCancellingAWalkedBookingCancelsItsReplacement(t *testing.T) {
	r := newRehoused(t)
	r.app.Cancel(r.booking)
	r.WantFree(r.near, 4, "111")
	r.receiver.Get("/v1/alerts").Items(1)[0].Is("kind", "offer_undone")
	r.Get(r.path).Is("state", "closed").Is("outcome", "cancelled").Is("ledger.1.amount", -1500)
	r.Do("POST "+r.path+"/undo", nil).Want(409)
}

func TestACancellationReachesTheEndOfAChainOfRescues(t *testing.T) {
	r := newRehoused(t)
	second := r.sellBedTwice()
	_, third := r.neighbour(6)
	r.accept(r.support.Create(second+"/offers", body{"room": third, "stay": r.bed})).Want(200)
	r.host.Get(r.path).Is("state", "closed").Has("trail", "bed_moved")
	r.app.Cancel(r.booking)
	r.WantFree(third, 4, "111")
}

func TestAGuestWhoHasSleptInTheNewBedIsNotPutOutOfIt(t *testing.T) {
	r := newRehoused(t)
	r.Wait(5*24*time.Hour + time.Hour)
	r.app.Cancel(r.booking)
	r.WantFree(r.near, 5, "00")
	r.receiver.Cancel(r.bed)
	r.Get(r.path).Is("state", "closed").Is("ledger.1.amount", -1000) // Of 1,500 for three nights, one of which was slept.
}

func TestTheFirstCaseHearsThatTheNewBedIsSoldTwice(t *testing.T) {
	r := newRehoused(t)
	second := r.sellBedTwice()
	r.host.Get(r.path).Has("trail", "bed_clashed")
	r.host.Get("/v1/alerts").Has("items", "rescue_at_risk")

	other := r.Get(second).Str("stays.1")
	r.support.OK("POST "+second+"/close", body{"outcome": "outside", "stay": other, "sleeps": "The hotel"})
	r.host.Get(r.path).Is("state", "closed").Has("trail", "bed_safe")
	for _, alert := range r.host.Get("/v1/alerts").List("items") {
		if alert.Str("kind") == "rescue_at_risk" {
			t.Error("the alert is still open")
		}
	}
}

func TestLosingTheNewBedReopensTheFirstCase(t *testing.T) {
	for name, lose := range map[string]func(rehoused){
		"cancelled": func(r rehoused) { r.support.Cancel(r.bed) },
		"refunded": func(r rehoused) {
			r.support.OK("POST "+r.sellBedTwice()+"/close", body{"outcome": "refunded", "stay": r.bed, "sleeps": "Nowhere yet"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRehoused(t)
			r.Wait(24 * time.Hour)
			lose(r)
			r.RunJobs()
			r.host.Get(r.path).Is("state", "open").Is("clash_ended", false).Is("escalated", false).Has("trail", "bed_"+name).Is("ledger.1.amount", -1500)
			_, another := r.neighbour(6)
			r.accept(r.offer(another, body{"stay": r.booking}).Want(201)).Want(200)
			r.Cases(0)
		})
	}
}

func TestLosingTheNewBedInMidStayReopensTheCaseForTheNightsLeft(t *testing.T) {
	r := newRehoused(t)
	r.Wait(5*24*time.Hour + time.Hour)
	r.support.Cancel(r.bed)
	r.Get(r.path).Is("state", "open").Is("nights.0", day(5)).Is("offers.0.state", "undone").Is("ledger.1.amount", -1000) // Of 1,500 for three nights, one of which was slept.
	r.accept(r.offer(r.near, body{"stay": r.booking}).Want(201)).Want(200).Is("check_in", day(5))
}

func TestARefundOfSomeNightsLeavesTheRestOfTheNewBed(t *testing.T) {
	r := newRehoused(t)
	r.receiver.Connect(r.near, "airbnb").Sell(apitest.Reserved(6, 7, "HMBBBB2222"))
	second := "/v1/rescues/" + r.receiver.Cases(1)[0].ID()
	r.support.OK("POST "+second+"/close", body{"outcome": "refunded", "stay": r.bed, "sleeps": "Nowhere yet", "clashing_nights_only": true})
	r.Get(r.path).Is("state", "open").Is("nights", `["`+day(6)+`"]`)
	r.Get("/v1/stays/"+r.bed).Is("state", "confirmed")
}

func TestCorrectionsReachTheReceivingHost(t *testing.T) {
	r := newRehoused(t)
	r.receiver.OK("PATCH /v1/bookings/"+r.bed, body{"guest": body{"name": "Meera Rawat", "phone": "+911000011111", "party": 2}})
	r.support.OK("POST "+r.path+"/facts", body{"stay": r.booking, "guest": body{"phone": "+911000022222"}})
	r.receiver.Get("/v1/stays/"+r.bed).Is("guest.name", "Meera Rawat").Has("guest.phone", "22222")
	r.receiver.Get("/v1/alerts").Has("items", "offer_changed")

	r.host.OK("PATCH /v1/bookings/"+r.booking, body{"guest": body{"name": "Meera", "phone": "+911000022222", "party": 5}})
	r.receiver.Get(r.yes).Is("party", 5)
	r.host.Get(r.path).Has("trail", "bed_too_small")
	r.host.Get("/v1/alerts").Has("items", "rescue_too_small")
}

func TestAnOfferEndsWhenTheOtherGuestCancels(t *testing.T) {
	s := newScene(t)
	receiver, near := s.neighbour(3, body{"price": 1500})
	offer := s.offer(near).Want(201)
	s.Cancel(s.direct)
	receiver.WantFree(near, 4, "111")
	s.As("").Do("POST "+offer.Str("guest_url"), body{"offer": offer.ID(), "accept": true}).Want(409).Has("detail", "own room")
	s.Get(s.path).Is("offers.0.state", "withdrawn").Is("ledger", "[]")
	s.Get(s.path + "/options").Items(0)
	s.Get(s.path + "/options?stay=" + s.sold).Items(0)
	s.offer(near, body{"stay": s.sold}).Want(409)
}

func TestAnOfferEndsWhenASiteCancelsTheOtherGuest(t *testing.T) {
	s := newScene(t)
	_, near := s.neighbour(3)
	offer := s.offer(near, body{"stay": s.direct}).Want(201)
	for range 3 {
		s.airbnb.Sell(apitest.Reserved(40, 50, "HMBBBB2222"))
		s.Wait(15 * time.Minute)
	}
	s.accept(offer).Want(409).Has("detail", "own room")
	s.WantFree(near, 2, "111")
	s.Get(s.path + "/options").Items(0)
	s.Get(s.path + "/options?stay=" + s.sold).Items(1) // They may be on the road.
}

func TestAnOfferFollowsTheSizeOfItsParty(t *testing.T) {
	s := newScene(t)
	receiver, near := s.neighbour(3)
	offer := s.offer(near).Want(201)
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "guest": body{"party": 2}})
	receiver.Get("/v1/offers/"+offer.ID()).Is("party", 2).Is("state", "open")
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "guest": body{"party": 5}})
	s.accept(offer).Want(409).Has("detail", "sleeps 2")
	s.WantFree(near, 4, "111")
	s.accept(s.offer(near, body{"host_agreed": true}).Want(201)).Want(200)
}

func TestASwapWorksInARoomWhoseSiteEchoes(t *testing.T) {
	s := newScene(t)
	family, small := s.host.Room(s.property, body{"name": "Barn", "sleeps": 4}), s.host.Room(s.property, body{"name": "Shed"})
	site := s.host.Connect(family, "booking")
	couple := s.host.Create("/v1/bookings", apitest.Dates(4, 7, body{"room": family, "guest": body{"party": 2}})).ID()
	site.WantFeed(4, 7)
	s.Wait(20 * time.Minute)
	site.Sell(apitest.Closed(4, 7))
	s.Get(site.Path).Is("nights.echoes.0.from", day(4))
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "guest": body{"party": 4}})
	s.support.Get(s.path + "/options").Items(1)[0].Is("swap.stay", couple)

	swap := body{"swap": body{"stay": couple, "to": small}}
	s.support.OK("POST /v1/offers/"+s.offer(family, swap).Want(201).ID()+"/decline", nil)
	s.Get("/v1/stays/"+couple).Is("room", family)
	s.Cancel(s.accept(s.offer(family, swap).Want(201)).Want(200).Str("booking"))
	s.Cancel(couple)
	s.WantFree(family, 4, "000") // The echo guards the room as before.
}

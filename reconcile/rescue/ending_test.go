package rescue_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

func TestFromAClashToABedAndASettledBill(t *testing.T) {
	d := apitest.Start(t)
	d.OK("PUT /v1/rescue-plan", body{"mover": "later", "host_percent": 60})
	s := clash(d, 2)
	d.OK("PUT /v1/rescue-plan", body{"mover": "direct", "host_percent": 0}) // Too late for this case.
	receiver, near := s.neighbour(3, body{"price": 1500})
	_, other := s.neighbour(8)
	theirSite, ourSite := receiver.Connect(near, "booking"), s.host.Connect(s.room, "booking")

	s.support.Get(s.path).Is("host_phone", "+91 00000 00000").Is("advice.stay", s.sold).Is("advice.reason", "booked_later").
		Is("parties.1.missing", `["arrived","name","paid","party","phone"]`).Has("parties.1.stay.link", "HMAAAA1111").
		Is("parties.1.playbook.as_of", "2023-10").Is("parties.1.playbook.may_relocate", false)
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "guest": body{"name": "A guest", "party": 2}, "paid": 3600})
	s.support.Get(s.path).Is("parties.1.penalty", 900)
	s.support.Get(s.path + "/options").Items(2)[0].Is("room", near).Is("distance_km", 3).Is("total", 4500).Is("price_difference", 900)

	first, second := s.offer(near).Want(201), s.offer(other).Want(201)
	s.offer(other).Want(409).Has("detail", "2 open offers")
	receiver.WantFree(near, 4, "0001")
	receiver.Get("/v1/alerts").Items(1)[0].Is("kind", "offer_received")
	receiver.Get("/v1/offers").Items(1)[0].Is("received", true).Is("party", 2).Is("guest_url", "").Is("rescue", "")
	receiver.Do("POST /v1/offers/"+first.ID()+"/accept", nil).Want(403)
	receiver.Do("GET "+s.path, nil).Want(404)

	guest, link := s.As(""), second.Str("guest_url")
	guest.OK("GET "+link, nil).Items(2)[0].Has("map", "mlat=30.47").Is("total", "")
	guest.OK("POST "+link, body{"offer": first.ID(), "accept": true}).Items(1)[0].Is("state", "accepted")
	s.accept(first).Want(200).Is("decided_by", "guest")
	s.support.Get(s.path).Is("state", "closed").Is("outcome", "rehoused").Is("offers.1.state", "withdrawn").
		Is("ledger.0.amount", 900).Is("ledger.0.host_pays", 540).Is("ledger.1", "")
	receiver.Get("/v1/bookings").Items(1)[0].Is("guest.name", "A guest")
	s.WantFree(other, 4, "111")
	theirSite.WantFeed(4, 7)

	s.airbnb.Sync() // The walked stay lingers in its feed.
	s.Cases(0)
	s.Get("/v1/stays/"+s.sold).Is("walked.0.to", day(7))
	ourSite.WantFeed(2, 7)
	s.airbnb.Sell(apitest.Reserved(20, 21, "HMBBBB2222"))
	s.Wait(10 * time.Minute)
	s.airbnb.Sync()
	ourSite.WantFeed(2, 5, 20, 21)
	s.WantFree(near, 4, "000")

	s.support.OK("POST "+s.path+"/ledger", body{"kind": "transport", "amount": 50001, "note": "=SUM(A1), by \"taxi\"", "confirm_amount": true})
	csv := string(s.host.Get("/v1/accounts/" + s.host.Get("/v1/me").Str("account") + "/statement").Raw)
	if want := `,transport,INR,500.01,300.00,200.01,"'=SUM(A1), by ""taxi"""`; !strings.Contains(csv, want) || !strings.Contains(csv, "2027-03-01,'=Oak View,") {
		t.Errorf("the statement is:\n%s", csv)
	}
	if strings.Contains(s.Log(), link[strings.LastIndex(link, "/"):]) {
		t.Error("the guest's link is in the log")
	}
	s.Wait(27 * time.Hour)
	guest.Do("GET "+link, nil).Want(404)
}

func TestADeclinedOrLapsedOfferFreesItsRoom(t *testing.T) {
	s := newScene(t)
	receiver, near := s.neighbour(3)
	for _, decline := range []func(apitest.Reply){
		func(o apitest.Reply) { receiver.OK("POST /v1/offers/"+o.ID()+"/decline", nil).Is("state", "declined") },
		func(o apitest.Reply) { s.As("").OK("POST "+o.Str("guest_url"), body{"offer": o.ID(), "accept": false}) },
		func(apitest.Reply) { s.Wait(2 * time.Hour) },
	} {
		offer := s.offer(near).Want(201)
		decline(offer)
		s.WantFree(near, 4, "111")
		s.accept(offer).Want(409)
	}
	s.RunJobs()
	receiver.Get("/v1/alerts").Items(0)
	s.Get(s.path).Is("state", "open").Is("escalated", true).Has("trail", "offer_lapsed")
}

func TestAnOfferDisplacedByASitesSaleCannotBeAccepted(t *testing.T) {
	s := newScene(t)
	receiver, near := s.neighbour(3)
	site := receiver.Connect(near, "airbnb")
	offer := s.offer(near).Want(201)
	site.Sell(apitest.Reserved(5, 6, "HMBBBB2222"))
	s.accept(offer).Want(409).Has("detail", "lapsed")
	s.Cases(1)
}

func TestAnOutsidePlaceOrARefundEndsACaseAndCanBeUndone(t *testing.T) {
	s := newScene(t)
	s.support.Do("POST "+s.path+"/close", body{"outcome": "settled", "sleeps": "Here"}).Want(409)
	s.support.Do("POST "+s.path+"/undo", nil).Want(409)
	for outcome, kind := range map[string]string{"outside": "price_difference", "refunded": "refund"} {
		s.support.OK("POST "+s.path+"/close", body{"outcome": outcome, "sleeps": "The hotel on the Mall", "stay": s.direct, "amount": 700}).
			Is("state", "closed").Is("outcome", outcome)
		s.WantFree(s.room, 2, "11000")
		s.support.OK("POST "+s.path+"/undo", nil).Is("state", "open").Is("clash_ended", false)
		s.WantFree(s.room, 2, "00000")
		s.Get(s.path).Has("ledger", `"amount":-700`).Has("ledger", kind)
		s.Cases(1)
	}
}

func TestAnAcceptedOfferCanBeUndone(t *testing.T) {
	s := newScene(t)
	_, near := s.neighbour(3)
	offer := s.offer(near).Want(201)
	s.accept(offer).Want(200)
	s.support.OK("POST "+s.path+"/undo", nil).Is("state", "open")
	s.WantFree(near, 4, "111")
	s.Get("/v1/offers/"+offer.ID()).Is("state", "undone")
	s.Get("/v1/stays/"+s.sold).Is("walked", "")
	s.Get("/v1/alerts").Items(1)[0].Is("kind", "offer_undone").Has("message", "not coming")
	s.Cases(1)
}

func TestThreeStaysOnANightNeedTwoWalks(t *testing.T) {
	s := newScene(t)
	s.host.Connect(s.room, "airbnb", apitest.Reserved(4, 5, "HMCCCC3333"))
	_, near := s.neighbour(3, body{"units": 2})
	s.accept(s.offer(near).Want(201)).Want(200)
	s.Cases(1)[0].Is("stays", `["`+s.direct+`","`+s.sold+`"]`)
	s.accept(s.offer(near, body{"clashing_nights_only": true}).Want(201)).Want(200)
	s.Cases(0)
	s.WantFree(near, 4, "022")
	s.Get("/v1/stays/"+s.sold).Is("state", "confirmed").Is("walked.0.to", day(5))
}

func TestADateChangeDuringARescueNeedsANewOffer(t *testing.T) {
	s := newScene(t)
	_, near := s.neighbour(3)
	offer := s.offer(near).Want(201)
	s.airbnb.Sell(apitest.Reserved(3, 6, "HMAAAA1111"))
	s.Get(s.path).Is("nights", `["`+day(3)+`","`+day(4)+`"]`)
	s.accept(offer).Want(409).Has("detail", "dates have changed")
	s.support.OK("POST /v1/offers/"+offer.ID()+"/decline", nil)
	s.accept(s.offer(near).Want(201)).Is("check_in", day(3))
	s.Cases(0)
}

func TestAgentsRacingForTheLastRoomHaveOneWinner(t *testing.T) {
	d := apitest.Start(t)
	scenes := make([]*scene, 6)
	for i := range scenes {
		scenes[i] = clash(d, 2)
	}
	_, last := scenes[0].neighbour(3)
	statuses := make(chan int, len(scenes))
	var wg sync.WaitGroup
	for _, s := range scenes {
		wg.Go(func() { statuses <- s.offer(last).Status })
	}
	wg.Wait()
	counts := map[int]int{}
	for range scenes {
		counts[<-statuses]++
	}
	if counts[201] != 1 || counts[409] != len(scenes)-1 {
		t.Errorf("statuses: %v", counts)
	}
}

func TestAGuestAtTheDoorAfterMidnightGetsLastNightsBed(t *testing.T) {
	s := clash(apitest.Start(t), 0)
	_, near := s.neighbour(3)
	s.Wait(60 * time.Hour) // One in the morning, on the clashing night.
	s.support.Get(s.path + "/options").Items(1)[0].Is("check_in", day(2))
	s.accept(s.offer(near).Want(201)).Is("check_in", day(2))
	s.Cases(0)
}

func TestGuestDetailsAreErasedAfterTheRetentionTime(t *testing.T) {
	s := newScene(t)
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "guest": body{"name": "Private", "phone": "Private"}})
	s.support.OK("POST "+s.path+"/notes", body{"note": "Private rang"})
	s.support.OK("POST "+s.path+"/close", body{"outcome": "outside", "sleeps": "With Private's aunt", "amount": 5})
	for _, erased := range []bool{false, true} {
		s.Wait(95 * 24 * time.Hour)
		s.RunJobs()
		if dossier := s.Get(s.path).Is("ledger.0.amount", 5); strings.Contains(dossier.Text(), "Private") == erased {
			t.Errorf("erased should be %t: %s", erased, dossier.Text())
		}
	}
}

func TestAGuestInTwoCasesIsRehousedOnce(t *testing.T) {
	d := apitest.Start(t)
	s := clash(d, 2)
	s.airbnb.Sell(apitest.Reserved(4, 7, "HMAAAA1111"))
	s.host.Book(s.room, 8, 9)
	s.airbnb.Sell(apitest.Reserved(4, 9, "HMAAAA1111"))
	_, near := s.neighbour(3, body{"units": 2})
	var offers []apitest.Reply
	for _, c := range s.Cases(2) {
		s.path = "/v1/rescues/" + c.ID()
		offers = append(offers, s.offer(near, body{"stay": s.sold}).Want(201))
	}
	s.accept(offers[0]).Want(200)
	s.accept(offers[1]).Want(409).Has("detail", "another bed")
	s.support.OK("POST "+s.path+"/close", body{"outcome": "settled", "sleeps": "Next door"})
	s.WantFree(near, 4, "11111")
}

func TestAnOfferDoesNotOutliveItsReason(t *testing.T) {
	s := newScene(t)
	_, near := s.neighbour(3, body{"units": 2})
	sold, direct := s.offer(near).Want(201), s.offer(near, body{"stay": s.direct}).Want(201)
	s.airbnb.Sell(apitest.Reserved(4, 9, "HMAAAA1111"))
	s.accept(sold).Want(409).Has("detail", "dates have changed")
	s.Cancel(s.direct)
	s.accept(direct).Want(409).Has("detail", "cancelled")
}

func TestAcceptingLooksAtTheReceivingRoomsSitesFirst(t *testing.T) {
	s := clash(apitest.Start(t, func(s *settings.Settings) { s.RecheckAfter = time.Minute }), 2)
	receiver, near := s.neighbour(3)
	site := receiver.Connect(near, "airbnb")
	offer := s.offer(near).Want(201)
	s.Wait(4 * time.Minute)
	site.Show(apitest.Reserved(5, 6, "HMBBBB2222"))
	s.accept(offer).Want(409)
}

func TestNobodyGoesBehindARescuesBack(t *testing.T) {
	s := newScene(t)
	receiver, near := s.neighbour(3)
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "guest": body{"party": 3}})
	s.offer(near).Want(422).Has("detail", "sleeps 2")
	s.host.Do("POST "+s.path+"/offers", body{"room": near, "host_agreed": true}).Want(403)
	offer := s.offer(near, body{"host_agreed": true}).Want(201)
	hold := receiver.Get("/v1/stays").Items(1)[0].ID()
	receiver.Do("POST /v1/bookings", body{"hold": hold}).Want(409)
	s.accept(offer).Want(200)
	receiver.Do("POST /v1/bookings/"+hold+"/cancel", nil).Want(409)
	receiver.Do("PATCH /v1/bookings/"+hold, body{"check_out": day(5)}).Want(409)
	s.support.Do("POST "+s.path+"/ledger", body{"kind": "refund", "amount": -900}).Want(422)

	s.Wait(5 * 24 * time.Hour)
	s.support.Do("POST "+s.path+"/undo", nil).Want(409).Has("detail", "already slept")
	s.Wait(5 * 24 * time.Hour)
	property := receiver.OK("DELETE /v1/rooms/"+near, nil).Str("property")
	receiver.OK("DELETE /v1/properties/"+property, nil)
	s.support.OK("POST "+s.path+"/ledger", body{"kind": "penalty", "amount": 900})
}

func TestADismissalCanBeUndone(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	site := d.Connect(room, "booking")
	d.Book(room, 2, 4)
	site.Sell(apitest.Closed(3, 6))
	path := "/v1/rescues/" + d.Cases(1)[0].ID()
	for _, answer := range []string{"block", "same_guest"} {
		d.OK("POST "+path+"/answer", body{"answer": answer}).Is("outcome", "dismissed")
		d.OK("POST "+path+"/undo", nil).Is("state", "open").Is("clash_ended", false)
		d.Cases(1)
	}
}

package rescue_test

import (
	"runtime"
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestAHostCannotDropSupportsOffer(t *testing.T) {
	s := newScene(t)
	spare := s.host.Room(s.property, body{"name": "Barn"})
	offer := s.offer(spare).Want(201)
	s.host.Do("POST /v1/offers/"+offer.ID()+"/decline", nil).Want(409).Has("detail", "hand it over")
	hold := s.host.Get("/v1/stays?room=" + spare).Items(1)[0].ID()
	s.host.Do("POST /v1/holds/"+hold+"/release", nil).Want(409)
	s.Get("/v1/offers/"+offer.ID()).Is("state", "open")

	annexe := s.host.Create("/v1/properties", body{"name": "Annexe", "timezone": "Asia/Kolkata", "currency": "INR", "takes_rescues": true}).ID()
	s.host.OK("POST /v1/offers/"+s.offer(s.host.Room(annexe)).Want(201).ID()+"/decline", nil) // As its receiving host.
}

func TestAHostCorrectsOnlyTheirOwnCosts(t *testing.T) {
	s := newScene(t)
	taxi := func(who apitest.Client, amount int) apitest.Reply {
		return who.Do("POST "+s.path+"/ledger", body{"kind": "transport", "amount": amount})
	}
	taxi(s.host, 300).Want(200)
	taxi(s.support, 800).Want(200)
	taxi(s.host, -800).Want(403)
	taxi(s.host, -200).Want(200)
	taxi(s.host, -200).Want(403)
	taxi(s.support, -900).Want(200)
}

func TestGoingBackToTheStandardPlanNeverRaisesAHostsShare(t *testing.T) {
	s := newScene(t)
	plan := "/v1/properties/" + s.property + "/rescue-plan"
	s.OK("PUT "+plan, body{"mover": "direct", "host_percent": 50})
	s.host.OK("DELETE "+plan, nil).Is("mover", "later").Is("host_percent", 50)
	s.OK("DELETE "+plan, nil).Is("host_percent", 100).Is("inherited", true)
}

func TestACaseCannotBeSnoozedPastItsNights(t *testing.T) {
	s := newScene(t)
	s.support.Do("PATCH "+s.path, body{"revision": 1, "due": day(5) + "T12:01:00+05:30"}).Want(422).Is("errors.0.field", "due")
	s.support.OK("PATCH "+s.path, body{"revision": 1, "due": day(5) + "T12:00:00+05:30"})
}

func TestAStayWithNoEndIsRehousedForItsClashingNights(t *testing.T) {
	d := apitest.Start(t)
	s := &scene{Daemon: d, support: agent(d, "night shift")}
	s.host, s.property = house(d, 0, false)
	s.room = s.host.Room(s.property)
	s.host.Connect(s.room, "airbnb")
	s.host.Book(s.room, 2, 5)
	_, near := s.neighbour(3)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s.host.Partner(s.property, nil).Put("r1", 1, "confirmed", s.room, 4, 5, body{"check_out": "9999-12-31"}).Want(200)
	s.RunJobs()
	c := s.Cases(1)[0]
	s.path = "/v1/rescues/" + c.ID()
	s.Get("/v1/stays/" + c.Str("stays.1") + "/exposure")
	runtime.ReadMemStats(&after)
	if megabytes := (after.TotalAlloc - before.TotalAlloc) >> 20; megabytes > 100 {
		t.Errorf("one stay cost %d MB", megabytes)
	}

	s.Get(s.path + "/options").Items(1)[0].Is("clashing_nights_only", true).Is("check_out", day(5))
	s.accept(s.offer(near).Want(201)).Want(200).Is("check_out", day(5))
	s.Cases(0)
}

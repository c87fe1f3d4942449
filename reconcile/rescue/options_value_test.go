package rescue_test

import (
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestOptionsWeighCostAndMarkARoomWhoseHostDeclined(t *testing.T) {
	s := newScene(t)
	_, dear := s.neighbour(1, body{"price": 3000})
	cheapHost, cheap := s.neighbour(4, body{"price": 800})
	_, far := s.neighbour(45, body{"price": 500})
	options := func(query string, want ...string) []apitest.Value {
		t.Helper()
		items := s.support.Get(s.path + "/options" + query).Items(len(want))
		for i, room := range want {
			items[i].Is("room", room)
		}
		return items
	}
	nearest := options("", dear, cheap, far)
	nearest[0].Is("extra_cost", 6000).Is("recommended", false)
	nearest[1].Is("extra_cost", 0).Is("recommended", true)
	options("?order=value", cheap, far, dear)

	s.support.OK("POST /v1/offers/"+s.offer(dear).Want(201).ID()+"/decline", nil)
	cheapHost.OK("POST /v1/offers/"+s.offer(cheap).Want(201).ID()+"/decline", nil)
	nearest = options("", dear, cheap, far)
	nearest[0].Is("host_declined", false)
	nearest[1].Is("host_declined", true).Is("recommended", false)

	s.support.OK("POST /v1/offers/"+s.offer(far).Want(201).ID()+"/decline?by_host=true", nil)
	options("?order=value", dear, cheap, far)[2].Is("host_declined", true)

	sibling := cheapHost.Room(cheapHost.Get("/v1/rooms/"+cheap).Str("property"), body{"name": "Annex", "price": 900})
	options("?order=value", dear, cheap, sibling, far)[2].Is("host_declined", true)
}

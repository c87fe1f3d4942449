package rescue_test

import "testing"

func TestAGroupKeepsItsOtherRoomAndOneBalanceWhenOneIsWalked(t *testing.T) {
	s := newScene(t)
	den := s.host.Room(s.property)
	other := s.host.Create("/v1/bookings/"+s.direct+"/rooms", body{"room": den}).ID()
	s.advance(2000)
	s.support.Get(s.path).Is("parties.0.paid", 1000)

	suite := s.host.Room(s.property, body{"price": 2500})
	s.accept(s.offer(suite, body{"stay": s.direct}).Want(201)).Want(200)
	s.host.Get("/v1/stays/"+other).Is("state", "confirmed").Is("balance", 4000)
	s.host.Get("/v1/stays?room=" + suite).Items(1)[0].Is("balance", 4000)
	s.host.WantFree(den, 2, "000")

	s.host.OK("POST /v1/bookings/"+other+"/cancel-group", nil).Items(2)
	s.RunJobs()
	s.host.Get("/v1/stays/"+other).Is("balance", -2000)
	s.host.WantFree(den, 2, "111")
	s.host.WantFree(suite, 2, "111")
}

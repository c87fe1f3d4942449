package rescue_test

import (
	"strconv"
	"testing"
)

func (s *scene) advance(amount int) {
	s.host.Create("/v1/stays/"+s.direct+"/payments", body{"amount": amount, "method": "upi"})
}

func TestACaseShowsAsPaidOnlyWhatWasPaid(t *testing.T) {
	s := newScene(t)
	s.support.Get(s.path).Is("parties.0.paid", "")
	s.advance(500)
	s.support.Get(s.path).Is("parties.0.paid", 500)
	_, near := s.neighbour(3, body{"price": 1500})
	s.support.Get(s.path + "/options?stay=" + s.direct).Items(1)[0].Is("room", near).Is("price_difference", 1500)
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.direct, "paid": 3600})
	s.support.Get(s.path).Is("parties.0.paid", 3600)
}

func TestAGuestMovedWithinTheHouseOwesWhatTheyAgreedOnce(t *testing.T) {
	s := newScene(t)
	s.advance(500)
	suite := s.host.Room(s.property, body{"price": 2500})
	s.accept(s.offer(suite, body{"stay": s.direct}).Want(201)).Want(200)
	bed := "/v1/stays/" + s.host.Get("/v1/stays?room=" + suite).Items(1)[0].Is("paid", 500).Is("balance", 2500).ID()
	s.host.OK("PATCH "+bed, body{"check_out": day(6)}).Is("balance", 5000)
}

func TestAGuestMovedToAnotherHouseOwesOnlyTheFirst(t *testing.T) {
	s := newScene(t)
	s.advance(500)
	receiver, near := s.neighbour(3, body{"price": 1500})
	s.accept(s.offer(near, body{"stay": s.direct}).Want(201)).Want(200)
	s.host.Get("/v1/stays/"+s.direct).Is("balance", 2500)
	receiver.Get("/v1/stays").Items(1)[0].Is("total", 4500).Is("paid", "").Is("balance", "")
}

func TestARefundedGuestDoesNotPayForThoseNights(t *testing.T) {
	s := newScene(t)
	s.advance(3000)
	s.support.OK("POST "+s.path+"/close", body{"outcome": "refunded", "stay": s.direct, "clashing_nights_only": true, "sleeps": "With family"})
	s.host.Get("/v1/stays/"+s.direct).Is("balance", -1000)
	s.support.OK("POST "+s.path+"/undo", nil)
	s.host.Get("/v1/stays/"+s.direct).Is("balance", 0)
}

func TestAnAdvanceIsNeitherRefusedNorTakenForTheBookingsWorth(t *testing.T) {
	for _, advance := range []int{0, 500, 1500} {
		t.Run(strconv.Itoa(advance), func(t *testing.T) {
			s := newSettling(t)
			s.support.OK("POST "+s.path+"/facts", body{"stay": s.direct, "paid": advance})
			s.Get(s.path).Is("parties.0.paid", advance)
			s.move(s.direct)
			s.wantDebts("host>receiver 3900", "platform>receiver 600")
			s.support.OK("POST "+s.path+"/undo", nil)

			s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "paid": advance}) // Nobody has told us its total.
			s.move(s.sold)
			s.RunJobs()
			s.wantDebts("host>receiver 4500")
			s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "paid": 3000})
			s.wantDebts("host>receiver 3900", "platform>receiver 600")
		})
	}
}

func TestAnAmountCorrectedToAnAdvanceIsNoLongerTheBookingsWorth(t *testing.T) {
	s := newSettling(t)
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "paid": 4000})
	s.move(s.sold)
	s.wantDebts("host>receiver 4300", "platform>receiver 200")
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "paid": 400})
	s.wantDebts("host>receiver 4500")
}

package rescue_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

// copiedGuest has an Airbnb guest, merged with the host's own copy, in a case with a third stay.
func copiedGuest(t *testing.T) threeWay {
	s := newThreeWay(t)
	s.host.OK("POST "+s.path+"/answer", body{"answer": "same_guest"})
	s.second.Sell(apitest.Reserved(4, 7, "HMBBBB2222"))
	s.path = "/v1/rescues/" + s.Cases(1)[0].ID()
	return s
}

func TestCancellingTheNewStayOfASitesGuestReopensTheCase(t *testing.T) {
	for name, copyGoes := range map[string]bool{"with the copy": false, "after the copy is cancelled": true} {
		t.Run(name, func(t *testing.T) {
			s := copiedGuest(t)
			bed := s.movedInHouse()
			if copyGoes {
				s.host.Cancel(s.direct)
			}
			s.host.OK("POST "+bed+"/cancel", nil)
			s.Cases(1)
		})
	}
}

func TestACopyDoesNotMakeASitesGuestADirectOne(t *testing.T) {
	s := copiedGuest(t)
	_, near := s.neighbour(3)
	bed := s.accept(s.offer(near, body{"stay": s.direct}).Want(201)).Want(200).Str("booking")
	s.host.Cancel(s.direct)
	for range 3 {
		s.airbnb.Sell(apitest.Reserved(40, 50, "HMCCCC3333"))
		s.Wait(15 * time.Minute)
	}
	s.RunJobs()
	s.Get("/v1/stays/"+bed).Is("state", "confirmed")
	s.host.Get("/v1/alerts").Has("items", "rescue_changed")
}

func TestCancellingOneOfTwoNewStaysKeepsTheBooking(t *testing.T) {
	s := newScene(t)
	move := func() string {
		offer := s.offer(s.host.Room(s.property), body{"stay": s.direct, "clashing_nights_only": true}).Want(201)
		return s.accept(offer).Want(200).Str("booking")
	}
	lastNight := move()
	s.host.Connect(s.room, "airbnb").Sell(apitest.Reserved(2, 4, "HMBBBB2222"))
	s.path = "/v1/rescues/" + s.Cases(1)[0].ID()
	firstNights := move()

	s.host.Cancel(lastNight)
	s.Get("/v1/stays/"+s.direct).Is("state", "confirmed")
	s.Get("/v1/stays/"+firstNights).Is("state", "confirmed")
	s.Cases(1)
}

func TestABookingThatReturnsToTheNightsOfACancelledBedMustClaimThem(t *testing.T) {
	r := newRehoused(t)
	r.Wait(4*24*time.Hour + time.Hour)
	r.app.OK("PATCH /v1/bookings/"+r.booking, apitest.Dates(20, 23))
	r.receiver.Cancel(r.bed)
	r.app.Do("PATCH /v1/bookings/"+r.booking, apitest.Dates(5, 7)).Want(409)
}

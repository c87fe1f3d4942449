package rescue_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

// dueToday is a clash on the day that its later guest arrives: days 0 to 3 are booked, and 2 to 5 sold.
func dueToday(t *testing.T) *scene {
	s := clash(apitest.Start(t), 0)
	s.Wait(48 * time.Hour)
	return s
}

func TestNobodyIsAbsentBeforeTheyAreDueOrOnceTheyHaveCome(t *testing.T) {
	s := clash(apitest.Start(t), 0)
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.direct, "arrived": true})
	for _, outcome := range []string{"no_show", "unreachable"} {
		s.close(outcome, body{"stay": s.sold}).Want(409).Has("detail", "not due")
		s.close(outcome, body{"stay": s.direct}).Want(409).Has("detail", "has arrived")
		s.close(outcome, body{"amount": 500}).Want(422)
	}
}

func TestANoShowGivesUpTheirNightsUntilThatIsUndone(t *testing.T) {
	s := dueToday(t)
	_, near := s.neighbour(3)
	s.offer(near).Want(201)
	s.close("no_show", body{"stay": s.sold}).Want(200).Is("outcome", "no_show")
	s.WantFree(s.room, 2, "011")
	s.WantFree(near, 2, "111")
	s.airbnb.Sync()
	s.Cases(0)

	s.support.OK("POST "+s.path+"/undo", nil).Is("clash_ended", false)
	s.WantFree(s.room, 2, "000")
	s.Cases(1)
	s.support.Do("POST "+s.path+"/undo", nil).Want(409)
}

func TestAnUnreachableGuestKeepsTheirNightsAndHasACaseAgainIfTheyCome(t *testing.T) {
	s := dueToday(t)
	s.close("unreachable", body{"stay": s.sold}).Want(200).Is("outcome", "unreachable")
	s.Pass(time.Hour, 20*time.Minute)
	s.host.Cancel(s.host.Book(s.room, 9, 10))
	s.Cases(0)
	s.WantFree(s.room, 2, "000")

	s.support.OK("POST "+s.path+"/undo", nil).Is("clash_ended", false)
	s.Cases(1)
	s.close("unreachable", body{"stay": s.sold}).Want(200)
	s.host.OK("POST /v1/stays/"+s.sold+"/check-in", body{})
	s.Cases(1)[0].Is("stays.1", s.sold)
}

func TestOneUnreachableGuestOfThreeLeavesTheCaseOpen(t *testing.T) {
	s := dueToday(t)
	s.host.Connect(s.room, "vrbo").Sell(apitest.Reserved(2, 3, "HMCCCC3333"))
	third := s.Cases(1)[0].Str("stays.2")
	s.close("unreachable").Want(422)
	s.close("unreachable", body{"stay": s.sold}).Want(200).Is("state", "open").Is("stays.1", third)
	s.close("refunded", body{"stay": third}).Want(200).Is("outcome", "refunded")

	s.support.OK("POST "+s.path+"/undo", nil).Is("stays.1", third)
	s.support.OK("POST "+s.path+"/undo", nil).Is("stays.1", s.sold).Is("stays.2", third)
}

func TestAnAbsenceOpensNoNightOfACaseByHand(t *testing.T) {
	s := burstPipe(t, 0)
	for _, outcome := range []string{"no_show", "unreachable"} {
		s.close(outcome).Want(200).Is("outcome", outcome)
		s.WantFree(s.room, 0, "0001")
		s.support.OK("POST "+s.path+"/undo", nil).Is("state", "open").Is("clash_ended", false)
	}
	s.close("unreachable").Want(200)
	s.open(s.direct).Is("state", "open").Is("clash_ended", false)
}

func TestAnUnreachableGuestWhoIsGivenAnotherRoomCountsThere(t *testing.T) {
	s := dueToday(t)
	s.close("unreachable", body{"stay": s.sold}).Want(200)
	den := s.host.Room(s.property)
	site := s.host.Connect(den, "vrbo")
	s.host.OK("PATCH /v1/stays/"+s.sold, body{"room": den})
	site.Sell(apitest.Reserved(2, 3, "HMCCCC3333"))
	s.Cases(1)[0].Is("stays.0", s.sold)
}

func TestAHostCannotMakeANoShowOfAGuestWhomTheyTookIn(t *testing.T) {
	s := dueToday(t)
	neighbour, near := s.neighbour(3)
	bed := s.accept(s.offer(near).Want(201)).Want(200).Str("booking")
	theirs := neighbour.Create("/v1/rescues", body{"stay": bed, "reason": "Leak", "room_sellable": true}).ID()
	s.Get(s.path).Is("offers.0.bed", "clashed")
	neighbour.Do("POST /v1/rescues/"+theirs+"/close", body{"outcome": "no_show"}).Want(409).Has("detail", "ask support")
	s.WantFree(near, 2, "000")
}

func TestAnUnreachableGuestIsNotHiddenFromANewClash(t *testing.T) {
	s := dueToday(t)
	s.close("unreachable", body{"stay": s.sold}).Want(200)
	s.host.Cancel(s.direct) // The room is theirs after all.
	s.host.Connect(s.room, "vrbo").Sell(apitest.Reserved(2, 3, "HMCCCC3333"))
	s.Cases(1)[0].Is("stays.0", s.sold)
}

func TestAnUnreachableGuestWhoIsHeardOfHasACaseAgain(t *testing.T) {
	for how, hear := range map[string]func(*scene){
		"their site changes the dates": func(s *scene) { s.airbnb.Sell(apitest.Reserved(2, 6, "HMAAAA1111")) },
		"they are said to have come":   func(s *scene) { s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "arrived": true}) },
	} {
		t.Run(how, func(t *testing.T) {
			s := dueToday(t)
			s.close("unreachable", body{"stay": s.sold}).Want(200)
			hear(s)
			s.Cases(1)[0].Is("stays.1", s.sold)
		})
	}
}

func TestAnUnreachableGuestOfACaseByHandWhoIsHeardOfReopensIt(t *testing.T) {
	for how, hear := range map[string]func(*scene){
		"they come a day late":       func(s *scene) { s.host.OK("PATCH /v1/stays/"+s.direct, apitest.Dates(1, 3)) },
		"they are checked in":        func(s *scene) { s.host.OK("POST /v1/stays/"+s.direct+"/check-in", body{}) },
		"they are said to have come": func(s *scene) { s.support.OK("POST "+s.path+"/facts", body{"stay": s.direct, "arrived": true}) },
	} {
		t.Run(how, func(t *testing.T) {
			s := burstPipe(t, 0)
			s.close("unreachable").Want(200)
			hear(s)
			s.Get(s.path).Is("state", "open").Is("clash_ended", false)
		})
	}
}

func TestAGuestForWhomTheHouseHadNoBedOwesNoFee(t *testing.T) {
	booked := func(t *testing.T) *scene {
		s := emptyHouse(t)
		s.host.OK("PATCH /v1/properties/"+s.property, body{"cancellation": []body{{"within_days": 7, "fee_percent": 100}}})
		s.direct = s.host.Book(s.room, 0, 2)
		return s
	}
	soldTwice := func(s *scene) {
		s.host.Connect(s.room, "airbnb").Sell(apitest.Reserved(0, 2, "HMAAAA1111"))
		s.path = "/v1/rescues/" + s.Cases(1)[0].ID()
	}
	noShow := func(s *scene) { s.close("no_show", body{"stay": s.direct}).Want(200) }
	cancel := func(s *scene) { s.host.OK("POST /v1/stays/"+s.direct+"/cancel", body{"by": "guest"}) }
	for name, c := range map[string]struct {
		run  func(*scene)
		owes bool
	}{
		"turned away, and does not come": {func(s *scene) { s.open(s.direct); noShow(s) }, false},
		"turned away, and cancels":       {func(s *scene) { s.open(s.direct); cancel(s) }, false},
		"the case was withdrawn":         {func(s *scene) { s.open(s.direct); s.close("withdrawn").Want(200); cancel(s) }, true},
		"was to keep the room":           {func(s *scene) { soldTwice(s); noShow(s) }, true},
		"was offered another room": {func(s *scene) {
			soldTwice(s)
			_, near := s.neighbour(3)
			s.offer(near, body{"stay": s.direct}).Want(201)
			noShow(s)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := booked(t)
			c.run(s)
			var fee int
			err := s.Pool.QueryRow(t.Context(), `SELECT cancellation_fee FROM stays WHERE id = $1`, s.direct).Scan(&fee)
			if err != nil || (fee > 0) != c.owes {
				t.Errorf("the fee is %d: %v", fee, err)
			}
		})
	}
}

package feed_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestASaleOnNightsThatAreWaitingToReopenIsACaseOnlyIfTheyDoNot(t *testing.T) {
	first, other := apitest.Reserved(12, 14, "HMAAAA1111"), apitest.Reserved(40, 50, "HMBBBB2222")
	for name, c := range map[string]struct {
		then  func(*apitest.Site)
		cases int
	}{
		"they reopen":       {func(s *apitest.Site) { s.Sell(other) }, 0},
		"the guest is back": {func(s *apitest.Site) { s.Sell(first, other) }, 1},
		"the feed fails":    {func(s *apitest.Site) { s.Answer(http.StatusBadGateway, "") }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
			airbnb := d.Connect(room, "airbnb", first, other)
			airbnb.Sell(other)
			d.Connect(room, "booking").Sell(closed(12, 14))
			d.Cases(0)
			d.Wait(10 * time.Minute)
			c.then(airbnb)
			d.PollDue()
			d.Get("/v1/rescues?state=all").Items(c.cases)
			d.WantFree(room, 12, "00")
		})
	}
}

func TestAClashStopsWaitingOnceItsNightIsTomorrowThoughNoPollIsApplied(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	other := apitest.Reserved(40, 50, "HMBBBB2222")
	d.Connect(room, "airbnb", apitest.Reserved(3, 5, "HMAAAA1111"), other).Sell(other)
	d.Connect(room, "booking").Sell(closed(3, 5))
	for cases := range 2 {
		d.Wait(24 * time.Hour)
		d.RunJobs()
		d.Cases(cases)
	}
}

package feed_test

import (
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestReconnectingAdoptsTheKeptStaysThatTheSiteNames(t *testing.T) {
	for site, events := range map[string][]apitest.Event{
		"airbnb": {reserved(2, 4, "HMAAAA1111"), blocked(6, 7)}, "booking": {closed(2, 4), closed(6, 7)},
	} {
		t.Run(site, func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
			old := d.Connect(room, site, events...)
			stay := old.Stays(2)[0].ID()
			d.OK("DELETE "+old.Path+"?stays=keep", nil)
			d.Connect(room, site, events...).Stays(2)[0].Is("id", stay)
			d.Get("/v1/stays").Items(2)
			d.Cases(0)
		})
	}
}

// keptThenReconnected keeps Meera's stay from Booking.com, and connects that site again.
func keptThenReconnected(t *testing.T, events ...apitest.Event) (*apitest.Daemon, string, *apitest.Site) {
	d, room := apitest.StartWithRoom(t)
	old := d.Connect(room, "booking", closed(12, 14))
	d.OK("PATCH /v1/stays/"+old.Stays(1)[0].ID(), body{"guest": body{"name": "Meera"}})
	d.OK("DELETE "+old.Path+"?stays=keep", nil)
	return d, room, d.Connect(room, "booking", events...)
}

func TestAKeptStayThatOnlyItsDatesMatchIsAskedAbout(t *testing.T) {
	d, room, site := keptThenReconnected(t, closed(11, 14))
	d.Get("/v1/stays").Items(2)
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].Is("kind", "same_guest").ID()+"/answer", body{"answer": "same_guest"})
	d.Cases(0)
	d.Get("/v1/stays?q=Meera").Items(1)[0].Is("check_in", day(12))
	site.Sell()
	d.OK("POST "+site.Path+"/release", nil)
	d.WantFree(room, 11, "111")
}

func TestALaterSaleOnAKeptStaysDatesIsAnotherGuest(t *testing.T) {
	d, _, site := keptThenReconnected(t)
	site.Sell(closed(12, 14))
	d.Cases(1)[0].Is("review", "")
}

func TestTheSameGuestCanBeTakenBack(t *testing.T) {
	d, room, site := keptThenReconnected(t, closed(12, 14))
	path := "/v1/rescues/" + d.Cases(1)[0].ID()
	d.OK("POST "+path+"/answer", body{"answer": "same_guest"})
	d.Get("/v1/stays").Items(1)[0].Is("guest.name", "Meera").Is("id", site.Stays(1)[0].ID())
	d.OK("POST "+path+"/undo", nil)
	site.Stays(1)[0].Is("guest.name", "")
	d.OK("POST "+path+"/answer", body{"answer": "guest"}).Is("certainty", "confirmed")
	site.Sell()
	d.OK("POST "+site.Path+"/release", nil)
	d.WantFree(room, 12, "00")
}

func TestTheSameGuestOpensNoNightThatTheEntryLacks(t *testing.T) {
	d, room, _ := keptThenReconnected(t, closed(10, 13))
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", body{"answer": "same_guest"})
	d.Cases(0)
	d.WantFree(room, 10, "00001")
}

func TestTwoGuestsConfirmsTheCase(t *testing.T) {
	d, _, _ := keptThenReconnected(t, closed(12, 14))
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", body{"answer": "two_guests"})
	d.Cases(1)[0].Is("certainty", "confirmed").Is("review", "")
}

func TestAKeptStayIsNotCutToFitAnEntryWithItsUID(t *testing.T) {
	for _, to := range []int{13, 15} {
		t.Run(day(to), func(t *testing.T) {
			d, _, _ := keptThenReconnected(t, closed(12, to))
			d.Get("/v1/stays?q=Meera").Items(1)[0].Is("check_in", day(12)).Is("check_out", day(14))
			d.Get("/v1/alerts").Items(1)[0].Is("kind", "same_guest")
		})
	}
}

func TestUndoingALaterMergerLeavesAnEarlierOne(t *testing.T) {
	d, room, site := keptThenReconnected(t, closed(12, 14))
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", body{"answer": "same_guest"})
	d.Connect(room, "agoda").Sell(closed(12, 14))
	path := "POST /v1/rescues/" + d.Cases(1)[0].ID()
	d.OK(path+"/answer", body{"answer": "same_guest"})
	d.OK(path+"/undo", nil)
	d.Get("/v1/stays").Items(2)
	site.Stays(1)[0].Is("guest.name", "Meera")
}

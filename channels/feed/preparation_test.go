package feed_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func withPreparation(t *testing.T) (*apitest.Daemon, string) {
	d, room := apitest.StartWithRoom(t)
	d.OK("PATCH /v1/rooms/"+room, body{"preparation_nights": 1}).Is("preparation_nights", 1)
	return d, room
}

// outwait polls until the usual wait for a release is over.
func outwait(d *apitest.Daemon, sites ...*apitest.Site) {
	d.Wait(11 * time.Minute)
	for _, site := range sites {
		site.Sync()
	}
}

func TestEverySellerIsGivenPreparationNights(t *testing.T) {
	d, room := withPreparation(t)
	airbnb, vrbo := d.Connect(room, "airbnb"), d.Connect(room, "vrbo")
	partner := d.Partner(d.Get("/v1/rooms/"+room).Str("property"), nil)
	d.PushDue()
	airbnb.Sell(reserved(5, 7, "HMAAAAAAAA"), blocked(10, 12))
	airbnb.WantFeed(4, 5, 7, 8)
	vrbo.WantFeed(4, 8, 10, 12)
	d.PushDue()
	if partner.Holds(room, 7).Available != 0 || partner.Holds(room, 8).Available != 1 {
		t.Error("the partner was not told of the gap")
	}
	d.Get("/v1/rooms/"+room+"/nights/"+day(7)).Is("reasons.0.cause", "preparation").Is("reasons.0.connection", d.Get(airbnb.Path).ID())
}

func TestAnEchoOfTheGapAroundASitesOwnGuestChangesNothing(t *testing.T) {
	d, room := withPreparation(t)
	site := d.Connect(room, "booking")
	site.Sell(closed(5, 7))
	site.WantFeed(4, 5, 7, 8)
	site.Sell(closed(4, 8))
	site.WantFeed(4, 5, 7, 8)
	site.Stays(1)[0].Is("check_in", day(5)).Is("check_out", day(7))

	site.Sell(closed(4, 10)) // Its next guest.
	site.Stays(2)[1].Is("check_in", day(8))
	site.WantFeed(4, 5, 7, 8, 10, 11)
	site.Sell(closed(4, 11))
	d.WantFree(room, 3, "100000001")

	site.Sell(closed(4, 5), closed(7, 11)) // The first cancels.
	outwait(d, site)
	site.WantFeed(7, 8, 10, 11)
	site.Sell(closed(7, 11))
	d.WantFree(room, 3, "111100001")
	d.Cases(0)
}

func TestAnEchoThatIsTakenForAGuestGrowsNoGap(t *testing.T) {
	d, room := withPreparation(t)
	site := d.Connect(room, "booking")
	site.Sell(closed(5, 7))
	site.Answer(http.StatusInternalServerError, "")
	site.WantFeed(4, 5, 7, 8)
	site.Sell(closed(4, 8)) // Given unread, so it may be a sale.
	d.WantFree(room, 3, "100001")

	site.WantFeed() // Which shows whether it is.
	site.Sell(closed(5, 7))
	outwait(d, site)
	site.WantFeed(4, 5, 7, 8)
	site.Sell(closed(4, 8))
	site.Stays(1)[0].Is("check_in", day(5)).Is("check_out", day(7))
}

func TestTheEchoOfAGapDoesNotBecomeAGuestsCheckIn(t *testing.T) {
	d, room := withPreparation(t)
	site := d.Connect(room, "booking")
	site.Sell(closed(2, 4))
	site.WantFeed(1, 2, 4, 5)
	site.Sell(closed(1, 5))
	d.Wait(48 * time.Hour)
	site.Sync()
	site.Stays(1)[0].Is("check_in", day(2))
}

func TestNeighboursOnTwoSitesDoNotKeepEachOthersNights(t *testing.T) {
	d, room := withPreparation(t)
	booking, agoda := d.Connect(room, "booking"), d.Connect(room, "agoda")
	booking.Sell(closed(5, 7))
	agoda.Sell(closed(7, 9))
	d.Cases(0)
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "stay_on_preparation")
	booking.WantFeed(4, 5, 7, 10)
	agoda.WantFeed(4, 7, 9, 10)
}

// pollForHours polls for longer than it takes to learn that a site does not echo.
func pollForHours(d *apitest.Daemon, site *apitest.Site) {
	for range 4 {
		d.Wait(time.Hour)
		site.Sync()
	}
}

func TestAbsentNightsThatAreOnlyKeptEmptyDoNotTeachThatASiteNeverEchoes(t *testing.T) {
	for name, c := range map[string]struct {
		setting      body
		own          apitest.Event
		empty, given []int
		echo         apitest.Event
	}{
		"gaps around its entry":   {body{"preparation_nights": 1}, closed(90, 91), []int{89, 90, 91, 92}, []int{9, 13, 89, 90, 91, 92}, closed(9, 13)},
		"notice before its entry": {body{"notice_days": 3}, closed(3, 5), []int{0, 3}, []int{0, 3, 10, 12}, closed(10, 12)},
	} {
		t.Run(name, func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
			d.OK("PATCH /v1/rooms/"+room, c.setting)
			site := d.Connect(room, "booking", c.own)
			site.WantFeed(c.empty...)
			pollForHours(d, site) // With nothing else to echo.
			d.Connect(room, "airbnb", reserved(10, 12, "HMAAAAAAAA"))
			site.WantFeed(c.given...)
			site.Sell(c.own, c.echo)
			pollForHours(d, site)
			d.Get(site.Path).Is("echoing", "yes")
			d.Cases(0)
		})
	}
}

func TestAnAbsentGuestBetweenGapsTeachesThatASiteNeverEchoes(t *testing.T) {
	d, room := withPreparation(t)
	site := d.Connect(room, "booking", closed(90, 91))
	d.Book(room, 10, 12)
	site.WantFeed(9, 13, 89, 90, 91, 92)
	pollForHours(d, site)
	d.Get(site.Path).Is("echoing", "no")
}

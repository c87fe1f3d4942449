package feed_test

import (
	"net/http"
	"testing"

	"nightbook/internal/testkit/apitest"
)

// cottage is a whole place and its two rooms, all three listed on Booking.com.
type cottage struct {
	*apitest.Daemon

	a, b            string
	whole, inA, inB *apitest.Site
}

func newCottage(t *testing.T) cottage {
	c := cottage{Daemon: apitest.Start(t)}
	property := c.Property()
	c.a, c.b = c.Room(property), c.Room(property)
	c.whole = c.Connect(c.Room(property, body{"contains": []string{c.a, c.b}}), "booking")
	c.inA, c.inB = c.Connect(c.a, "booking"), c.Connect(c.b, "booking")
	return c
}

func TestASitesLinkClosesTheWholePlaceUntilTheHostSaysThatItLinks(t *testing.T) {
	c := newCottage(t)
	c.inA.Sell(closed(12, 14))
	c.inB.Sell(closed(40, 41)) // An empty feed would not show that the room is open.
	c.whole.Sell(closed(12, 14))
	c.WantFree(c.b, 12, "00")
	c.Cases(1)[0].Is("certainty", "suspected")
	question := c.Get("/v1/alerts").Items(1)[0].Is("kind", "linked_room")
	c.OK("POST /v1/alerts/"+question.ID()+"/answer", body{"answer": "site_only"})
	c.WantFree(c.b, 12, "11")
	c.Cases(0)
	c.Get(c.whole.Path).Is("links_rooms", true)
	c.Get("/v1/rooms/"+c.b+"/nights/"+day(12)).Is("shown.0.rule", "said_linked").Is("history.1.action", "clash.closed")

	// It is not asked again, even if the link is polled before the sale.
	c.inB.Show(closed(20, 21), closed(40, 41))
	c.whole.Sell(closed(12, 14), closed(20, 21))
	c.WantFree(c.a, 20, "1")
	c.Get("/v1/rescues?state=all").Items(1)
	c.Get("/v1/alerts").Items(0)
}

func TestASiteThatHasNotHeardOfARoomsGuestHasSoldTheWholePlace(t *testing.T) {
	c := newCottage(t)
	c.OK("PATCH "+c.whole.Path, body{"links_rooms": true})
	c.Book(c.a, 2, 4)
	c.whole.Sell(closed(2, 4))
	c.WantFree(c.b, 2, "00")
	c.Cases(1)[0].Is("certainty", "suspected").Is("review", "")
}

func TestAGuestInTheWholePlaceKeepsItWhateverIsSaidOfTheRooms(t *testing.T) {
	c := newCottage(t)
	c.OK("PATCH "+c.whole.Path, body{"links_rooms": true})
	c.inA.Show(closed(12, 14))
	c.inB.Show(closed(12, 14))
	c.whole.Sell(closed(12, 14))
	c.Cases(0)
	for _, room := range []*apitest.Site{c.inA, c.inB} {
		c.OK("POST /v1/stays/"+room.Stays(1)[0].ID()+"/ruling", body{"verdict": "site_only"})
		c.WantFree(c.a, 12, "00")
		c.WantFree(c.b, 12, "00")
	}
	c.Cases(0)
}

func TestTheHostIsAskedAboutTheWholePlaceWhereNoCaseAsks(t *testing.T) {
	c := newCottage(t)
	c.OK("PATCH "+c.whole.Path, body{"links_rooms": false})
	c.Create("/v1/rooms/"+c.a+"/blocks", dates(20, 22))
	c.whole.Answer(http.StatusBadGateway, "")
	c.whole.WantFeed(20, 22)
	c.whole.Sell(closed(20, 22))
	c.Cases(0)
	c.WantFree(c.b, 20, "00")
	for _, alert := range c.Get("/v1/alerts").List("items") {
		if alert.Str("kind") == "maybe_echo" {
			c.OK("POST /v1/alerts/"+alert.ID()+"/answer", body{"answer": "echo"})
		}
	}
	c.WantFree(c.b, 20, "11")
}

func TestASiteThatLinksRoomsHasNotSoldBothUnlessTheHostSaysSo(t *testing.T) {
	c := newCottage(t)
	c.OK("PATCH "+c.whole.Path, body{"links_rooms": true})
	c.OK("DELETE "+c.inB.Path, nil) // So no feed can tell who is where.
	c.inA.Sell(closed(12, 14), closed(20, 22))
	c.whole.Sell(closed(12, 14), closed(20, 22))
	c.Cases(0)
	c.WantFree(c.b, 12, "00")
	c.Get("/v1/alerts").Items(1)[0].Is("kind", "linked_room")

	c.Connect(c.b, "airbnb").Sell(apitest.Reserved(20, 22, "HMAAAA1111"))
	c.Cases(1)
	for _, site := range []*apitest.Site{c.inA, c.whole} {
		c.OK("POST /v1/stays/"+site.Stays(2)[0].ID()+"/ruling", body{"verdict": "guest"})
	}
	c.Cases(2)
}

package feed_test

import (
	"testing"
	"time"
)

func newLinkedCottage(t *testing.T) cottage {
	c := newCottage(t)
	c.OK("PATCH "+c.whole.Path, body{"links_rooms": true})
	return c
}

func TestOneRoomsNoticeLeavesTheOtherOnSaleWhereTheSiteLinksThem(t *testing.T) {
	c := newLinkedCottage(t)
	c.OK("PATCH /v1/rooms/"+c.a, body{"notice_days": 2})
	for day := range 3 {
		c.inA.WantFeed(day, day+2)
		c.inA.Show(closed(day, day+2))
		c.whole.Sell(closed(day, day+2))
		c.whole.Stays(0)
		c.WantFree(c.b, day, "11")
		c.Cancel(walkIn(c.Daemon, c.a, day).Want(201).ID())
		c.Wait(24 * time.Hour)
	}
}

func TestAGuestWhoTakesTheWholePlaceJustBeforeARoomsCutOffIsSeen(t *testing.T) {
	c := newLinkedCottage(t)
	c.OK("PATCH /v1/rooms/"+c.a, body{"cut_off": "18:00"})
	c.Wait(toCutOff)
	c.inA.Show(closed(0, 1))
	c.inB.Show(closed(0, 1))
	c.inA.WantFeed()
	c.whole.Sell(closed(0, 1))
	c.whole.Stays(1)
}

func TestTheHostIsAskedWhetherARoomsNoticeHasClosedTheWholePlace(t *testing.T) {
	c := newCottage(t)
	c.OK("PATCH /v1/rooms/"+c.a, body{"notice_days": 2})
	c.inA.WantFeed(0, 2)
	c.inA.Show(closed(0, 2))
	c.whole.Sell(closed(0, 2))
	c.WantFree(c.b, 0, "00")
	question := c.Get("/v1/alerts").Items(1)[0].Is("kind", "linked_room")
	c.OK("POST /v1/alerts/"+question.ID()+"/answer", body{"answer": "site_only"})
	c.WantFree(c.b, 0, "11")
}

func TestAGapDoesNotGrowByWayOfARoomInside(t *testing.T) {
	c := newCottage(t)
	c.OK("PATCH /v1/rooms/"+c.a, body{"preparation_nights": 1})
	c.Book(c.a, 5, 7)
	c.inA.WantFeed(4, 8) // Before the whole place fetches.
	c.inA.Show(closed(4, 8))
	c.whole.Sell(closed(4, 8))
	c.WantFree(c.a, 3, "100001")
}

func TestTheWholePlacesGapComesBackThroughItsRoomsAsNoGuest(t *testing.T) {
	c := newLinkedCottage(t)
	c.OK("PATCH /v1/rooms/"+c.a, body{"preparation_nights": 1})
	c.whole.Sell(closed(5, 7))
	c.inA.WantFeed(4, 8)
	c.inA.Show(closed(4, 8))
	c.whole.Sell(closed(4, 8))
	c.whole.Stays(1)[0].Is("check_in", day(5)).Is("check_out", day(7))
	c.WantFree(c.a, 3, "100001")
	c.WantFree(c.b, 3, "110011")
}

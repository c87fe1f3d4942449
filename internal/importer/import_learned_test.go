package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nightbook/internal/importer"
	"nightbook/internal/locale"
	"nightbook/internal/testkit/apitest"
)

// month returns the figures of the next forty days.
func (h inn) month() apitest.Reply {
	return h.Get("/v1/properties/" + h.property + "/report?from=" + apitest.Day(0) + "&to=" + apitest.Day(40))
}

func TestAGuestWhoseNightsReturnToTheFeedIsOfferedBack(t *testing.T) {
	for name, c := range map[string]struct {
		back apitest.Event
		days int // That pass before the file comes.
	}{
		"alone": {apitest.Closed(10, 13), 0}, "in a range": {apitest.Closed(8, 15), 0},
		"in the house": {apitest.Closed(10, 13), 11}, "gone home": {apitest.Closed(10, 13), 20},
	} {
		t.Run(name, func(t *testing.T) {
			h := newInn(t)
			site := h.Connect(h.attic, "booking", apitest.Closed(10, 13))
			h.download(bookingFile, tara)
			path := h.path(0)
			h.drop(site)
			site.Sell(c.back)
			h.Wait(time.Duration(c.days) * 24 * time.Hour)
			site.Sync()
			h.wantTold(h.download(bookingFile, tara), importer.Tally{Waiting: 1}, "has its nights again")
			h.Get(path).Is("state", "cancelled")
			h.wantTold(h.apply(bookingFile, tara), importer.Tally{Updated: 1}, "has its nights again")
			site.Sync()
			h.Get(path).Is("state", "confirmed").Is("kind", "booking")
			h.month().Is("revenue", 900000)
			h.wantTold(h.apply(bookingFile, tara), importer.Tally{Known: 1})
			h.wantQuiet()
			if c.days == 0 {
				h.drop(site)
				h.WantFree(h.attic, 10, "111")
			}
		})
	}
}

func TestAGuestIsNotOfferedBackOnNightsThatAreNotTheirs(t *testing.T) {
	for name, meanwhile := range map[string]func(inn, *apitest.Site){
		"only some return": func(_ inn, site *apitest.Site) { site.Sell(apitest.Closed(11, 13)) },
		"another is named": func(h inn, site *apitest.Site) {
			site.Sell(apitest.Closed(10, 13))
			h.OK("PATCH "+h.path(0), apitest.Body{"guest": apitest.Body{"name": "Omar Khan"}})
		},
		"a file said cancelled": func(h inn, site *apitest.Site) {
			site.Sell(apitest.Closed(10, 13))
			h.apply(bookingFile, taraCancelled)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newInn(t)
			site := h.Connect(h.attic, "booking", apitest.Closed(10, 13))
			h.download(bookingFile, tara)
			h.drop(site)
			meanwhile(h, site)
			h.wantTold(h.apply(bookingFile, tara), importer.Tally{Skipped: 1}, "stays so")
		})
	}
}

func TestOneDroppedRoomIsNotTheWholeBooking(t *testing.T) {
	h := newInn(t)
	const both = `7100000001,ok,@10,@13,Tara Bisht,"Attic, Barn",10000 INR,1500 INR,4,2`
	h.Connect(h.attic, "booking", apitest.Closed(10, 13))
	barn := h.Connect(h.barn, "booking", apitest.Closed(10, 13))
	h.download(bookingFile, both)
	h.drop(barn)
	h.download(bookingFile, tara)
	h.wantTold(h.apply(bookingFile, both), importer.Tally{Known: 1, Skipped: 1}, "A later file", "One room of 7100000001 has been cancelled here: Barn")
	h.Get(h.path(0)).Is("guest.party", 2).Is("total", 900000)
}

func TestTheCheckShowsEachValueThatAFileReplaces(t *testing.T) {
	h := newInn(t)
	h.download(bookingFile, tara)
	const dearer = "7100000001,ok,@10,@13,Tara Bisht,Attic,9600 INR,1440 INR,3"
	check := h.importWith(importer.Approval{All: true}, true, bookingFile, dearer)
	h.wantTold(check, importer.Tally{Updated: 1},
		"Tara Bisht, Booking.com 7100000001: total from ₹9,000 to ₹9,600; commission from ₹1,350 to ₹1,440; guests from 2 to 3.")
	if said := check.Notes[len(check.Notes)-1].Wording[locale.Hindi]; !strings.Contains(said, "कमीशन ₹1,350 से बदलकर ₹1,440") {
		t.Error(said)
	}
}

func TestAnOlderFileNeverPutsAPartyBack(t *testing.T) {
	h := newInn(t)
	h.download(bookingFile, tara)
	h.wantTold(h.download(bookingFile, strings.TrimSuffix(tara, "2")+"1"), importer.Tally{Updated: 1}, "guests from 2 to 1")
	h.wantTold(h.download(bookingFile, tara), importer.Tally{Known: 1}, "A later file")
	h.Get(h.path(0)).Is("guest.party", 1)
	h.wantTold(h.download(bookingFile, strings.Replace(tara, "9000", "9500", 1)), importer.Tally{Updated: 1}, "guests from 1 to 2")
}

func TestNoAmountIsEmptiedUnseen(t *testing.T) {
	h := newInn(t)
	h.download(bookingFile, tara)
	h.wantTold(h.apply(bookingFile, "7100000001,ok,@10,@14,Tara Bisht,Attic,12000 INR,,2"), importer.Tally{Updated: 1},
		"now Attic", "total from ₹9,000 to ₹12,000.", "the commission stays ₹1,350")
	h.Get(h.path(0)).Is("commission", 135000)
	h.wantTold(h.apply(bookingFile, taraLonger), importer.Tally{Updated: 1}, "commission from ₹1,350 to ₹1,800")

	h.download(earningsFile, "HMTEST0001,Reservation,@20,@23,Lila Roy,Barn,9000,8730,270")
	h.wantTold(h.apply(airbnbFile, "HMTEST0001,Confirmed,@20,@24,Lila Roy,Barn,11640"), importer.Tally{Updated: 1},
		"now Barn", "total from ₹9,000 to empty")
}

func TestAmountsStayWithTheStayThatStandsForAGuestInTwoFeeds(t *testing.T) {
	h := newInn(t)
	reserved, other := apitest.Reserved(10, 13, "HMTEST0001"), apitest.Blocked(50, 52)
	airbnb := h.Connect(h.attic, "airbnb", reserved, other)
	h.Connect(h.attic, "hospitable", onHospitable(10, 13))
	h.download(airbnbFile, "HMTEST0001,Confirmed,@10,@13,Lila Roy,Attic,8730,,2,0")
	h.download(earningsFile, "HMTEST0001,Reservation,@10,@13,Lila Roy,Attic,9000,8730,270")
	guest := func() apitest.Value { return h.Get("/v1/stays?kind=booking&state=confirmed").Items(1)[0] }
	for _, amounts := range [][3]int{{9000, 8730, 270}, {10000, 9700, 300}} {
		h.download(earningsFile, fmt.Sprintf("HMTEST0001,Reservation,@10,@13,Lila Roy,Attic,%d,%d,%d", amounts[0], amounts[1], amounts[2]))
		h.drop(airbnb, other)
		guest().Is("source", "hospitable").Is("total", amounts[0]*100)
		airbnb.Sell(reserved, other)
		guest().Is("total", amounts[0]*100).Is("payout", amounts[1]*100).Is("commission", amounts[2]*100)
		h.month().Is("revenue", amounts[0]*100)
	}
	h.download(airbnbFile, "HMTEST0001,Confirmed,@10,@13,Lila Roy,Attic,9700,,3,0")
	guest().Is("guest.party", 3)
}

package feed_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestAnEchoOpensNoCaseAndIsNotPassedOn(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	booking, agoda := d.Connect(room, "booking"), d.Connect(room, "agoda")
	stay := d.Book(room, 2, 4)
	booking.WantFeed(2, 4)
	booking.Sell(closed(2, 4))
	d.Cases(0)
	d.Get(booking.Path).Is("echoing", "yes").Is("nights.echoes.0.from", day(2))

	d.Cancel(stay)
	agoda.WantFeed()
	d.Do("POST /v1/bookings", dates(2, 4, body{"room": room})).Want(409)
	d.Get("/v1/rooms/"+room+"/nights/"+day(2)).Is("reasons.0.cause", "echo").Has("reasons.0.message", "Booking.com")
	booking.WantFeed()
	booking.Sell()
	d.WantFree(room, 2, "11")
}

func TestTheHostCanSellOverAFadingEcho(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking")
	stay := d.Book(room, 2, 4)
	site.WantFeed(2, 4)
	site.Sell(closed(2, 4))
	d.Cancel(stay)
	site.WantFeed()
	d.OK("POST "+site.Path+"/release", nil)
	again := d.Book(room, 2, 4)
	site.WantFeed(2, 4)
	d.Cases(0)
	d.Cancel(again)
	d.WantFree(room, 2, "00") // The host's word was for the earlier time.
}

func TestASaleJustBeforeTheFetchIsNotTakenForAnEcho(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking")
	d.Book(room, 2, 4)
	site.Show(closed(2, 4)) // Sold there, and not yet polled.
	site.WantFeed(2, 4)
	site.Sync()
	d.Cases(1)
}

func TestNightsGivenWithoutAPollAreSuspected(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking")
	d.Book(room, 2, 4)
	site.Answer(http.StatusInternalServerError, "")
	site.WantFeed(2, 4)
	site.Sell(closed(2, 4))
	d.Cases(1)

	d.OK("POST /v1/rescues/"+d.Cases(1)[0].ID()+"/answer", body{"answer": "echo"}).Is("state", "closed")
	site.Sync()
	d.Cases(0)
	d.Get(site.Path).Is("echoes", "yes")
}

func TestTwoInstallationsDoNotWaitOnEachOther(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking")
	marked := make(chan string, 1)
	site.Serve(func(w http.ResponseWriter, r *http.Request) {
		marked <- r.Header.Get("Nightbook-Before-Serving")
		_, _ = w.Write([]byte(apitest.Calendar("booking")))
	})
	d.Book(room, 2, 4)
	site.WantFeed(2, 4)
	if len(marked) == 0 {
		t.Fatal("the site was not read before it was served")
	}
	mark := <-marked
	d.Book(room, 6, 7)
	d.With("Nightbook-Before-Serving", mark).OK("GET "+site.FeedURL, nil)
	if mark == "" || site.Hits() != 2 {
		t.Errorf("the mark is %q, and the site was read %d times", mark, site.Hits())
	}
}

func TestTheOldestClosureWins(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	older, younger, third := d.Connect(room, "booking"), d.Connect(room, "agoda"), d.Connect(room, "airbnb")
	older.Sell(closed(2, 4), anchor)
	younger.Sell(closed(2, 5))
	older.WantFeed(4, 5)
	younger.WantFeed(2, 4, 100, 110)
	third.WantFeed(2, 5, 100, 110)

	older.Sell(anchor) // It loses its age at the first poll that misses it.
	older.WantFeed(2, 5)
	older.Sell(closed(2, 5), anchor)
	d.Cases(0) // And having come back after we gave it, it is an echo.
	younger.WantFeed(100, 110)
}

func TestASiteThatNeverEchoesIsGivenEverything(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	older, younger := d.Connect(room, "booking"), d.Connect(room, "agoda")
	older.Sell(closed(2, 4))
	younger.Sell(closed(2, 4))
	older.WantFeed()
	d.OK("PATCH "+older.Path, body{"echoes": "no"}).Is("echoing", "no")
	older.WantFeed(2, 4)
}

func TestASiteLearnedNotToEchoOwnsWhatItShows(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking", anchor)
	d.Book(room, 2, 4)
	site.WantFeed(2, 4)
	for range 13 {
		d.Get(site.Path).Is("echoing", "unknown")
		d.Wait(290 * time.Second)
		site.Sync()
	}
	d.Get(site.Path).Is("echoing", "no").Is("echoes", "auto")
	site.Sell(closed(2, 4), anchor)
	d.Cases(1)
}

func TestAnEchoOnTheCottageSparesItsOtherRooms(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	a, b := d.Room(property), d.Room(property)
	site := d.Connect(d.Room(property, body{"contains": []string{a, b}}), "booking")
	stay := d.Book(a, 2, 4)
	site.WantFeed(2, 4)
	site.Sell(closed(2, 4))
	d.WantFree(b, 2, "11")
	d.Get("/v1/alerts").Items(0)
	d.Cancel(stay)
	d.WantFree(b, 2, "00")
}

func TestASiteIsNeverGivenItsOwnEntries(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb", reserved(2, 4, "HMAAAA1111"), blocked(6, 7))
	d.OK("PATCH "+site.Path, body{"echoes": "no"})
	site.WantFeed()
}

func TestABookingIsPublishedEvenOverAnOlderClosure(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	older := d.Connect(room, "booking", closed(2, 4))
	d.Connect(room, "airbnb", reserved(2, 4, "HMAAAA1111"))
	older.WantFeed(2, 4)
}

func TestAClosureThatMayBeAnEchoDoesNotFillARoomForItsOwnSite(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"units": 2})
	site := d.Connect(room, "booking", closed(2, 4))
	d.Book(room, 2, 4)
	site.WantFeed()
	d.OK("PATCH "+site.Path, body{"echoes": "no"})
	site.WantFeed(2, 4)
}

func TestNorDoesOneThatTheHostHasCalledAGuest(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"units": 2})
	site := d.Connect(room, "booking", closed(2, 4))
	d.OK("POST /v1/stays/"+site.Stays(1)[0].ID()+"/ruling", body{"verdict": "guest"})
	d.Book(room, 2, 4)
	site.WantFeed()
}

func TestAPollInFlightDuringTheFetchSeesNoEcho(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb")
	d.Book(room, 2, 4)
	finish := stall(d, site, closed(2, 4))
	d.With("Nightbook-Before-Serving", "1").OK("GET "+site.FeedURL, nil)
	finish()
	d.Cases(1)
}

func TestNightsGivenBeforeALinkWasReadAreSuspected(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Book(room, 5, 8)
	created := d.Create("/v1/connections", body{"kind": "ical", "room": room, "site": "booking"}).Is("status", "publish_only")
	d.OK("GET "+created.Str("feed_url"), nil)
	site := apitest.NewSite(t, "booking", closed(4, 10))
	d.OK("POST /v1/connections/preview", body{"connection": created.ID(), "import_url": site.URL}).Is("clashes.0.nights.0", day(5))
	d.OK("PATCH /v1/connections/"+created.ID(), body{"import_url": site.URL})
	d.PollDue()
	d.Cases(1)
}

func TestALabelledBookingFillsARoomForItsOwnSiteBesideABlock(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"units": 2})
	site := d.Connect(room, "airbnb")
	d.OK("PATCH "+site.Path, body{"ignore_blocks": true})
	site.Sell(apitest.Reserved(12, 14, "HMAAAA1111"), apitest.Blocked(12, 14))
	d.Book(room, 12, 14)
	site.WantFeed(12, 14)
}

func TestASiteIsReadAMinuteAfterItsEchoIsWithdrawn(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking")
	stay := d.Book(room, 40, 42)
	site.WantFeed(40, 42)
	site.Sell(closed(40, 42))
	d.Wait(time.Hour)
	d.Cancel(stay)
	site.Sync()
	site.WantFeed()
	site.Show()
	d.Wait(time.Minute)
	d.PollDue()
	d.WantFree(room, 40, "11")
}

package api_test

import (
	"compress/gzip"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

func TestTheWholeJob(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	room := host.Room(host.Property())
	airbnb, booking := apitest.NewSite(t, "airbnb"), apitest.NewSite(t, "booking")
	host.Attach(room, airbnb)
	host.Attach(room, booking)
	d.PollDue()

	airbnb.Show(reserved(9, 12, "HMAAAA1111"))
	booking.Show(closed(11, 13)) // Sold before Booking.com has read our feed.
	d.Wait(5 * time.Minute)
	d.PollDue()
	booking.WantFeed(9, 12)
	airbnb.WantFeed(11, 13)
	host.WantFree(room, 8, "100001")
	stay := airbnb.Stays(1)[0].Is("code", "HMAAAA1111").Has("link", "/details/HMAAAA1111")
	host.Cases(1)[0].Is("nights", `["`+day(11)+`"]`).Is("certainty", "suspected").Is("review", "").Has("stays", stay.ID())

	airbnb.Show(blocked(40, 41))
	for range 3 {
		host.Cases(1)
		d.Wait(5 * time.Minute)
		d.PollDue()
	}
	host.Cases(0)
	booking.WantFeed(40, 41)
	host.WantFree(room, 8, "111001")
}

func TestABadAnswerFreesNothingAndIsExplained(t *testing.T) {
	d, room := withRoom(t)
	kept := reserved(20, 21, "HMBBBB2222")
	site := d.Connect(room, "airbnb", reserved(2, 4, "HMAAAA1111"), kept)
	whole := apitest.Calendar("airbnb", kept)
	bomb := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		_, _ = z.Write([]byte(whole + strings.Repeat("\n", 11<<20)))
		_ = z.Close()
	}
	for says, serve := range map[string]func(){
		"no longer knows the link": func() { site.Answer(404, whole) },
		"trouble of its own":       func() { site.Answer(503, whole) },
		"HTTP 206":                 func() { site.Answer(206, whole) },
		"HTTP 304":                 func() { site.Answer(304, "") },
		"web page":                 func() { site.Answer(200, "<!doctype html><html><body>Sign in</body></html>") },
		"JSON":                     func() { site.Answer(200, `{"error":"busy"}`) },
		"empty":                    func() { site.Answer(200, "") },
		"cut off":                  func() { site.Answer(200, strings.TrimSuffix(whole, "END:VCALENDAR\r\n")) },
		"large":                    func() { site.Serve(bomb) },
	} {
		serve()
		d.Wait(2 * time.Hour)
		d.OK("POST "+site.Path+"/sync", nil).Is("ok", false).Has("error", says)
		d.Get(site.Path).Is("status", "failing").Has("last_error", says).Is("last_success", "2027-03-01T07:30:00Z")
		d.WantFree(room, 2, "00")
	}

	unreadable := apitest.Event("BEGIN:VEVENT\r\nUID:x\r\nDTSTART:soon\r\nEND:VEVENT\r\n")
	for range 3 {
		d.Wait(2 * time.Hour)
		site.Sell(kept, unreadable, reserved(5, 6, "HMCCCC3333"))
	}
	d.Get(site.Path).Is("status", "failing").Has("warnings.0", "line ")
	d.WantFree(room, 2, "0010")
}

func TestAPrivateAddressIsNotFetchedUnlessAllowed(t *testing.T) {
	d := apitest.Start(t, func(s *settings.Settings) { s.AllowNetworks = nil })
	site := apitest.NewSite(t, "airbnb")
	d.Attach(d.Room(d.Property()), site)
	d.OK("POST "+site.Path+"/sync", nil).Is("ok", false).Has("error", "NIGHTBOOK_ALLOW_NETWORKS")
	if site.Hits() != 0 {
		t.Error("it was fetched")
	}
}

func TestBackoffHonoursRetryAfterAndNeverGivesUp(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "airbnb")
	site.Serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7200")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	after := func(wait time.Duration, want int) {
		t.Helper()
		d.Wait(wait)
		if got := d.PollDue(); got != want {
			t.Fatalf("after %s more, %d polls were due, want %d", wait, got, want)
		}
	}
	after(4*time.Minute, 0)
	after(time.Minute, 1)
	d.Book(room, 2, 3)
	site.WantFeed(2, 3) // Not even this reads a site that has asked us to wait.
	after(119*time.Minute, 0)
	if site.Hits() != 2 {
		t.Errorf("the site was read %d times", site.Hits())
	}
	site.Answer(500, "")
	after(time.Minute, 1)
	after(8*time.Minute, 0)
	for range 70 {
		after(30*time.Minute, 1)
	}
	site.Show()
	after(30*time.Minute, 1)
	d.Get(site.Path).Is("status", "ok").Is("failing_since", "")
	after(5*time.Minute, 1)
}

func TestANotModifiedAnswerCountsAsAGoodPoll(t *testing.T) {
	d, room := withRoom(t)
	kept := reserved(20, 25, "HMBBBB2222")
	site := d.Connect(room, "airbnb", reserved(2, 4, "HMAAAA1111"), kept)
	var unchanged atomic.Int32
	site.Serve(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"v2"`)
		if r.Header.Get("If-None-Match") == `"v2"` {
			unchanged.Add(1)
			w.WriteHeader(http.StatusNotModified)
			return
		}
		_, _ = w.Write([]byte(apitest.Calendar("airbnb", kept)))
	})
	site.Sync()
	d.Wait(10 * time.Minute)
	site.Sync()
	d.WantFree(room, 2, "11")
	d.WantFree(room, 20, "00000")
	if unchanged.Load() != 1 {
		t.Errorf("%d requests were conditional", unchanged.Load())
	}
}

// stall makes the site's next answer wait. It returns once the daemon has asked,
// with a function that lets the answer go and returns the sync's reply.
func stall(d *apitest.Daemon, site *apitest.Site, events ...apitest.Event) func() apitest.Reply {
	asked, release, done := make(chan struct{}), make(chan struct{}), make(chan apitest.Reply)
	site.Serve(func(w http.ResponseWriter, _ *http.Request) {
		close(asked)
		<-release
		_, _ = w.Write([]byte(apitest.Calendar("airbnb", events...)))
	})
	go func() { done <- d.Do("POST "+site.Path+"/sync", nil) }()
	<-asked
	return func() apitest.Reply {
		close(release)
		return <-done
	}
}

func TestASlowOldPollCannotOverwriteANewerOne(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "airbnb")
	finish := stall(d, site, reserved(2, 3, "HMAAAA1111"))
	site.Sell(reserved(5, 6, "HMAAAA1111"))
	finish().Is("ok", true)
	d.WantFree(room, 2, "1110")
}

func TestAPollThatOutlastsItsLeaseCannotWrite(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "airbnb")
	finish := stall(d, site, reserved(2, 3, "HMAAAA1111"))
	d.Wait(time.Minute)
	finish().Want(200).Is("ok", false)
	d.WantFree(room, 2, "1")
}

func TestDaemonsShareThePolls(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	sites := make([]*apitest.Site, 12)
	for i := range sites {
		sites[i] = apitest.NewSite(t, "airbnb", reserved(2, 3, "HMAAAA1111"))
		d.Attach(d.Room(property), sites[i])
	}
	var wg sync.WaitGroup
	for _, daemon := range []*apitest.Daemon{d, d.Twin(), d.Twin()} {
		wg.Go(func() { daemon.PollDue() })
	}
	wg.Wait()
	due := map[string]bool{}
	for _, site := range sites {
		if site.Hits() != 1 {
			t.Errorf("a site was read %d times", site.Hits())
		}
		due[d.Get(site.Path).Str("next_poll")] = true
	}
	if len(due) < len(sites)/2 {
		t.Errorf("the next polls fall on only %d instants", len(due))
	}
}

func TestAFeedWhoseMeaningIsUnchangedWritesNothingToTheCalendar(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	a, b := d.Connect(room, "booking", closed(2, 4), closed(6, 9)), d.Connect(room, "airbnb", reserved(12, 14, "HMAAAA1111"))
	before := d.Get("/v1/properties/" + property).Str("version")
	for i := range 4 {
		d.Wait(5 * time.Minute)
		a.Answer(200, strings.ReplaceAll(apitest.Calendar("booking", closed(6, 9), closed(2, 4)), "BEGIN:VEVENT", "BEGIN:VEVENT\r\nDTSTAMP:2027030"+string(rune('1'+i))+"T000000Z"))
		a.Sync()
		b.Sync()
	}
	d.Get("/v1/properties/"+property).Is("version", before)
	d.Get(a.Path).Is("last_success", "2027-03-01T07:50:00Z")
}

func TestAnUnchangedFeedIsDecidedAgainOnlyIfWhatItRestedOnHasChanged(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room, spare := d.Room(property), d.Room(property)
	site := d.Connect(room, "booking", closed(2, 4))
	stay := site.Stays(1)[0].ID()
	after := func(what string, want bool, change func()) {
		t.Helper()
		site.Sync()
		site.Sync()
		change()
		site.Sync()
		var decided bool
		err := d.Pool.QueryRow(t.Context(), `
			SELECT coalesce(settled_version = p.version, true) FROM feeds JOIN properties p ON p.id = property_id`).Scan(&decided)
		if err != nil || decided != want {
			t.Errorf("after %s, decided = %v, %v", what, decided, err)
		}
	}
	after("a booking", false, func() { d.Book(room, 10, 12) })
	after("a room's change", true, func() { d.OK("PATCH /v1/rooms/"+room, body{"name": "Loft"}) })
	after("the property's change", true, func() { d.OK("PATCH /v1/properties/"+property, body{"timezone": "Asia/Kathmandu"}) })
	site.WantFeed(10, 12)
	site.Show(closed(2, 4), closed(10, 12))
	after("a booking, with an echo", true, func() { d.Book(room, 20, 22) })
	site.Show(closed(2, 4))
	after("a booking, with the echo gone", false, func() { d.Book(room, 24, 26) })
	after("a move", true, func() { d.OK("PATCH /v1/stays/"+stay, body{"room": spare}) })
	after("a booking, with a stay moved", true, func() { d.Book(room, 30, 32) })
}

func TestASiteIsReadAMinuteAfterItsEchoIsWithdrawn(t *testing.T) {
	d, room := withRoom(t)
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

package exposure_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

var day, dates, reserved = apitest.Day, apitest.Dates, apitest.Reserved

// watch lets the watcher's next run come.
func watch(d *apitest.Daemon) {
	d.Wait(3 * time.Second)
	d.RunJobs()
}

// want checks where each site stands with a stay, and returns its exposure.
func want(t *testing.T, d *apitest.Daemon, stay string, states ...string) apitest.Value {
	t.Helper()
	e := d.Get("/v1/stays/" + stay + "/exposure").Value
	var got []string
	for _, site := range e.List("sites") {
		state := site.Str("site") + " " + site.Str("state")
		if remedy := site.Str("remedy"); remedy != "" {
			state += fmt.Sprintf(" %s %s", site.Days("selling"), remedy)
		}
		got = append(got, state)
	}
	if !slices.Equal(got, states) {
		t.Fatalf("got %q, want %q", got, states)
	}
	return e
}

func TestASaleIsExposedUntilEachSiteHasHeard(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room, other := d.Room(property), d.Room(property)
	seller, airbnb := d.Connect(room, "booking"), d.Connect(room, "airbnb")
	cottage := d.Connect(d.Room(property, body{"contains": []string{room}}), "agoda")
	d.Connect(other, "airbnb")
	d.Connect(room, "google") // It sells nothing.
	byHand := d.Manual(room, nil)
	airbnb.WantFeed()
	seller.Sell(apitest.Closed(20, 22))
	stay := seller.Stays(1)[0].ID()
	want(t, d, stay, "airbnb selling [20 22] refresh", "agoda selling [20 22] add_link", "makemytrip selling [20 22] task", "booking seller").
		Is("exposed", true).Is("pressing", false).Has("note", "no proof").
		Is("sites.0.fetches.next", "2027-03-01T10:30:00Z").Is("sites.0.fetches.learned", false)
	watch(d)
	d.Get("/v1/exposures").Is("count", 1).Items(1)[0].Is("stay.id", stay)
	d.Host().Get("/v1/exposures").Is("count", 0)
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "close_by_hand") // The date is far off.

	d.Wait(57 * time.Second)
	d.With("Sec-Fetch-Mode", "navigate").OK("GET "+cottage.FeedURL, nil)
	airbnb.WantFeed(20, 22)
	d.Tick(d.Task(byHand, "close"))
	d.Wait(time.Hour)
	d.Book(room, 30, 31)
	airbnb.WantFeed(20, 22, 30, 31)
	want(t, d, stay, "agoda selling [20 22] add_link", "booking seller", "airbnb told", "makemytrip told").Is("sites.2.told", "2027-03-01T07:31:00Z")
	cottage.WantFeed(20, 22, 30, 31)
	watch(d)
	later := d.Get("/v1/exposures").Is("count", 1).Items(1)[0].Is("stay.check_in", day(30)).Str("stay.id")
	d.Cancel(later)
	watch(d)
	want(t, d, later)
	d.Get("/v1/exposures").Is("count", 0)
}

func TestTheHostIsToldToRefreshOnceAndTheFetchEndsIt(t *testing.T) {
	d := apitest.Start(t)
	messages := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		messages <- string(text)
	}))
	t.Cleanup(hook.Close)
	told := func(subject string) {
		t.Helper()
		watch(d)
		if len(messages) != min(1, len(subject)) {
			t.Fatalf("%d messages came, want %q", len(messages), subject)
		} else if subject != "" && !strings.Contains(<-messages, subject) {
			t.Fatalf("the message is not %q", subject)
		}
	}
	host := d.Host()
	host.Create("/v1/destinations", body{"kind": "webhook", "url": hook.URL})
	room := host.Room(host.Property())
	airbnb := host.Connect(room, "airbnb")
	airbnb.WantFeed()
	host.Create("/v1/rooms/"+room+"/holds", dates(0, 1))
	told("")
	host.Book(room, 5, 9)
	told("Press Refresh on Airbnb: Deodar House, Attic")
	host.Book(room, 2, 3)
	told("")
	if got := host.Get("/v1/alerts").Items(1)[0].Has("message", "no proof").Days("nights"); got != "[2 3 5 7]" {
		t.Errorf("the alert names %s", got)
	}
	airbnb.WantFeed(0, 1, 2, 3, 5, 9)
	told("Airbnb no longer needs refreshing")

	host.Book(room, 3, 4)
	told("Press Refresh")
	host.OK("POST /v1/alerts/"+host.Get("/v1/alerts").Items(1)[0].ID()+"/dismiss", nil)
	airbnb.Sell(reserved(40, 41, "HMAAAA1111"))
	told("")
	host.Cancel(host.Book(room, 4, 5))
	told("")
	host.Book(room, 1, 2)
	told("Press Refresh")
}

func TestAFestivalsDatesArePressing(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	agoda := d.Connect(room, "agoda")
	agoda.WantFeed()
	d.Book(room, 60, 62)
	d.Create("/v1/properties/"+property+"/festivals", body{"name": "Holi", "from": day(61), "to": day(64)})
	watch(d)
	if got := d.Get("/v1/alerts").Items(1)[0].Has("message", "Have Agoda import our calendar now").Days("nights"); got != "[61 62]" {
		t.Errorf("the alert names %s", got)
	}
}

func TestAPartnerIsExposedUntilItAcknowledges(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property, body{"units": 2})
	partner, airbnb := d.Partner(property, nil), d.Connect(room, "airbnb")
	d.Create("/v1/connections", body{"kind": "partner", "property": property, "site": "reader"})
	airbnb.WantFeed()
	d.PushDue()
	partner.Fail(500, 500)
	stay := d.Book(room, 2, 4)
	d.PushDue()
	want(t, d, stay, "pms selling [2 4] close_by_hand", "airbnb units_left", "reader unknown")
	watch(d)
	d.Get("/v1/alerts").Items(0)
	d.Wait(time.Minute)
	watch(d)
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "sale_unsent")
	partner.Fail()
	d.PushDue()
	watch(d)
	d.Get("/v1/alerts").Items(0)
	d.Get("/v1/exposures").Is("count", 0)

	partner.Put("b1", 1, "confirmed", room, 3, 5)
	want(t, d, d.Get("/v1/stays").Items(2)[1].ID(), "airbnb selling [3 4] refresh", "pms seller", "reader unknown")
}

func TestTheNextFetchIsLearnedFromPastOnes(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	airbnb := d.Connect(room, "airbnb")
	// An old habit, then one of 40 minutes with a Refresh, a double fetch and an outage in it.
	for _, gap := range []int{300, 300, 300, 300, 300, 300, 40, 40, 10, 30, 40, 0, 40, 900, 40, 40, 40, 40, 40} {
		d.Wait(time.Duration(gap) * time.Minute)
		airbnb.WantFeed()
	}
	stay := d.Book(room, 20, 21)
	want(t, d, stay, "airbnb selling [20 21] refresh").Is("sites.0.fetches.every_minutes", 40).Is("sites.0.fetches.learned", true).Is("sites.0.fetches.overdue", false)
	d.Wait(time.Hour)
	want(t, d, stay, "airbnb selling [20 21] refresh").Is("sites.0.fetches.overdue", true)
	var kept int
	if err := d.Pool.QueryRow(t.Context(), `SELECT cardinality(fetch_times) FROM feeds`).Scan(&kept); err != nil || kept != 12 {
		t.Errorf("%d fetches are kept, %v", kept, err)
	}
}

func TestRoomsArePolledEveryMinuteWhereItMatters(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	open, full, sold := d.Room(property), d.Room(property), d.Room(property)
	cottage := d.Room(property, body{"contains": []string{sold}})
	for _, room := range []string{full, sold} {
		d.Create("/v1/rooms/"+room+"/blocks", dates(0, 10))
	}
	sites := []*apitest.Site{d.Connect(open, "airbnb"), d.Connect(full, "airbnb"), d.Connect(sold, "airbnb"), d.Connect(cottage, "airbnb")}
	wantFast := func(want string) {
		t.Helper()
		d.Wait(30 * time.Second)
		d.RunJobs()
		var before []int
		for _, s := range sites {
			s.Sync()
			before = append(before, s.Hits())
		}
		d.Pass(2*time.Minute, 30*time.Second)
		var got string
		for i, s := range sites {
			got += fmt.Sprint(s.Hits() - before[i])
		}
		if got != want {
			t.Fatalf("in two minutes the feeds were polled %s times, want %s", got, want)
		}
	}
	wantFast("2000")
	d.Book(sold, 100, 102)
	wantFast("2022")
	sites[2].WantFeed(0, 10, 100, 102)
	d.Wait(2 * time.Hour)
	wantFast("2022") // The cottage's site has yet to fetch.
	sites[3].WantFeed(0, 10, 100, 102)
	watch(d)
	d.Wait(25 * time.Minute)
	wantFast("2022")
	d.Wait(3 * time.Minute)
	wantFast("2000")
	d.Create("/v1/properties/"+property+"/festivals", body{"name": "Holi", "from": day(100), "to": day(102)})
	wantFast("2200")
}

func TestAHubIsExposedOnItsMappedRoomsUntilItTakesWhatItRefused(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	property := d.Property()
	room, unmapped := d.Room(property), d.Room(property)
	hub := d.ConnectHub(fake, channextest.Property{}, property, room, 1)
	d.Pass(time.Minute, time.Minute)
	want(t, d, d.Book(unmapped, 20, 22))
	hub.Reject(hub.RoomType, true)
	stay := d.Book(room, 20, 22)
	d.Pass(time.Minute, time.Minute)
	d.Get(hub.Path).Is("push.streams.0.behind", 0)
	want(t, d, stay, "channex selling [20 22] close_by_hand")
	watch(d)
	d.Get("/v1/exposures").Is("count", 1)
	hub.Reject(hub.RoomType, false)
	d.Pass(2*time.Hour, time.Hour)
	want(t, d, stay, "channex told")
	watch(d)
	d.Get("/v1/exposures").Is("count", 0)
}

func TestExposureEndsWithItsNightsAndItsRoom(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room, doomed := d.Room(property), d.Room(property)
	d.Connect(room, "airbnb").WantFeed()
	later, stay := d.Book(room, 5, 6), d.Book(room, 0, 1)
	d.Cancel(d.Book(doomed, 0, 1))
	d.OK("DELETE /v1/rooms/"+doomed, nil)
	watch(d)
	next := d.Get("/v1/exposures?limit=1").Is("count", 2).Is("items.0.stay.id", stay).Str("next")
	d.Get("/v1/exposures?limit=1&cursor="+next).Is("items.0.stay.id", later).Is("next", "")
	d.Wait(11 * time.Hour) // Midnight. A site can sell the night in progress until noon.
	watch(d)
	want(t, d, stay, "airbnb selling [0 1] refresh")
	d.Wait(12 * time.Hour)
	watch(d)
	want(t, d, stay)
	d.Get("/v1/exposures").Is("count", 1)
}

func TestASiteWhoseLinkWasReplacedNeedsTheNewOne(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	airbnb := d.Connect(room, "airbnb")
	airbnb.WantFeed()
	airbnb.FeedURL = d.OK("POST "+airbnb.Path+"/rotate", nil).Str("feed_url")
	stay := d.Book(room, 2, 4)
	want(t, d, stay, "airbnb selling [2 4] add_link")
	watch(d)
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "sale_unfetched")
	airbnb.WantFeed(2, 4)
	want(t, d, d.Book(room, 5, 6), "airbnb selling [5 6] refresh")
}

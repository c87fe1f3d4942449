package feed_test

import (
	"context"
	"net/http"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestAFeedIsWellFormedStableAndPrivate(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking")
	empty := d.OK("GET "+site.FeedURL, nil)
	if !strings.HasSuffix(site.FeedURL, ".ics") || strings.Count(string(empty.Raw), "BEGIN:VEVENT") != 1 {
		t.Errorf("with nothing closed, %s is:\n%s", site.FeedURL, empty.Raw)
	}
	site.WantFeed()

	d.Create("/v1/bookings", dates(0, 4, body{"room": room, "guest": body{"name": "Private Name"}}))
	first := d.OK("GET "+site.FeedURL, nil)
	text := string(first.Raw)
	if strings.Contains(text, "Private") || strings.Count(text, "\n") != strings.Count(text, "\r\n") ||
		!strings.HasPrefix(first.Header.Get("Content-Type"), "text/calendar") {
		t.Errorf("the feed is %s:\n%q", first.Header.Get("Content-Type"), text)
	}
	etag := first.Header.Get("ETag")
	d.Wait(time.Hour)
	d.With("If-None-Match", etag).Do("GET "+site.FeedURL, nil).Want(304)
	if head := d.OK("HEAD "+site.FeedURL, nil); head.Header.Get("ETag") != etag || len(head.Raw) != 0 {
		t.Errorf("HEAD gave %q and %d bytes", head.Header.Get("ETag"), len(head.Raw))
	}
	if again := d.With("Range", "bytes=0-40").OK("GET "+site.FeedURL, nil); string(again.Raw) != text {
		t.Errorf("the unchanged feed became:\n%s", again.Raw)
	}

	d.Wait(24 * time.Hour)
	d.Book(room, 9, 10)
	next := d.With("If-None-Match", etag).OK("GET "+site.FeedURL, nil)
	if uid := regexp.MustCompile(`UID:.*`).FindString(text); !strings.Contains(string(next.Raw), uid) {
		t.Errorf("the running stay lost its %s", uid)
	}
}

func TestAFeedFollowsHoldsOnEveryDaemon(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb")
	site.WantFeed()
	d.Twin().Create("/v1/rooms/"+room+"/holds", dates(2, 4))
	site.WantFeed(2, 4)
	d.Wait(10 * time.Minute)
	site.WantFeed()
}

func TestOnlyTheSitesOwnFetchIsRemembered(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking")
	d.Book(room, 2, 4)
	d.With("Sec-Fetch-Mode", "navigate").OK("GET "+site.FeedURL, nil)
	d.With("User-Agent", "WhatsApp/2.24").OK("GET "+site.FeedURL, nil)
	d.OK("HEAD "+site.FeedURL, nil)
	d.Get(site.Path).Is("last_fetched", "").Is("nights.given", "[]")

	etag := d.OK("GET "+site.FeedURL, nil).Header.Get("ETag")
	d.Wait(2 * time.Minute)
	d.With("If-None-Match", etag).Do("GET "+site.FeedURL, nil).Want(304)
	d.Get(site.Path).Is("last_fetched", "2027-03-01T07:32:00Z").Is("nights.given.0.to", day(4))
	d.Get(site.Path + "/fetches").Items(1)[0].Is("at", "2027-03-01T07:30:00Z").Is("blind", false)
}

func TestARotatedLinkStopsWorking(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking")
	fresh := d.OK("POST "+site.Path+"/rotate", nil).Str("feed_url")
	d.Do("GET "+site.FeedURL, nil).Want(404)
	d.OK("GET "+fresh, nil)
}

func TestWithTheDatabaseDownAFeedIs503(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking")
	d.Book(room, 2, 4)
	site.WantFeed(2, 4)
	d.Pool.Close()
	for _, route := range []string{"GET " + site.FeedURL, "GET /readyz"} {
		if reply := d.Do(route, nil).Want(503); reply.Header.Get("Retry-After") == "" || strings.Contains(string(reply.Raw), "VCALENDAR") {
			t.Errorf("%s: %v %s", route, reply.Header, reply.Raw)
		}
	}
	d.Get("/healthz")
}

func TestOneAccountsChangedFeedsCannotHoldUpAnothers(t *testing.T) {
	const admitted, surplus = 256, 5
	d := apitest.Start(t)
	changed := func(host apitest.Client) *apitest.Site {
		room := host.Room(host.Property())
		site := host.Connect(room, "airbnb")
		host.Book(room, 1, 2)
		return site
	}
	crowded, other := changed(d.Host()), changed(d.Host())
	lock, err := d.OpenPool(t).Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	release := func() { _ = lock.Rollback(context.WithoutCancel(t.Context())) }
	defer release()
	_, err = lock.Exec(t.Context(), `
		SELECT set_config('idle_in_transaction_session_timeout', '0', true) FROM feeds WHERE connection_id = $1 FOR UPDATE`, path.Base(crowded.Path))
	if err != nil {
		t.Fatal(err)
	}
	replies := make(chan apitest.Reply)
	for range admitted + surplus {
		go func() { replies <- d.Do("GET "+crowded.FeedURL, nil) }()
	}
	for range surplus {
		if reply := (<-replies).Want(http.StatusServiceUnavailable); reply.Header.Get("Retry-After") == "" {
			t.Error("there is no Retry-After")
		}
	}
	other.WantFeed(1, 2)

	release()
	for range admitted {
		(<-replies).Want(http.StatusOK)
	}
	crowded.WantFeed(1, 2)
}

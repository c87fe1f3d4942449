package feed_test

import (
	"compress/gzip"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

func TestABadAnswerFreesNothingAndIsExplained(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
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
	d, room := apitest.StartWithRoom(t)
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
	d, room := apitest.StartWithRoom(t)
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

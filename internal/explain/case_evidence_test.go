package explain_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

type body = apitest.Body

func timelineOf(d *apitest.Daemon, path string) apitest.Reply { return d.Get(path + "/timeline") }

func onlyCase(d *apitest.Daemon) string { return "/v1/rescues/" + d.Cases(1)[0].ID() }

// lines returns the events with one of the actions, or all of them.
func lines(d *apitest.Daemon, path string, actions ...string) []apitest.Value {
	return slices.DeleteFunc(timelineOf(d, path).List("events"), func(e apitest.Value) bool {
		return len(actions) > 0 && !slices.Contains(actions, e.Str("action"))
	})
}

func wantActions(t *testing.T, d *apitest.Daemon, path, want string) {
	t.Helper()
	var got []string
	for _, e := range lines(d, path) {
		got = append(got, e.Str("action"))
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("the timeline has\n%s, want\n%s", strings.Join(got, " "), want)
	}
}

// wantKept fails unless every earlier line is among the later ones, unchanged and in the same order.
func wantKept(t *testing.T, earlier, later []apitest.Value) {
	t.Helper()
	for _, line := range earlier {
		i := slices.IndexFunc(later, func(e apitest.Value) bool { return e.Text() == line.Text() })
		if i < 0 {
			t.Fatalf("the timeline has lost or changed %s", line.Text())
		}
		later = later[i+1:]
	}
}

func TestARulingRewritesNoLine(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Book(room, 9, 10)
	site := d.Connect(room, "booking")
	d.Wait(time.Hour)
	site.Sell(apitest.Closed(8, 12))
	path := onlyCase(d)
	before := lines(d, path)
	d.Wait(time.Minute)
	d.OK("POST "+path+"/answer", body{"answer": "block"})
	wantKept(t, before, lines(d, path))
}

func TestATickedTaskIsNoFetch(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	manual := d.Manual(room, nil)
	d.Book(room, 9, 10)
	d.Wait(time.Minute)
	d.Tick(d.Task(manual, "close"))
	d.Wait(time.Minute)
	d.Connect(room, "airbnb", apitest.Reserved(9, 10, "HMAAAA1111"))
	path := onlyCase(d)
	if fetches := lines(d, path, "given_closed"); len(fetches) > 0 {
		t.Fatalf("a tick reads as %s", fetches[0].Text())
	}
	lines(d, path, "ticked_closed")[0].Has("text", "Ticked the task to close 10\u00a0Mar\u00a02027").Is("site", "makemytrip")
}

func TestTheFirstGuestMovedStaysInATimelineOfThree(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Book(room, 9, 10)
	d.Connect(room, "airbnb", apitest.Reserved(9, 10, "HMAAAA1111"))
	d.Wait(time.Hour)
	d.Connect(room, "vrbo", apitest.Reserved(9, 10, "HMBBBB2222"))
	path, last := onlyCase(d), d.Cases(1)[0].Str("stays.2")
	d.OK("POST "+path+"/facts", body{"stay": last, "guest": body{"name": "Tara Bisht"}})
	d.OK("POST "+path+"/close", body{"outcome": "outside", "stay": last, "sleeps": "Hotel Ridge"})
	if seen := lines(d, path, "first_seen"); len(seen) != 3 {
		t.Fatalf("%d of three stays are in the timeline", len(seen))
	}
	lines(d, path, "walked")[0].Has("text", "Moved Tara Bisht")
}

func TestTheFetchThatProvesTheCauseIsThere(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb")
	site.WantFeed()
	d.Wait(time.Hour)
	site.WantFeed() // It gives nothing new, and is the last before both sales.
	last := d.Now()
	d.Wait(time.Minute)
	d.Book(room, 9, 10)
	d.Wait(7 * time.Hour)
	site.Sell(apitest.Reserved(9, 10, "HMAAAA1111"))
	path := onlyCase(d)
	timelineOf(d, path).Is("cause", "stopped_fetching")
	wantActions(t, d, path, "given_open first_seen first_seen opened")
	lines(d, path)[0].Is("at", last.Format(time.RFC3339)).Is("recorded_at", d.Now().Format(time.RFC3339))
}

package feed_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

// withNoShow has a site that still shows a guest who did not come today.
func withNoShow(t *testing.T, name string, entry apitest.Event) (*apitest.Daemon, string, *apitest.Site) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, name, entry, anchor)
	d.OK("POST /v1/stays/"+site.Stays(2)[0].ID()+"/no-show", nil).Is("no_show", true).Has("warnings.0", "Mark it on")
	site.Sync()
	d.WantFree(room, 0, "111")
	return d, room, site
}

func TestANoShowIsResoldWithNoCaseWhileItsSiteStillShowsIt(t *testing.T) {
	d, room, site := withNoShow(t, "booking", closed(0, 3))
	other := d.Connect(room, "agoda")
	other.WantFeed(100, 110)
	other.Sell(closed(1, 3))
	site.WantFeed(1, 3) // Before the host reopens the nights there.
	d.Wait(24 * time.Hour)
	site.Sell(closed(1, 3), anchor) // It restarts at midnight.
	d.Cases(0)
	d.Do("POST /v1/stays/"+site.Stays(2)[0].ID()+"/reinstate", nil).Want(409).Is("nights.0", day(1))
}

func TestANewGuestAfterANoShowIsNoticed(t *testing.T) {
	noShow := reserved(0, 3, "HMAAAAAAAA")
	for name, c := range map[string]struct {
		site  string
		polls [][]apitest.Event
		free  string
	}{
		"by a new code":            {"airbnb", [][]apitest.Event{{reserved(0, 3, "HMBBBBBBBB")}}, "0001"},
		"beside the old code":      {"airbnb", [][]apitest.Event{{noShow, reserved(1, 3, "HMBBBBBBBB")}}, "1001"},
		"as the same, a day later": {"airbnb", [][]apitest.Event{{reserved(1, 3, "HMAAAAAAAA")}}, "0001"},
		"but not for a glitch":     {"airbnb", [][]apitest.Event{{}, {noShow}}, "1111"},
		"once the entry has gone":  {"booking", [][]apitest.Event{{}, {closed(0, 3)}}, "0001"},
		"once part of it has":      {"booking", [][]apitest.Event{{closed(1, 3)}}, "1001"},
		"by new nights beside it":  {"booking", [][]apitest.Event{{closed(0, 4)}}, "1110"},
	} {
		t.Run(name, func(t *testing.T) {
			d, room, site := withNoShow(t, c.site, map[string]apitest.Event{"airbnb": noShow, "booking": closed(0, 3)}[c.site])
			for _, entries := range c.polls {
				site.Sell(append(entries, anchor)...)
			}
			d.WantFree(room, 0, c.free)
			d.Cases(0)
		})
	}
}

func TestANoShowsEntryDoesNotStandInForAGuestWhomTheFeedHasLost(t *testing.T) {
	noShow := reserved(0, 3, "HMAAAAAAAA")
	d, room, site := withNoShow(t, "airbnb", noShow)
	site.Sell(noShow, reserved(1, 3, "HMBBBBBBBB"), anchor)
	site.Sell(noShow, anchor)
	d.WantFree(room, 0, "100")
}

func TestAGuestWhomTheFeedListedBehindANoShowHasTheNightsAtOnce(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb", reserved(0, 3, "HMAAAAAAAA"), reserved(1, 3, "HMBBBBBBBB"))
	d.OK("POST /v1/stays/"+site.Stays(2)[0].ID()+"/no-show", nil)
	d.WantFree(room, 0, "100")
}

func TestASitesGuestLeavesEarlyAndThenStaysAfterAll(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking", closed(0, 4), anchor)
	stay := "/v1/stays/" + site.Stays(2)[0].ID()
	d.Do("POST "+stay+"/early-departure", nil).Want(422).Is("errors.0.field", "date")
	d.Wait(24 * time.Hour)
	d.OK("POST "+stay+"/early-departure", body{"date": day(2)}).Is("left_on", day(2)).Is("freed.0.to", day(4))
	site.Sell(closed(1, 4), anchor)
	d.WantFree(room, 1, "011")
	d.OK("POST "+stay+"/reinstate", nil)
	site.Sync()
	d.WantFree(room, 1, "000")
}

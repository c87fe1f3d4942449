package ical_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nightbook/configs"
	"nightbook/ical"
)

func TestEachSitesFeed(t *testing.T) {
	cases := map[string]struct {
		byLinkOnly bool // Nothing in the body names the site.
		want       string
	}{
		"airbnb":     {want: "03-10/03-12 booking HMTEST0001, 03-15/03-18 block, 03-20/03-21 unknown"},
		"booking":    {want: "03-10/03-12 unknown, 11-01/2032-09-01 unknown"},
		"vrbo":       {want: "03-10/03-12 booking, 03-15/03-18 booking, 03-20/03-21 unknown, 03-22/03-23 block, 03-24/03-25 block, 03-26/03-27 unknown"},
		"agoda":      {want: "03-10/03-12 unknown"},
		"makemytrip": {true, "03-10/03-11 unknown, 03-11/03-12 unknown"},
		"expedia":    {want: "03-10/03-12 booking, 03-15/03-16 block"},
		"lodgify":    {true, "03-10/03-12 unknown, 03-15/03-16 block"},
		"guesty":     {true, "03-10/03-12 booking GY-test7, 03-15/03-16 unknown, 03-20/03-21 block, 11-01/12-01 block"},
		"hospitable": {want: "03-10/03-12 booking HMTEST0002, 03-15/03-16 booking 4410927365, 03-20/03-21 unknown"},
		"hostaway":   {want: "03-10/03-12 booking, 03-13/03-14 booking, 03-15/03-16 block, 03-20/03-21 unknown"},
		"smoobu":     {true, "03-10/03-12 unknown, 03-20/03-21 unknown"},
		"ownerrez":   {want: "03-10/03-12 booking"},
		"google":     {want: "03-07/03-09 unknown, 03-21/03-23 unknown"},
		"outlook":    {want: "03-10/03-12 unknown, 07-10/07-12 unknown, 08-10/08-12 unknown"},
		"icloud":     {want: "03-10/03-12 unknown"},
		"nightbook":  {want: "03-10/03-12 unknown"},
		"other":      {true, "03-10/03-12 unknown, 03-15/03-16 unknown"},
	}
	for _, site := range options(t).Sites.All() {
		t.Run(site.ID, func(t *testing.T) {
			body, err := os.ReadFile(filepath.Join("testdata", site.ID+".ics"))
			if err != nil {
				t.Fatal(err)
			}
			opts := options(t)
			if opts.Site = "guesty"; cases[site.ID].byLinkOnly {
				opts.Site = site.ID
			}
			feed := read(t, string(body), opts)
			var got []string
			for _, e := range feed.Entries {
				got = append(got, strings.TrimSpace(dates([]ical.Entry{e})+" "+string(e.Kind)+" "+e.Code))
			}
			same(t, "site", feed.Site, site.ID)
			same(t, "entries", strings.Join(got, ", "), cases[site.ID].want)
			same(t, "warnings", len(feed.Warnings), 0)
		})
	}
}

func TestTheMarkerOfThisMorningsDepartureAddsNoNight(t *testing.T) {
	opts := options(t)
	opts.Site = "smoobu"
	sure(t, read(t, calendar(event("DTSTART:20310226|DTEND:20310301"), event("DTSTART:20310301|SUMMARY:Check-out Rao")), opts), "")
}

func TestEachCalendarInAFileHasItsOwnLabels(t *testing.T) {
	feed := read(t, calendar(event("DTSTART:20310310|SUMMARY:Blocked"))+
		calendar("PRODID:-//HomeAway.com", event("DTSTART:20310311|SUMMARY:Blocked")), options(t))
	same(t, "first", feed.Entries[0].Kind, ical.Unknown)
	same(t, "second", feed.Entries[1].Kind, ical.Block)
}

func TestALinkIsKeptOnlyOnTheSitesOwnDomain(t *testing.T) {
	const path = "/hosting/reservations/details/HMLINK0001"
	for _, c := range []struct{ note, code, link string }{
		{"https://www.airbnb.com" + path, "HMLINK0001", "https://www.airbnb.com" + path},
		{"https://a.example" + path + " https://airbnb.co.in" + path + `\nBye`, "HMLINK0001", "https://airbnb.co.in" + path},
		{"https://www.airbnb.com/reservation/itinerary?code=HMLINK0001", "HMLINK0001", "https://www.airbnb.com/reservation/itinerary?code=HMLINK0001"},
		{"https://www.airbnb.com/leave?code=HMLINK0001", "", ""},
		{"https://www.airbnb.zz" + path, "HMLINK0001", ""},
		{"http://www.airbnb.com" + path, "", ""},
		{"https://notairbnb.com" + path, "", ""},
		{"https://airbnb.com.a.example" + path, "", ""},
		{"https://www.airbnb.com@a.example" + path, "", ""},
		{"https://a.example#.airbnb.com" + path, "", ""},
		{"https://a.example%2f.airbnb.com" + path, "", ""},
		{"https://www.airbnb.com:8443" + path, "", ""},
		{"https://www.airbnb.com/leave?to=" + path, "", ""},
	} {
		e := read(t, calendar("PRODID:-//Airbnb Inc//Hosting Calendar", event("DTSTART:20310310|DESCRIPTION:"+c.note)), options(t)).Entries[0]
		same(t, c.note+" code", e.Code, c.code)
		same(t, c.note+" link", e.Link, c.link)
		same(t, c.note+" is a booking", e.Kind == ical.Booking, c.code != "")
	}
}

func TestForURL(t *testing.T) {
	sites := options(t).Sites
	for _, c := range []struct {
		link, site string
		isFeed     bool
	}{
		{"https://www.airbnb.com/calendar/ical/1.ics?s=x", "airbnb", true},
		{"webcal://WWW.Airbnb.co.za./calendar/ical/1.ics", "airbnb", true},
		{"https://www.airbnb.com/rooms/1", "airbnb", false},
		{"https://airbnb.com", "airbnb", false},
		{"https://www.airbnb.com/some/new/path", "airbnb", true},
		{"https://ical.booking.com/v1/export?t=x", "booking", true},
		{"https://admin.booking.com/hotel/hoteladmin/ical.html?t=x", "booking", true},
		{"https://admin.booking.com/hotel/hoteladmin/", "booking", false},
		{"https://www.booking.com/hotel/it/loft.html", "booking", false},
		{"http://www.abritel.fr/icalendar/0a.ics?nonTentative", "vrbo", true},
		{"https://www.vrbo.com/123456ha", "vrbo", false},
		{"https://ycs.agoda.com/en-us/api/ari/icalendar?key=x", "agoda", true},
		{"https://in.goibibo.com/api/v2/ingoibibo/calendar/1/?bid=x", "makemytrip", true},
		{"https://calendar.google.com/calendar/u/0/r", "google", false},
		{"https://p1-caldav.icloud.com/published/2/x", "icloud", true},
		{"https://airbnb.com.example/rooms/1", "other", true},
		{"https://mybooking.com/", "other", true},
	} {
		u, err := url.Parse(c.link)
		if err != nil {
			t.Fatal(err)
		}
		site, isFeed, ok := sites.ForURL(u)
		if site.ID != c.site || isFeed != c.isFeed || ok != (c.site != "other") {
			t.Errorf("%s: got %s, %v, %v", c.link, site.ID, isFeed, ok)
		}
	}
}

func TestAnOperatorAddsAndReplacesSites(t *testing.T) {
	sites, err := ical.ParseSites(configs.Sites, []byte(`
		[sites.hillstays]
		name = "Hill Stays"
		prodid = 'Hill Stays'
		labels = [{ summary = 'Guest (?P<code>\d+)', kind = "booking" }]
		[sites.airbnb]
		name = "Replaced"`))
	if err != nil {
		t.Fatal(err)
	}
	opts := options(t)
	same(t, "sites", len(sites.All()), len(opts.Sites.All())+1)
	opts.Sites = sites
	feed := read(t, calendar("PRODID:-//Hill Stays//EN", event("DTSTART:20310310|SUMMARY:guest 42")), opts)
	same(t, "site", feed.Site, "hillstays")
	same(t, "code", feed.Entries[0].Code, "42")
	same(t, "once replaced, Airbnb's feed is from", read(t, plain, opts).Site, "other")
	if site, ok := sites.Get("nowhere"); ok || site.ID != "other" || site.HorizonDays != 360 {
		t.Errorf("Get gives %+v, %v for an unknown id", site, ok)
	}
}

func TestABadProfileNamesTheSiteAndKey(t *testing.T) {
	for line, key := range map[string]string{
		`prodd = "x"`:                                   "prodd",
		`prodid = "("`:                                  "prodid",
		`reads_every = "often"`:                         "reads_every",
		`horizon_days = -1`:                             "horizon_days",
		`horizon_days = "a year"`:                       "horizon_days",
		`hosts = ["https://a.example"]`:                 "hosts",
		`labels = [{ summary = "a", kind = "guest" }]`:  "labels[1].kind",
		`labels = [{ summary = "a)(", kind = "block"}]`: "labels[1].summary",
		`labels = [{ text = "a", kind = "block" }]`:     "text",
		`details = ['Tel: (?P<tel>.*)']`:                "details[1]",
		`labels = [{ kind = "block" }]`:                 "labels[1]",
	} {
		_, err := ical.ParseSites([]byte("[sites.hills]\nname = 'Hills'\n" + line))
		if err == nil || !strings.Contains(err.Error(), "hills") || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

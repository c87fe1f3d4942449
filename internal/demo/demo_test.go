package demo_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/demo"
	"nightbook/internal/demo/pretend"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
	"nightbook/internal/testkit/webtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	tick = 250 * time.Millisecond // How often the real scheduler looks for due polls.
	// allowed is ten seconds, less the three that an open page may take to refresh.
	allowed = 7 * time.Second
)

// visit is a demo on a stopped clock, with an operator's client and a host's browser.
type visit struct {
	*demo.Demo
	apitest.Client

	t       *testing.T
	db      *pgtest.DB
	browser *webtest.Browser
}

// The steps share one demo, since filling it is most of their cost.
func TestAVisit(t *testing.T) {
	db := pgtest.New(t)
	// Just after midnight in India, so that the story's last hours fall on the day before.
	db.SetNow(t, apitest.Today.Start(time.UTC).Add(-5*time.Hour-28*time.Minute))
	d := start(t, db)
	for _, step := range []struct {
		name string
		run  func(visit)
	}{
		{"it opens lived in", visit.opensLivedIn},
		{"its first homestay has money and terms", visit.hasMoneyAndTerms},
		{"its links sign in", visit.signsIn},
		{"a sale and its cancellation reach every site", visit.sellsAndCancels},
		{"two sites sell one bed", visit.sellsTwice},
		{"a bad sale says why", visit.refusesBadSales},
		{"a spare listing can be connected", visit.connects},
		{"nothing leaves the machine", visit.staysAtHome},
	} {
		t.Run(step.name, func(t *testing.T) {
			step.run(visit{d, apitest.NewClient(t, d.URL, d.Settings.AdminToken), t, db, webtest.New(t, d.URL).Open("/demo/as/host?next=/demo")})
		})
	}
}

// within runs the clock until done, with the sites fetching as late as they can.
func (v visit) within(what string, done func() bool) {
	v.t.Helper()
	ctx := v.t.Context()
	for passed := tick; passed <= allowed; passed += tick {
		v.db.Advance(v.t, tick)
		var err error
		if passed%demo.Beat == 0 {
			err = v.Sites.Fetch(ctx)
		}
		if err == nil {
			_, err = v.Scheduler().PollDue(ctx)
		}
		if err == nil {
			err = v.Sender().PushDue(ctx)
		}
		if err != nil {
			v.t.Fatal(err)
		}
		if done() {
			return
		}
	}
	v.t.Fatalf("after %s, not yet: %s", allowed, what)
}

func (v visit) listings(room string) []pretend.Listing {
	return slices.DeleteFunc(v.Sites.Listings(), func(l pretend.Listing) bool { return l.Room.Name != room })
}

// closedIn counts the places that would not sell a night: nightbook, and each of the room's sites.
func (v visit) closedIn(room string, day int) (places int) {
	listings := v.listings(room)
	for _, l := range listings {
		if l.Closed().Contains(apitest.Today.Add(day)) {
			places++
		}
	}
	path := fmt.Sprintf("/v1/rooms/%s/nights?from=%s&to=%s", listings[0].Room.ID, apitest.Day(day), apitest.Day(day+1))
	if v.Get(path).Str("items.0.available") == "0" {
		places++
	}
	return places
}

func (v visit) opensLivedIn() {
	v.Get("/v1/properties").Items(12)
	v.Get("/v1/rescue-numbers").Is("cases", 3).Is("time_to_bed.median_seconds", 18*60)
	v.Get("/v1/settlements/debts").Items(2)[0].Is("payee_name", "Bhandari and Daughters")
	cases := v.Cases(2)
	cases[1].Is("certainty", "suspected")
	urgent := "/v1/rescues/" + cases[0].Is("certainty", "confirmed").Is("nights.0", apitest.Day(1)).Is("escalated", false).ID()
	dossier := v.Get(urgent)
	dossier.Is("advice.stay", dossier.Str("parties.1.stay.id")).Is("parties.1.playbook.may_relocate", true).Has("parties.0.stay.code", "HMDEMO")
	v.Get(urgent+"/options").Is("items.0.town", "Mussoorie").Is("items.3.town", "Mussoorie")
	alerts := v.Get("/v1/alerts").Items(2)
	alerts[0].Is("kind", "feed_failing")
	alerts[1].Is("kind", "close_by_hand")

	var seen []string
	for _, s := range v.Get("/v1/stays?limit=200&property=" + cases[0].Str("property")).List("items") {
		seen = append(seen, s.Str("source"), s.Str("kind"), s.Str("state"), "in "+s.Str("check_in"), "out "+s.Str("check_out"))
		s.Is("link", "")
	}
	for _, want := range []string{"direct", "airbnb", "booking", "agoda", "vrbo", "hillstays", "block", "held", "in " + apitest.Day(0), "out " + apitest.Day(0)} {
		if !slices.Contains(seen, want) {
			v.t.Errorf("the host has no stay with %q", want)
		}
	}
}

func (v visit) signsIn() {
	for _, role := range account.PersonRoles {
		v.browser.Open("/demo/as/" + string(role) + "?next=/more")
		if who := v.browser.Find(".person").Text(); !strings.Contains(who, v.People[role].Name) || v.browser.Find(".demo-banner [aria-current]").Length() != 1 {
			v.t.Errorf("as %s, the page is for %q", role, who)
		}
	}
	v.browser.Open("/demo/as/seller").WantStatus(http.StatusNotFound)
	v.browser.Open("/demo").Press("हिन्दी").Want("काल्पनिक साइटें").Press("English")
}

func (v visit) sellsAndCancels() {
	const room, day = "Deodar Room", 16
	everywhere := len(v.listings(room)) + 1
	for _, site := range []string{"airbnb", "hillstays"} {
		v.browser.Press("Sell", "site", site, "check_in", apitest.Day(day)).Want("Sold on", "17 Mar")
		v.within("closed everywhere", func() bool { return v.closedIn(room, day) == everywhere })
		sales := v.listings(room)[slices.IndexFunc(v.listings(room), func(l pretend.Listing) bool { return l.Site.ID == site })].Sales
		v.browser.Press("Cancel " + sales[len(sales)-1].Guest.Name).Want("Cancelled on")
		v.within("open everywhere", func() bool { return v.closedIn(room, day) == 0 })
	}
	v.Cases(2) // The echo was no clash.
}

func (v visit) sellsTwice() {
	v.browser.Press("Sell", "site", "airbnb", "site", "booking", "check_in", apitest.Day(33)).Want("Sold on Airbnb and Booking.com")
	v.within("a third case", func() bool { return len(v.Get("/v1/rescues?state=open").List("items")) == 3 })
}

func (v visit) refusesBadSales() {
	for said, typed := range map[string][]string{
		"Agoda has closed Tue 2 Mar": {"site", "agoda", "check_in", apitest.Day(1)},
		"Tick at least one site":     {"site", ""},
		"Choose a date from today":   {"check_in", apitest.Day(-1)},
		"Type a number from 1 to 30": {"nights", "31"},
	} {
		v.browser.Open("/demo").Press("Sell", typed...).WantStatus(http.StatusUnprocessableEntity).Want(said)
	}
	v.browser.Open("/demo/rooms/none").WantStatus(http.StatusNotFound)
}

func (v visit) connects() {
	spare := v.listings("Ridge Hut")[0]
	v.browser.Want("Ridge Hut on Airbnb", "Orchard Hut on Vrbo")
	if v.browser.Find(`input[value="`+spare.ExportURL+`"]`).Length() != 1 {
		v.t.Error("the page lacks the spare listing's link")
	}
	made := v.Create("/v1/connections", apitest.Body{"kind": "ical", "room": spare.Room.ID, "site": "airbnb", "import_url": spare.ExportURL})
	form := fmt.Sprintf("/demo/rooms/%s/listings/%d/import", spare.Room.ID, spare.Number)
	for _, wrong := range []string{spare.ExportURL, v.URL + "/feeds/none.ics"} {
		v.browser.Post(form, url.Values{"link": {wrong}}).Want("not one of the demo's own")
	}
	v.browser.Post(form, url.Values{"link": {made.Str("feed_url")}}).Want("The site has fetched").WantNot("Ridge Hut on Airbnb")
	if v.closedIn("Ridge Hut", 4) != 2 || v.closedIn("Ridge Hut", 9) != 2 {
		v.t.Error("Airbnb's guest and the phone booking do not each close both calendars")
	}
}

func (v visit) staysAtHome() {
	// This address is the pretend site's own, so a fault in the guard would reach nothing else.
	spare := v.listings("Ridge Hut")[1]
	link := strings.Replace(spare.ExportURL, "127.0.0.1", "0.0.0.0", 1)
	if reply := v.Do("POST /v1/connections/preview", apitest.Body{"room": spare.Room.ID, "site": "booking", "import_url": link}); !strings.Contains(string(reply.Raw), "this is the demo") {
		v.t.Errorf("a link to elsewhere gives %s", reply.Raw)
	}
	req, _ := http.NewRequest(http.MethodGet, v.URL+"/demo/as/operator", http.NoBody)
	req.Host = "elsewhere.invalid"
	if res, err := http.DefaultTransport.RoundTrip(req); err != nil || res.StatusCode != http.StatusMisdirectedRequest {
		v.t.Errorf("under another name it answers %v, %v", res, err)
	}
}

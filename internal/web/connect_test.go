package web_test

import (
	"net/http"
	"strings"
	"testing"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

// markup is what a site or a partner might send in place of text.
const markup = `<i id="planted">x</i>`

func (h home) grid() string { return "/properties/" + h.property + "/connections" }

func pageOf(apiPath string) string { return strings.TrimPrefix(apiPath, "/v1") }

func TestGuidedSetUp(t *testing.T) {
	h := newHome(t)
	h.Book(h.room, 20, 22)
	h.host.Open(h.grid()).Want("No site is connected yet", "No site can fetch our calendar")
	other := h.Connect(h.room, "booking", apitest.Closed(5, 8), apitest.Closed(40, 42))
	airbnb := apitest.NewSite(t, "airbnb", apitest.Reserved(5, 8, "HMAAAA1111"), apitest.Reserved(10, 12, "HMAAAA2222"), apitest.Blocked(20, 22),
		apitest.Event("BEGIN:VEVENT\r\nUID:x\r\nDTSTART:"+markup+"\r\nEND:VEVENT\r\n"),
		apitest.Event(strings.Replace(string(apitest.Closed(50, 51)), "CLOSED", markup, 1)))

	b := h.host.Open(h.grid()).Follow("Connect a site").Press("Continue", "site", "airbnb").Want("/calendar/ical/")
	b.Press("Check the link", "import_url", " "+airbnb.URL+" ").
		Want("It would close 3 nights", "1 clash", "Already taken: Booking.com", "closes nothing", markup+" - Not available")
	if b.Find("#planted").Length() > 0 {
		t.Error("a feed's text became markup")
	}
	h.Get("/v1/connections").Items(1)

	_, action, agreed := b.Form("Connect Airbnb")
	b.Post(action, agreed).Post(action, agreed).Want("Waiting for Airbnb", "That can take 3 hours", "Press Refresh").WantNot("Remove old links")
	setup, ours := b.URL.Path, b.Find(".copyable input").AttrOr("value", "")
	h.Get("/v1/connections").Items(2)[1].Is("feed_url", ours)
	h.PollDue()
	b.Open(h.grid()).Want("Read just now", "Airbnb has not fetched ours yet", "Set-up not finished")

	h.OK("GET "+ours, nil)
	b.Open(setup).Want("Airbnb has fetched our calendar", "On Airbnb, remove any calendar imported from Booking.com",
		"On Booking.com, keep any calendar from Airbnb for now", "On Airbnb: 21–22 Mar").WantNot("On Booking.com: ")
	h.OK("GET "+other.FeedURL, nil)
	b.Open(setup).Want("On Booking.com, remove any", "On Booking.com: 6–8 Mar", "does not say whether this is a guest").WantNot("Apr")
	h.Book(h.room, 60, 62)
	other.Sell(apitest.Closed(5, 8), apitest.Closed(60, 62))
	b.Open(setup).WantNot("30 Apr") // Until it has fetched those nights, that closure is all that keeps them off sale there.
	other.WantFeed(5, 8, 10, 12, 20, 22, 50, 51, 60, 62)
	b.Open(setup).Want("On Booking.com: 30 Apr")
	b.Follow("Done").Want("Airbnb last fetched just now", "Working").Open("/rooms/" + h.room + "/connect/airbnb").Want("connected to Airbnb already")
}

func TestWrongLinks(t *testing.T) {
	h := newHome(t)
	taken, down := h.Connect(h.room, "booking"), apitest.NewSite(t, "airbnb")
	down.Answer(http.StatusServiceUnavailable, markup)
	path := "/rooms/" + h.room + "/connect/airbnb"
	for link, words := range map[string]string{
		"":                               "Fill this in",
		"my calendar":                    "has a space",
		"https://www.airbnb.com/rooms/1": "one of Airbnb's web pages", // Refused by its text, so never asked for.
		taken.FeedURL:                    "one of our own links",
		taken.URL:                        `already connected to "Attic"`,
	} {
		h.host.Open(path).Press("Check the link", "import_url", link).WantStatus(422).Want(words).WantField("import_url", link).WantNot("Use it anyway")
	}
	h.host.Open(path).Press("Check the link", "import_url", down.URL).Want("trouble of its own (HTTP 503)").Press("Use it anyway")
	h.PollDue()
	h.host.Open(h.grid()).Want("never answered with a calendar").Follow("never answered").Press("हिन्दी").
		Want("गड़बड़ी चल रही है (HTTP 503)", "the site is having trouble of its own")
	h.host.Open(path).Press("लिंक जाँचें", "import_url", down.URL+"2").Want("यह लिंक पढ़ा नहीं जा सका: उनकी अपनी").Press("English")

	agoda := apitest.NewSite(t, "agoda", apitest.Closed(1, 2))
	h.host.Open(path).Press("Check the link", "import_url", agoda.URL).Want("from Agoda, not from Airbnb").Press("Connect it as Agoda").Want("Give our link to Agoda")
	h.host.Open("/rooms/" + h.room + "/connect/Not%20A%20Site").WantStatus(404)
}

func TestSitesThatLackALink(t *testing.T) {
	h := newHome(t)
	choose := "/properties/" + h.property + "/connect"
	h.host.Open(choose).Press("Continue", "site", "other", "name", "Hill Stays").Press("by hand").Want("Hill-stays", "You enter its bookings").WantNot("Our link")
	h.host.Open(choose).Press("Continue", "site", "other", "name", "Vrbo").Press("Only give it our link").Want("Give our link to Vrbo")
	export := apitest.NewSite(t, "makemytrip", apitest.Closed(1, 2))
	h.host.Open(choose).Press("Continue", "site", "makemytrip").Press("Check the link", "import_url", export.URL, "by_hand", "true").Press("Connect MakeMyTrip")
	all := h.Get("/v1/connections").Items(3)
	all[0].Is("status", "by_hand")
	all[1].Is("status", "publish_only")
	all[2].Is("kind", "manual").Is("status", "pending")
}

func TestAPublicAddressDrawsNoWarning(t *testing.T) {
	h := home{Daemon: apitest.Start(t, func(s *settings.Settings) { s.PublicURL = "http://calendar.example.com" })}
	h.property = h.Property()
	h.browser(t, "host").Open(h.grid()).Want("Add a room first").WantNot("No site can fetch")
}

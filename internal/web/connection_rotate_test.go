package web_test

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
)

func (h home) runJobs() {
	for range 3 {
		h.Wait(time.Minute)
		h.RunJobs()
	}
}

func TestAReplacedLinkIsNotWorkingUntilTheSiteFetchesTheNewOne(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "airbnb")
	site.WantFeed()
	page, b := pageOf(site.Path), h.host
	h.browser(t, account.Support).Open(page + "/rotate").WantStatus(http.StatusForbidden)

	b.Open(page).Want("Working").Follow("Make a new link").Want("cannot be undone")
	site.WantFeed()
	b.Press("Make a new link").Want("The old link has stopped", "Airbnb is not reading our calendar").WantNot("has fetched our calendar", "Keep your old links")
	h.Do("GET "+site.FeedURL, nil).Want(http.StatusNotFound)
	site.FeedURL = h.Get(site.Path).Is("link_replaced", true).Is("last_fetched", "").Str("feed_url")
	h.With("Sec-Fetch-Mode", "navigate").Get(site.FeedURL) // The host's own look is no fetch.
	b.Open(page).Want("Not fetching ours", "Airbnb is not reading our calendar").WantNot("Working", "longer than usual")
	b.Open(h.grid()).Want("Not fetching ours").WantNot("Working")
	b.Open("/today").Want("Not fetching ours", "Our link was replaced")
	h.Get("/v1/health/connections").Items(1)[0].Is("condition", "not_fetching").Has("error", "replaced")
	allotment := h.OK("PUT /v1/rooms/"+h.room+"/allotments", body{"from": day(2), "to": day(4), "connection": "direct"}).Items(1)[0]
	allotment.Is("waiting_for.0.connection", path.Base(site.Path)).Is("waiting_for.0.stuck", true)

	site.WantFeed(2, 4)
	b.Open(page).Want("Working").WantNot("not reading")
	b.Open(page + "/setup").Want("has fetched our calendar")
	b.Open("/today").WantNot("Not fetching ours")
	h.Get(site.Path).Is("link_replaced", "")
}

func TestNobodyIsToldToRefreshALinkThatWasReplaced(t *testing.T) {
	h := newHome(t)
	before, after := h.Connect(h.room, "airbnb"), h.Connect(h.room, "vrbo")
	alerts := apitest.NewReceiver(t)
	accountID := h.Get("/v1/properties/" + h.property).Str("account")
	alerts.Trust(h.Create("/v1/destinations", body{"kind": "webhook", "url": alerts.URL, "account": accountID}).Str("secret"))
	before.WantFeed()
	after.WantFeed()
	h.OK("POST "+before.Path+"/rotate", nil)
	stay := h.Book(h.room, 1, 2)
	h.runJobs()
	h.host.Open("/today").Want("Give Airbnb our new link").WantNot("Give Vrbo")
	if sent := alerts.Take("sale_unfetched.opened"); !slices.ContainsFunc(sent, func(w apitest.Webhook) bool {
		return strings.Contains(w.Str("data.subject"), "Give Airbnb our new link")
	}) {
		t.Errorf("the host was sent %v", sent)
	}
	h.OK("POST "+after.Path+"/rotate", nil)
	h.host.Open("/today").Want("Give Vrbo our new link").WantNot("Refresh", "import our calendar now")
	h.host.Open("/stays/"+stay).Want("It has not fetched our new link").WantNot("Refresh", "never fetched")

	h.Cancel(stay)
	h.Wait(24 * time.Hour)
	h.runJobs()
	h.host.Open("/today").Want("Give Airbnb our new link").WantNot("is still among the calendars")
}

func TestAFetchOfTheOldLinkThatIsUnderWayDoesNotCountForTheNew(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "airbnb")
	site.WantFeed()
	h.Book(h.room, 1, 2)
	h.Wait(time.Hour)
	site.Serve(func(w http.ResponseWriter, _ *http.Request) { // We read the site before giving it newly closed nights.
		h.OK("POST "+site.Path+"/rotate", nil)
		_, _ = w.Write([]byte(apitest.Calendar("airbnb")))
	})
	h.Do("GET "+site.FeedURL, nil).Want(http.StatusNotFound)
	h.Get(site.Path).Is("link_replaced", true)
}

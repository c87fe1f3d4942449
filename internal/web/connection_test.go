package web_test

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func (h home) browser(t *testing.T, role account.Role) *webtest.Browser {
	return webtest.SignIn(t, h.Daemon, role, h.property)
}

func TestAConnectionsPage(t *testing.T) {
	h := newHome(t)
	kept := apitest.Reserved(1, 2, "HMAAAA0000")
	site := h.Connect(h.room, "airbnb", kept, apitest.Reserved(5, 6, "HMAAAA1111"), apitest.Reserved(8, 9, "HMAAAA2222"))
	page, b := pageOf(site.Path), h.host
	b.Open(page).Want("2 Mar, 6 Mar and 9 Mar").Follow("History").Want("Nothing yet")

	site.Answer(http.StatusNotFound, "")
	b.Open(page).Press("Read now").Want("It could not be read: the site no longer knows the link", "Cannot be read")
	site.Show(kept)
	b.Press("Read now").Want("Read just now", "2 nights are waiting to reopen", "Last trouble").Press("Release now").Want("1 night is waiting")
	h.WantFree(h.room, 5, "1110")
	b.Post(page+"/release", url.Values{"from": {day(8)}, "last": {day(1)}}).WantStatus(422)
	b.Post(page+"/release", nil).WantNot("waiting to reopen")

	h.Book(h.room, 20, 22)
	site.WantFeed(20, 22)
	site.Sell(kept, apitest.Blocked(20, 22))
	b.Open(page).Want("shows 2 of our closed nights back").Follow("History").Want("2 nights closed: 21–22 Mar")
	b.Open(page).Press("Save", "name", markup, "ignore_blocks", "true", "echoes", "no").WantField("echoes", "no").WantField("name", markup)
	h.Get(site.Path).Is("ignore_blocks", true).Is("echoes", "no")
	b.Press("Save", "echoes", "auto", "ignore_blocks", "").Press("Stop reading it").Want("still closes nights")
	h.Get(site.Path).Is("ignore_blocks", false).Is("echoes", "auto")
	h.Wait(10 * time.Hour)
	b.Open(h.grid()).Want("Airbnb last fetched 10 hours ago", "Not fetching ours", markup)

	b.Open(page).Follow("Make a new link").Press("Make a new link").Want("The old link has stopped")
	h.Do("GET "+site.FeedURL, nil).Want(404)
	fresh := apitest.NewSite(t, "airbnb", apitest.Reserved(30, 31, "HMAAAA3333"))
	b.Open(page).Follow("Replace its link").Press("Check the link", "import_url", fresh.URL).Want("would close 1 night", "which would reopen: 2 Mar").Press("Use this link")
	b.Press("Read now").Want("31 Mar")

	res, err := b.Client.Get(h.Base + page + "/evidence")
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	archive, _ := io.ReadAll(res.Body)
	if files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive))); err != nil || len(files.File) == 0 {
		t.Errorf("the evidence is no archive of polls: %v", err)
	}
}

func TestDisconnecting(t *testing.T) {
	h := newHome(t)
	for i, choice := range []string{"keep", "cancel"} {
		site := h.Connect(h.room, []string{"airbnb", "booking"}[i], apitest.Closed(i, i+1))
		h.host.Open(pageOf(site.Path)).Follow("Disconnect").Want("1 stay to come").Press("Disconnect").WantStatus(422).
			Press("Disconnect", "stays", choice).Want("is disconnected", "No site is connected")
	}
	h.WantFree(h.room, 0, "01")
}

func TestWhoMaySeeAConnection(t *testing.T) {
	h := newHome(t)
	site, partner := h.Connect(h.room, "airbnb", apitest.Reserved(1, 2, "HMAAAA0000")), h.Partner(h.property, nil)
	feed, pusher, property := pageOf(site.Path), pageOf(partner.Path), "/properties/"+h.property
	stranger, support := webtest.SignIn(t, h.Daemon, account.Host, h.Host().Property()), h.browser(t, account.Support)
	form := url.Values{
		"agreed": {"true"}, "import_url": {site.URL + "2"}, "name": {"x"}, "stays": {"keep"}, "callback_url": {site.URL}, "api_key": {"x"},
		"room_type": {"x"}, "room.x": {h.room},
	}
	const looks, manages = http.StatusOK, http.StatusForbidden
	for route, supportGets := range map[string]int{
		"GET " + h.grid(): looks, "GET " + feed: looks, "GET " + pusher: looks, "GET " + feed + "/fetches": looks, "POST " + feed + "/read": looks,
		"POST " + feed + "/release": looks, "GET " + feed + "/evidence": 0,
		"GET " + feed + "/setup": manages, "GET " + feed + "/link": manages, "GET " + feed + "/delete": manages, "GET " + pusher + "/offered": manages,
		"GET " + pusher + "/mapping": manages, "GET " + property + "/connect": manages, "GET /rooms/" + h.room + "/connect/vrbo": manages,
		"POST " + feed: manages, "POST " + feed + "/link": manages, "POST " + feed + "/rotate": manages, "POST " + feed + "/unlink": manages,
		"POST " + feed + "/delete": manages, "POST " + pusher + "/rules": manages, "POST " + pusher + "/callback": manages,
		"POST " + pusher + "/silence": manages, "POST " + pusher + "/resend": manages, "POST " + pusher + "/key": manages,
		"POST " + pusher + "/mapping": manages, "POST " + property + "/partner": manages, "POST " + property + "/channex": manages,
		"POST /rooms/" + h.room + "/connect/vrbo": manages,
	} {
		visit := func(b *webtest.Browser) *webtest.Browser {
			if path, posts := strings.CutPrefix(route, "POST "); posts {
				return b.Post(path, form)
			}
			return b.Open(strings.TrimPrefix(route, "GET "))
		}
		visit(stranger).WantStatus(http.StatusNotFound)
		if supportGets == 0 {
			continue
		}
		if html, _ := visit(support).Html(); strings.Contains(html, "/feeds/") || strings.Contains(html, "s3cret") {
			t.Errorf("%s shows support a link", route)
		}
		if support.Status != supportGets && (supportGets != manages || support.Status != http.StatusUnprocessableEntity) {
			t.Errorf("%s answered support %d", route, support.Status)
		}
	}
	support.Open(feed).WantNot("Settings", "Disconnect", "Replace")
	h.Get(site.Path).Is("feed_url", site.FeedURL).Is("status", "ok")
	h.Get("/v1/connections").Items(2)
}

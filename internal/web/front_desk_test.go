package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestAHoldIsGivenATimeByThePropertysClock(t *testing.T) {
	h := newHome(t)
	b := h.host.Open("/properties/" + h.property + "/book")
	b.Press("Confirm", "check_in", day(5), "check_out", day(6), "until", day(0)+"T09:00").Want("Must be in the future")
	b.Press("Confirm", "until", day(1)+"T18:00").Want("held until 2 Mar, 6:00 pm").WantNot("Hold longer")
	b.Press("Set the time", "until", day(0)+"T20:00").Want("held until 8:00 pm")
	h.Wait(5 * time.Hour)
	h.RunJobs()
	b.Open("/today").Want("A hold is about to run out").Follow("See the stay").Press("Confirm").Open("/today").WantNot("A hold")
}

func TestTodayChecksGuestsInAndOutInOneTap(t *testing.T) {
	h := newHome(t)
	h.host.Open("/rooms/"+h.Room(h.property, body{"name": "Hut", "units": 2})).Press("Save", "unit_names", "101").Want("1 numbers for 2 rooms").
		Press("Save", "unit_names", "101, 102")
	hut := h.Get("/v1/properties/" + h.property + "/rooms").Items(2)[1].ID()
	h.bookGuest(h.room, "Leaver", 0, 1)
	comer := h.bookGuest(hut, "Comer", 1, 3)
	h.host.Open("/stays/" + comer).WantNot("Check in")
	h.Wait(24 * time.Hour)

	h.host.Open("/today").WantNot("to pay") // The house records no payments yet.
	h.Create("/v1/stays/"+comer+"/payments", body{"amount": 500, "method": "cash"})
	b := h.host.Open("/today").Want("₹15 to pay").WantNot("What to clean")
	b.Press("Check in: Comer").Want("They have Hut 101").Press("Undo the check-in: Comer").WantNot("101")
	b.Press("Check out: Leaver").Want("Checked out", "What to clean").Press("Cleaned: Attic").Want("Attic Ready").Press("Undo: Attic").WantNot("Attic Ready")
	b.Follow("Comer").WantField("unit_names", "101").Press("Check in", "unit_names", "102").Want("Room number102", "Checked in (102)")
	b.Press("Check out").Open("/today").Want("Arriving Nobody", "Hut 102")
}

func TestACleanersLinkShowsTheWeekAndNoGuest(t *testing.T) {
	h := newHome(t)
	h.bookGuest(h.room, "Meera", 0, 1)
	h.Create("/v1/bookings", apitest.Dates(7, 9, body{"room": h.room, "note": "Owes a lot", "guest": body{"name": "Meera", "party": 2}}))
	elsewhere := h.Room(h.Property(), body{"name": "Loft"})
	h.Book(elsewhere, 0, 1)
	h.Wait(24 * time.Hour)
	page := "/properties/" + h.property + "/cleaning"
	link := shownOnce(h.host.Open(page).Press("Make a link", "name", "Kamla", "language", "hi"))
	share, _ := url.Parse(h.host.Find(`a[href^="whatsapp:"]`).AttrOr("href", ""))
	if text := share.Query().Get("text"); !strings.HasSuffix(text, link) || !strings.Contains(text, "साफ़") {
		t.Errorf("WhatsApp is given %q", text)
	}

	kamla := webtest.New(t, h.Base).Open(link).Want("अगले सात दिन").Press("English").Want("Leaving: Attic", "Arriving: Attic 2 people · 2 nights")
	kamla.WantNot("Meera", "00000", "₹", "Owes", "Loft").Press("Cleaned: Attic").Want("Attic Ready")
	kamla.Post(link, url.Values{"room": {elsewhere}, "date": {day(1)}, "cleaned": {"true"}}).Want("no such room")
	h.host.Open("/today").Want("Attic Ready").Open("/properties/" + h.property + "/history").Want("Staff (Kamla)")
	if _, token, _ := strings.Cut(link, "/cleaner/"); strings.Contains(h.Log(), token) {
		t.Error("the link is in the log")
	}
	if policy := h.OK("GET "+link, nil).Header.Get("Referrer-Policy"); policy != "strict-origin" {
		t.Errorf("its referrer policy is %s", policy)
	}

	h.host.Open(page).Press("Stop this link: Kamla")
	kamla.Open(link).WantStatus(http.StatusGone).Post(link, url.Values{"room": {h.room}, "date": {day(1)}}).WantStatus(http.StatusGone)
}

func TestACleanersLinkEndsWithItsMakerOrTheAccount(t *testing.T) {
	h := newHome(t)
	linkBy := func(b *webtest.Browser) *webtest.Browser {
		link := shownOnce(b.Open("/properties/"+h.property+"/cleaning").Press("Make a link", "name", "Kamla"))
		return webtest.New(t, h.Base).Open(link).WantStatus(http.StatusOK)
	}
	wantDead := func(b *webtest.Browser) { b.Open(b.URL.Path).WantStatus(http.StatusGone) }
	bhim, bhimsPage := h.joins(t, h.host, "bhim")
	chand, chandsPage := h.joins(t, h.host, "chand")
	owners, bhims, chands := linkBy(h.host), linkBy(bhim), linkBy(chand)

	h.host.Open(bhimsPage).Want("The cleaning link for Kamla").Press("Remove bhim")
	wantDead(bhims)
	h.OK("PATCH /v1"+chandsPage, body{"role": "staff"})
	wantDead(chands)
	owners.Open(owners.URL.Path).WantStatus(http.StatusOK)
	h.host.Open("/leave").Press("Show what to block").Press("Leave nightbook now", "blocked", "true")
	wantDead(owners)
}

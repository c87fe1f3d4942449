package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func (h home) bookGuest(room, name string, from, to int) string {
	return h.Create("/v1/bookings", apitest.Dates(from, to, body{"room": room, "guest": body{"name": name, "phone": "+91 00000-1" + day(from)[8:]}})).ID()
}

func TestTodayGoesByThePropertysOwnDate(t *testing.T) {
	h := newHome(t)
	dorm := h.Room(h.property, body{"name": "Dorm", "units": 4})
	h.bookGuest(dorm, "Leaver", 0, 1)
	h.bookGuest(dorm, "Stayer", 0, 3)
	h.bookGuest(dorm, "Comer", 1, 2)
	h.bookGuest(dorm, "Next", 2, 3)
	h.Create("/v1/rooms/"+dorm+"/blocks", apitest.Dates(1, 2, body{"note": "Painting"}))
	h.Wait(11*time.Hour + time.Minute) // Past midnight in India, though not in UTC.
	h.host.Open("/").Want("Tue 2 Mar", "Arriving D Comer", "Leaving D Leaver", "Staying on D Stayer", "Arriving tomorrow D Next").WantNot("Painting")
}

func TestTodayOffersTheActionThatFixesEachThing(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "airbnb", apitest.Reserved(5, 8, "HMAAAAAAAA"))
	h.host.Open("/today").Want("Nothing needs you")
	site.Sell()
	h.host.Open("/today").Want("Airbnb has suddenly lost many nights").Press("They are free: reopen them").Want("Nothing needs you")
	h.WantFree(h.room, 5, "111")

	h.Book(h.room, 10, 12)
	h.Create("/v1/rooms/"+h.room+"/blocks", apitest.Dates(20, 21))
	site.Sell(apitest.Reserved(10, 11, "HMBBBBBBBB"), apitest.Reserved(20, 21, "HMCCCCCCCC"))
	h.host.Open("/today").Want("sold blocked nights").Press("Dismiss").WantNot("sold blocked nights").Follow("Find a bed").WantStatus(http.StatusOK)
}

func TestAPhoneIsFoundHoweverEitherWasTyped(t *testing.T) {
	h := newHome(t)
	h.Create("/v1/bookings", apitest.Dates(1, 2, body{"room": h.room, "guest": body{"name": "Asha", "phone": "90000 11111"}}))
	both := h.Create("/v1/bookings", apitest.Dates(2, 3, body{"room": h.room, "guest": body{"name": "Bela", "phone": "९००००–२२२२२ / +91 090000 33333"}})).ID()
	for search, name := range map[string]string{
		"+919000011111": "Asha", "090000 11111": "Asha", "९०००० १११११": "Asha", "+91 90000 22222": "Bela", "09000033333": "Bela",
	} {
		h.Get("/v1/stays?q=" + url.QueryEscape(search)).Items(1)[0].Is("guest.name", name)
	}
	if links := h.host.Open("/stays/" + both).Find(`a[href$="919000022222"], a[href$="919000033333"]`); links.Length() != 2 {
		t.Errorf("%d of two numbers can be called", links.Length())
	}
}

func TestStaysAreFoundByNameOrPhone(t *testing.T) {
	h := newHome(t)
	h.bookGuest(h.room, "Bhim 100%", 4, 5)
	h.bookGuest(h.room, "Asha", 1, 2)
	h.Cancel(h.bookGuest(h.room, "Chand", 8, 9))
	b := h.host.Open("/stays").WantNot("Chand")
	if first := b.Find(".rows b").First().Text(); first != "Asha" {
		t.Errorf("%s is listed first", first)
	}
	b.Press("Search", "q", "ASH").Want("Asha").WantNot("Bhim")
	b.Press("Search", "q", "%").Want("Bhim").WantNot("Asha")
	b.Press("Search", "q", "00 105").Want("Bhim").WantNot("Asha")
	b.Press("Search", "q", "chand").Want("Nothing matches").Follow("Search all stays").Want("Chand", "Cancelled")
	b.Follow("Find a free room").Press("Search", "check_in", day(1), "check_out", day(2)).Want("No room is free")
	b.Press("Search", "check_in", day(2), "check_out", day(4)).Follow("Attic").Want("2 nights · ₹8,400")
}

func TestSitesEntriesCanBeRuledOnAndMerged(t *testing.T) {
	h := newHome(t)
	booking := h.Connect(h.room, "booking", apitest.Closed(3, 5), apitest.Closed(10, 14))
	h.Connect(h.room, "airbnb", apitest.Reserved(3, 5, "HMAAAAAAAA"))
	h.Cases(1)
	entries := booking.Stays(2)
	b := h.host.Open("/stays/" + entries[0].ID()).Want("Possible double booking")
	b.Press("Count them as one", "stays", b.Find("[name=stays]").AttrOr("value", "")).Want("The same guest")
	h.Cases(0)
	b.Press("Separate them")
	h.Cases(1)
	b.Open("/stays/"+entries[1].ID()).Press("Closed on Booking.com only", "from", day(12)).Want("and on sale elsewhere")
	h.WantFree(h.room, 10, "0011")
}

func TestPropertiesAndRoomsAreManaged(t *testing.T) {
	h := newHome(t)
	b := h.host.Open("/properties").Follow("Add a property")
	b.Press("Add a property", "name", "Oak <House>", "timezone", "Mussoorie").Want(`"Mussoorie" is not a time zone`).WantField("name", "Oak <House>")
	b.Press("Add a property", "timezone", "Asia/Tokyo", "currency", "jpy", "latitude", "30.45", "longitude", "0").Want("Now add its first room")
	b.Press("Add a room", "name", "Hut", "price", "9000.5").Want("Type an amount")
	b.Press("Add a room", "price", "9,000", "units", "2").Want("Hut", "¥9,000", "2 alike")
	hut := b.Follow("Hut").WantField("price", "9,000").URL.Path[len("/rooms/"):]
	h.Book(hut, 1, 2)
	h.Book(hut, 1, 2)
	b.Press("Save", "units", "1").Want("more guests than beds on 2 Mar")
	b.Press("Save", "force", "true")
	h.Cases(1)
	b.Follow("Details").WantField("longitude", "0").Press("Delete").Want("still has rooms").WantField("name", "Oak <House>")
	b.Follow("History").Want("Room changed", "The host")
	b.Open("/properties?q=oak").Want("Oak <House>").WantNot("Deodar")

	b.Open("/rooms/"+h.room).Press("Delete").Want("Attic has been deleted", "No rooms yet")
	b.Follow("Details").Press("Delete").Want("Deodar House has been deleted")
}

func TestHostPagesKeepToTheirAccountAndRole(t *testing.T) {
	h := newHome(t)
	stay, property := "/stays/"+h.bookGuest(h.room, "Asha", 0, 2), "/properties/"+h.property
	other := h.Host()
	theirs := other.Property()
	other.Room(theirs, body{"name": "Loft"})
	stranger, support := webtest.SignIn(t, h.Daemon, account.Host, theirs), webtest.SignIn(t, h.Daemon, account.Support)
	for path, forSupport := range map[string]int{
		property: 200, property + "/calendar": 200, property + "/rooms": 200, property + "/history": 200, property + "/book": 200,
		property + "/block": 200, stay: 200, "/rooms/" + h.room + "/nights/" + day(1): 200,
		property + "/prices": 403, property + "/rooms/new": 403, "/rooms/" + h.room: 403,
	} {
		stranger.Open(path).WantStatus(http.StatusNotFound)
		support.Open(path).WantStatus(forSupport)
	}
	for _, list := range []string{"/today", "/stays?show=all", "/find?check_in=" + day(5) + "&check_out=" + day(6)} {
		stranger.Open(list).WantStatus(http.StatusOK).WantNot("Asha", "Attic")
	}
	stranger.Post(stay+"/cancel", nil).WantStatus(http.StatusNotFound)
	stranger.Open("/book").Post(stranger.URL.Path, url.Values{"room": {h.room}, "check_in": {day(5)}, "check_out": {day(6)}}).Want("no such room")
	webtest.New(t, h.Base).Post(stay+"/cancel", nil).Want("Sign in")
	h.WantFree(h.room, 0, "001111")
}

func TestTheRarerSettingsOfTheAPIHavePagesToo(t *testing.T) {
	h := newHome(t)
	dorm, property := h.Room(h.property, body{"name": "Dorm", "units": 4}), "/properties/"+h.property
	h.host.Open(property+"/prices").Press("Save", "room", dorm, "from", day(1), "last", day(2), "units", "2")
	h.WantFree(dorm, 0, "4224")
	h.host.Open(property).Press("Save", "refuse_unchecked", "true").Press("Save")
	h.Get("/v1"+property).Is("refuse_unchecked", "true")
	h.host.Open("/people").Follow("Rename").Press("Save", "name", "The Rawats").Want("The Rawats")
	webtest.SignIn(t, h.Daemon, account.Support).Open("/more").Follow("Today").WantStatus(http.StatusOK)
}

func TestSearchStartsOnThePropertysOwnDate(t *testing.T) {
	h := newHome(t)
	for range 2 { // India's date differs from any far machine's at one of these.
		today := h.host.Open("/book").Find("[name=check_in]").AttrOr("value", "")
		h.host.Open("/find").WantField("check_in", today).Press("Search").Want("Attic")
		h.Wait(12 * time.Hour)
	}
}

func TestFormsThatNeedARoomLeadToAddingOne(t *testing.T) {
	h := newHome(t)
	h.OK("DELETE /v1/rooms/"+h.room, nil)
	for _, form := range []string{"book", "block", "prices"} {
		h.host.Open("/properties/" + h.property + "/" + form).Follow("Add a room")
	}
}

func TestAStayInHindiHasNoEnglishRoleOrDeadLink(t *testing.T) {
	h := newHome(t)
	stay := h.Create("/v1/bookings", apitest.Dates(1, 2, body{"room": h.room, "guest": body{"phone": "ask Ravi"}})).ID()
	b := h.host.Open("/stays/"+stay).Press("हिन्दी").Open("/stays/"+stay).Want("ऑपरेटर", "ask Ravi").WantNot("operator")
	if b.Find(`a[href^="tel:"]`).Length() > 0 {
		t.Error("words are offered as a number to call")
	}
}

func TestAnAbsurdDateSpoilsNoHistory(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "booking", apitest.Closed(1, 3))
	stay := site.Stays(1)[0]
	for _, last := range []string{"9999-12-31", "0000-01-01"} {
		nights := url.Values{"verdict": {"block"}, "from": {day(1)}, "last": {last}}
		h.host.Post("/stays/"+stay.ID()+"/rule", nights).Want("Choose a date").WantField("last", last)
		h.host.Post(strings.TrimPrefix(site.Path, "/v1")+"/release", nights).Want("Choose a date")
		h.host.Open("/rooms/" + h.room + "/nights/" + last).WantStatus(http.StatusNotFound)
	}
	h.host.Open("/properties/" + h.property + "/history").WantStatus(http.StatusOK)
}

func TestASecondTapOnDeleteIsNoError(t *testing.T) {
	h := newHome(t)
	for _, page := range []string{"/rooms/" + h.room, "/properties/" + h.property} {
		_, action, values := h.host.Open(page).Form("Delete")
		h.host.Post(action, values).Post(action, values).WantStatus(http.StatusOK)
	}
	h.Get("/v1/properties").Items(0)
}

func TestStaysCostsTheSameQueriesHoweverManyRoomsItNames(t *testing.T) {
	h := newHome(t)
	support := webtest.SignIn(t, h.Daemon, account.Support)
	queries := func() int64 {
		before := h.Pool.Stat().AcquireCount()
		support.Open("/stays").Want("Attic")
		return h.Pool.Stat().AcquireCount() - before
	}
	h.Book(h.room, 1, 2)
	queries()
	one := queries()
	for range 3 {
		h.Book(h.Room(h.Property(), body{"name": "Loft"}), 1, 2)
	}
	if four := queries(); four > one {
		t.Errorf("%d queries for one room, and %d for four", one, four)
	}
	support.Want("Loft · ")
}

package web_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestATaskIsTickedAsItWasShown(t *testing.T) {
	h := newHome(t)
	site := h.Manual(h.room, nil)
	h.host.Open("/tasks").Want("Nothing to do by hand")
	for n := 2; n < 12; n += 2 {
		h.Book(h.room, n, n+1)
	}
	h.host.Open("/today").Follow("Open the task").Want("Close on MakeMyTrip", "11 Mar")
	if h.host.Find("[data-live]").Length() > 0 {
		t.Error("a task can change under the host")
	}
	late := h.Book(h.room, 20, 23)
	h.host.Press("I have closed these").Want("there is a new task", "Sun 21 Mar – Tue 23 Mar")
	h.WantTasks(site, "close [20 23]")

	h.Cancel(late)
	h.host.Open("/tasks").Want("Withdrawn or changed").Press("I had done it").Press("I have reopened these").WantNot("there is a new task")
	h.WantTasks(site)
	stranger := h.Host()
	webtest.SignIn(t, h.Daemon, account.Host, stranger.Property()).Open("/tasks").WantNot("Attic").
		Open("/connections/" + site + "/record").WantStatus(http.StatusNotFound)
}

func TestABookingFromAManualSiteIsRecordedChangedAndCancelled(t *testing.T) {
	h := newHome(t)
	record := func(to int) *webtest.Browser {
		return h.host.Press("Record the booking", "check_in", day(2), "check_out", day(to), "guest.name", "<b>Asha</b>", "code", "NH1")
	}
	h.host.Open("/connections/" + h.Manual(h.room, nil)).Follow("Record a booking")
	record(2).WantStatus(http.StatusUnprocessableEntity).WantField("code", "NH1")
	record(4).Want("<b>Asha</b>", "MakeMyTrip Came from here")
	stay := h.host.URL.Path
	h.host.Open("/tasks").Follow("Attic")
	record(4).Want("recorded already")
	h.host.Open(stay).Post(stay+"/move", map[string][]string{"room": {h.room}, "check_in": {day(2)}, "check_out": {day(5)}})
	h.WantFree(h.room, 2, "0001")
	h.host.Press("Yes, cancel it")
	h.WantFree(h.room, 2, "1111")
}

func TestAStayShowsWhoIsStillSellingIt(t *testing.T) {
	h := newHome(t)
	airbnb := h.Connect(h.room, "airbnb")
	h.Connect(h.room, "agoda")
	airbnb.WantFeed()
	stay := "/stays/" + h.Book(h.room, 2, 4)
	h.RunJobs()
	h.host.Open("/today").Want("Press Refresh on Airbnb", "Still on sale on Airbnb and Agoda").Follow("See the stays").Follow("Attic").
		Want("Likely to fetch by 4:00", "Give our link to Agoda", "may still be slow")
	h.Wait(4 * time.Hour)
	h.host.Open(stay).Want("Late: it last fetched 4 hours ago")
	airbnb.WantFeed(2, 4)
	h.host.Open(stay).Want("Still on sale on Agoda", "Fetched our calendar just now").WantNot("Press Refresh")
}

func TestAPropertyCanRefuseToSellUnchecked(t *testing.T) {
	d := apitest.Start(t, func(s *settings.Settings) { s.RecheckAfter = time.Second })
	property := d.Property()
	room := d.Room(property)
	d.Connect(room, "airbnb").Answer(http.StatusBadGateway, "")
	d.Wait(time.Minute)
	host := webtest.SignIn(t, d, account.Host, property).Open("/properties/"+property).Press("Save", "refuse_unchecked", "true")
	host.Post("/properties/"+property+"/book", map[string][]string{"room": {room}, "check_in": {day(2)}, "check_out": {day(3)}}).
		Want("Airbnb could not be read just now")
	d.WantFree(room, 2, "1")
}

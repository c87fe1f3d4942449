package web_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestHealthListsTheWorstFirst(t *testing.T) {
	h := newHome(t)
	b := webtest.SignIn(t, h.Daemon, account.Support).Open("/health").Want("No site is connected")
	h.Manual(h.room, nil)
	h.Connect(h.room, "agoda").WantFeed()
	h.Connect(h.room, "vrbo").WantFeed()
	h.Wait(7 * time.Hour) // Too long for Vrbo to be silent, though not for Agoda.
	h.Get("/v1/health/connections?condition=late").Items(1)[0].Is("site", "agoda")
	h.PollDue()
	var airbnb []*apitest.Site
	for _, room := range []string{"Barn", "100% <b>Loft</b>", "Shed"} {
		airbnb = append(airbnb, h.Connect(h.Room(h.property, body{"name": room}), "airbnb"))
	}
	b.Open("/health").Want("6 connections · 1 broken", "3 not fully set up").WantNot("probably")
	for _, site := range []*apitest.Site{airbnb[2], airbnb[0], airbnb[1]} {
		site.Answer(http.StatusBadGateway, "")
		h.Do("POST "+site.Path+"/sync", nil)
		h.Wait(time.Minute)
	}

	var cursor string
	for _, want := range [][2]string{{"Shed", "unreadable"}, {"Barn", "unreadable"}, {"100% <b>Loft</b>", "unreadable"}, {"Attic", "not_fetching"}, {"Attic", "working"}} {
		page := h.Get("/v1/health/connections?limit=1&cursor=" + cursor)
		page.Items(1)[0].Is("room_name", want[0]).Is("condition", want[1])
		cursor = page.Str("next")
	}
	h.Get("/v1/health/sites").Items(4)[0].Is("site", "airbnb").Is("outage", true)
	b.Open("/health").Want("3 of 3 connections to Airbnb", "Cannot be read", "for 3 minutes")
	b.Press("Search", "search", "MUSSOORIE %").Want("100% <b>Loft</b>").WantNot("Shed").WantField("search", "MUSSOORIE %")
	b.Follow("Vrbo").Want("for 7 hours").WantNot("Shed").Press("Search", "condition", "working").Want("No connection matches")
	b.Open("/health?search=%00").WantStatus(http.StatusConflict)

	stranger := h.Host()
	stranger.Get("/v1/health/connections").Items(0)
	stranger.Get("/v1/health/sites").Items(0)
}

func TestHealthOfPushedConnections(t *testing.T) {
	h := newHome(t)
	partner := h.Partner(h.property, nil)
	h.PushDue()
	h.Get("/v1/health/connections").Items(1)[0].Is("condition", "working")
	partner.Fail(http.StatusInternalServerError, http.StatusInternalServerError, http.StatusInternalServerError)
	h.Book(h.room, 1, 2)
	h.Wait(time.Minute)
	h.PushDue()
	h.Get("/v1/health/connections").Items(1)[0].Is("condition", "not_sending").Has("error", "500")
}

package web_test

import (
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/webtest"
)

func TestAfterLeavingThePagesSaySoAndStartNothing(t *testing.T) {
	h := newHome(t)
	h.bookGuest(h.room, "Meera", 2, 4)
	h.host.Open("/leave").Press("Show what to block").Press("Leave nightbook now", "blocked", "true")
	const left, banner = "You have left nightbook", "This account left nightbook on 1 Mar, 1:00 pm."
	property := "/properties/" + h.property
	for _, page := range []string{"/", "/today", "/connections", "/properties/new", "/import", property + "/rooms/new", property + "/connect"} {
		h.host.Open(page).Want(left, "stopped on 1 Mar, 1:00 pm.").WantNot(banner)
	}
	for _, page := range []string{"/properties", "/calendar", property + "/rooms", "/more", "/stays"} {
		h.host.Open(page).Want(banner).WantNot("Add a property", "Add a room", "Connect a site", "Leave nightbook")
	}
	if menu := h.host.Want("Meera").Find(".side nav").Text(); strings.Contains(menu, "Connections") {
		t.Errorf("the menu is %q", menu)
	}

	operator := webtest.SignIn(t, h.Daemon, account.Operator)
	if operator.Open("/today").Want("has left nightbook").Find("#start, #calm").Length() > 0 {
		t.Errorf("the operator's Today says %s", operator.Words())
	}
	operator.Open(property + "/connections").Want(left).Open("/accounts").Want("Has left").Open("/properties").Want("Add a property")
}

func TestAPageAboutNoPropertyReadsTimesWhereTheReaderIs(t *testing.T) {
	h := newHome(t)
	h.host.Open("/destinations/new?kind=ntfy").Press("Add", "url", "http://127.0.0.1:1/topic").Want("added 1 Mar, 1:00 pm").WantNot("UTC")
}

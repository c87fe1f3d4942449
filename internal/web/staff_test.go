package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
	"nightbook/internal/web"
)

func TestStaffAreRefusedEveryPageButTheirOwn(t *testing.T) {
	theirs := []string{
		"/today", "/more", "/me", "/me/password", "/me/devices", "/front-desk/{stay}",
		"/stays/{stay}/check-in", "/stays/{stay}/undo-check-in", "/stays/{stay}/check-out", "/stays/{stay}/undo-check-out",
	}
	public := []string{"/login", "/logout", "/forgot", "/language", "/setup"} // And those whose path is their credential.
	h := newHome(t)
	stay := h.Create("/v1/bookings", apitest.Dates(0, 2, body{"room": h.room, "note": "Owes a lot", "guest": body{"name": "Meera"}})).ID()
	staff := webtest.SignIn(t, h.Daemon, account.Staff, h.property)
	strangers := webtest.SignIn(t, h.Daemon, account.Staff, h.Host().Property())
	ids, wildcard := strings.NewReplacer("{property}", h.property, "{room}", h.room, "{stay}", stay), regexp.MustCompile(`\{\w+\}`)
	patterns := web.Patterns(h.App)
	if !slices.Contains(patterns, "POST /stays/{stay}/cancel") {
		t.Fatal(patterns)
	}
	for _, pattern := range patterns {
		method, route, _ := strings.Cut(pattern, " ")
		if slices.Contains(public, route) || strings.Contains(route, "{token}") {
			continue
		}
		visit := func(b *webtest.Browser) *webtest.Browser {
			path := wildcard.ReplaceAllString(ids.Replace(route), stay)
			if method == http.MethodPost {
				return b.Post(path, url.Values{})
			}
			return b.Open(path)
		}
		if visit(staff).WantNot("₹", "Owes a lot"); (staff.Status == http.StatusForbidden) == slices.Contains(theirs, route) {
			t.Errorf("%s: staff got %d", pattern, staff.Status)
		}
		if slices.Contains(theirs, route) {
			visit(strangers).WantNot("Meera", "Attic")
		}
	}
}

func TestStaffJoinWorkTheDayAndAreRemoved(t *testing.T) {
	h := newHome(t)
	h.bookGuest(h.room, "Leaver", 0, 1)
	h.bookGuest(h.Room(h.property, body{"name": "Hut", "units": 2}), "Comer", 1, 3)
	h.Wait(24 * time.Hour)
	kamla, page := h.joins(t, h.host, "kamla", "role", "staff")
	kamla.Want("Welcome", "Comer", "Leaver").Press("Check in: Comer").Want("They have Hut 1").Press("Check out: Leaver").Press("Cleaned: Attic").Want("Attic Ready")
	kamla.Follow("Comer").Want("00000-1").Press("Save the number", "unit_names", "2").Want("Room number2")
	kamla.Press("हिन्दी").Open("/today").Want("क्या साफ़ करना है")
	h.host.Open("/properties/"+h.property+"/history").Want("Cleaned", "kamla")

	// A form that asks for a password is drawn again afterwards, but not for staff.
	stay := "/stays/" + h.Get("/v1/stays?q=Comer").Items(1)[0].ID()
	webtest.New(t, h.Base).Post(stay+"/describe", nil).Press("Sign in", "email", "kamla@example.com", "password", password).WantStatus(http.StatusForbidden)

	h.host.Open(page).Want("Staff").WantNot("Hand over").Press("Remove kamla")
	if kamla.Open("/today").URL.Path != "/login" {
		t.Error("she is still signed in")
	}
}

package app_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

func staffOf(c apitest.Client, account string) apitest.Client {
	return c.As(c.Create("/v1/accounts/"+account+"/tokens", body{"role": "staff"}).Is("role", "staff").Str("token"))
}

func TestStaffAreRefusedEveryRouteButTheirOwn(t *testing.T) {
	theirs := []string{
		"GET /v1/me", "GET /v1/front-desk", "PUT /v1/rooms/{id}/cleanings/{date}",
		"POST /v1/stays/{id}/check-in", "DELETE /v1/stays/{id}/check-in", "POST /v1/stays/{id}/check-out", "DELETE /v1/stays/{id}/check-out",
	}
	d := apitest.Start(t)
	all, secrets := probes(t, d)
	own := staffOf(d.Client, d.Get("/v1/properties").Items(1)[0].Str("account"))
	strangers := staffOf(d.Client, d.Host().Get("/v1/me").Str("account"))
	for route, requests := range all {
		for _, p := range requests {
			if reply := own.Do(p.path, p.body); (reply.Status == http.StatusForbidden) == slices.Contains(theirs, route) {
				t.Errorf("%s: staff got %d: %s", p.path, reply.Status, reply.Raw)
			}
			reply := strangers.Do(p.path, p.body)
			leaks := slices.ContainsFunc(secrets, func(id string) bool { return strings.Contains(string(reply.Raw), id) })
			if leaks || reply.Status != http.StatusForbidden && reply.Status != http.StatusNotFound && reply.Status != p.want {
				t.Errorf("%s: another account's staff got %d: %s", p.path, reply.Status, reply.Raw)
			}
		}
	}
}

func TestStaffAreToldNoAmountNoteOrLink(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	property := host.Property()
	stay := host.Create("/v1/bookings", dates(0, 1, body{
		"room": host.Room(property, body{"price": 432_100_000_000}), "note": "Owes ₹900", "guest": body{"name": "Meera"},
	})).ID()
	host.Connect(host.Room(property), "airbnb", reserved(0, 2, "HMAAAA1111"))
	staff := staffOf(host, host.Get("/v1/me").Str("account"))
	told := string(staff.OK("POST /v1/stays/"+stay+"/check-in", nil).Raw) + string(staff.Get("/v1/front-desk?days=7").Raw)
	if !strings.Contains(told, "Meera") {
		t.Errorf("staff are not told who comes: %s", told)
	}
	for _, hidden := range []string{"432100000000", "₹900", "HMAAAA1111", "total"} {
		if strings.Contains(told, hidden) {
			t.Errorf("staff are told %s: %s", hidden, told)
		}
	}
}

func TestStaffNeverOwnAnAccount(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	invite := func(name, role string) apitest.Reply {
		return host.Create("/v1/people", body{"name": name, "email": name + "@example.com", "role": role})
	}
	kamla := "/v1/people/" + invite("kamla", "staff").Is("owner", false).ID()
	d.Do("POST "+kamla+"/make-owner", nil).Want(http.StatusConflict)
	asha := "/v1/people/" + invite("asha", "host").Is("owner", true).ID()
	d.OK("PATCH "+asha, body{"role": "staff"}).Is("owner", false).Is("account", host.Get("/v1/me").Str("account"))
	host.OK("DELETE "+kamla, nil)
}

package api_test

import (
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestAQueryThatWouldBeIgnoredIsRefused(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	booking := d.Book(room, 2, 4)
	site := d.Connect(room, "airbnb")
	for route, want := range map[string][2]string{
		"GET /v1/bookings?status=cancelled":                   {"status", "state"},
		"GET /v1/stays?state=held&state=confirmed":            {"state", "commas"},
		"GET /v1/stays?state=held;limit=1":                    {"query", "cannot be read"},
		"GET /v1/stays?q=100%":                                {"query", "cannot be read"},
		"GET /v1/rooms/" + room + "?limit=1":                  {"limit", "takes none"},
		"GET " + site.Path + "/evidence?since=today":          {"since", "unexpected"},
		"POST /v1/bookings/" + booking + "/cancel?dry_run=on": {"dry_run", "unexpected"},
	} {
		d.Do(route, nil).Want(422).Has("type", "invalid").Is("errors.0.field", want[0]).Has("errors.0.message", want[1])
	}
	d.Get("/v1/bookings?state=confirmed&limit=1").Items(1)
}

func TestAListThatComesWholeMayBeAskedForPages(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Get("/v1/rooms/" + room + "/nights?limit=500&cursor=&from=" + day(1) + "&to=" + day(3)).Items(2)
	d.Get("/v1/sites?limit=500")
}

func TestLinksAcceptWhateverIsAddedToThem(t *testing.T) {
	d := apitest.Start(t)
	site := d.Connect(d.Room(d.Property()), "airbnb")
	site.FeedURL += "?nocache=1&nocache=2;t=%"
	site.WantFeed()
	d.With("Accept", "application/json").Do("GET /guest/unknown?utm_source=chat", nil).Want(404)
}

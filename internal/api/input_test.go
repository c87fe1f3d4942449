package api_test

import (
	"maps"
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestBadInputNamesTheFieldAndChangesNothing(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	site := d.Connect(room, "airbnb")
	before := d.Get("/v1/properties").Str("items")
	book := func(b body) body { return dates(2, 3, body{"room": room}, b) }
	house := func(b body) body {
		all := body{"name": "x", "timezone": "Asia/Kolkata", "currency": "INR"}
		maps.Copy(all, b)
		return all
	}
	link := func(url string) body { return body{"kind": "ical", "room": room, "site": "other", "import_url": url} }
	for _, c := range []struct {
		route string
		body  body
		field string
		says  string
	}{
		{"POST /v1/bookings", book(dates(2, 2)), "check_out", "after check_in"},
		{"POST /v1/bookings", book(dates(5, 2)), "check_out", "after check_in"},
		{"POST /v1/bookings", book(dates(-1, 2)), "check_in", "has passed"},
		{"POST /v1/bookings", book(body{"check_in": "10/03/2027"}), "check_in", "date"},
		{"POST /v1/bookings", book(body{"check_in": "2027-02-30"}), "check_in", "date"},
		{"POST /v1/bookings", book(body{"units": 0}), "units", "between"},
		{"POST /v1/bookings", book(body{"guest": body{"name": "a\x00"}}), "guest.name", "plain text"},
		{"POST /v1/bookings", book(body{"checkin": day(2)}), "checkin", "unexpected"},
		{"POST /v1/bookings", body{"room": room}, "check_in", "required"},
		{"POST /v1/rooms/" + room + "/holds", dates(2, 3, body{"units": 0}), "units", "between"},
		{"POST /v1/rooms/" + room + "/holds", body{"check_in": day(2)}, "check_out", "required"},
		{"POST /v1/properties", house(body{"timezone": "India"}), "timezone", "Asia/Kolkata"},
		{"POST /v1/properties", house(body{"timezone": "Local"}), "timezone", "Asia/Kolkata"},
		{"POST /v1/properties", house(body{"currency": "rupees"}), "currency", "INR"},
		{"POST /v1/properties", house(body{"latitude": 30.4}), "longitude", "needed"},
		{"POST /v1/properties", house(body{"name": " "}), "name", "empty"},
		{"POST /v1/properties/" + property + "/rooms", body{"name": "x", "price": 10.5, "sleeps": 2}, "price", "integer"},
		{"POST /v1/properties/" + property + "/rooms", body{"name": "x", "price": 1, "sleeps": 2, "units": 0}, "units", "between"},
		{"PATCH /v1/rooms/" + room, body{"contains": []string{room}}, "contains", "itself"},
		{"PATCH /v1/rooms/" + room + "/nights", body{"from": day(1), "to": day(2), "price": -1}, "price", "between"},
		{"PATCH /v1/rooms/" + room + "/nights", body{"from": day(1), "to": day(2), "price": 1, "weekdays": []string{"funday"}}, "weekdays[0]", "mon"},
		{"GET /v1/rooms/" + room + "/nights?from=" + day(1) + "&to=9999-12-31", nil, "to", "nights after"},
		{"GET /v1/rooms/" + room + "/nights?from=soon&to=" + day(2), nil, "from", "date"},
		{"GET /v1/stays?from=0000-01-01&to=9999-12-31", nil, "from", "date"},
		{"POST " + site.Path + "/release", body{"from": day(5), "to": day(2)}, "to", "after from"},
		{"GET /v1/stays?limit=501", nil, "limit", "500"},
		{"GET /v1/stays?cursor=x", nil, "cursor", "gave out"},
		{"GET /v1/search?check_in=" + day(1) + "&check_out=" + day(2) + "&town=%00", nil, "town", "plain text"},
		{"GET /v1/search?check_in=" + day(1) + "&check_out=" + day(2) + "&latitude=0", nil, "longitude", "needed"},
		{"POST /v1/connections", link(site.FeedURL), "import_url", "own links"},
		{"POST /v1/connections", link(strings.Replace(site.FeedURL, "127.0.0.1", "localhost", 1)), "import_url", "own links"},
		{"POST /v1/connections", link("  " + site.URL + "\n"), "import_url", "already connected to \"Attic\""},
		{"POST /v1/connections", link("file:///etc/hostname"), "import_url", "https://"},
		{"POST /v1/connections", body{"kind": "ical", "room": room, "site": "<b>"}, "site", "airbnb"},
	} {
		var payload any
		if c.body != nil {
			payload = c.body
		}
		reply := d.Do(c.route, payload).Want(422)
		reply.Is("errors.0.field", c.field).Has("errors.0.message", c.says).Has("detail", c.field)
		if got := reply.Header.Get("Content-Type"); got != "application/problem+json" {
			t.Errorf("%s: the problem is %s", c.route, got)
		}
	}
	d.Get("/v1/properties").Is("items", before)
}

func TestMalformedRequestsGetProblems(t *testing.T) {
	d := apitest.Start(t)
	d.Do("POST /v1/accounts", `{"name": `).Want(400).Has("type", "invalid")
	d.Do("POST /v1/accounts", body{"name": strings.Repeat("x", 1<<20)}).Want(413).Has("detail", "1 MB")
	d.Do("GET /v1/rooms/not-an-id", nil).Want(404).Has("detail", "no such room")
	d.Do("GET /v1/nothing", nil).Want(404).Has("detail", "openapi")
	d.Do("PUT /v1/accounts", nil).Want(405).Has("detail", "POST")
	d.Do("GET /feeds/unknown.ics", nil).Want(404)
}

func TestListsArePaged(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb")
	var events []apitest.Event
	for i := range 5 {
		d.Book(room, 20-2*i, 21-2*i)
		events = append(events, reserved(20-2*i, 21-2*i, "HMAAAA000"+string(rune('A'+i))))
	}
	site.Sell(events...)
	for path, want := range map[string]int{"/v1/bookings?": 10, "/v1/rescues?": 5} {
		seen := map[string]bool{}
		for cursor, pages := "", 0; pages == 0 || cursor != ""; pages++ {
			page := d.Get(path + "limit=2&cursor=" + cursor)
			for _, item := range page.List("items") {
				seen[item.ID()] = true
			}
			if cursor = page.Str("next"); pages > 5 {
				t.Fatalf("%s does not end", path)
			}
		}
		if len(seen) != want {
			t.Errorf("%s gave %d items, want %d", path, len(seen), want)
		}
	}
}

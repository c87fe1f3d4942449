package feed_test

import (
	"maps"
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
)

func TestAPreviewChangesNothing(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	stay := d.Book(room, 3, 5)
	version := d.Get("/v1/properties/" + property).Str("version")
	const rows = `SELECT concat_ws(' ', (SELECT count(*) FROM connections), (SELECT count(*) FROM stays), (SELECT count(*) FROM history),
		(SELECT count(*) FROM alerts), (SELECT count(*) FROM polls))`
	had := sqlText(t, d, rows)
	site := apitest.NewSite(t, "airbnb", reserved(2, 4, "HMAAAA1111"))
	preview := func(link string) apitest.Reply {
		return d.Do("POST /v1/connections/preview", body{"room": room, "site": "booking", "import_url": link})
	}
	preview(" <"+site.URL+"&amp;x=1> ").Want(200).Is("site", "airbnb").Has("warnings.0", "from Airbnb, not from Booking.com").
		Is("closes", `[{"from":"`+day(2)+`","to":"`+day(3)+`"}]`).
		Is("clashes.0.nights", `["`+day(3)+`"]`).Is("clashes.0.with", `["`+stay+`"]`).Is("clashes.0.certainty", "confirmed")
	site.Answer(200, "<html><body>A lovely cottage</body></html>")
	preview(site.URL).Want(422).Has("detail", "web page")
	d.Get("/v1/properties/"+property).Is("version", version)
	d.Cases(0)
	if has := sqlText(t, d, rows); has != had {
		t.Errorf("the counts of rows went from %s to %s", had, has)
	}
}

func TestAPreviewListsTheClashesThatConnectingOpens(t *testing.T) {
	sheet := func(d twoRooms, site, reference string) {
		rows := "property,room,check_in,check_out,guest,site,reference\n" +
			strings.Join([]string{"Deodar House", "Loft", day(5), day(8), "Leela", site, reference}, ",")
		d.OK("PATCH /v1/rooms/"+d.a, body{"name": "Loft"})
		im, err := d.App.PlanImport(t.Context(), account.Admin, []importer.File{{Name: "bookings.csv", Data: []byte(rows)}}, importer.Options{}, false)
		if err == nil {
			err = d.App.Import(t.Context(), account.Admin, im, func() bool { return true })
		}
		if err != nil {
			t.Error(err)
		}
		guests(d.Daemon, 1)
	}
	for name, c := range map[string]struct {
		before  func(d twoRooms) (room string)
		site    string
		events  []apitest.Event
		options body
		want    int
	}{
		"another guest":            {func(d twoRooms) string { d.Book(d.a, 5, 8); return d.a }, "airbnb", []apitest.Event{onAirbnb}, nil, 1},
		"a block":                  {func(d twoRooms) string { d.Book(d.a, 5, 8); return d.a }, "airbnb", []apitest.Event{blocked(5, 8)}, nil, 0},
		"the same code":            {func(d twoRooms) string { d.Connect(d.a, "airbnb", onAirbnb); return d.a }, "hospitable", []apitest.Event{onHospitable}, nil, 0},
		"a row with only the code": {func(d twoRooms) string { sheet(d, "", code); return d.a }, "airbnb", []apitest.Event{onAirbnb}, nil, 0},
		"a row in a merged range":  {func(d twoRooms) string { sheet(d, "booking", ""); return d.a }, "booking", []apitest.Event{closed(3, 10)}, nil, 0},
		"a row of another site's":  {func(d twoRooms) string { sheet(d, "airbnb", code); return d.a }, "hospitable", []apitest.Event{onHospitable}, nil, 0},
		"a row that may be it":     {func(d twoRooms) string { sheet(d, "", ""); return d.a }, "airbnb", []apitest.Event{onAirbnb}, nil, 1},
		"a booking window": {
			func(d twoRooms) string { d.Book(d.a, 100, 102); return d.a }, "booking", []apitest.Event{closed(90, 540)}, body{"window_days": 90}, 0,
		},
		"linked rooms": {func(d twoRooms) string {
			d.Connect(d.a, "booking", closed(5, 8))
			d.Connect(d.b, "booking", anchor)
			return d.Room(d.property, body{"contains": []string{d.a, d.b}})
		}, "booking", []apitest.Event{closed(5, 8)}, body{"links_rooms": true}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			d := withTwoRooms(t)
			request := body{"kind": "ical", "room": c.before(d), "site": c.site, "import_url": apitest.NewSite(t, c.site, c.events...).URL}
			maps.Copy(request, c.options)
			listed := d.OK("POST /v1/connections/preview", request).List("clashes")
			d.OK("POST /v1/connections/"+d.Create("/v1/connections", request).ID()+"/sync", nil).Is("ok", true)
			opened := d.Cases(c.want)
			if len(listed) != c.want {
				t.Fatalf("the preview lists %d clashes, and connecting opens %d", len(listed), c.want)
			}
			for i, clash := range listed {
				opened[i].Is("nights", clash.Str("nights")).Is("certainty", clash.Str("certainty"))
			}
		})
	}
}

func TestAPreviewOfALinkForASiteKeptByHandTakesOverItsBookings(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	connection := "/v1/connections/" + d.Manual(room, nil)
	d.Create(connection+"/bookings", dates(5, 8))
	link := body{"import_url": apitest.NewSite(t, "makemytrip", closed(5, 8)).URL}
	d.OK("POST /v1/connections/preview", body{"connection": d.Get(connection).ID(), "import_url": link["import_url"]}).Is("clashes", "[]")
	d.OK("PATCH "+connection, link)
	d.OK("POST "+connection+"/sync", nil)
	d.Cases(0)
}

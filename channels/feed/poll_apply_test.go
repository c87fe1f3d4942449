package feed_test

import (
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestAFeedWhoseMeaningIsUnchangedWritesNothingToTheCalendar(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	a, b := d.Connect(room, "booking", closed(2, 4), closed(6, 9)), d.Connect(room, "airbnb", reserved(12, 14, "HMAAAA1111"))
	before := d.Get("/v1/properties/" + property).Str("version")
	for i := range 4 {
		d.Wait(5 * time.Minute)
		a.Answer(200, strings.ReplaceAll(apitest.Calendar("booking", closed(6, 9), closed(2, 4)), "BEGIN:VEVENT", "BEGIN:VEVENT\r\nDTSTAMP:2027030"+string(rune('1'+i))+"T000000Z"))
		a.Sync()
		b.Sync()
	}
	d.Get("/v1/properties/"+property).Is("version", before)
	d.Get(a.Path).Is("last_success", "2027-03-01T07:50:00Z")
}

func TestAnUnchangedFeedIsDecidedAgainOnlyIfWhatItDependedOnHasChanged(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room, spare := d.Room(property), d.Room(property)
	site := d.Connect(room, "booking", closed(2, 4))
	stay := site.Stays(1)[0].ID()
	after := func(what string, want bool, change func()) {
		t.Helper()
		site.Sync()
		site.Sync()
		change()
		site.Sync()
		var decided bool
		err := d.Pool.QueryRow(t.Context(), `
			SELECT coalesce(settled_version = p.version, true) FROM feeds JOIN properties p ON p.id = property_id`).Scan(&decided)
		if err != nil || decided != want {
			t.Errorf("after %s, decided = %v, %v", what, decided, err)
		}
	}
	after("a booking", false, func() { d.Book(room, 10, 12) })
	after("a room's change", true, func() { d.OK("PATCH /v1/rooms/"+room, body{"name": "Loft"}) })
	after("the property's change", true, func() { d.OK("PATCH /v1/properties/"+property, body{"timezone": "Asia/Kathmandu"}) })
	site.WantFeed(10, 12)
	site.Show(closed(2, 4), closed(10, 12))
	after("a booking, with an echo", true, func() { d.Book(room, 20, 22) })
	site.Show(closed(2, 4))
	after("a booking, with the echo gone", false, func() { d.Book(room, 24, 26) })
	after("a move", true, func() { d.OK("PATCH /v1/stays/"+stay, body{"room": spare}) })
	after("a booking, with a stay moved", true, func() { d.Book(room, 30, 32) })
}

package feed_test

import (
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestAPreviewChangesNothing(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	stay := d.Book(room, 3, 5)
	version := d.Get("/v1/properties/" + property).Str("version")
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
}

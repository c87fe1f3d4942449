package web_test

import (
	"net/url"
	"path"
	"testing"
	"time"

	"nightbook/internal/testkit/webtest"
)

func (h home) find(from, to int, guests, town string) *webtest.Browser {
	return h.host.Open("/find?" + url.Values{"check_in": {day(from)}, "check_out": {day(to)}, "guests": {guests}, "town": {town}}.Encode())
}

func TestFindOffersARoomThatOnlyAMinimumStayBars(t *testing.T) {
	h := newHome(t)
	h.Room(h.property, body{"name": "Suite", "price": 900000})
	h.OK("PATCH /v1/rooms/"+h.room+"/nights", body{"from": day(2), "to": day(3), "min_stay": 3})
	b := h.find(2, 3, "2", "").Want("must be at least 3 nights")
	if first := b.Find(".rows b").First().Text(); first != "Suite" {
		t.Errorf("%s comes first", first)
	}
	b.Follow("Attic").Want("Allow it this once").Press("Confirm", "ignore_restrictions", "true")
	h.WantFree(h.room, 2, "01")
	h.find(2, 3, "2", "").WantNot("Attic")
}

func TestFindOffersARoomThatIsKeptForASite(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "airbnb")
	h.OK("PUT /v1/rooms/"+h.room+"/allotments", body{"from": day(2), "to": day(4), "connection": path.Base(site.Path)})
	b := h.find(2, 3, "2", "").Want("kept for one site").Follow("Attic").Want("Take these nights anyway")
	if b.Find("[name=override_allotment][checked]").Length() > 0 {
		t.Error("the risk is taken without being chosen")
	}
}

func TestFindSaysWhyItFoundNothing(t *testing.T) {
	h := newHome(t)
	h.OK("PATCH /v1/properties/"+h.property, body{"town": "Landour, Mussoorie"})
	const full = "No room is free"
	h.find(2, 3, "2", "landour").Want("Attic")
	h.find(-3, -1, "2", "").Want("has passed").WantNot(full)
	h.find(800, 801, "2", "").Want("730 days ahead").WantNot(full)
	h.find(2, 3, "2", "Landor").Want("No property is in “Landor”").WantNot(full)
	h.find(2, 3, "5", "").Want("No room sleeps 5", "The largest sleeps 2").WantNot(full)
	h.Book(h.room, 0, 3)
	h.find(2, 3, "2", "Landour").Want(full)
	h.Wait(13 * time.Hour) // Two in the morning, when last night is still for sale.
	h.find(0, 1, "2", "").Want(full)
	h.find(2, 3, "2", "Landor").Press("हिन्दी")
	h.find(-3, -1, "2", "").Want("बीत चुका है")
}

package web_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestRestrictionsAreSetShownAndWaivedOnThePages(t *testing.T) {
	h := newHome(t)
	property := "/properties/" + h.property
	h.host.Open(property+"/calendar").WantNot("No check-in", "Too soon")
	b := h.host.Open("/rooms/"+h.room).Press("Save", "min_stay", "2", "max_stay", "1").Want("Must not be below the minimum stay")
	b.Press("Save", "max_stay", "7", "cut_off", "12:00").Want("Saved")
	b.Open(property+"/prices").Press("Save", "from", day(3), "last", day(3), "closed_to_arrival", "true")
	b.Open(property+"/calendar").Want("No check-in", "Too soon for guests")
	cell := b.Find(`#calendar a[href$="/nights/` + day(3) + `"]`)
	if label := cell.AttrOr("aria-label", ""); !strings.Contains(cell.Text(), "2–7") || !strings.HasSuffix(label, "at least 2 nights, at most 7 nights, No check-in") {
		t.Errorf("the cell shows %q, and is read as %q", cell.Text(), label)
	}
	b.Open("/rooms/"+h.room+"/nights/"+day(3)).Want("Maximum stay", "Not on this day")
	b.Open("/rooms/" + h.room + "/nights/" + day(0)).Want("Attic needs more notice")

	b.Open("/book").Press("Confirm booking", "guest.party", "3").Want("needs more notice", "at least 2 nights")
	b.Press("Confirm booking", "ignore_restrictions", "true").Want("Booked.", "You made an exception.", "needs more notice", "beds for 2")
}

func TestOneFormPricesASeasonInEveryRoom(t *testing.T) {
	h := newHome(t)
	loft, path := h.Room(h.property, body{"name": "Loft", "price": 2499_00}), "/properties/"+h.property+"/prices"
	b := h.host.Open(path)
	_, action, values := b.Form("Save", "from", day(10), "last", day(19), "direction", "down", "change_percent", "10%")
	b.Post(action, values).Want("Changed 10 nights in 2 rooms.")
	b.Post(action, values)
	b.Open(path).Press("Save", "from", day(20), "last", day(29), "price", "5000", "price."+loft, "3000")
	for room, want := range map[string][2]int{h.room: {3780_00, 5000_00}, loft: {2249_00, 3000_00}} {
		h.Get("/v1/rooms/"+room+"/nights?from="+day(19)+"&to="+day(21)).Is("items.0.price", want[0]).Is("items.1.price", want[1])
	}

	b.Open(path).Press("Save", "from", day(0), "last", day(9), "copy_last_year", "true").WantStatus(http.StatusUnprocessableEntity).Want("We have no prices")
	b.Press("Save", "last", day(380)).Want("Changed 19 nights in 2 rooms.", "362 nights within")
}

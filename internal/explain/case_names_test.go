package explain_test

import (
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestAConnectionToAnUnlistedSiteHasTheNameThatItThenHad(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	partner := d.Partner(d.Get("/v1/rooms/"+room).Str("property"), nil)
	rename := func(name string) {
		if _, err := d.Pool.Exec(t.Context(), `UPDATE connections SET site = 'other', name = $1`, name); err != nil {
			t.Fatal(err)
		}
	}
	rename("front PMS")
	d.Book(room, 9, 10)
	d.PushDue()
	partner.Put("a", 1, "confirmed", room, 9, 10).Want(200)
	path := onlyCase(d)
	d.PushDue()
	d.OK("POST "+path+"/facts", body{"stay": d.Get(path).Str("stays.1"), "arrived": false})
	partner.Put("a", 2, "cancelled", room, 9, 10).Want(200)
	rename("Later")
	got := timelineOf(d, path)
	got.Has("events", "We sent front PMS an update").Has("events", "(front PMS) was cancelled").Has("explanation", "front PMS")
	if text := string(got.Raw); strings.Contains(text, "Another calendar") || strings.Contains(text, "Later") {
		t.Errorf("the timeline is %s", text)
	}
}

func TestARescuedGuestIsNotSaidToHaveBookedDirectly(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	open := func(stay string) string {
		return "/v1/rescues/" + d.Create("/v1/rescues", body{"stay": stay, "reason": "No water"}).ID()
	}
	first := open(d.Book(room, 9, 10))
	offer := d.Create(first+"/offers", body{"room": d.Room(d.Get("/v1/rooms/" + room).Str("property"))})
	second := open(d.OK("POST /v1/offers/"+offer.ID()+"/accept", nil).Str("booking"))
	timelineOf(d, first).Has("events.0.text", "Booked directly")
	timelineOf(d, second).Has("events.0.text", "had to move")
}

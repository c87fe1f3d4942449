package channex_test

import (
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
)

func (r rig) wantHeld(t *testing.T, want string) {
	t.Helper()
	if got := r.held(1, 1+len(want)); got != want {
		t.Errorf("Channex holds %s, want %s", got, want)
	}
}

func TestDeletingTheConnectionTakesInAWaitingBooking(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.hub.Revise(r.hub.Booking("1", 2, 3))
	r.OK("DELETE "+r.hub.Path+"?stays=keep", nil).Is("unchecked", "")
	r.WantFree(r.room, 1, "323")
	r.Get("/v1/alerts").Items(0)
}

func TestABookingThatTheLastLookMissesIsNamed(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.hub.Revise(r.hub.Booking("777", 2, 3))
	r.hub.Fail(channextest.Fault{Route: feed, Status: 503})
	r.OK("DELETE "+r.hub.Path, nil).Is("unchecked", `["channex"]`)
	alerts := r.Get("/v1/alerts").Items(2)
	alerts[0].Is("kind", "hub_booking_left").Has("message", "777")
	alerts[1].Is("kind", "left_unread").Has("message", "HTTP 503")
}

func TestABookingWithNoRoomOutlivesTheConnection(t *testing.T) {
	r := mapped(t, channextest.Property{})
	b := r.hub.Booking("888", 2, 3)
	b.Rooms[0].RoomType = r.hub.AddRoomType(r.hub.Remote, "Unmapped", 1)
	r.hub.Revise(b)
	r.OK("DELETE "+r.hub.Path, nil)
	r.Get("/v1/alerts").Items(1)[0].Is("kind", "hub_booking_left").Has("message", "888")
}

func TestAFailedCloseIsRetriedByAnyDaemonUntilItSucceeds(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.edit(2, 3, body{"closed": true})
	for range 3 {
		r.hub.Fail(channextest.Fault{Route: counts, Status: 503})
	}
	r.OK("DELETE "+r.hub.Path, nil)
	restarted := r.Twin()
	for _, wait := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
		alerts := r.Get("/v1/alerts").Items(2)
		alerts[0].Is("kind", "hub_left_open")
		alerts[1].Is("kind", "left_unheard")
		r.wantHeld(t, "333")
		r.Wait(wait)
		restarted.RunJobs()
	}
	r.wantHeld(t, strings.Repeat("0", 400))
	r.Get("/v1/alerts").Items(0)

	sent := r.hub.Count(counts)
	r.Wait(time.Hour)
	restarted.RunJobs()
	if r.hub.Count(counts) != sent {
		t.Error("the close was sent again after it had succeeded")
	}
}

func TestACloseIsRepeatedAfterAPushThatWasInFlight(t *testing.T) {
	r := mapped(t, channextest.Property{})
	if _, err := r.Pool.Exec(t.Context(), `UPDATE pushers SET lease_until = nightbook_now() + '20s'`); err != nil {
		t.Fatal(err)
	}
	before := r.hub.Count(counts)
	r.OK("DELETE "+r.hub.Path, nil)
	for range 2 {
		r.Wait(time.Minute)
		r.RunJobs()
	}
	if sent := r.hub.Count(counts) - before; sent != 2 {
		t.Errorf("the close was sent %d times, want 2", sent)
	}
}

func TestMappingAgainTakesOverAFailedClose(t *testing.T) {
	for name, sameType := range map[string]bool{"the same room type": true, "another": false} {
		t.Run(name, func(t *testing.T) {
			r := mapped(t, channextest.Property{})
			r.hub.Fail(channextest.Fault{Route: counts, Status: 503})
			r.OK("DELETE "+r.hub.Path, nil)
			roomType, want := r.hub.RoomType, "333"
			if !sameType {
				roomType, want = r.hub.AddRoomType(r.hub.Remote, "New", 3), "000"
			}
			again := r.Create("/v1/connections", body{"kind": "channex", "property": r.property, "api_key": channextest.Key}).ID()
			r.OK("PUT /v1/connections/"+again+"/mapping", body{
				"sites": []string{}, "rooms": []body{{"room": r.room, "room_type": roomType, "rate_plans": []string{}}},
			})
			r.minute()
			r.minute()
			r.RunJobs()
			r.wantHeld(t, want)
			r.Get("/v1/alerts").Items(0)
		})
	}
}

func TestMappingTakesALastLookAtTheFeedsThatItRetires(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	property := d.Property()
	room := d.Room(property)
	d.Connect(room, "airbnb").Show(apitest.Reserved(2, 3, "HMAAAA1111"))
	d.Connect(room, "booking").Answer(404, "")
	d.ConnectHub(fake, channextest.Property{}, property, room, 1, "airbnb", "booking")
	d.WantFree(room, 1, "101")
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "left_unread").Has("message", "Booking.com")
}

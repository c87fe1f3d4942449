package api_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

func TestACheckoutFromHoldToCancellation(t *testing.T) {
	d, room := withRoom(t)
	d.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(0), "to": day(14), "weekdays": []string{"sat"}, "price": 2500}).Items(2)
	hold := d.Create("/v1/rooms/"+room+"/holds", dates(4, 6)).Is("total", 3500).Is("expires", "2027-03-01T07:40:00Z").ID()
	d.Do("POST /v1/rooms/"+room+"/holds", dates(3, 5)).Want(409).Is("nights", `["`+day(4)+`"]`).Has("type", "nights-taken")
	d.Wait(9 * time.Minute)
	d.OK("POST /v1/holds/"+hold+"/extend", nil).Is("expires", "2027-03-01T07:49:00Z")
	d.Wait(9 * time.Minute)
	booking := d.Create("/v1/bookings", body{"hold": hold, "guest": body{"name": "A guest", "party": 2}}).Is("state", "confirmed").ID()
	d.OK("PATCH /v1/bookings/"+booking, body{"check_out": day(7)}).Is("total", 4500).Is("guest.party", 2)
	d.Get("/v1/rooms/"+room+"/nights/"+day(6)).Has("reasons.0.message", "Attic is booked here").Is("history.0.action", "moved")
	d.Cancel(booking)
	d.Get("/v1/bookings/"+booking).Is("state", "cancelled")
	d.Do("POST /v1/bookings", body{"hold": hold}).Want(409)
	d.WantFree(room, 4, "111")
}

func TestALostHoldAsksForARefund(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "airbnb")
	hold := d.Create("/v1/rooms/"+room+"/holds", dates(4, 6)).ID()
	site.Sell(reserved(5, 7, "HMAAAA1111"))
	d.Get("/v1/holds/"+hold).Is("state", "displaced")
	d.Do("POST /v1/bookings", body{"hold": hold}).Want(409).Is("refund", true).Has("detail", "payment must be returned")
	d.Cases(0)
}

func TestARepeatGetsTheFirstAnswer(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"units": 9})
	request := dates(2, 3, body{"room": room})
	daemons := []*apitest.Daemon{d, d.Twin()}
	replies := make([]apitest.Reply, 24)
	var wg sync.WaitGroup
	for i := range replies {
		wg.Go(func() { replies[i] = daemons[i%2].With("Idempotency-Key", `"tap"`).Do("POST /v1/bookings", request) })
	}
	wg.Wait()
	for _, reply := range replies {
		if string(reply.Want(201).Raw) != string(replies[0].Raw) {
			t.Fatalf("got %s and %s", reply.Raw, replies[0].Raw)
		}
	}
	d.WantFree(room, 2, "8")

	keyed := d.With("Idempotency-Key", "tap")
	respaced := fmt.Sprintf(`{ "room": %q, "check_out": %q, "check_in": %q }`, room, day(3), day(2))
	keyed.Do("POST /v1/bookings", respaced).Want(201).Is("id", replies[0].ID())
	keyed.Do("POST /v1/bookings", dates(2, 4, body{"room": room})).Want(422).Has("type", "key-reused")
	keyed.Do("POST /v1/rooms/"+room+"/holds", dates(2, 3)).Want(422)
	d.Host().With("Idempotency-Key", "tap").Property() // Keys are each caller's own.

	d.Wait(49 * time.Hour)
	d.RunJobs()
	keyed.Create("/v1/bookings", dates(5, 6, body{"room": room}))
}

func TestAKeyRemembersAConflictButNotBadInput(t *testing.T) {
	d, room := withRoom(t)
	first := d.Book(room, 2, 3)
	keyed := d.With("Idempotency-Key", "k")
	keyed.Do("POST /v1/bookings", dates(3, 1, body{"room": room})).Want(422)
	keyed.Do("POST /v1/bookings", dates(1, 3, body{"room": room})).Want(409)
	d.Cancel(first)
	keyed.Do("POST /v1/bookings", dates(1, 3, body{"room": room})).Want(409)
	d.WantFree(room, 1, "11")
}

func TestAClaimWhoseReplyCannotBeStoredIsUndone(t *testing.T) {
	d, room := withRoom(t)
	if _, err := d.Pool.Exec(t.Context(), `ALTER TABLE idempotency_keys ADD CHECK (reply IS NULL)`); err != nil {
		t.Fatal(err)
	}
	d.With("Idempotency-Key", "k").Do("POST /v1/bookings", dates(2, 3, body{"room": room})).Want(500)
	d.WantFree(room, 2, "1")
}

func TestAClaimFirstLooksAtFeedsThatAreNotFresh(t *testing.T) {
	d := apitest.Start(t, func(s *settings.Settings) { s.RecheckAfter = 30 * time.Second })
	property := d.Property()
	room, other := d.Room(property), d.Room(property)
	cottage := d.Connect(d.Room(property, body{"contains": []string{room}}), "airbnb")
	broken, unrelated := d.Connect(room, "booking"), d.Connect(other, "airbnb")
	d.Book(room, 1, 2)
	if cottage.Hits() != 1 {
		t.Errorf("a fresh feed was read %d times", cottage.Hits())
	}

	d.Wait(time.Minute)
	cottage.Show(reserved(2, 4, "HMAAAA1111"))
	broken.Answer(http.StatusBadGateway, "")
	d.Do("POST /v1/rooms/"+room+"/holds", dates(3, 5)).Want(409)
	d.Create("/v1/rooms/"+room+"/holds", dates(4, 5)).Is("unchecked", `["booking"]`)
	if unrelated.Hits() != 1 {
		t.Error("another room's feed was read")
	}
}

func TestJobsReapHoldsAndRollTheHorizon(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	d.Create("/v1/rooms/"+room+"/holds", dates(4, 6))
	d.Wait(11 * time.Minute)
	d.RunJobs()
	d.Get("/v1/properties/"+property+"/history").Is("items.0.action", "lapsed").Is("items.0.actor", "nightbook")
	d.WantFree(room, 729, "100")
	d.Wait(24 * time.Hour)
	d.RunJobs()
	d.WantFree(room, 729, "110")
}

func TestDeletingNeverLosesAGuestSilently(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property, body{"units": 2})
	booking := d.Book(room, 2, 3)
	site := d.Connect(room, "airbnb", reserved(2, 4, "HMAAAA1111"))
	sold := site.Stays(1)[0].ID()
	d.Do("PATCH /v1/rooms/"+room, body{"units": 1}).Want(409).Has("stays", booking).Has("stays", sold)
	d.Do("DELETE /v1/rooms/"+room, nil).Want(409).Has("stays", sold)
	d.Do("DELETE "+site.Path, nil).Want(409).Has("stays", sold)
	d.Do("PATCH "+site.Path, body{"import_url": ""}).Want(409)
	d.Do("DELETE /v1/properties/"+property, nil).Want(409)

	d.OK("DELETE "+site.Path+"?stays=keep", nil)
	d.Do("GET "+site.FeedURL, nil).Want(404)
	d.WantFree(room, 2, "01")
	d.Cancel(sold)
	d.Cancel(booking)
	d.OK("DELETE /v1/rooms/"+room, nil)
	d.OK("DELETE /v1/properties/"+property, nil)
	d.Get("/v1/properties").Items(0)
}

func TestALapsedHoldAndADateChangeAlsoLookFirst(t *testing.T) {
	d := apitest.Start(t, func(s *settings.Settings) { s.RecheckAfter = 30 * time.Second })
	room := d.Room(d.Property())
	site := d.Connect(room, "airbnb")
	booking, hold := d.Book(room, 1, 2), d.Create("/v1/rooms/"+room+"/holds", dates(5, 6)).ID()
	d.Wait(time.Hour)
	site.Show(reserved(5, 6, "HMAAAA1111"))
	d.Do("POST /v1/bookings", body{"hold": hold}).Want(409).Is("refund", true)
	d.Wait(time.Minute)
	site.Show(reserved(5, 6, "HMAAAA1111"), reserved(2, 3, "HMBBBB2222"))
	d.Do("PATCH /v1/bookings/"+booking, body{"check_out": day(3)}).Want(409)
	d.Cases(0)
}

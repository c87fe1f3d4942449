package recheck_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

func rechecking(t *testing.T) (d *apitest.Daemon, property, room string) {
	d = apitest.Start(t, func(s *settings.Settings) { s.RecheckAfter = 30 * time.Second })
	property = d.Property()
	return d, property, d.Room(property)
}

func TestCallersShareOneLookSideBySideAndOutsideAnyTransaction(t *testing.T) {
	d, property, room := rechecking(t)
	sites := []*apitest.Site{d.Connect(room, "airbnb"), d.Connect(room, "airbnb")}
	d.Wait(time.Minute)
	arrived, answer := make(chan struct{}, 100), make(chan struct{})
	for _, s := range sites {
		s.Serve(func(w http.ResponseWriter, _ *http.Request) {
			arrived <- struct{}{}
			<-answer
			_, _ = w.Write([]byte(apitest.Calendar("airbnb")))
		})
	}
	var callers sync.WaitGroup
	for i := range 4 {
		callers.Go(func() {
			d.With("Idempotency-Key", day(i)).Do("POST /v1/rooms/"+room+"/holds", dates(i, i+1)).Is("state", "held").Is("unchecked", "")
		})
	}
	<-arrived
	<-arrived // Neither site has answered, so they are being read at once.
	d.OK("PATCH /v1/properties/"+property, body{"name": "Not locked"})
	var open int
	err := d.Pool.QueryRow(t.Context(), `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'`).Scan(&open)
	if err != nil || open > 0 {
		t.Errorf("%d transactions are open while the sites are read, %v", open, err)
	}
	close(answer)
	callers.Wait()
	if len(arrived) > 0 {
		t.Errorf("the sites were read %d times more than once each", len(arrived))
	}
}

func TestAClaimGoesAheadWithoutASiteThatHangsOrIsPartlyUnreadable(t *testing.T) {
	d, _, room := rechecking(t)
	hangs, partial := d.Connect(room, "airbnb"), d.Connect(room, "booking")
	d.Wait(time.Minute)
	hangs.Serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	partial.Show(apitest.Event(strings.Replace(string(closed(8, 9)), "DATE:2027", "DATE:x", 1)), closed(20, 21))
	d.Create("/v1/bookings", dates(2, 4, body{"room": room})).Is("unchecked", `["airbnb","booking"]`)
	hangs.Show()
	d.Create("/v1/bookings", dates(4, 6, body{"room": room})).Is("unchecked", `["booking"]`)
}

func TestEveryClaimSaysSoOrIsRefusedWhenASiteCannotBeRead(t *testing.T) {
	d, property, room := rechecking(t)
	clashing := d.Room(property)
	d.Book(clashing, 20, 22)
	d.Connect(clashing, "airbnb", reserved(20, 22, "HMAAAA1111"))
	offers := "POST /v1/rescues/" + d.Cases(1)[0].ID() + "/offers"
	site := d.Connect(room, "booking")
	booking, lapsed := d.Book(room, 1, 3), d.Create("/v1/rooms/"+room+"/holds", dates(5, 6)).ID()
	d.Wait(time.Hour)
	valid := d.Create("/v1/rooms/"+room+"/holds", dates(7, 8)).ID()
	d.Wait(time.Minute)
	site.Answer(http.StatusBadGateway, "")
	claims := map[string]body{
		"POST /v1/rooms/" + room + "/holds": dates(10, 11),
		"POST /v1/bookings":                 dates(12, 13, body{"room": room}),
		"POST /v1/bookings?":                {"hold": lapsed},
		"PATCH /v1/bookings/" + booking:     {"check_out": day(4)},
		offers:                              {"room": room},
	}

	d.OK("PATCH /v1/properties/"+property, body{"refuse_unchecked": true}).Is("refuse_unchecked", true)
	for route, claim := range claims {
		d.With("Idempotency-Key", day(len(route))).Do(route, claim).Want(503).Has("type", "sites-unchecked").Has("detail", "Booking.com could not be read")
	}
	d.Create("/v1/bookings", body{"hold": valid})
	d.OK("PATCH /v1/bookings/"+booking, body{"check_out": day(2)})

	d.OK("PATCH /v1/properties/"+property, body{"refuse_unchecked": false})
	for route, claim := range claims {
		d.With("Idempotency-Key", day(len(route))).Do(route, claim).Is("unchecked", `["booking"]`)
	}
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

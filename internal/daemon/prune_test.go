package daemon_test

import (
	"testing"
	"time"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

func wantRows(t *testing.T, d *apitest.Daemon, want int, from string, args ...any) {
	t.Helper()
	var got int
	if err := d.Pool.QueryRow(t.Context(), `SELECT count(*) FROM `+from, args...).Scan(&got); err != nil || got != want {
		t.Errorf("%s has %d rows, %v; want %d", from, got, err, want)
	}
}

func TestPruningKeepsWhatIsStillNeeded(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	past, coming := d.Book(room, 1, 2), d.Book(room, 400, 402)
	hold := d.With("Idempotency-Key", "old").Create("/v1/rooms/"+room+"/holds", apitest.Dates(5, 6)).ID()
	site := d.Connect(room, "airbnb", apitest.Reserved(7, 8, "HMAAAA1111"))
	site.WantFeed(1, 2, 5, 6, 400, 402)

	disputed := d.Room(d.Property())
	d.Book(disputed, 1, 2)
	d.Book(disputed, 500, 501)
	d.Connect(disputed, "airbnb", apitest.Reserved(500, 501, "HMBBBB2222"))

	app := d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "app"}).Str("token"))
	app.Create("/v1/subscriptions", body{"callback_url": site.URL})
	unsent := app.Book(d.Room(d.Property()), 1, 2)
	d.Wait(time.Hour)
	d.RunJobs()
	wantRows(t, d, 1, `idempotency_keys`)
	wantRows(t, d, 2, `polls`)
	_, err := d.Pool.Exec(t.Context(), `UPDATE cursors SET acked = 1000 WHERE property_id <> (SELECT property_id FROM stays WHERE id = $1)`, unsent)
	if err != nil {
		t.Fatal(err)
	}

	d.Wait(200 * 24 * time.Hour)
	d.RunJobs()
	wantRows(t, d, 0, `idempotency_keys`)
	wantRows(t, d, 0, `fetches`)
	wantRows(t, d, 0, `stays WHERE id = $1`, hold)
	wantRows(t, d, 0, `history WHERE room_id = $1 AND stay_id IS DISTINCT FROM $2`, room, coming)
	wantRows(t, d, 90+730, `nights WHERE room_id = $1`, room)

	d.Get("/v1/bookings/"+past).Is("state", "confirmed")
	d.Get("/v1/rooms/"+room+"/nights/"+apitest.Day(400)).Is("history.0.action", "booked")
	d.Cases(1)
	wantRows(t, d, 1, `polls`) // The open case's.
	wantRows(t, d, 2, `history WHERE room_id = $1 AND action = 'booked'`, disputed)
	wantRows(t, d, 1, `history WHERE stay_id = $1`, unsent)
}

func TestADismissedAlertOutlivesPruningWhileItsConnectionDoes(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	d.Connect(room, "airbnb")
	gone := d.Connect(room, "vrbo")
	d.Wait(48 * time.Hour)
	d.RunJobs()
	for _, alert := range d.Get("/v1/alerts").Items(2) {
		d.OK("POST /v1/alerts/"+alert.ID()+"/dismiss", nil)
	}
	d.OK("DELETE "+gone.Path, nil)
	for range 2 {
		d.Wait(100 * 24 * time.Hour)
		d.RunJobs()
	}
	d.Get("/v1/alerts").Items(0)
	wantRows(t, d, 1, `alerts`)
}

func TestSavedPollsGoNoLaterThanGuestsDetails(t *testing.T) {
	d := apitest.Start(t, func(s *settings.Settings) { s.GuestRetention = 30 * 24 * time.Hour })
	d.Connect(d.Room(d.Property()), "airbnb", apitest.Reserved(0, 1, "HMAAAA1111"))
	// Rows enough for several of pruning's transactions.
	_, err := d.Pool.Exec(t.Context(), `INSERT INTO polls SELECT connection_id, -n, property_id, at, repeat('x', 1500)::bytea FROM polls, generate_series(1, 2999) n`)
	if err != nil {
		t.Fatal(err)
	}
	d.Wait(29 * 24 * time.Hour)
	d.RunJobs()
	wantRows(t, d, 3000, `polls`)
	d.Wait(2 * 24 * time.Hour)
	d.RunJobs()
	wantRows(t, d, 0, `polls`)
}

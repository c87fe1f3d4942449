package daemon_test

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightbook/internal/infra/backup"
	"nightbook/internal/infra/secret"
	"nightbook/internal/installation"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

var keepAs = flag.String("keep", "", "save a backup from this nightbook as that file, for later ones to open")

func fixedKey(s *settings.Settings) { s.SecretKey = must(secret.ParseKey(strings.Repeat("5e", 32))) }

// A backup from each released schema stays in testdata for good. Before a release that
// adds a migration, run: go test ./internal/daemon -run Stored -keep testdata/schema-N.zip
func TestWhatEachSchemaStoredStillOpens(t *testing.T) {
	old := apitest.Start(t, fixedKey)
	if *keepAs != "" {
		fill(old)
		must(backup.Save(t.Context(), old.Pool, boxOf(old), *keepAs))
	}
	paths := must(filepath.Glob("testdata/schema-*.zip"))
	if len(paths) == 0 {
		t.Fatal("there is no backup to open")
	}
	old.Wait(time.Minute)
	for _, path := range paths {
		d := restored(t, old, path)
		d.OK("POST /v1/restore/resume", body{"force": true})
		connections := d.Get("/v1/connections").Items(3)
		booking, room := connections[1], connections[1].Str("room")
		d.WantFree(room, 1, "1001000110011")
		d.Cases(1)[0].Is("certainty", "confirmed")
		d.Get("/v1/bookings?q=Meera").Items(1)[0].Is("guest.name", "Meera Rawat")
		booking.Is("nights.echoes.0.from", apitest.Day(10)).Is("nights.held.0.from", apitest.Day(6))
		feed := string(d.With("Sec-Fetch-Mode", "navigate").Get(booking.Str("feed_url")).Raw)
		if !strings.Contains(feed, "DTSTART;VALUE=DATE:20270311\r\nDTEND;VALUE=DATE:20270313") {
			t.Errorf("%s: the feed is\n%s", path, feed)
		}
		if faults := must(installation.Audit(t.Context(), d.Pool)); len(faults) > 0 {
			t.Errorf("%s: %+v", path, faults)
		}
	}
}

// fill leaves sites' stays, a direct booking with its echo, a case, a block and a partner.
func fill(d *apitest.Daemon) {
	property := d.Property()
	room := d.Room(property)
	airbnb, booking := d.Connect(room, "airbnb", apitest.Reserved(2, 4, "HMAAAA1111")), d.Connect(room, "booking", apitest.Closed(6, 8))
	d.Partner(property, nil)
	d.Create("/v1/bookings", apitest.Dates(10, 12, body{"room": room, "guest": body{"name": "Meera Rawat"}}))
	booking.WantFeed(2, 4, 10, 12)
	booking.Sell(apitest.Closed(6, 8), apitest.Closed(10, 12))
	airbnb.Sell(apitest.Reserved(2, 4, "HMAAAA1111"), apitest.Reserved(11, 12, "HMBBBB2222"))
	d.Create("/v1/rooms/"+room+"/blocks", apitest.Dates(5, 6))
	d.Pass(4*time.Second, 2*time.Second)
	d.RunJobs()
}

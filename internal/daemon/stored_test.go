package daemon_test

import (
	"flag"
	"path/filepath"
	"strconv"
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
		if schemaOf(path) >= firstSchemaWithMoney {
			wantMoney(d)
		}
		if schemaOf(path) >= firstSchemaWithSettling {
			wantSettledCase(d)
		}
		if faults := must(installation.Audit(t.Context(), d.Pool)); len(faults) > 0 {
			t.Errorf("%s: %+v", path, faults)
		}
	}
}

const firstSchemaWithMoney, firstSchemaWithSettling = 31, 49

func schemaOf(path string) int {
	return must(strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "schema-"), ".zip")))
}

// fill leaves sites' stays, a direct booking with its echo, a case, a block, a partner, money and a settled case.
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
	fillMoney(d)
	fillSettledCase(d)
	d.Pass(4*time.Second, 2*time.Second)
	d.RunJobs()
}

// fillMoney adds a house with taxes and terms, a billed group on an agreed total, and a cancellation.
func fillMoney(d *apitest.Daemon) {
	property := d.Property()
	path := "/v1/properties/" + property
	d.OK("PATCH "+path, body{
		"taxes":          []body{{"name": "GST", "percent": 5, "up_to": 750000}, {"name": "GST", "percent": 18, "above": 750000}},
		"stay_discounts": []body{{"nights": 3, "percent": 10}}, "cancellation": []body{{"within_days": 30, "fee_percent": 50}},
	})
	d.OK("PATCH "+path+"/billing", body{"legal_name": "Deodar Stays", "address": "1 Mall Road", "gstin": "05DEMOX0000X1ZU"})
	loft := d.Room(property, body{"name": "Loft", "price": 400000, "sleeps": 3, "included_guests": 2, "extra_guest_price": 50000, "preparation_nights": 1})
	den := d.Room(property, body{"name": "Den", "price": 200000, "max_stay": 5})
	d.OK("PATCH /v1/rooms/"+den+"/nights", body{"from": apitest.Day(20), "to": apitest.Day(21), "closed_to_arrival": true})

	rooms := []body{{"room": loft}, {"room": den}}
	family := d.Create(path+"/bookings", apitest.Dates(2, 4, body{"rooms": rooms, "total": 1050000, "guest": body{"name": "Kabir Negi"}})).Items(2)[0].ID()
	d.Create("/v1/stays/"+family+"/payments", body{"amount": 300000, "method": "upi", "reference": "UTR 1"})
	d.Create("/v1/stays/"+family+"/bills", body{})

	cancelled := d.Create("/v1/bookings", apitest.Dates(10, 13, body{"room": loft, "guest": body{"name": "Tara Bisht", "party": 3}})).ID()
	d.OK("POST /v1/bookings/"+cancelled+"/cancel", body{"by": "guest", "reason": "Snow"})
}

func wantMoney(d *apitest.Daemon) {
	family := d.Get("/v1/bookings?q=Kabir").Items(2)
	family[1].Is("group", family[0].Str("group")).Is("total", 350000).Is("paid", 300000).Is("balance", 750000)
	d.Get("/v1/bookings/"+family[0].ID()+"/cancellation").Is("fee", 350000)
	d.Get("/v1/stays/"+family[0].ID()+"/bill").Is("outdated", false).
		Is("issued.0.kind", "tax_invoice").Is("issued.0.total", 1050000).Is("issued.0.taxes.0.amount", 25000).Is("issued.0.buyer.name", "Kabir Negi")
	d.Get("/v1/bookings?q=Tara&state=cancelled").Items(1)[0].Is("total", 1275750).Is("fee", 637875)

	loft, den := family[0].Str("room"), family[1].Str("room")
	d.WantFree(loft, 0, "100001")
	quote := func(room string, from, to int) apitest.Reply {
		return d.Do("GET /v1/rooms/"+room+"/quote?guests=2&check_in="+apitest.Day(from)+"&check_out="+apitest.Day(to), nil)
	}
	quote(loft, 10, 13).Is("total", 1134000)
	quote(den, 20, 21).Has("type", "restricted")
	quote(den, 10, 16).Has("type", "restricted")
}

// fillSettledCase adds a case by hand whose guest went to a hotel, which has been paid.
func fillSettledCase(d *apitest.Daemon) {
	stay := d.Create("/v1/bookings", apitest.Dates(3, 5, body{"room": d.Room(d.Property()), "total": 400000, "guest": body{"name": "Ira Sood"}})).ID()
	path := "POST /v1/rescues/" + d.Create("/v1/rescues", body{"stay": stay, "reason": "No water"}).ID()
	d.OK(path+"/notes", body{"note": "Ring after six", "internal": true})
	d.OK(path+"/close", body{"outcome": "outside", "sleeps": "Ridge Hotel", "price": 580000})
	debt := d.Get("/v1/settlements/debts").Items(1)[0]
	d.Create("/v1/settlements/payments", body{"lines": []string{debt.Str("lines.0"), debt.Str("lines.1")}, "reference": "UTR 2"})
}

func wantSettledCase(d *apitest.Daemon) {
	found := d.Get("/v1/rescues?state=closed&q=sood").Items(1)[0].Is("reason", "No water").Is("outcome", "outside")
	d.Get("/v1/rescues/"+found.ID()).Is("trail.1.detail", "Ring after six").Is("trail.1.internal", true)
	d.Get("/v1/rescues/"+found.ID()+"/timeline").Is("cause", "by_hand")
	d.Get("/v1/settlements/debts").Items(0)
	d.Get("/v1/settlements/payments").Items(1)[0].Is("amount", 580000).Is("reference", "UTR 2")
	d.Get("/v1/rescue-numbers").Is("costs.0.amount", 180000)
}

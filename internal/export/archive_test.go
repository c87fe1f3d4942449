package export_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/export"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

type body = apitest.Body

// A new table must be given a file, or a place among these.
var (
	inTheSheets = strings.Fields(`properties rooms nights feeds ledger settlement_lines`)
	machinery   = strings.Fields(`guards polls fetches streams cursors redos partner_bookings partner_nights capacity_owners channex_bookings guest_links
		incidents booking_cursors handover_acks manuals sale_cursors sold_rooms exposures imported_rows channex_closures`)
)

func TestEveryTableOfAHostsIsExportedOrIsMachinery(t *testing.T) {
	d := apitest.Start(t)
	rows, _ := d.Pool.Query(t.Context(), `
		SELECT DISTINCT table_name::text FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
		WHERE table_schema = current_schema AND table_type = 'BASE TABLE' AND column_name IN ('property_id', 'account_id')`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || !slices.Contains(tables, "stays") {
		t.Fatal(tables, err)
	}
	for _, table := range tables {
		if !slices.Contains(inTheSheets, table) && !slices.Contains(machinery, table) && !export.Records(d.Daemon.Sender().Drivers, table) {
			t.Errorf("an export has nothing of %s", table)
		}
	}
}

func TestARescueIsInBothHostsExportsWithoutTheOthersPart(t *testing.T) {
	d := apitest.Start(t)
	asha, bhim := d.Host(), d.Host()
	home := asha.Property()
	oak := bhim.Create("/v1/properties", body{"name": "Oak View", "timezone": "Asia/Kolkata", "currency": "INR", "takes_rescues": true})
	room, spare := asha.Room(home), bhim.Room(oak.ID(), body{"name": "Loft"})
	bhim.Create("/v1/bookings", apitest.Dates(20, 21, body{"room": spare, "guest": body{"name": "Tenzin"}}))
	asha.Create("/v1/bookings", apitest.Dates(2, 5, body{"room": room, "guest": body{"name": "Meera"}}))
	asha.Connect(room, "airbnb").Sell(apitest.Reserved(4, 7, "HMAAAA1111"))
	id := d.Cases(1)[0].ID()
	asha.Do("POST /v1/rescues/"+id+"/notes", body{"note": "=Rang twice"})
	d.OK("POST /v1/rescues/"+id+"/notes", body{"note": "Between ourselves", "internal": true})
	d.Create("/v1/rescues/"+id+"/offers", body{"room": spare})
	partner := asha.Partner(home, nil)

	read := func(property string) func(string) string {
		var account master.AccountID
		_ = account.UnmarshalText([]byte(d.Get("/v1/properties/" + property).Str("account")))
		_, read := exported(t, d, account)
		return read
	}
	hers, his := read(home), read(oak.ID())
	for file, want := range map[string]string{"case-notes.csv": "'=Rang twice", "offers-made.csv": "Oak View,Loft", "stays.csv": "HMAAAA1111", "connections.csv": "pms,partner"} {
		if !strings.Contains(hers(file), want) {
			t.Errorf("%s lacks %s:\n%s", file, want, hers(file))
		}
	}
	if all := hers("*") + his("*"); strings.Contains(all, `""key""`) || !strings.Contains(his("alerts.csv"), `"Loft, 20`) {
		t.Errorf("a stored message is not in English:\n%s", all)
	}
	if leak := regexp.MustCompile(`Tenzin|ourselves|nb_|whsec_|` + regexp.QuoteMeta(partner.URL)).FindString(hers("*")); leak != "" {
		t.Errorf("her export has %s", leak)
	}
	if leak := regexp.MustCompile(`Meera|Deodar|HMAAAA|Rang|` + id).FindString(his("*")); leak != "" || !strings.Contains(his("offers-received.csv"), "Loft") {
		t.Errorf("his export has %q:\n%s", leak, his("offers-received.csv"))
	}
}

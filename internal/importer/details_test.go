package importer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
)

// wantNotes takes the row and column of each note.
func wantNotes(t *testing.T, r importer.Report, places string) {
	t.Helper()
	var got []string
	for _, n := range r.Notes {
		got = append(got, fmt.Sprint(n.Row, " ", n.Column))
	}
	if slices.Sort(got); strings.Join(got, ", ") != places {
		t.Errorf("the notes are at %s, want %s: %v", strings.Join(got, ", "), places, r.Notes)
	}
}

func TestAHostsOwnAdvancesAreRecordedOnce(t *testing.T) {
	d := apitest.Start(t)
	d.Room(d.Property())
	const rows = `
Attic,@1,1,Asha,Direct,8000,"₹2,000",GPay
Attic,@2,1,Bina,,8000,2000 Rs
Attic,@3,1,Chitra,Airbnb,8000,8000
Attic,@4,1,Dev,,8000,1000 by UPI on 27 Feb 2027 ref 55 | 500 cash
Attic,@5,1,Esha,,8000,0
Attic,@6,1,Farid,,8000,yes`
	// The bookings are here already, without their money.
	run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest,site,x,y,z"+rows))
	for range 2 {
		r := run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest,site,total,Advance,Payment mode"+rows))
		want(t, r, "[{bookings {0 6 0}}]")
		wantNotes(t, r, "0 Advance, 7 Advance")
	}
	wantNotes(t, run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest,Paid\nAttic,@1,1,Asha,5000 upi")), "2 Paid")

	got := map[string]string{}
	for _, s := range d.Get("/v1/stays").Items(6) {
		got[s.Str("guest.name")] = s.Str("balance")
		for _, p := range d.Get("/v1/stays/" + s.ID() + "/payments").List("items") {
			got[s.Str("guest.name")] += " " + p.Str("method") + p.Str("reference")
		}
	}
	if fmt.Sprint(got) != "map[Asha:600000 upi Bina:600000 cash Chitra:0 site Dev:650000 upi55 cash Esha:800000 Farid:800000]" {
		t.Error(got)
	}
}

func TestNoRowIsRefusedForItsMoneyOrTerms(t *testing.T) {
	d := apitest.Start(t)
	r := run(t, d, account.Admin, false, true, sheets(
		`property,room,price,units,min stay,max stay,extra guest price,cut-off,unit names,taxes,discounts,cancellation policy,gstin,notice
Deodar,Attic,4200,2,3,2,500,6 pm,101,GST 5% | GST 18%,weekly,moderate,05DEMOX0000X1Z0,a day`))
	want(t, r, "[{properties {1 0 0}} {rooms {1 0 0}}]")
	wantNotes(t, r, "2 discounts, 2 extra guest price, 2 gstin, 2 max stay, 2 notice, 2 taxes, 2 unit names")
	house := d.Get("/v1/properties").Items(1)[0].Is("cancellation.0.within_days", 7)
	room := d.Get("/v1/properties/" + house.ID() + "/rooms").Items(1)[0].Is("cut_off", "18:00").ID()

	r = run(t, d, account.Admin, false, true, sheets("room,first night,last night,price,max stay,closed to arrival\nAttic,@1,@2,5000,1,maybe"))
	want(t, r, "[{nights {1 0 0}}]")
	wantNotes(t, r, "2 closed to arrival, 2 max stay")

	r = run(t, d, account.Admin, false, true, sheets(
		`room,check-in,nights,total,e-mail,advance,paid,payout,cancellation fee,no show,checked in at,unit names,tax in total,group id,moves from
Attic,@1,1,100,nobody,50 cash on @9,1,80,10,yes,@0 10:00,1,GST 5% of 100 = 500,Rao
Attic,@2,1,999999999999999,,,,,,,,,,Rao,Den`))
	want(t, r, "[{bookings {2 0 0}}]")
	wantNotes(t, r, "0 , 2 advance, 2 cancellation fee, 2 checked in at, 2 e-mail, 2 no show, 2 payout, 2 tax in total, 2 unit names, 3 moves from, 3 total")
	d.WantFree(room, 0, "2112")
}

func TestANoShowIsNotImportedAsCheckedIn(t *testing.T) {
	d := apitest.Start(t)
	d.Room(d.Property())
	r := run(t, d, account.Admin, false, true, sheets("room,check-in,nights,no show,checked in at\nAttic,@0,2,yes,@0 10:00"))
	wantNotes(t, r, "2 checked in at")
	d.Get("/v1/stays").Items(1)[0].Is("no_show", true).Is("checked_in", "")
}

func TestAGroupsEndedRoomsAreNotImportedAgainWithANewOne(t *testing.T) {
	d := apitest.Start(t)
	d.Room(d.Property())
	const headings = "room,check-in,nights,guest,total,advance,group id,status\n"
	const first = "Attic,@0,1,Asha,8000,2000 cash,A,\nAttic,@9,1,Bina,8000,500 cash,B,"
	run(t, d, account.Admin, false, true, sheets(headings+first))
	d.Wait(72 * time.Hour)
	for range 2 {
		run(t, d, account.Admin, false, true, sheets(headings+first+"cancelled\nAttic,@5,1,Asha,1000,,A,\nAttic,@11,1,Bina,1000,,B,"))
	}
	var got []string
	for _, s := range d.Get("/v1/stays").Items(4) {
		got = append(got, s.Str("guest.name")+" "+s.Str("balance"))
	}
	if slices.Sort(got); fmt.Sprint(got) != "[Asha 700000 Asha 700000 Bina 850000 Bina 850000]" {
		t.Error(got)
	}
}

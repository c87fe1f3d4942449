package web_test

import (
	"slices"
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

const loftQuestion = "room booking:loft"

// loftFile is a download of Booking.com's with two guests on the same night.
func loftFile() string {
	return "Book number,Status,Check-in,Check-out,Booked by,Unit type\n" +
		"7300000001,ok," + day(10) + "," + day(12) + ",Ira,Loft\n7300000002,ok," + day(11) + "," + day(13) + ",Om,Loft"
}

func TestAHostTicksEveryRoomOfAListing(t *testing.T) {
	h := newHome(t)
	garden := h.Room(h.property, body{"name": "Garden"})
	path, _ := upload(t, h.host, loftFile())
	h.host.Open(path).Want("Tick every room").Press("Check the files").Want("Before we go on").
		Press("Check the files", loftQuestion, "Deodar House/Attic", loftQuestion, "none").Want("or only “Not one of my rooms”").
		Press("Check the files", loftQuestion, "Deodar House/Attic").
		Follow("Change a room").Press("Change and check again", loftQuestion, "Deodar House/Attic", loftQuestion, "Deodar House/Garden").
		Press("Import").Want("Import finished")
	h.WantFree(h.room, 10, "001")
	h.WantFree(garden, 10, "100")
	h.Cases(0)
}

func TestImportRefusesACheckThatHasChanged(t *testing.T) {
	const garden = "Deodar House/Garden"
	for name, change := range map[string]func(b *webtest.Browser, path string){
		"in the same upload": func(b *webtest.Browser, path string) {
			b.Open(path).Follow("Change a room").Press("Change and check again", loftQuestion, garden)
		},
		"by another import": func(b *webtest.Browser, _ string) {
			other, _ := upload(t, b, "Book number,Status,Check-in,Check-out,Booked by,Unit type\n7300000009,cancelled_by_guest,"+day(1)+","+day(2)+",Jai,Loft")
			b.Open(other).Follow("Change a room").Press("Change and check again", loftQuestion, garden).Press("Import")
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			room := h.Room(h.property, body{"name": "Garden", "units": 2})
			first, _ := upload(t, h.host, "Book number,Status,Check-in,Check-out,Booked by,Unit type\n7300000008,ok,"+day(1)+","+day(2)+",Uma,Loft")
			h.host.Open(first).Press("Check the files", loftQuestion, "Deodar House/Attic").Press("Import")
			path, _ := upload(t, h.host, loftFile())
			_, _, pressed := h.host.Open(path).Want("Loft Attic").Form("Import")

			change(h.host, path)
			b := h.host.Post(path, pressed).Want("This has changed since you looked", "Loft Garden")
			h.Get("/v1/stays").Items(1)
			b.Press("Import").Want("Import finished").Post(path, pressed).Want("This has changed since you looked")
			h.WantFree(room, 10, "101")
		})
	}
}

func TestADownloadBeforeAnyRoomLeadsToAddingOne(t *testing.T) {
	d := apitest.Start(t)
	b := webtest.SignIn(t, d, account.Operator).Open("/import")
	path, _ := upload(t, b, loftFile())
	b.Open(path).Want("1 problem", "no rooms yet", "2 rows: 2 left out").WantNot("in your sheet").Follow("Add a room")
	if b.URL.Path != "/properties/new" {
		t.Error(b.URL)
	}
	property := d.Property()
	if b.Open(path).Follow("Add a room"); b.URL.Path != "/properties/"+property+"/rooms/new" {
		t.Error(b.URL)
	}
}

func TestAFileThatCannotBeImportedIsToldWhy(t *testing.T) {
	h := newHome(t)
	h.host.Open("/import")
	const limit = "up to 20 files, of 16 MB in all"
	for _, c := range []struct {
		why   string
		files []string
	}{
		{"This file is empty", []string{""}},
		{"This file is empty", []string{"\ufeff,,\r\n"}},
		{"This is a calendar", []string{"\ufeffBEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n"}},
		{"no row of headings", []string{"Dear Asha,\nsee you soon"}},
		{limit, []string{strings.Repeat("x", 16<<20)}},
		{limit, slices.Repeat([]string{"x"}, 21)},
	} {
		if _, page := upload(t, h.host, c.files...); !strings.Contains(page, c.why) {
			t.Errorf("the page does not say %q", c.why)
		}
	}
}

func TestAnOperatorIsAskedWhoseDataOnlyIfThereAreSeveralAccounts(t *testing.T) {
	d := apitest.Start(t)
	b := webtest.SignIn(t, d, account.Operator).Open("/export").Want("There is nothing here yet")
	d.Property()
	b.Open("/properties").Follow("Download your data").Want("Download everything").Open("/leave").Want("Show what to block")

	other, err := d.App.CreateAccount(t.Context(), account.Admin, "Bhim's")
	if err != nil {
		t.Fatal(err)
	}
	b.Open("/export").Want("several accounts").Press("Continue", "account", other.ID.String()).Want("Bhim's", "Download everything")
}

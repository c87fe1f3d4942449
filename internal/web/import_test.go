package web_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
	"nightbook/internal/testkit/webtest"
)

// upload sends files to the import page, and returns where that leads and what it says.
func upload(t *testing.T, b *webtest.Browser, files ...string) (path, page string) {
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, file := range files {
		part, _ := form.CreateFormFile("rooms", "<b>sheet.csv")
		_, _ = io.WriteString(part, file)
	}
	_ = form.Close()
	res, err := b.Client.Post("http://"+b.URL.Host+"/import", form.FormDataContentType(), &body)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	text, _ := io.ReadAll(res.Body)
	return res.Request.URL.Path, string(text)
}

func TestAHostImportsAfterADryRun(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	b := webtest.SignIn(t, d, account.Host, property).Open("/properties").Follow("Import bookings and rooms")
	if _, page := upload(t, b, "PK\x03\x04"); !strings.Contains(page, "&lt;b&gt;sheet.csv: This file is damaged") {
		t.Error(page)
	}
	path, _ := upload(t, b, "Room;Check-in;Nights;Guest\nAttic;03/04/2027;2;Meera\nAttic;04/04/2027;1;Ravi",
		"Property,Room,Price,Airbnb link\nPine,Attic,\"₹4,200\","+apitest.NewSite(t, "airbnb").URL)
	b.Open(path).Want("Which date is 03/04/2027").Press("Check the files", "dates <b>sheet.csv", "day-first").
		Want("Nothing has been added yet", "1 problem", "row 3 · Check-in", "Attic has another guest")
	d.Get("/v1/properties").Items(1)
	webtest.SignIn(t, d, account.Operator).Open(path).WantStatus(404)
	webtest.SignIn(t, d, account.Support).Open("/import").WantStatus(403)

	_, _, pressed := b.Form("Import the rest")
	b.Post(path, pressed).Want("Import finished", "Pine · Attic · Airbnb").Post(path, pressed).Want("Bookings and blocks 1 added").WantNot("has changed")
	if got, want := b.Find("input[readonly]").AttrOr("value", ""), d.Get("/v1/connections").Items(1)[0].Str("feed_url"); got != want {
		t.Errorf("the link to paste is %q, want %q", got, want)
	}
	d.Get("/v1/stays").Items(1)[0].Is("check_in", "2027-04-03")
}

func TestFeedsServeUntilAHostConfirmsLeaving(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	property := host.Property()
	room, neighbour := host.Room(property), d.Room(d.Property())
	airbnb, booking := host.Connect(room, "airbnb", apitest.Reserved(3, 5, "HMAAAA1111")), host.Connect(room, "booking")
	link := d.Get(booking.Path).Str("feed_url")
	b := webtest.SignIn(t, d, account.Host, property).Open("/properties").Follow("Download your data").Want("zip file").
		Open("/leave").Press("Show what to block").Press("Stay with nightbook").Want("You are staying").
		Follow("Leave nightbook").Press("Show what to block").Want("There is nothing to block here", "Airbnb 2 nights")
	webtest.SignIn(t, d, account.Host, d.Get("/v1/rooms/"+neighbour).Str("property")).Open(b.URL.Path).WantStatus(404)

	host.Book(room, 8, 9)
	booking.WantFeed(3, 5, 8, 9)
	b.Press("Leave nightbook now", "blocked", "true").Want("have changed since you looked", "Direct").WantField("blocked", "").
		Press("Leave nightbook now").Want("Block them first")
	host.Create("/v1/rooms/"+room+"/holds", apitest.Dates(20, 21))
	b.Press("Leave nightbook now", "blocked", "true").Want("is on hold")
	d.Wait(time.Hour)
	booking.WantFeed(3, 5, 8, 9)
	b.Press("Leave nightbook now", "blocked", "true").Want("You have left nightbook", "No booking is cancelled")

	if res, err := http.Get(link); err != nil || res.StatusCode != http.StatusNotFound {
		t.Error(res, err)
	}
	hits := airbnb.Hits()
	d.Wait(48 * time.Hour)
	d.RunJobs()
	if d.PollDue() != 0 || airbnb.Hits() != hits {
		t.Error("a site is still polled")
	}
	host.Get("/v1/stays?state=confirmed").Items(2)
	host.Do("POST /v1/bookings", apitest.Dates(730, 731, apitest.Body{"room": room})).Want(409)
	host.Do("POST /v1/connections", apitest.Body{"kind": "ical", "room": room, "site": "agoda"}).Want(409)
	host.Do("POST /v1/properties", apitest.Body{"name": "New", "timezone": "Asia/Kolkata", "currency": "INR"}).Want(409)
	d.WantFree(room, 10, "000")
	d.WantFree(neighbour, 10, "111")
}

func TestASheetsGuestOnASitesClosedNightsIsPutToTheHost(t *testing.T) {
	h := newHome(t)
	path, _ := upload(t, h.host, "Room,Check-in,Nights,Guest\nAttic,"+day(13)+",2,Meera\nAttic,"+day(18)+",1,Ravi\nAttic,"+day(20)+",1,Zoya")
	h.host.Open(path).Press("Import")
	h.Connect(h.room, "booking", apitest.Closed(13, 15), apitest.Closed(18, 19), apitest.Closed(20, 21))
	b := h.host.Open("/today").Want("Is this the same guest on Booking.com?", "Meera", "Ravi", "Zoya")
	b.Post("/questions", url.Values{"question": {b.Find("[name=question]").AttrOr("value", "")}, "answer": {"two_guests"}}).Want("Double booking")
	b.Want("The same guest, booked with me", "All 2 booked with me").Press("All 2 booked on that site").Want("That is settled")
	h.Cases(1)[0].Is("certainty", "confirmed").Is("nights.0", day(13))
	h.Get("/v1/alerts").Items(0)
}

func TestAnUploadGoesOnInTheBackground(t *testing.T) {
	h := newHome(t)
	path, _ := upload(t, h.host, "Property,Room,Price\nPine,Loft,900\nOak,Hut,900")
	// As a daemon leaves it that dies at the start of its turn.
	if _, err := h.Pool.Exec(t.Context(), `UPDATE uploads SET leased_until = nightbook_now() + '1m'`); err != nil {
		t.Fatal(err)
	}
	h.host.Open(path).Press("Import").Want("goes on even if you close the page")
	h.RunJobs()
	h.Get("/v1/properties").Items(1)
	h.Wait(2 * time.Minute)
	h.RunJobs()
	h.host.Open(path).Want("Import finished", "Properties 2 added")
	h.Wait(48 * time.Hour)
	h.RunJobs()
	h.host.Open(path).WantStatus(404)
}

func TestLeavingLeavesPartnersWithTheirLastCounts(t *testing.T) {
	d, fake := apitest.StartWithChannex(t, func(s *settings.Settings) { s.PublicURL = "https://nightbook.example" })
	property := d.Property()
	room := d.Room(property, body{"units": 3})
	partner, hub := d.Partner(property, nil), d.ConnectHub(fake, channextest.Property{Title: "Deodar", Currency: "INR", Timezone: "Asia/Kolkata"}, property, room, 3)
	partner.Put("a", 1, "confirmed", room, 2, 3)
	d.Book(room, 2, 4)
	d.Pass(2*time.Minute, 30*time.Second)
	hooks := len(fake.Webhooks())
	webtest.SignIn(t, d, account.Host, property).Open("/leave").Press("Show what to block").
		Want("Channex", "Check that it counts each", "go on selling").WantNot("Lower the number").
		Press("Leave nightbook now", "blocked", "true").Want("You have left")
	d.Pass(2*time.Minute, 30*time.Second)
	d.RunJobs()
	for day, want := range map[int]int{2: 1, 3: 2, 4: 3} {
		if at, with := fake.Availability(hub.RoomType, apitest.Today.Add(day)), partner.Holds(room, day).Available; at != want || with != want {
			t.Errorf("day %d: Channex has %d and the partner %d, want %d", day, at, with, want)
		}
	}
	if left := len(fake.Webhooks()); hooks != 1 || left != 0 {
		t.Errorf("Channex had %d webhooks, and has %d", hooks, left)
	}
	partner.Put("b", 1, "confirmed", room, 8, 9).Want(401)
	d.Get("/v1/stays?state=confirmed").Items(2)
	d.Get("/v1/alerts").Items(0)
}

func TestAHostUploadsAWorkbook(t *testing.T) {
	for _, name := range []string{"homestay.xlsx", "homestay.xls"} {
		t.Run(name, func(t *testing.T) {
			file, err := os.ReadFile("../importer/testdata/" + name)
			if err != nil {
				t.Fatal(err)
			}
			d := apitest.Start(t)
			b := webtest.SignIn(t, d, account.Host, d.Property()).Open("/import")
			path, _ := upload(t, b, string(file))
			b.Open(path).Want("[Expenses]", "This sheet was not read").Press("Import the rest").Want("Import finished")
			d.Get("/v1/stays").Items(1)[0].Is("check_in", "2027-04-03").Is("check_out", "2027-04-05")
		})
	}
}

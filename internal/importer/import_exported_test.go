package importer_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
	"nightbook/master/night"
)

// calendarOf describes an account's guests, nights and open cases, with no ids.
func calendarOf(t *testing.T, d *apitest.Daemon) (lines []string) {
	t.Helper()
	ctx := t.Context()
	p := must(d.App.Properties(ctx, account.Admin, master.Page[master.Property]{}))[0]
	names := must(d.App.RoomNames(ctx, account.Admin, p.ID))
	filter := master.StayFilter{States: []master.State{master.Confirmed}, Merged: true}
	for _, s := range must(d.App.Stays(ctx, account.Admin, filter, master.Page[master.Stay]{})) {
		line := fmt.Sprintln(s.Guest.Name, s.Source, s.Kind, s.Code, s.Dates, names[s.Room], names[s.SoldRoom], s.Walked, s.Connection.IsZero(), s.MergedInto.IsZero())
		for _, leg := range s.EarlierLegs() {
			line += fmt.Sprint(names[leg.Room], leg.Dates)
		}
		lines = append(lines, line)
	}
	for id, name := range names {
		for _, n := range must(d.App.Nights(ctx, account.Admin, id, apitest.Days(2, 60))) {
			name += fmt.Sprint(n.Available)
		}
		lines = append(lines, name)
	}
	for _, c := range must(master.Cases(ctx, d.Pool, master.CaseFilter{Open: true}, master.Page[master.Case]{})) {
		lines = append(lines, fmt.Sprintln(names[c.Room], c.Nights, c.Certainty, len(c.Stays)))
	}
	slices.Sort(lines)
	return lines
}

func TestAnExportComesWholeWithItsCasesAndMoves(t *testing.T) {
	h, ctx := newInn(t), t.Context()
	on := func(day int, source string) string {
		stays := h.guests()
		return stays[slices.IndexFunc(stays, func(s master.Stay) bool { return s.Dates.From == apitest.Today.Add(day) && s.Source == source })].ID.String()
	}
	walk := func(id string, from, to int) {
		var stay master.StayID
		err := pgx.BeginFunc(ctx, h.Pool, func(tx pgx.Tx) error {
			_ = stay.UnmarshalText([]byte(id))
			return must(master.Lock(ctx, tx, h.guests()[0].Property, "test")).Walk(ctx, stay, night.SetOf(apitest.Days(from, to)), master.Walk{})
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, from := range []int{10, 25, 30, 35, 40, 45} {
		h.Book(h.attic, from, from+3)
	}
	inHouse := h.Book(h.attic, 0, 4)
	h.Connect(h.attic, "airbnb", apitest.Reserved(10, 12, "HMCLASH001"), apitest.Reserved(15, 17, "HMMOVED001"),
		apitest.Reserved(25, 27, "HMWALKED01"), apitest.Reserved(32, 34, "HMSTAYS001"))
	h.Connect(h.attic, "booking", apitest.Closed(20, 22), apitest.Closed(35, 38), apitest.Closed(40, 43), apitest.Closed(45, 47))
	h.OK("PATCH /v1/stays/"+on(15, "airbnb"), apitest.Body{"room": h.barn})
	h.OK("PATCH /v1/stays/"+on(20, "booking"), apitest.Body{"room": h.barn, "guest": apitest.Body{"name": "Moved"}})
	h.Book(h.attic, 15, 17)
	h.Book(h.attic, 20, 22)
	walk(on(25, "airbnb"), 25, 27)
	walk(on(30, master.Direct), 32, 33)
	for _, c := range must(master.Cases(ctx, h.Pool, master.CaseFilter{Open: true}, master.Page[master.Case]{})) {
		if answer := map[int]string{35: "block", 40: "same_guest"}[c.Nights.Bounds().From.Sub(apitest.Today)]; answer != "" {
			h.OK("POST /v1/rescues/"+c.ID.String()+"/answer", apitest.Body{"answer": answer})
		}
	}
	h.Wait(48 * time.Hour)
	h.OK("PATCH /v1/stays/"+inHouse, apitest.Body{"room": h.barn})
	h.Cases(2)
	was := calendarOf(t, h.Daemon)
	archive, _ := exported(t, h.Daemon, must(h.App.Accounts(ctx, account.Admin, master.Page[master.Account]{}))[0].ID)

	t.Run("elsewhere", func(t *testing.T) {
		d := apitest.Start(t)
		d.Wait(48 * time.Hour)
		files := []importer.File{{Name: "export.zip", Data: archive}}
		for range 2 {
			if r := run(t, d, account.Admin, false, true, files); len(r.Problems)+len(r.Notes) > 0 {
				t.Errorf("problems %v, notes %v", r.Problems, r.Notes)
			}
			for _, c := range d.Get("/v1/connections").Items(2) {
				d.OK("POST /v1/connections/"+c.ID()+"/sync", nil)
			}
			if is := calendarOf(t, d); !slices.Equal(is, was) {
				t.Errorf("it was\n%v\nand came as\n%v", was, is)
			}
			for _, q := range d.Get("/v1/alerts").List("items") {
				if kind := q.Str("kind"); kind == "same_guest" || kind == "twin_gone" {
					t.Errorf("it asks %s", kind)
				}
			}
		}
	})
}

func TestAnExportOfTheFirstReleaseBringsBothGuestsOfACase(t *testing.T) {
	h := newInn(t)
	h.download("property,room,check_in,check_out,kind,status,units,guest,phone,guests,site,reference,total,note",
		",Attic,@10,@13,booking,confirmed,1,Tara,,2,direct,,9000.00,", ",Attic,@12,@14,booking,confirmed,1,Lila,,0,airbnb,HMTEST0001,,")
	h.Connect(h.attic, "airbnb", apitest.Reserved(12, 14, "HMTEST0001"))
	h.wantStays("Tara booking 10 13", "Lila booking 12 14 HMTEST0001 tied")
	h.Cases(1)[0].Is("certainty", "confirmed")
}

func TestAnExportSaysWhichNightsATotalIsFor(t *testing.T) {
	h, ctx := newInn(t), t.Context()
	h.Book(h.attic, 0, 5)
	h.Book(h.barn, 0, 5)
	h.Wait(48 * time.Hour)
	h.OK("POST "+h.path(0)+"/early-departure", nil)
	h.OK("POST "+h.path(1)+"/early-departure", nil)
	h.OK("PATCH "+h.path(1), apitest.Body{"total": 500000})
	archive, _ := exported(t, h.Daemon, must(h.App.Accounts(ctx, account.Admin, master.Page[master.Account]{}))[0].ID)
	fresh := newHost(t, h.Daemon)
	run(t, h.Daemon, fresh, false, true, []importer.File{{Name: "export.zip", Data: archive}})
	var charged []int
	for _, s := range must(h.App.Stays(ctx, fresh, master.StayFilter{}, master.Page[master.Stay]{})) {
		charged = append(charged, s.NightsCharged())
	}
	if slices.Sort(charged); !slices.Equal(charged, []int{2, 5}) {
		t.Errorf("they pay for %v nights", charged)
	}
}

func TestAnUnansweredQuestionIsAskedAgainAfterAnExport(t *testing.T) {
	for _, c := range []struct {
		site  string
		entry apitest.Event
		units int
	}{{"airbnb", apitest.Reserved(12, 14, "HMTEST0001"), 1}, {"airbnb", apitest.Reserved(12, 14, "HMTEST0001"), 2}, {"booking", apitest.Closed(12, 14), 1}} {
		t.Run(fmt.Sprint(c.site, c.units), func(t *testing.T) {
			old := apitest.Start(t)
			old.Connect(old.Room(old.Property(), apitest.Body{"name": "Attic", "units": c.units}), c.site, c.entry)
			importGuests(t, old, "Meera")
			archive, _ := exported(t, old, must(old.App.Accounts(t.Context(), account.Admin, master.Page[master.Account]{}))[0].ID)
			was, files := calendarOf(t, old), []importer.File{{Name: "export.zip", Data: archive}}
			t.Run("elsewhere", func(t *testing.T) {
				d := apitest.Start(t)
				run(t, d, account.Admin, false, true, files)
				d.OK("POST /v1/connections/"+d.Get("/v1/connections").Items(1)[0].ID()+"/sync", nil)
				if is := calendarOf(t, d); !slices.Equal(is, was) {
					t.Errorf("it was\n%v\nand came as\n%v", was, is)
				}
				answerOnly(d, "same_guest")
				run(t, d, account.Admin, false, true, files)
				d.Cases(0)
				d.Get("/v1/stays?state=confirmed").Items(1)[0].Is("guest.name", "Meera")
			})
		})
	}
}

package importer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

// twins makes Booking.com's file from rows of "NAME IN OUT", then any number of rooms and status. All are of one title.
func twins(rows ...string) (file []string) {
	for _, row := range rows {
		f := strings.Fields(row)
		f = append(f, []string{"1", "ok"}[len(f)-3:]...)
		file = append(file, fmt.Sprintf("72000000%d,%s,@%s,@%s,%s,Twin Room,8000 INR,,2,%s", f[0][0], f[4], f[1], f[2], f[0], f[3]))
	}
	return file
}

func (h inn) give(rows []string, answers ...string) (importer.Report, string) {
	h.t.Helper()
	return listed{Daemon: h.Daemon, t: h.t, who: account.Admin}.give(bookingFile+"\n"+strings.Join(rows, "\n"), answers...)
}

// newTwins is an inn whose two rooms are remembered as the Twin Room.
func newTwins(t *testing.T) inn {
	h := newInn(t)
	h.give(twins("Zed 300 301 1 cancelled_by_guest"), "Twin Room=Attic", "Twin Room=Barn")
	return h
}

// wantRooms checks the names of each room's stays, in order of arrival.
func (h inn) wantRooms(attic, barn string) {
	h.t.Helper()
	names := map[string][]string{}
	for _, s := range h.guests() {
		names[s.Room.String()] = append(names[s.Room.String()], s.Guest.Name)
	}
	if got := []string{strings.Join(names[h.attic], " "), strings.Join(names[h.barn], " ")}; !slices.Equal(got, []string{attic, barn}) {
		h.t.Errorf("the rooms have %q, want %q and %q", got, attic, barn)
	}
}

func TestARowGoesToTheRoomWhoseCalendarHasItsNights(t *testing.T) {
	type events = []apitest.Event
	for name, c := range map[string]struct {
		attic, barn     events
		rows            []string
		inAttic, inBarn string
	}{
		"its own dates": {
			events{apitest.Closed(10, 13)}, events{apitest.Closed(11, 14)}, twins("Bela 11 14", "Anu 10 13", "Chand 20 22"), "Anu Chand", "Bela",
		},
		"guests run together": {
			events{apitest.Closed(10, 18)}, events{apitest.Closed(10, 16)}, twins("Anu 10 12", "Bela 12 16", "Chand 10 14", "Dev 14 18"), "Chand Dev", "Anu Bela",
		},
		"two rooms":       {events{apitest.Closed(10, 13)}, events{apitest.Closed(10, 13)}, twins("Anu 10 13 2"), "Anu", "Anu"},
		"only the second": {nil, events{apitest.Closed(10, 13)}, twins("Anu 10 13"), "", "Anu"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newTwins(t)
			h.Connect(h.attic, "booking", c.attic...)
			h.Connect(h.barn, "booking", c.barn...)
			h.download(bookingFile, c.rows...)
			h.wantRooms(c.inAttic, c.inBarn)
			h.Cases(0)
			slices.Reverse(c.rows)
			if r := h.download(bookingFile, c.rows...); r.Adds() || len(r.Changes) > 0 {
				t.Errorf("again, it gives %+v %v", r.Bookings, r.Changes)
			}
		})
	}
}

func TestARowThatNoCalendarShowsGoesToAFreeRoom(t *testing.T) {
	h := newTwins(t)
	h.Create("/v1/bookings", apitest.Dates(14, 16, apitest.Body{"room": h.barn, "guest": apitest.Body{"name": "Own"}}))
	rows := twins("Anu 10 13", "Bela 12 15", "Chand 20 22 2", "Dev -9 -6", "Esha -8 -5")
	h.download(bookingFile, rows...)
	h.wantRooms("Dev Bela Chand", "Esha Anu Own Chand")

	// Other dates keep the room if they can, and an older file does not undo them.
	h.wantTold(h.apply(bookingFile, twins("Anu 9 13", "Bela 12 17")...), importer.Tally{Updated: 2}, "Anu", "Bela")
	h.wantRooms("Dev Bela Chand", "Esha Anu Own Chand")
	h.apply(bookingFile, twins("Bela 30 32")...)
	h.apply(bookingFile, twins("Anu 13 16")...)
	h.apply(bookingFile, rows...)
	h.wantRooms("Dev Anu Chand Bela", "Esha Own Chand")

	h.apply(bookingFile, twins("Chand 20 22 2 cancelled_by_guest", "Gul 20 21", "Hema 20 21")...)
	h.wantRooms("Dev Anu Gul Bela", "Esha Own Hema")
	h.Cases(0)
}

func TestAReservationInTwoFilesTakesOneRoom(t *testing.T) {
	h := newTwins(t)
	file := bookingFile + "\n" + strings.Join(twins("Anu 10 13", "Bela 11 14"), "\n")
	r := run(t, h.Daemon, account.Admin, false, true, sheets(file, bookingFile+"\n"+twins("Bela 11 14")[0]))
	if h.wantRooms("Anu", "Bela"); len(r.Changes) > 0 {
		t.Error(r.Changes)
	}
}

func TestAnOldFileDoesNotBringAGuestBackInTheOtherRoom(t *testing.T) {
	h := newTwins(t)
	h.Connect(h.attic, "booking")
	h.drop(h.Connect(h.barn, "booking", apitest.Closed(10, 13), apitest.Closed(40, 41)), apitest.Closed(40, 41))
	h.download(bookingFile, twins("Anu 10 13")...)
	h.WantFree(h.attic, 10, "111")
}

func TestAReservationNeverClashesWithItself(t *testing.T) {
	h := newInn(t)
	h.give(twins("Anu 1 2"), "Twin Room=Attic")
	rows := twins("Bela 10 13 2")
	if _, asked := h.give(rows); asked != "booking:Twin Room too_few" {
		t.Errorf("it asked %q", asked)
	}
	if _, asked := h.give(rows, "Twin Room=Attic", "Twin Room=none"); asked != "booking:Twin Room mixed" {
		t.Errorf("it asked %q", asked)
	}
	r, _ := h.give(rows, "Twin Room=Attic")
	if len(r.Problems) != 1 || rowsOf(r.Files[0]) != "1 row: 1 left out []" {
		t.Error(r.Problems, rowsOf(r.Files[0]))
	}
	h.wantRooms("Anu Bela", "")
	h.give(rows, "Twin Room=Attic", "Twin Room=Barn")
	h.wantRooms("Anu Bela", "Bela")
	h.wantQuiet()
	var total int64
	for _, s := range h.guests()[1:] {
		total += int64(s.Total())
	}
	if total != 800000 {
		t.Errorf("the two rooms come to %d", total)
	}
}

func TestTwoBookingNumbersAreNeverTakenForOneGuest(t *testing.T) {
	anu, bela := twins("Anu 10 13")[0], twins("Bela 11 14")[0]
	for name, files := range map[string][][]string{"in order": {{anu, bela}}, "reversed": {{bela, anu}}, "a week apart": {{bela}, {anu}}} {
		t.Run(name, func(t *testing.T) {
			h := newInn(t)
			h.Connect(h.attic, "booking", apitest.Closed(10, 13))
			for _, rows := range files {
				h.give(rows, "Twin Room=Attic")
			}
			h.wantRooms("Anu Bela", "")
			h.Cases(1)
			for _, alert := range h.Get("/v1/alerts").List("items") {
				if alert.Str("kind") == string(master.SameGuest) {
					t.Error("the host is asked whether they are one guest")
				}
			}
		})
	}
}

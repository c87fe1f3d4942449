package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// moveInAndOut is part of the test of serve, since making a database is slow.
func moveInAndOut(t *testing.T, dir, base string) {
	command := func(status int, want string, args ...string) {
		t.Helper()
		if out, errOut, got := nightbook(t, "", append(args, "--data-dir", dir)...); got != status || !strings.Contains(out+errOut, want) {
			t.Errorf("%v: status %d, %s%s", args, got, out, errOut)
		}
	}
	year := time.Now().AddDate(1, 0, 0).Format("2006")
	rooms := writeFile(t, filepath.Join(t.TempDir(), "rooms.csv"), "Property,Room,Price,Site\nPine,Loft,4200,Agoda\nPine,Hut,cheap,")
	bookings := writeFile(t, filepath.Join(t.TempDir(), "bookings.csv"), "Room,Check-in,Nights\nLoft,03/04/"+year+",1")
	archive := filepath.Join(t.TempDir(), "all.zip")
	command(1, "add --dates day-first or", "import", rooms, bookings)
	command(1, `"row":3,"column":"Price"`, "import", rooms, "--dry-run", "--json")
	command(1, "agoda  "+base+"/feeds/", "import", bookings, rooms, "--dates", "day-first")
	command(1, "links were not saved", "import", rooms, "--links", filepath.Join(archive, "links.csv"))
	download := writeFile(t, filepath.Join(t.TempDir(), "agoda.csv"),
		"BookingIDExternal_reference_ID,Status,StayDateFrom,StayDateTo,RoomType\n1800000001,Snoozed,"+year+"-05-13,"+year+"-05-14,\"Mum's loft, upstairs\"")
	command(1, `agoda.csv:Mum'\''s loft, upstairs=Pine/Loft'`, "import", download)
	command(1, `{"flag":"--status","subject":"Snoozed","answers":["coming","cancelled"]`, "import", download, "--json")
	command(2, "needs a subject", "import", download, "--room", "Loft")
	command(0, `"rows_read":1,"added":1`, "import", download, "-n", "--json", "--room", "agoda:Mum's loft, upstairs=Pine/Loft", "--status", "snoozed=coming")
	command(1, `"none" must stand alone`, "import", download, "--room", "Mum's loft, upstairs=none", "--room", "Mum's loft, upstairs=Pine/Loft")
	command(1, "Which room is", "import", download, "--status", "snoozed=coming") // A dry run remembers nothing.
	command(0, "Wrote", "export", archive)
	command(1, "exists", "export", archive)
	command(0, `"bookings":{"added":0,"already_here":3,"skipped":0,`, "import", archive, "--json") // Two were here before the import.

	agoda := func(checkOut string) string {
		return writeFile(t, download, "BookingIDExternal_reference_ID,Status,StayDateFrom,StayDateTo,RoomType\n1800000001,Confirmed,"+year+"-05-13,"+year+checkOut+",Loft")
	}
	command(0, "1 new", "import", agoda("-05-14"))
	command(0, "again with --apply-changes", "import", agoda("-05-15"))
	command(0, `"applied":true`, "import", download, "--apply-changes", "--json")
	command(0, `"changes":[]`, "import", download, "--json")
}

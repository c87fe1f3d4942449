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
	rooms := writeFile(t, filepath.Join(t.TempDir(), "rooms.csv"), "Property,Room,Price,Site\nPine,Loft,4200,Agoda\nPine,Hut,cheap,")
	bookings := writeFile(t, filepath.Join(t.TempDir(), "bookings.csv"), "Room,Check-in,Nights\nLoft,03/04/"+time.Now().AddDate(1, 0, 0).Format("2006")+",1")
	archive := filepath.Join(t.TempDir(), "all.zip")
	command(1, "add --dates day-first or", "import", rooms, bookings)
	command(1, `"row":3,"column":"Price"`, "import", rooms, "--dry-run", "--json")
	command(1, "agoda  "+base+"/feeds/", "import", bookings, rooms, "--dates", "day-first")
	command(1, "links were not saved", "import", rooms, "--links", filepath.Join(archive, "links.csv"))
	command(0, "Wrote", "export", archive)
	command(1, "exists", "export", archive)
	command(0, `"bookings":{"added":0,"already_here":3,"skipped":0,`, "import", archive, "--json") // Two were here before the import.
}

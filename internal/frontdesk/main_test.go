package frontdesk_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

const aDay = 24 * time.Hour

// desk is a property with an Attic, and a Deluxe of three units. It is one in the afternoon.
type desk struct {
	*apitest.Daemon

	t                       *testing.T
	property, attic, deluxe string
}

func newDesk(t *testing.T) desk {
	d := desk{Daemon: apitest.Start(t), t: t}
	d.property = d.Property()
	d.attic = d.Room(d.property)
	d.deluxe = d.Room(d.property, body{"name": "Deluxe", "units": 3, "unit_names": []string{"101", "102", "103"}})
	return d
}

func (d desk) checkIn(stay string, units ...string) apitest.Reply {
	if units == nil {
		return d.Do("POST /v1/stays/"+stay+"/check-in", nil)
	}
	return d.Do("POST /v1/stays/"+stay+"/check-in", body{"unit_names": units})
}

func (d desk) checkOut(stay string) apitest.Reply {
	return d.Do("POST /v1/stays/"+stay+"/check-out", nil)
}

func (d desk) tick(room, unit string, day int, cleaned bool) apitest.Reply {
	return d.Do("PUT /v1/rooms/"+room+"/cleanings/"+apitest.Day(day), body{"unit_name": unit, "cleaned": cleaned})
}

func (d desk) today() apitest.Value { return d.Get("/v1/front-desk").At("items.0.days.0") }

// wantCleaning checks today's list, in which ! marks an arrival and ✓ a tick.
func (d desk) wantCleaning(want string) {
	d.t.Helper()
	var got []string
	for _, c := range d.today().List("cleaning") {
		words := c.Str("room_name") + c.Str("unit_name")
		for _, mark := range [][3]string{{"units", "1", "×" + c.Str("units")}, {"arrival", "false", "!"}, {"cleaned", "false", "✓"}} {
			if c.Str(mark[0]) != mark[1] {
				words += mark[2]
			}
		}
		got = append(got, words)
	}
	if strings.Join(got, " ") != want {
		d.t.Fatalf("to clean: %q, want %s", got, want)
	}
}

// wantGuest checks whether a stay is checked in, and to which units.
func (d desk) wantGuest(stay string, checkedIn bool, units ...string) {
	d.t.Helper()
	s := d.Get("/v1/stays/" + stay)
	var got []string
	for _, name := range s.List("unit_names") {
		got = append(got, name.Text())
	}
	if (s.Str("checked_in") != "") != checkedIn || fmt.Sprint(got) != fmt.Sprint(units) {
		d.t.Fatalf("want checked in %t to %v: %s", checkedIn, units, s.Raw)
	}
}

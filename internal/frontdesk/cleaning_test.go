package frontdesk_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestDeparturesAreCleanedFirstWhereSomebodyArrives(t *testing.T) {
	d := newDesk(t)
	d.Book(d.attic, 0, 1)
	d.Book(d.deluxe, 0, 1)
	d.Book(d.deluxe, 0, 1)
	d.Book(d.deluxe, 1, 9)
	d.Create("/v1/rooms/"+d.Room(d.property)+"/blocks", apitest.Dates(0, 1))
	d.wantCleaning("")
	d.tick(d.attic, "", 1, true).Want(409)

	d.Wait(aDay)
	d.wantCleaning("Deluxe×2! Attic")
	d.tick(d.deluxe, "", 1, true).Want(200)
	d.tick(d.attic, "", 1, true).Want(200)
	d.tick(d.attic, "", 1, false).Want(200)
	d.wantCleaning("Deluxe×2!✓ Attic")
	d.Wait(3 * aDay)
	d.wantCleaning("Attic")
	d.Wait(aDay)
	d.wantCleaning("")
}

func TestACottageIsCleanedRoomByRoom(t *testing.T) {
	d := newDesk(t)
	cottage := d.Room(d.property, body{"name": "Cottage", "contains": []string{d.attic, d.deluxe}})
	d.Book(cottage, 0, 1)
	d.Book(d.attic, 1, 3)
	d.Book(cottage, 3, 4)
	d.Wait(aDay)
	d.wantCleaning("Attic! Deluxe101 Deluxe102 Deluxe103")
	d.tick(d.deluxe, "101", 1, true).Want(200)
	d.Wait(aDay)
	d.wantCleaning("Deluxe102 Deluxe103") // The next guest has slept in the attic.
	d.Wait(aDay)
	d.wantCleaning("Attic! Deluxe102! Deluxe103!")
}

func TestChangingRoomOrUnitOrLeavingEarlyMakesCleaning(t *testing.T) {
	d := newDesk(t)
	family := d.Create("/v1/bookings", apitest.Dates(0, 9, body{"room": d.deluxe, "units": 2})).ID()
	couple := d.Book(d.attic, 0, 9)
	d.checkIn(family).Want(200)
	d.Wait(aDay)
	d.checkIn(family, "101", "103").Want(200)
	d.wantCleaning("Deluxe102")
	d.OK("PATCH /v1/stays/"+couple, body{"room": d.Room(d.property, body{"name": "Loft"})})
	d.wantCleaning("Attic Deluxe102")
	d.Wait(aDay)
	d.checkOut(family).Want(200)
	d.wantCleaning("Attic Deluxe101 Deluxe102 Deluxe103")
	d.today().Is("departures.0.id", family)
}

func TestASecondDepartureInADayNeedsASecondTick(t *testing.T) {
	d := newDesk(t)
	d.Book(d.attic, 0, 1)
	brief := d.Book(d.attic, 1, 2)
	d.Wait(aDay)
	d.tick(d.attic, "", 1, true).Want(200)
	d.checkIn(brief).Want(200)
	d.wantCleaning("Attic!✓")
	d.checkOut(brief).Want(200)
	d.wantCleaning("Attic")
}

func TestAStayCancelledAfterCheckInIsCleanedThatDay(t *testing.T) {
	d := newDesk(t)
	partner := d.Partner(d.property, nil)
	partner.Put("A1", 1, "confirmed", d.deluxe, 0, 9)
	d.checkIn(d.Get("/v1/stays").Items(1)[0].ID(), "102").Want(200)
	direct, neverCame := d.Book(d.attic, 0, 9), d.Book(d.deluxe, 0, 9)
	d.checkIn(direct).Want(200)
	d.Cancel(direct)
	d.Cancel(neverCame)
	d.wantCleaning("Attic")
	d.tick(d.attic, "", 0, true).Want(200)

	d.Wait(2 * aDay)
	partner.Put("A1", 2, "cancelled", d.deluxe, 0, 9)
	d.wantCleaning("Deluxe102")
	d.today().Is("cleaning.0.date", apitest.Day(2)).Is("staying", "[]")
}

func TestAMergedGuestIsCleanedUpAfterOnceAllTheirStaysAreCancelled(t *testing.T) {
	d := newDesk(t)
	partner := d.Partner(d.property, nil)
	partner.Put("A1", 1, "confirmed", d.deluxe, 0, 9)
	sold := d.Get("/v1/stays").Items(1)[0].ID()
	direct := d.Book(d.deluxe, 0, 9)
	d.OK("POST /v1/stays/merge", body{"stays": []string{direct, sold}})
	d.checkIn(direct, "102").Want(200)
	d.Cancel(direct)
	d.wantCleaning("")
	d.Wait(aDay)
	partner.Put("A1", 2, "cancelled", d.deluxe, 0, 9)
	d.wantCleaning("Deluxe102")
	d.today().Is("cleaning.0.date", apitest.Day(1))
}

func TestAGuestCancelledAfterChangingRoomLeavesTheSecondToClean(t *testing.T) {
	for name, c := range map[string]struct {
		checkIn bool
		after   time.Duration
		want    string
	}{
		"slept there":  {true, 7 * aDay, "Attic"},
		"never came":   {false, 7 * aDay, ""},
		"never got it": {true, aDay, "Deluxe101"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			first := d.Book(d.deluxe, 0, 9)
			rest := d.OK("POST /v1/stays/"+first+"/change-room", body{"room": d.attic, "from": apitest.Day(1)}).ID()
			if c.checkIn {
				d.checkIn(first).Want(200)
			}
			d.Wait(c.after)
			d.Cancel(rest)
			d.wantCleaning(c.want)
		})
	}
}

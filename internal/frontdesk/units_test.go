package frontdesk_test

import (
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestNoTwoGuestsInTheHouseHaveOneUnit(t *testing.T) {
	d := newDesk(t)
	one := d.Book(d.deluxe, 0, 1)
	family := d.Create("/v1/bookings", apitest.Dates(0, 2, body{"room": d.deluxe, "units": 2})).ID()
	d.checkIn(one, "104").Want(422).Is("errors.0.field", "unit_names")
	d.checkIn(one, "101", "102").Want(422)
	d.checkIn(one, "102").Want(200)
	d.checkIn(family, "101", "102").Want(409)
	d.checkIn(family, "101", "101").Want(422)
	d.wantGuest(family, false)
	d.checkIn(family).Want(200)
	d.wantGuest(family, true, "101", "103")

	d.Wait(aDay)
	next := d.Book(d.deluxe, 1, 2)
	d.checkIn(next).Want(200)
	d.wantGuest(next, true) // Nobody has said that 102 is empty.
	d.checkOut(one).Want(200)
	d.checkIn(next).Want(200)
	d.wantGuest(next, true, "102")
	d.OK("DELETE /v1/stays/"+one+"/check-out", nil)
	d.wantGuest(one, true)
}

func TestACleanUnitIsProposedFirst(t *testing.T) {
	d := newDesk(t)
	first, second := d.Book(d.deluxe, 0, 1), d.Book(d.deluxe, 0, 1)
	d.checkIn(first).Want(200)
	d.checkIn(second).Want(200)
	d.Wait(2 * aDay)
	d.tick(d.deluxe, "102", 1, true).Want(200)
	for _, unit := range []string{"102", "103", "101"} {
		d.checkIn(d.Book(d.deluxe, 2, 3)).Is("unit_names.0", unit)
	}
}

func TestUnitsAreNamedAndAGuestKeepsTheirsUntilTheyMove(t *testing.T) {
	d := newDesk(t)
	huts := d.Room(d.property, body{"name": "Hut", "units": 2})
	stay := d.Book(huts, 0, 3)
	d.checkIn(stay).Is("unit_names.0", "1")
	for _, bad := range [][]string{{"Oak"}, {"Oak", "oak"}, {"Oak", ""}, {"Oak", "Ash, Elm"}} {
		d.Do("PATCH /v1/rooms/"+huts, body{"unit_names": bad}).Want(422).Is("errors.0.field", "unit_names")
	}
	d.OK("PATCH /v1/rooms/"+huts, body{"unit_names": []string{"Oak", "Ash"}})
	d.wantGuest(stay, true, "Oak")
	d.OK("PATCH /v1/rooms/"+huts, body{"unit_names": []string{"Ash", "Oak"}})
	d.wantGuest(stay, true, "Oak")
	d.OK("PATCH /v1/stays/"+stay, body{"room": d.deluxe})
	d.wantGuest(stay, true)
}

func TestGuestsWhoSwapTakeEachOthersNumbers(t *testing.T) {
	d := newDesk(t)
	one, two, upstairs, awaited := d.Book(d.deluxe, 0, 3), d.Book(d.deluxe, 0, 3), d.Book(d.attic, 0, 3), d.Book(d.deluxe, 0, 3)
	for _, stay := range []string{one, two, upstairs} {
		d.checkIn(stay).Want(200)
	}
	swap := func(stays ...string) apitest.Reply { return d.Do("POST /v1/stays/swap", body{"stays": stays}) }
	swap(one, awaited).Want(422)
	d.checkIn(awaited).Want(200)
	d.Wait(aDay)

	swap(one, two).Want(200)
	d.wantGuest(one, true, "102")
	d.wantGuest(two, true, "101")
	d.wantCleaning("Deluxe101! Deluxe102!")

	swap(one, upstairs).Want(200)
	d.wantGuest(one, true)
	d.wantGuest(upstairs, true, "102")
}

func TestAFamilyThatGivesUpARoomKeepsTheOther(t *testing.T) {
	d := newDesk(t)
	family := d.Create("/v1/bookings", apitest.Dates(0, 3, body{"room": d.deluxe, "units": 2})).ID()
	d.checkIn(family).Want(200)
	d.Wait(aDay)
	rest := d.OK("POST /v1/stays/"+family+"/change-room", body{"room": d.deluxe, "from": apitest.Day(1)}).ID()
	d.wantCleaning("")
	d.OK("PATCH /v1/stays/"+rest, body{"units": 1})
	d.wantGuest(rest, true, "101")
	d.wantCleaning("Deluxe102")
	d.checkIn(d.Book(d.deluxe, 1, 2), "101").Want(409)
}

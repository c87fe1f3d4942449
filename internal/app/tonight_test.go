package app_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

// toMidnight is the time from the start of a test to the property's first midnight.
const toMidnight = 11 * time.Hour

func TestAGuestMovedAfterMidnightTakesTheNightInProgressAlong(t *testing.T) {
	d := withTwoRooms(t)
	stay := d.Book(d.a, 0, 2)
	d.Wait(toMidnight + 30*time.Minute)
	d.OK("PATCH /v1/stays/"+stay, body{"room": d.b})
	d.WantFree(d.a, 0, "11")
	d.WantFree(d.b, 0, "00")
}

func TestAGuestMovedInTheMorningCanStillExtend(t *testing.T) {
	d := withTwoRooms(t)
	d.Book(d.b, 0, 1)
	stay := "PATCH /v1/stays/" + d.Book(d.a, 0, 2)
	d.Wait(toMidnight + 10*time.Hour)
	d.OK(stay, body{"room": d.b})
	d.OK(stay, body{"check_out": day(3)})
	d.WantFree(d.b, 0, "0001")
}

func TestTheNightInProgressIsClosedEverywhereLikeAnyOther(t *testing.T) {
	d := withTwoRooms(t)
	byHand, partner := d.Manual(d.a, nil), d.Partner(d.property, nil)
	d.PushDue()
	d.Wait(toMidnight + 50*time.Minute)
	d.Book(d.a, 0, 1)
	d.OK("PATCH /v1/rooms/"+d.b+"/nights", body{"from": day(0), "to": day(1), "closed": true})
	d.WantFree(d.b, 0, "01")
	task := d.Task(byHand, "close").Is("nights.0.from", day(0)).ID()
	d.Book(d.b, 5, 6)
	d.Task(byHand, "close").Is("id", task)
	d.PushDue()
	if got := partner.Holds(d.a, 0); got.Available != 0 {
		t.Errorf("the partner still offers %+v", got)
	}
}

// twoRooms is a property with two rooms that share no bed.
type twoRooms struct {
	*apitest.Daemon

	property, a, b string
}

func withTwoRooms(t *testing.T) twoRooms {
	d := apitest.Start(t)
	property := d.Property()
	return twoRooms{d, property, d.Room(property), d.Room(property)}
}

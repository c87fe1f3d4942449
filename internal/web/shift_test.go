package web_test

import (
	"fmt"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// sixtyCases sells 59 more rooms twice, each to a guest with a name, and gives the neighbour beds for them all.
func (d doubleBooking) sixtyCases() {
	d.OK("PATCH /v1/rooms/"+d.spare, body{"units": 60, "price": 1000})
	for i := range 59 {
		room := d.Room(d.property, body{"name": fmt.Sprintf("Hut %02d", i)})
		d.bookGuest(room, fmt.Sprintf("Pilgrim %02d", i), 2, 5)
		d.Connect(room, "airbnb").Sell(apitest.Reserved(4, 7, fmt.Sprintf("HMSHIFT%03d", i)))
	}
}

func topOfMine(b *webtest.Browser) *webtest.Browser {
	return b.Follow("Double bookings").Follow("Mine").Follow("Deodar House ·")
}

func TestTwoAgentsWorkSixtyCasesThroughAChangeOfShift(t *testing.T) {
	d := soldTwice(t)
	d.sixtyCases()
	evening, eveningID := d.colleague(t, "Esha")
	night, nightID := d.colleague(t, "Nandini")

	evening.Open("/rescues").Press("Select all 60").Press("Hand over", "to", eveningID).Want("You have taken 60 cases")
	d.Wait(20 * time.Minute)
	for range 25 {
		topOfMine(evening).Press("Offer Loft").Press("The guest said yes").Want("The guest has another room")
	}
	evening.Follow("Double bookings").Press("Search", "q", "pilgrim 58").Follow("Hut 58").Press("Offer Loft").Want("The room is held")
	guestLink := evening.Find(`[id^=message-] input`).AttrOr("value", "")
	evening.Press("Keep it internal", "note", "Do not ring before six")

	d.Wait(40 * time.Minute)
	evening.Follow("Today").Press("Go off duty", "to", nightID, "note", "The ridge road is shut").Want("35 cases were handed over")
	evening.Follow("Double bookings").Follow("Deodar House ·").WantNot("Offer Loft")
	night.Open("/today").Want("Esha handed you 35 cases", "The ridge road is shut").Press("Got it")
	night.Follow("Double bookings").Press("Search", "q", "hmshift058").Follow("Hut 58").Want("Do not ring before six", "The room is held")
	webtest.New(t, d.Base).Open(guestLink).Press("Yes, I will take this room").Want("Your room is confirmed")
	d.host.Open(night.URL.Path).Want("Handed over to Nandini").WantNot("Do not ring before six", "ridge road")
	for range 19 {
		topOfMine(night).Press("Offer Loft").Press("The guest said yes")
	}

	d.Wait(90 * time.Minute) // The last fifteen are now half an hour overdue.
	d.RunJobs()
	night.Follow("Today").Want("15 Overdue")
	for range 10 {
		topOfMine(night).Press("+ 1 hour").Press("Offer Loft").Press("The guest said yes")
	}
	for range 5 {
		topOfMine(night).Press("Record how it ended", "outcome", "refunded").Want("The guest took a refund")
	}

	night.Follow("Double bookings").Want("Every guest has a bed").Follow("Numbers").Want("Double bookings 60", "75% 45 of 60",
		"Half within 1 hour", "Nine in ten within 2 hours 30 minutes", "The guest has another room 55 cases", "The guest took a refund 5 cases")
	d.WantFree(d.spare, 4, "555")
}

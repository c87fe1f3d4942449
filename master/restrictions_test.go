package master_test

import (
	"testing"

	"nightbook/master"
	"nightbook/master/refusal"
)

func TestAGuestWhoChangesRoomNeitherLeavesNorArrives(t *testing.T) {
	h := newHouse(t)
	first, second := h.room(1), h.room(1)
	closed := master.NightRestrictions{ClosedToArrival: new(true), ClosedToDeparture: new(true)}
	for _, room := range []master.RoomID{first, second} {
		h.editNights(room, master.NightsEdit{Dates: days(0, 9), NightValues: master.NightValues{MinStay: new(3)}})
		h.editNights(room, master.NightsEdit{Dates: days(3, 4), NightValues: master.NightValues{NightRestrictions: closed}})
	}
	book := func(from, change, to int) error {
		_, err := edit(h, func(e *master.Editor) ([]master.Stay, error) {
			return e.BookGroup(t.Context(), master.GroupClaim{
				Claim: master.Claim{Dates: days(from, to)},
				Rooms: []master.GroupRoom{{Room: first, Units: 1, Then: []master.RoomChange{{Room: second, From: today.Add(change)}}}},
			})
		})
		return err
	}
	h.refused(book(3, 4, 6), refusal.Restricted)
	h.refused(book(0, 1, 3), refusal.Restricted)
	h.refused(book(4, 5, 6), refusal.MinimumStay)
	h.ok(book(2, 3, 5))
}

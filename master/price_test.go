package master_test

import (
	"testing"

	"nightbook/master"
	"nightbook/master/terms"
)

func TestATotalAgreedForAGroupIsSharedByItsRooms(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	h.editNights(b, master.NightsEdit{Dates: days(0, 9), NightValues: master.NightValues{Price: new(terms.Money(3000))}})
	agreed := master.Pricing{AgreedTotal: new(terms.Money(2000))}

	g := groupClaim(1, 2, a, b)
	g.Pricing = agreed
	booked, err := h.tryBookGroup(g)
	h.ok(err)
	held := h.holdGroup(3, 4, a, b)
	_, err = edit(h, func(e *master.Editor) (master.Stay, error) {
		return e.Confirm(t.Context(), held[1].ID, master.Confirmation{Price: master.Repricing{Pricing: agreed}})
	})
	h.ok(err)
	for _, stays := range [][]master.Stay{booked, held} {
		if first, second := h.stay(stays[0].ID).Total(), h.stay(stays[1].ID).Total(); first != 500 || second != 1500 {
			t.Errorf("the rooms cost %d and %d", first, second)
		}
	}
}

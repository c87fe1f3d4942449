package master_test

import (
	"testing"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

func TestANightsOwnValuesOutlastTheRoomPassingThroughThem(t *testing.T) {
	h := newHouse(t)
	room := h.room(3)
	set := func(price terms.Money, minStay, units int) {
		d := details(units)
		d.Price, d.MinStay = price, minStay
		h.ok(h.update(room, d, false))
	}
	want := func(day int, price terms.Money, minStay, units int) {
		t.Helper()
		if n := h.view(room, day, day+1).Nights()[0]; n.Price != price || n.MinStay != minStay || n.Units != units {
			t.Errorf("day %d has %+v", day, n)
		}
	}
	set(2000, 1, 3)
	h.editNights(room, master.NightsEdit{Dates: days(5, 7), NightValues: master.NightValues{Price: new(terms.Money(3000)), MinStay: new(2), Units: new(2)}})
	set(3000, 2, 2)
	set(2000, 1, 3)
	want(4, 2000, 1, 3)
	want(5, 3000, 2, 2)

	// Given the room's own values, a night follows it again. And it never keeps units that the room has lost.
	h.editNights(room, master.NightsEdit{Dates: days(6, 7), NightValues: master.NightValues{Price: new(terms.Money(2000)), MinStay: new(1), Units: new(3)}})
	set(2500, 4, 1)
	want(5, 3000, 2, 1)
	want(6, 2500, 4, 1)
}

func TestACorrectedCurrencyKeepsPricesAsTheyAreWritten(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	priced := details(1)
	priced.Price = 250000
	h.ok(h.update(room, priced, false))
	setPrice := func(price terms.Money) {
		h.editNights(room, master.NightsEdit{Dates: days(1, 2), NightValues: master.NightValues{Price: &price}})
	}
	change := func(code string) error {
		return h.do(func(e *master.Editor) error {
			d := e.Property().PropertyDetails
			d.Currency = code
			_, err := e.UpdateProperty(t.Context(), d)
			return err
		})
	}
	setPrice(300050)
	h.refused(change("JPY"), refusal.Invalid)
	setPrice(300000)
	for _, c := range []struct {
		code string
		unit terms.Money
	}{{"JPY", 1}, {"KWD", 1000}, {"INR", 100}} {
		h.ok(change(c.code))
		if v := h.view(room, 0, 2); v.Room.Price != 2500*c.unit || v.Nights()[0].Price != 2500*c.unit || v.Nights()[1].Price != 3000*c.unit {
			t.Errorf("in %s the room costs %d, and its nights %+v", c.code, v.Room.Price, v.Nights())
		}
	}
}

package terms_test

import (
	"slices"
	"testing"

	"nightbook/master/terms"
)

func lodging(sleeps int, price terms.Money, tariff terms.Tariff) terms.Lodging {
	return terms.Lodging{Sleeps: sleeps, Cost: func(guests int) terms.Money {
		return tariff.Quote([]terms.Money{price}, terms.Party{Units: 1, Guests: guests}).Total
	}}
}

func TestAPartyIsDividedToTheLowestTotal(t *testing.T) {
	plain := func(sleeps int) terms.Lodging { return lodging(sleeps, 1000, terms.Tariff{}) }
	extra := func(price terms.Money) terms.Tariff { return terms.Tariff{IncludedGuests: 2, ExtraGuestPrice: price} }
	slab := extra(100)
	slab.Taxes = []terms.Tax{{Name: "GST", Percent: 50, Above: 1000}}
	for name, c := range map[string]struct {
		guests   int
		lodgings []terms.Lodging
		want     []int
		total    terms.Money
	}{
		"evenly, if it costs the same": {6, []terms.Lodging{plain(4), plain(8)}, []int{2, 4}, 2000},
		"no room is left empty":        {2, []terms.Lodging{plain(2), plain(10)}, []int{1, 1}, 2000},
		"nobody has said how many":     {0, []terms.Lodging{plain(2), plain(2)}, []int{0, 0}, 2000},
		"more than the beds":           {7, []terms.Lodging{plain(2), plain(2)}, []int{4, 3}, 2000},
		"the cheaper extra bed":        {6, []terms.Lodging{lodging(4, 1000, extra(500)), lodging(4, 1000, extra(200))}, []int{2, 4}, 2400},
		"unless it crosses a tax slab": {5, []terms.Lodging{lodging(4, 1000, extra(500)), lodging(4, 1000, slab)}, []int{3, 2}, 2500},
	} {
		if got, total := terms.Divide(c.guests, c.lodgings); !slices.Equal(got, c.want) || total != c.total {
			t.Errorf("%s: got %v for %d, want %v for %d", name, got, total, c.want, c.total)
		}
	}
}

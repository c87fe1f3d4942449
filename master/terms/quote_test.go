package terms_test

import (
	"slices"
	"testing"

	"nightbook/master/night"
	"nightbook/master/terms"
)

var gst = []terms.Tax{{Name: "GST", Percent: 5, UpTo: 7500_00}, {Name: "GST", Percent: 18, Above: 7500_00}}

func amounts(q terms.Quote) []terms.Money {
	var all []terms.Money
	for _, line := range q.Lines {
		all = append(all, line.Amount)
	}
	return append(all, q.Total)
}

func TestAQuotesLines(t *testing.T) {
	extra := terms.Tariff{IncludedGuests: 2, ExtraGuestPrice: 500_00, Taxes: gst}
	long := terms.Tariff{Discounts: []terms.Discount{{Nights: 2, Percent: 10}, {Nights: 3, Percent: 20}}, Taxes: gst}
	for name, c := range map[string]struct {
		tariff terms.Tariff
		prices []terms.Money
		party  terms.Party
		want   []terms.Money // The lines, then the total.
	}{
		"no terms":                         {terms.Tariff{}, []terms.Money{100, 250}, terms.Party{Units: 2, Guests: 9}, []terms.Money{700, 700}},
		"each night has its own slab":      {extra, []terms.Money{7500_00, 8000_00}, terms.Party{Units: 1}, []terms.Money{15500_00, 375_00, 1440_00, 17315_00}},
		"the slab goes by one unit":        {extra, []terms.Money{5000_00}, terms.Party{Units: 2, Guests: 4}, []terms.Money{10000_00, 500_00, 10500_00}},
		"an extra guest raises the slab":   {extra, []terms.Money{7500_00}, terms.Party{Units: 1, Guests: 3}, []terms.Money{7500_00, 500_00, 1440_00, 9440_00}},
		"the best discount that is earned": {long, []terms.Money{8000_00, 8000_00}, terms.Party{Units: 1}, []terms.Money{16000_00, -1600_00, 720_00, 15120_00}},
	} {
		if got := amounts(c.tariff.Quote(c.prices, c.party)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAnAgreedTotalIncludesItsTaxes(t *testing.T) {
	for total, want := range map[terms.Money][]terms.Money{
		0:       {0, 0},
		7875_00: {7500_00, 375_00, 7875_00},
		8260_00: {7000_00, 1260_00, 8260_00}, // It fits neither slab.
		9440_00: {8000_00, 1440_00, 9440_00},
	} {
		if got := amounts(terms.Tariff{Taxes: gst}.Agreed(total, 1, terms.Party{Units: 1})); !slices.Equal(got, want) {
			t.Errorf("%d: got %v, want %v", total, got, want)
		}
	}
}

func TestEqualNightsAreTaxedAlike(t *testing.T) {
	tariff := terms.Tariff{Discounts: []terms.Discount{{Nights: 1, Percent: 10}}, Taxes: gst}
	// Each night comes to 7500.006, so the rounded discount leaves them a paisa apart.
	if q := tariff.Quote([]terms.Money{8333_34, 8333_34, 8333_34}, terms.Party{Units: 1}); len(q.Lines) != 3 {
		t.Errorf("got %+v", q.Lines)
	}
}

func TestAnAgreedTotalFollowsItsNights(t *testing.T) {
	one, was := terms.Party{Units: 1}, night.Span(friday, 2)
	agreed := terms.Tariff{}.Agreed(3000, 2, one)
	longer := agreed.Revised(was, night.Span(friday, 3), []terms.Money{9, 9, 4000}, one)
	for name, c := range map[string]struct {
		got  terms.Quote
		want terms.Money
	}{
		"a night more adds its list price": {longer, 7000},
		"giving it back undoes that":       {longer.Revised(night.Span(friday, 3), was, []terms.Money{9, 9}, one), 3000},
		"a night less takes its share":     {agreed.Revised(was, night.Span(friday, 1), []terms.Money{9}, one), 1500},
		"a second unit costs the same":     {agreed.Revised(was, was, []terms.Money{9, 9}, terms.Party{Units: 2}), 6000},
		"other nights are at list price":   {agreed.Revised(was, night.Span(friday+7, 2), []terms.Money{9, 9}, one), 18},
	} {
		if c.got.Total != c.want {
			t.Errorf("%s: got %d, want %d", name, c.got.Total, c.want)
		}
	}
}

package terms_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"nightbook/master/night"
	"nightbook/master/terms"
)

func TestAQuotesLinesAlwaysAddUp(t *testing.T) {
	for seed := range uint64(3000) {
		rng := rand.New(rand.NewPCG(seed, 1))
		most := []int64{4, 20_000_00, 1_000_000_000_000}[rng.IntN(3)] // Rounding shows in the least, and overflow in the greatest.
		amount := func() terms.Money { return terms.Money(rng.Int64N(most)) }
		percent := func(most int) terms.Percent { return terms.Percent(rng.IntN(most*100+1)) / 100 }
		prices := func(nights int) []terms.Money {
			all := make([]terms.Money, nights)
			for i := range all {
				all[i] = amount()
			}
			return all
		}
		party := func() terms.Party {
			units := 1 + rng.IntN([]int{1, 3, 1000}[rng.IntN(3)])
			return terms.Party{Units: units, Guests: rng.IntN(5 * units)}
		}
		tariff := terms.Tariff{IncludedGuests: rng.IntN(3), ExtraGuestPrice: amount()}
		for range rng.IntN(3) {
			tariff.Discounts = append(tariff.Discounts, terms.Discount{Nights: 1 + rng.IntN(10), Percent: percent(100)})
		}
		for range rng.IntN(4) {
			above := amount() * terms.Money(rng.IntN(2))
			tariff.Taxes = append(tariff.Taxes, terms.Tax{Percent: percent(33), Above: above, UpTo: (above + 1 + amount()) * terms.Money(rng.IntN(2))})
		}
		was, now := night.Span(friday, 1+rng.IntN(20)), night.Span(friday.Add(rng.IntN(9)-4), 1+rng.IntN(20))
		total := amount()
		listed, agreed := tariff.Quote(prices(was.Len()), party()), tariff.Agreed(total, was.Len(), party())
		if agreed.Total != total {
			t.Fatalf("seed %d: agreed %d, got %d", seed, total, agreed.Total)
		}
		for _, q := range []terms.Quote{listed, agreed} {
			if same := q.Revised(was, was, prices(was.Len()), q.Party); !slices.Equal(same.Lines, q.Lines) {
				t.Fatalf("seed %d: with no change %+v became %+v", seed, q.Lines, same.Lines)
			}
			checkSums(t, seed, q)
			checkSums(t, seed, q.Revised(was, now, prices(now.Len()), party()))
		}
	}
}

func checkSums(t *testing.T, seed uint64, q terms.Quote) {
	t.Helper()
	var sum terms.Money
	for _, line := range q.Lines {
		sum += line.Amount
		if line.Amount < 0 && line.Kind != terms.DiscountLine || line.Taxable > q.Net() {
			t.Fatalf("seed %d: %+v in %+v", seed, line, q)
		}
	}
	if sum != q.Total || q.Net() < 0 {
		t.Fatalf("seed %d: the lines add up to %d in %+v", seed, sum, q)
	}
	for _, nights := range []int{len(q.Prices), len(q.Prices) + 1} {
		nets := q.NetByNight(nights)
		if terms.Sum(nets) != q.Net() || slices.Min(nets) < 0 || terms.Sum(q.TotalByNight(nights)) != q.Total {
			t.Fatalf("seed %d: %d nights come to %v in %+v", seed, nights, nets, q)
		}
	}
}

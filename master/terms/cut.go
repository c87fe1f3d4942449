package terms

import "slices"

// Beside returns the tariff for one part of a stay that has so many nights in other rooms.
// Those count towards its discounts.
func (t Tariff) Beside(nights int) Tariff {
	t.Discounts = slices.Clone(t.Discounts)
	for i := range t.Discounts {
		t.Discounts[i].Nights -= nights
	}
	return t
}

// Cut divides the quote of a stay into those of its first nights and the rest. Their totals add up to its own.
func (q Quote) Cut(firstNights, restNights int) (first, rest Quote) {
	forFirst, forRest := q.Tariff.Beside(restNights), q.Tariff.Beside(firstNights)
	if !q.followsFromPrices(firstNights + restNights) {
		total := q.Total.Share(int64(firstNights), int64(firstNights+restNights))
		return forFirst.Agreed(total, firstNights, q.Party), forRest.Agreed(q.Total-total, restNights, q.Party)
	}
	first, rest = forFirst.Quote(q.Prices[:firstNights], q.Party), forRest.Quote(q.Prices[firstNights:], q.Party)
	rounding := q.Total - first.Total - rest.Total
	rest.Lines[len(rest.Lines)-1].Amount += rounding
	rest.Total += rounding
	return first, rest
}

// Join undoes [Quote.Cut]. The total is the sum of the two, whatever has become of them since.
func (q Quote) Join(rest Quote, firstNights, restNights int) Quote {
	tariff, total := q.Tariff.Beside(-restNights), q.Total+rest.Total
	whole := tariff.Quote(slices.Concat(q.Prices, rest.Prices), q.Party)
	if q.IsAgreed() || rest.IsAgreed() || whole.Total != total || len(whole.Prices) != firstNights+restNights {
		return tariff.Agreed(total, firstNights+restNights, q.Party)
	}
	return whole
}

func (q Quote) followsFromPrices(nights int) bool {
	return !q.IsAgreed() && len(q.Prices) == nights && q.Tariff.Quote(q.Prices, q.Party).Total == q.Total
}

// Later returns the terms for a part of a stay that begins so many days after the guest arrives.
// Its fee then rises on the same dates as that of the first part.
func (c Cancellation) Later(days int) Cancellation {
	later := slices.Clone(c)
	for i := range later {
		later[i].WithinDays += days
	}
	return later
}

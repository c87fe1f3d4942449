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

// Plus returns two parts of a stay as one, with like lines added together. It is for
// showing: its lines do not follow from its tariff.
func (q Quote) Plus(rest Quote) Quote {
	q.Total, q.Prices, q.Lines = q.Total+rest.Total, slices.Concat(q.Prices, rest.Prices), slices.Clone(q.Lines)
	if q.Units != rest.Units {
		q.Units = 1
	}
	for _, line := range rest.Lines {
		i := slices.IndexFunc(q.Lines, func(l Line) bool { return l.Kind == line.Kind && l.Name == line.Name && l.Percent == line.Percent })
		if i < 0 {
			q.Lines = slices.Insert(q.Lines, q.placeFor(line), line)
			continue
		}
		q.Lines[i].Amount += line.Amount
		q.Lines[i].Taxable += line.Taxable
		if line.Kind != ExtraGuestsLine {
			q.Lines[i].Count += line.Count
		}
	}
	return q
}

// placeFor keeps the taxes last.
func (q Quote) placeFor(line Line) int {
	if firstTax := slices.IndexFunc(q.Lines, func(l Line) bool { return l.Kind == TaxLine }); firstTax >= 0 && line.Kind != TaxLine {
		return firstTax
	}
	return len(q.Lines)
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

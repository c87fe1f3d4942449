package terms

import "slices"

// Part returns the quote for an amount that is charged in place of the total, such as a
// cancellation fee. It includes the same taxes in the same proportions.
func (q Quote) Part(amount Money) Quote {
	part := Quote{Party: q.Party, Tariff: q.Tariff, Total: amount, Lines: []Line{{Kind: AgreedLine, Amount: amount}}}
	for _, line := range q.Lines {
		if line.Kind != TaxLine || q.Total == 0 || amount == 0 {
			continue
		}
		line.Amount, line.Taxable = line.Amount.Share(int64(amount), int64(q.Total)), line.Taxable.Share(int64(amount), int64(q.Total))
		part.Lines = append(part.Lines, line)
		part.Lines[0].Amount -= line.Amount
	}
	return part
}

// TaxByNight divides [Quote.Tax] among a stay's nights, each tax among those in its slab.
func (q Quote) TaxByNight(nights int) []Money {
	net, byNight := q.NetByNight(nights), make([]Money, nights)
	for _, line := range q.Lines {
		if line.Kind != TaxLine {
			continue
		}
		taxed := make([]Money, nights)
		for i, charge := range net {
			if slices.ContainsFunc(q.Tariff.taxesAt(charge/Money(max(1, q.Units))), func(t Tax) bool { return t.Name == line.Name && t.Percent == line.Percent }) {
				taxed[i] = charge
			}
		}
		for i, amount := range line.Amount.Spread(taxed) {
			byNight[i] += amount
		}
	}
	return byNight
}

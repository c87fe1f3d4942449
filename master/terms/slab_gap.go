package terms

import "slices"

// SlabGap describes an agreed total that fits neither of two slabs: less the lower rate its nights
// are too dear for that slab, and less the higher rate too cheap for that one. It pays the higher.
type SlabGap struct {
	Tax     Tax   // The one that is charged.
	Nights  int   // How many the total is for.
	Nightly Money // What one unit comes to for a night, before taxes.
	// A total fits if it is at most UpTo, or more than Above.
	UpTo, Above Money
}

// SlabGap returns nil unless the quote is such a total.
func (q Quote) SlabGap() *SlabGap {
	unitNights := Money(len(q.Prices) * q.Units)
	if !q.IsAgreed() || unitNights == 0 {
		return nil
	}
	for _, tax := range q.Tariff.Taxes {
		charged := func(l Line) bool { return l.Name == tax.Name && l.Percent == tax.Percent && l.Taxable == q.Net() }
		bound := tax.Above * unitNights
		upTo := bound + q.Tariff.TaxRateAt(tax.Above).Of(bound)
		if q.Net() <= bound && q.Total > upTo && slices.ContainsFunc(q.Lines, charged) {
			return &SlabGap{
				Tax: tax, Nights: len(q.Prices), Nightly: q.Net().Share(1, int64(unitNights)),
				UpTo: upTo, Above: bound + q.Tariff.TaxRateAt(tax.Above+1).Of(bound),
			}
		}
	}
	return nil
}

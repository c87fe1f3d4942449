package terms

// Tariff is all that decides a total, beside the nights' own prices.
type Tariff struct {
	IncludedGuests  int        `json:"included_guests,omitempty"`   // In one unit's price. Zero is everybody.
	ExtraGuestPrice Money      `json:"extra_guest_price,omitempty"` // For each further guest, each night.
	Discounts       []Discount `json:"discounts,omitempty"`
	Taxes           []Tax      `json:"taxes,omitempty"`
}

// Discount comes off the nights and the extra guests of a stay that is at least so long.
type Discount struct {
	Nights  int     `json:"nights"`
	Percent Percent `json:"percent"`
}

// Tax is added to the nights whose price for one unit, with extra guests and after any discount, is within its bounds.
type Tax struct {
	Name    string  `json:"name"`
	Percent Percent `json:"percent"`
	Above   Money   `json:"above,omitempty"`
	UpTo    Money   `json:"up_to,omitempty" toml:"up_to"` // Inclusive. Zero is no bound.
}

// appliesTo takes what that many units cost for one night.
func (t Tax) appliesTo(charge Money, units int) bool {
	return charge > t.Above*Money(units) && (t.UpTo == 0 || charge <= t.UpTo*Money(units))
}

// Overlaps reports whether some price is within the bounds of both taxes.
func (t Tax) Overlaps(other Tax) bool {
	return t.appliesTo(other.Above+1, 1) || other.appliesTo(t.Above+1, 1)
}

// TaxRateAt returns the sum of the taxes on one unit for a night at that price.
func (t Tariff) TaxRateAt(price Money) Percent {
	var hundredths int64
	for _, tax := range t.Taxes {
		if tax.appliesTo(price, 1) {
			hundredths += tax.Percent.hundredths()
		}
	}
	return Percent(hundredths) / 100
}

// ExtraGuestCharge returns what a party pays each night for those whom the price does not include.
func (t Tariff) ExtraGuestCharge(p Party) Money { return t.ExtraGuestPrice * Money(t.extraGuests(p)) }

func (t Tariff) extraGuests(p Party) int {
	if t.IncludedGuests == 0 {
		return 0
	}
	return max(0, p.Guests-t.IncludedGuests*p.Units)
}

func (t Tariff) bestDiscount(nights int) Percent {
	var best Percent
	for _, d := range t.Discounts {
		if d.Nights <= nights {
			best = max(best, d.Percent)
		}
	}
	return best
}

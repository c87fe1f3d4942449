package terms

// Adjustment raises a price, or with a negative value lowers it. At most one field is set.
type Adjustment struct {
	Amount  Money
	Percent Percent
}

// Apply returns the new price. A percentage of a price in whole units, such as rupees, is rounded to a whole unit.
func (a Adjustment) Apply(price, unit Money) Money {
	if a.Percent == 0 {
		return price + a.Amount
	}
	if price%unit != 0 {
		unit = 1
	}
	return (price/unit).Share(whole+a.Percent.hundredths(), whole) * unit
}

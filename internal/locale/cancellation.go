package locale

import (
	"nightbook/master/night"
	"nightbook/master/terms"
)

// CancellationTerms says what it costs to cancel a stay from today on, in a sentence for
// each period with its dates. It says nothing where there are no terms.
func (p Printer) CancellationTerms(c terms.Cancellation, arrival night.Night, total terms.Money, currency string) []string {
	if len(c) == 0 {
		return nil
	}
	periods := c.Periods(arrival, p.Today())
	sentences := make([]string, len(periods))
	for i, period := range periods {
		from, percent, fee := p.Date(period.From), period.Percent, p.Money(period.Percent.Of(total), currency)
		switch last := i == len(periods)-1; {
		case last && percent == 0:
			sentences[i] = p.T("cancellation.always_free")
		case last && i == 0:
			sentences[i] = p.T("cancellation.costs_now", "Percent", percent, "Fee", fee)
		case percent == 0:
			sentences[i] = p.T("cancellation.free_until", "Last", p.Date(periods[i+1].From.Add(-1)))
		case i == 0:
			sentences[i] = p.T("cancellation.costs_until", "Last", p.Date(periods[i+1].From.Add(-1)), "Percent", percent, "Fee", fee)
		default:
			sentences[i] = p.T("cancellation.costs_from", "First", from, "Percent", percent, "Fee", fee)
		}
	}
	return sentences
}

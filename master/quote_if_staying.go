package master

import (
	"cmp"
	"context"
	"slices"

	"nightbook/master/terms"
)

func (s Stay) leftEarly() bool { return s.Live() && s.LeftOn != 0 }

// replaceQuote keeps the quote that an undo would bring back, unless the new one has nothing to do with a departure.
func (s *Stay) replaceQuote(quote *terms.Quote, afterDeparture bool) {
	s.Quote, s.quoteIfStaying = quote, cmp.Or(s.quoteIfStaying, s.Quote)
	if !afterDeparture {
		s.quoteIfStaying = nil
	}
}

// restoreQuotes gives a guest who is staying after all their total from before they left. So it does for
// the group's other rooms, which may have shared a new total, once none of them has left early.
func (e *Editor) restoreQuotes(ctx context.Context, stay Stay) (Stay, error) {
	group, err := e.Group(ctx, stay)
	if err != nil {
		return Stay{}, err
	}
	if slices.ContainsFunc(group, Stay.leftEarly) {
		group = stay.InAllRooms(group)
	}
	if slices.ContainsFunc(group, Stay.leftEarly) {
		return stay, nil
	}
	for _, s := range group {
		if s.Live() && s.quoteIfStaying != nil {
			e.restoreQuote(s)
		}
	}
	if err := e.flush(ctx); err != nil {
		return Stay{}, err
	}
	return e.Stay(ctx, stay.ID)
}

// restoreQuote keeps the present quote if the old one no longer fits the stay's dates or its payout.
func (e *Editor) restoreQuote(s Stay) {
	was := s.Quote
	s.Quote, s.quoteIfStaying = s.quoteIfStaying, nil
	if len(s.Quote.Prices) != s.Dates.Len() || s.checkPayout() != nil {
		s.Quote = was
	}
	e.save(s)
	if detail := describeRepricing(was, s.Quote); !detail.IsZero() {
		e.recordStay(s, ActionRepriced, detail)
	}
}

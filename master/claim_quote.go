package master

import (
	"context"

	"nightbook/master/night"
	"nightbook/master/terms"
)

// QuotedClaim is what a claim would cost.
type QuotedClaim struct {
	terms.Quote

	Currency string
	Waived   terms.Breaches // The restrictions that it would break.
}

// QuoteClaim prices a claim, and refuses it as [Editor.Book] would. It reads a [View] and takes
// no lock, so that any number of shoppers can ask without holding up a booking. It overrides no allotment.
func QuoteClaim(ctx context.Context, q Querier, property PropertyID, c Claim) (QuotedClaim, error) {
	withCheckOut := night.Span(c.Dates.From, min(max(0, c.Dates.Len()), HorizonDays+1)+1)
	v, err := ReadView(ctx, q, property, c.Room, night.SetOf(withCheckOut))
	if err != nil {
		return QuotedClaim{}, err
	}
	e := &Editor{now: v.Now, property: v.Property, rooms: v.snapshot.rooms} // With no transaction, it can only check.
	stay, err := e.newStay(c, Booking, Confirmed)
	if err != nil {
		return QuotedClaim{}, err
	}
	unmet, tooClose := v.snapshot.wouldTake(e.shortfall(nil, []Stay{stay}))
	if tooClose = e.waivePreparation(tooClose, c.Waive); len(unmet) > 0 {
		return QuotedClaim{}, v.snapshot.refuseTaken(c.Room, nightsOf(unmet).Union(tooClose), unmet)
	}
	if !tooClose.Empty() {
		return QuotedClaim{}, refusePreparation(v.Room, tooClose)
	}
	rates := terms.Rates{}
	for n := range c.Dates.All() {
		rates[n] = v.snapshot.rows[roomNight{c.Room, n}].Rate
	}
	if err := e.checkAndPrice(&stay, c, rates, v.snapshot.restrictions(c.Room, c.Dates).Check(c.Dates)); err != nil {
		return QuotedClaim{}, err
	}
	return QuotedClaim{*stay.Quote, v.Property.Currency, e.waived}, nil
}

// wouldTake returns the units that [Editor.take] would not be given, and the nights that are too close to
// another guest. It first recounts the wanted rows, since the stored counts include holds that have lapsed.
func (s *snapshot) wouldTake(wanted map[roomNight]int) (unmet map[roomNight]int, tooClose night.Set) {
	total, unmet := s.demand(ConnectionID{}), map[roomNight]int{}
	for at, more := range wanted {
		row := s.rows[at]
		row.counts = s.countsAt(at, total)
		s.rows[at] = row
		spare := row.left()
		if row.closed || more > 0 && more > spare {
			unmet[at] = more
		} else {
			spare -= more
		}
		if s.rooms[at.room].leavesNoGap(more, spare, total[at].preparing) {
			tooClose = tooClose.Union(night.Collect(at.night))
		}
	}
	return unmet, tooClose
}

package sim

import (
	"context"
	"slices"

	"nightbook/master/night"
)

// auditSettled compares every seller's calendar with the truth, at the end of a run.
func (r *run) auditSettled(ctx context.Context) error {
	if err := r.wake(ctx); err != nil {
		return err
	}
	for _, rm := range r.rooms {
		available, err := r.availability(ctx, rm)
		if err != nil {
			return err
		}
		nights := night.SetOf(r.inPlay())
		offered := filter(nights, func(n night.Night) bool { return r.oversells(rm, n, available[n]) })
		withheld := filter(nights, func(n night.Night) bool { return r.undersells(rm, n, available[n]) })
		contested := filter(withheld, r.cottageContested)
		withheld = withheld.Minus(contested)
		r.count(SoldOnSale, offered.Len(), "%s, %s", rm.name, offered)
		r.count(ClosedWithoutCause, withheld.Len(), "%s, %s", rm.name, withheld)
		r.count(ClosedBehindCase, contested.Len(), "%s, %s", rm.name, contested)
	}
	for _, l := range r.listings {
		r.tally[Polls] += l.served.polls
		r.tally[FaultyPolls] += l.served.faulty
		r.tally[EchoedNights] += l.served.echoed.Len()
	}
	r.countCasesAtEnd()
	if r.partner == nil {
		return nil
	}
	return r.auditPartner(ctx)
}

// oversells reports whether nightbook or a site offers a bed that a guest has.
func (r *run) oversells(rm *room, n night.Night, available int) bool {
	free := max(0, r.ledger.free(rm, n, guests))
	return available > free || free == 0 && slices.ContainsFunc(r.listings, func(l *listing) bool {
		return l.room == rm && !r.closures(l).all().Contains(n)
	})
}

// undersells reports whether nightbook keeps a free bed from its guests or from a site.
func (r *run) undersells(rm *room, n night.Night, available int) bool {
	free := r.ledger.free(rm, n, anyCause)
	return available < free || free > 0 && slices.ContainsFunc(r.listings, func(l *listing) bool {
		return l.room == rm && l.fromUs.Contains(n)
	})
}

// cottageContested reports whether one room has a guest, and the host has yet to
// say whether the cottage has one too. Its site must be given that night, so no
// feed can settle it.
func (r *run) cottageContested(n night.Night) bool {
	cottage := r.rooms[len(r.rooms)-1]
	return len(cottage.parts) > 1 && r.ledger.free(cottage, n, guests) <= 0 &&
		slices.ContainsFunc(r.audit.open, func(c openCase) bool { return c.Nights.Contains(n) })
}

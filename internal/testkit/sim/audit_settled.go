package sim

import (
	"context"
	"slices"

	"nightbook/master/night"
)

// farthestNight is how many days ahead any site's closures run.
const farthestNight = 541

// auditSettled compares every seller's calendar with the truth, at the end of a run.
func (r *run) auditSettled(ctx context.Context) error {
	if err := r.wake(ctx); err != nil {
		return err
	}
	ahead := night.Span(r.tonight(), farthestNight)
	for _, rm := range r.rooms {
		available, err := r.availability(ctx, rm, ahead)
		if err != nil {
			return err
		}
		offered := filter(night.SetOf(r.inPlay()), func(n night.Night) bool { return r.oversells(rm, n, available[n], guests) })
		r.count(SoldOnSale, offered.Len(), "%s, %s", rm.name, offered)
		r.auditGaps(rm, available)
		if err := r.auditWithheld(ctx, rm, night.SetOf(ahead), available); err != nil {
			return err
		}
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

// auditDay runs just before noon, so that no night passes unjudged. It checks the
// night that is ending, by the guests that nightbook was shown, and the later ones
// that have had as long to settle as a run has at its end.
func (r *run) auditDay(ctx context.Context) error {
	tonight := r.tonight()
	for _, d := range r.audit.doubles {
		d.dropped = d.dropped || r.standing(d, toldGuests).Contains(tonight) && !r.hasCase(d)
	}
	if err := r.wake(ctx); err != nil {
		return err
	}
	for _, rm := range r.rooms {
		available, err := r.availability(ctx, rm, r.inPlay())
		if err != nil {
			return err
		}
		if r.oversells(rm, tonight, available[tonight], toldGuests) {
			r.count(SoldOnSale, 1, "%s, %s", rm.name, tonight)
		}
		if r.now.After(r.tradeEnds) {
			continue
		}
		settled := filter(night.SetOf(r.inPlay()).From(r.today()), func(n night.Night) bool { return r.now.Sub(r.audit.changed[n]) >= settleFor })
		if err := r.auditWithheld(ctx, rm, settled, available); err != nil {
			return err
		}
	}
	return nil
}

// auditWithheld counts those of the nights that are free and closed, each once.
func (r *run) auditWithheld(ctx context.Context, rm *room, nights night.Set, available map[night.Night]int) error {
	withheld := filter(nights.Minus(r.audit.counted[rm]), func(n night.Night) bool { return r.undersells(rm, n, available[n]) })
	if withheld.Empty() {
		return nil
	}
	waiting := withheld.Intersect(r.unanswered(rm).Widen(r.gap, r.gap))
	masked := withheld.Minus(waiting).Intersect(r.maskedByLimit(rm).Widen(r.gap, r.gap))
	uncaused := withheld.Minus(waiting).Minus(masked)
	if r.now.After(r.tradeEnds) {
		r.count(ClosedUnanswered, waiting.Len(), "%s, %s", rm.name, waiting)
	}
	r.count(ClosedBehindLimit, masked.Len(), "%s, %s", rm.name, masked)
	r.count(ClosedWithoutCause, uncaused.Len(), "%s, %s", rm.name, uncaused)
	r.audit.counted[rm] = r.audit.counted[rm].Union(uncaused).Union(masked)
	return r.logStaysOn(ctx, uncaused)
}

// logStaysOn traces what nightbook has on those nights.
func (r *run) logStaysOn(ctx context.Context, nights night.Set) error {
	if r.trace == nil || nights.Empty() {
		return nil
	}
	stays, err := r.stays(ctx)
	for _, s := range stays {
		if s.Nights.Overlaps(nights) {
			r.logf("  nightbook has a stay of kind %s from %s/%s on %s", s.Kind, s.Source, r.roomOf(s.Room).name, s.Nights)
		}
	}
	return err
}

// oversells reports whether nightbook or a site offers a bed that a guest has.
func (r *run) oversells(rm *room, n night.Night, available int, counts measure) bool {
	free := max(0, r.ledger.free(rm, n, counts))
	return available > free || free == 0 && slices.ContainsFunc(r.listings, func(l *listing) bool {
		return l.room == rm && r.offers(l, night.Span(n, 1))
	})
}

// undersells reports whether nightbook keeps a free bed from its guests or from a site.
func (r *run) undersells(rm *room, n night.Night, available int) bool {
	free := r.ledger.free(rm, n, r.causeOrGap)
	return available < free || free > 0 && slices.ContainsFunc(r.listings, func(l *listing) bool {
		return l.room == rm && l.fromUs.Contains(n)
	})
}

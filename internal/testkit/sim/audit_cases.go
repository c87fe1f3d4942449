package sim

import (
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
)

// doubleSale is a sale or a change of dates that left more guests than beds.
type doubleSale struct {
	guest  *reservation
	room   *room // Where the guest was then.
	nights night.Set
	// shown says that nightbook was told of enough of the guests while it lasted.
	shown, flagged bool
	// dropped says that it had no case when its guests were due.
	dropped bool
}

// openCase is a case, with the stays in it.
type openCase struct {
	master.Case

	stays  []master.Stay
	merged []master.Stay // Those that one of them stands for.
}

// wakesWithinDays is how near a night must be for its case to wake somebody.
const wakesWithinDays = 7

func (r *run) noteDoubleSale(v *reservation, added night.Set) {
	if nights := r.ledger.oversold(v.room, added, guests); !nights.Empty() {
		r.count(DoubleSales, 1, "%s", nights)
		r.audit.doubles = append(r.audit.doubles, &doubleSale{guest: v, room: v.room, nights: nights})
	}
}

// standing returns the nights on which a double sale is still one.
func (r *run) standing(d *doubleSale, counts measure) night.Set {
	if d.guest.room != d.room {
		return night.Set{}
	}
	nights := filter(d.nights.From(r.tonight()), func(n night.Night) bool { return counts(d.guest, n) })
	return r.ledger.oversold(d.guest.room, nights, counts)
}

// hasCase reports whether an open case names the guest's seller on those nights. One
// that a review keeps quiet, though a night is near, does not count.
func (r *run) hasCase(d *doubleSale) bool {
	return slices.ContainsFunc(r.audit.open, func(c openCase) bool {
		nights := c.Nights.Intersect(r.standing(d, guests))
		if nights.Empty() || !c.Review.IsZero() && nights.Bounds().From < r.tonight().Add(wakesWithinDays) {
			return false
		}
		return slices.ContainsFunc(slices.Concat(c.stays, c.merged), func(s master.Stay) bool { return r.standsFor(s, d.guest) })
	})
}

// standsFor reports whether a stay is from the guest's seller. A site that links
// rooms shows one guest on each of its listings of those beds.
func (r *run) standsFor(s master.Stay, v *reservation) bool {
	if s.Connection == r.sellerOf(v) {
		return true
	}
	l := r.listingOf(s.Connection)
	return l != nil && v.listing != nil && l.linksRooms && l.site == v.listing.site && l.room.sharesBeds(v.listing.room)
}

// sellerOf returns the zero id for a direct guest.
func (r *run) sellerOf(v *reservation) master.ConnectionID {
	switch {
	case v.listing != nil:
		return v.listing.connection
	case v.partner != nil:
		return r.partner.connection
	default:
		return master.ConnectionID{}
	}
}

func (r *run) followDoubleSales() {
	for _, d := range r.audit.doubles {
		d.shown = d.shown || !r.standing(d, toldGuests).Empty()
		d.flagged = d.flagged || r.hasCase(d)
	}
}

// auditCases judges each case by the truth at the moment that it opens.
func (r *run) auditCases(ctx context.Context) error {
	if r.audit.open = nil; r.daemon.cases == 0 {
		return nil
	}
	scope := master.Scope{Property: r.daemon.property}
	clashes, err := master.Cases(ctx, r.daemon.db.Pool, master.CaseFilter{Scope: scope, Open: true}, master.Page[master.Case]{})
	if err != nil {
		return err
	}
	stays, err := r.stays(ctx)
	if err != nil {
		return err
	}
	for _, clash := range clashes {
		c := openCase{Case: clash}
		for _, s := range stays {
			if slices.Contains(clash.Stays, s.ID) {
				c.stays = append(c.stays, s)
			} else if slices.Contains(clash.Stays, s.MergedInto) {
				c.merged = append(c.merged, s)
			}
		}
		r.audit.open = append(r.audit.open, c)
		r.judge(c)
	}
	return nil
}

// stays lists the house's confirmed stays, oldest first.
func (r *run) stays(ctx context.Context) ([]master.Stay, error) {
	return master.Stays(ctx, r.daemon.db.Pool, master.StayFilter{
		Scope: master.Scope{Property: r.daemon.property}, States: []master.State{master.Confirmed}, Merged: true,
	}, master.Page[master.Stay]{})
}

// judge counts a false case once, as one that wakes somebody from when it is outside a review.
func (r *run) judge(c openCase) {
	if r.audit.inReview[c.ID] && c.Review.IsZero() && !r.genuine(c) {
		delete(r.audit.inReview, c.ID)
		r.tally[FalseInReview]--
		r.count(FalseUrgent, 1, "the case on %s leaves its review", c.Nights)
	}
	if r.audit.judged[c.ID] {
		return
	}
	r.audit.judged[c.ID] = true
	switch {
	case r.genuine(c):
		r.logf("a %s case opens on %s", c.Certainty, c.Nights)
		return
	case c.Review.IsZero():
		if r.tally[FalseUrgent]++; r.now.Equal(r.began) {
			r.tally[FalseAtSetUp]++
		}
	default:
		r.tally[FalseInReview]++
		r.audit.inReview[c.ID] = true
	}
	cause, blamed := r.falseBecause(c)
	r.count(cause, 1, "a false case on %s, from %s", c.Nights, blamed)
}

// genuine reports whether the case has a night with more guests than beds.
func (r *run) genuine(c openCase) bool {
	return slices.ContainsFunc(r.rooms, func(rm *room) bool {
		return rm.id == c.Room && !r.ledger.oversold(rm, c.Nights, guests).Empty()
	})
}

// falseBecause returns the least excusable reason for a false case.
func (r *run) falseBecause(c openCase) (cause Figure, blamed string) {
	for _, stay := range c.stays {
		l := r.listingOf(stay.Connection)
		if l == nil {
			if row := r.rowOf(stay); cause < FalseImport && row != nil && row.repeats != nil {
				cause, blamed = FalseImport, "the sheet"
			}
			if cause < FalseInTransit && r.outdated(stay, c.Nights) {
				cause, blamed = FalseInTransit, "the partner"
			}
			continue
		}
		for n := range stay.Nights.Intersect(c.Nights).Minus(r.closures(l).guests.Minus(r.freedOn(l))).All() {
			f := r.whyShown(l, n)
			if stay.Summary == l.guestSummary { // Whatever else closes the night, this stay was a guest.
				f = FalseAwaitingRelease
			}
			if r.freedOn(l).Contains(n) {
				f = FalseNoShow
			}
			if f > cause {
				cause, blamed = f, l.String()
			}
		}
	}
	if blamed != "" {
		return cause, blamed
	}
	for _, stay := range c.stays {
		if l := r.listingOf(stay.Connection); l != nil && r.resold(l, c) {
			return FalseAwaitingRelease, l.String()
		}
	}
	return FalseEcho, "nobody" // What cannot be explained is not excused.
}

// resold reports whether a case holds two of a listing's stays on a night that one
// of its guests has just left. In a room of several units both count until the release.
func (r *run) resold(l *listing, c openCase) bool {
	var once, twice night.Set
	for _, stay := range c.stays {
		if stay.Connection == l.connection {
			once, twice = once.Union(stay.Nights), twice.Union(once.Intersect(stay.Nights))
		}
	}
	for _, p := range slices.Backward(l.pages) {
		for _, e := range p.sold {
			if left := night.SetOf(e.dates).Minus(night.SetOf(e.guest.dates)); left.Overlaps(twice.Intersect(c.Nights)) {
				return true
			}
		}
		if r.now.Sub(p.since) > defaults().MassReleaseAfter {
			break
		}
	}
	return false
}

// whyShown says why nightbook holds a night for a listing that has no guest on it.
func (r *run) whyShown(l *listing, n night.Night) Figure {
	s := l.served
	switch p := s.good; {
	case p.guests.Contains(n):
		return FalseAwaitingRelease // The site has yet to show the cancellation.
	case p.blocks.Contains(n):
		return FalseBlock
	case p.links.Contains(n):
		return FalseSiteLink
	case p.limits.Contains(n):
		return FalseLimit
	case p.copies.Contains(n):
		return FalseMirror
	case p.leftover.Contains(n):
		return FalseLeftover
	case s.unbroken.Contains(n):
		return FalseMasked
	case !p.shown.Contains(n) && r.now.Sub(s.left[n]) <= defaults().MassReleaseAfter:
		return FalseAwaitingRelease
	default:
		return FalseEcho
	}
}

// countCasesAtEnd also counts as hidden a double sale whose case has closed too soon.
func (r *run) countCasesAtEnd() {
	for _, d := range r.audit.doubles {
		standing := !r.standing(d, guests).Empty()
		switch {
		case standing && !r.hasCase(d), d.dropped, d.shown && !d.flagged:
			r.count(Hidden, 1, "%s, on %s", d.guest, d.nights)
		case d.flagged:
			r.tally[Flagged]++
		default:
			r.tally[Unread]++
		}
	}
	for _, c := range r.audit.open {
		if !r.genuine(c) {
			cause, blamed := r.falseBecause(c)
			r.count(Lingering, 1, "%s, from %s %s", c.Nights, blamed, cause)
		}
	}
}

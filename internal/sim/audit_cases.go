package sim

import (
	"context"
	"slices"

	"nightbook/internal/auth"
	"nightbook/master"
	"nightbook/master/night"
)

// doubleSale is a sale or a change of dates that left more guests than beds.
type doubleSale struct {
	guest  *reservation
	nights night.Set
	// shown says that nightbook was told of enough of the guests while it lasted.
	shown, flagged bool
}

// openCase is a case, with the stays in it.
type openCase struct {
	master.Clash

	stays []master.Stay
}

func (r *run) noteDoubleSale(v *reservation, added night.Set) {
	if nights := r.ledger.oversold(v.room, added, guests); !nights.Empty() {
		r.count(DoubleSales, 1, "%s", nights)
		r.audit.doubles = append(r.audit.doubles, &doubleSale{guest: v, nights: nights})
	}
}

// standing returns the nights on which a double sale is still one.
func (r *run) standing(d *doubleSale, counts measure) night.Set {
	nights := filter(d.nights.From(r.today()), func(n night.Night) bool { return counts(d.guest, n) })
	return r.ledger.oversold(d.guest.room, nights, counts)
}

// hasCase reports whether an open case names the guest's seller on those nights.
func (r *run) hasCase(d *doubleSale) bool {
	return slices.ContainsFunc(r.audit.open, func(c openCase) bool {
		return c.Nights.Overlaps(r.standing(d, guests)) &&
			slices.ContainsFunc(c.stays, func(s master.Stay) bool { return s.Seller == r.sellerOf(d.guest) })
	})
}

// sellerOf returns the zero id for a direct guest.
func (r *run) sellerOf(v *reservation) master.SellerID {
	switch {
	case v.listing != nil:
		return v.listing.connection
	case v.partner != nil:
		return r.partner.connection
	default:
		return master.SellerID{}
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
	scope := master.Scope{Property: r.daemon.property}
	clashes, err := master.Clashes(ctx, r.daemon.db.Pool, master.ClashFilter{Scope: scope, Open: true}, master.Page[master.Clash]{})
	if r.audit.open = nil; err != nil || len(clashes) == 0 {
		return err
	}
	stays, err := r.daemon.Stays(ctx, auth.Admin, master.StayFilter{Scope: scope, States: []master.State{master.Confirmed}}, master.Page[master.Stay]{})
	if err != nil {
		return err
	}
	for _, clash := range clashes {
		c := openCase{clash, slices.DeleteFunc(slices.Clone(stays), func(s master.Stay) bool { return !slices.Contains(clash.Stays, s.ID) })}
		r.audit.open = append(r.audit.open, c)
		if r.audit.judged[c.ID] {
			continue
		}
		r.audit.judged[c.ID] = true
		switch {
		case r.genuine(c):
			r.logf("a case opens on %s", c.Nights)
			continue
		case c.Review.IsZero():
			r.tally[FalseUrgent]++
		default:
			r.tally[FalseInReview]++
		}
		cause, blamed := r.falseBecause(c)
		r.count(cause, 1, "a false case on %s, from %s", c.Nights, blamed)
	}
	return nil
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
		l := r.listingOf(stay.Seller)
		if l == nil {
			if cause < FalseInTransit && r.outdated(stay, c.Nights) {
				cause, blamed = FalseInTransit, "the partner"
			}
			continue
		}
		for n := range stay.Nights.Intersect(c.Nights).Minus(r.closures(l).guests).All() {
			if f := r.whyShown(l, n); f > cause {
				cause, blamed = f, l.String()
			}
		}
	}
	if blamed != "" {
		return cause, blamed
	}
	for _, stay := range c.stays {
		if l := r.listingOf(stay.Seller); l != nil && r.resold(l, c) {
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
		if stay.Seller == l.connection {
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
		case standing && !r.hasCase(d), d.shown && !d.flagged:
			r.count(Hidden, 1, "guest %d, %s", d.guest.number, d.nights)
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

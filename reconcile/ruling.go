package reconcile

import (
	"errors"
	"fmt"
	"slices"

	"nightbook/ical"
	"nightbook/master/night"
)

// Verdict is the host's word on some of a stay's nights. It lapses when they
// leave the feed, and never covers nights that join them later.
type Verdict string

// The verdicts.
const (
	IsGuest  Verdict = "guest"
	IsBlock  Verdict = "block"
	IsEcho   Verdict = "echo"      // It also settles that the site echoes.
	SiteOnly Verdict = "site_only" // It closes this site and no other.
	Release  Verdict = "release"   // Reopen now what has left the feed.
	Apart    Verdict = "apart"     // They are a stay of their own, in a range that the site merged.
)

// Ruling is a verdict on a stay.
type Ruling struct {
	Ref     Ref
	Verdict Verdict
	Nights  night.Range // Empty means all of them.
}

// Rule applies the host's verdict. Nights that are only part of a stay become a
// stay of their own; the Ref returned is the one that has them. The error is fit
// to show.
func (m Memory) Rule(l Listing, w World, ruling Ruling) (Plan, Ref, error) {
	d := m.decide(l, w)
	s := d.find(ruling.Ref)
	if s == nil {
		return Plan{}, 0, errors.New("the stay has no nights left in its site's feed")
	}
	nights := s.Nights
	if !ruling.Nights.Empty() {
		nights = nights.Within(ruling.Nights)
	}
	if nights.Empty() {
		return Plan{}, 0, fmt.Errorf("the stay has no night from %s", ruling.Nights)
	}
	if s.Label == ical.Booking && ruling.Verdict != IsGuest && ruling.Verdict != Release {
		return Plan{}, 0, errors.New("the site says that this is a guest; cancel it there if it is not")
	}
	ref := s.Ref
	switch ruling.Verdict {
	case Release:
		if !s.missing().Overlaps(nights) {
			return Plan{}, 0, errors.New("the site still shows those nights as closed; open them there first")
		}
		s.drop(s.missing().Intersect(nights))
	case IsEcho:
		d.ruleEcho(s, nights)
	case SiteOnly, IsGuest, IsBlock, Apart:
		if ruling.Verdict == SiteOnly && d.undecided(s) && d.declareLimit(nights) {
			break
		}
		if !nights.Equal(s.Nights) {
			s = d.split(slices.IndexFunc(d.Stays, func(other stay) bool { return other.Ref == ref }), nights)
		}
		if ref = s.Ref; ruling.Verdict != Apart {
			s.Verdict, d.Linked = ruling.Verdict, d.Linked.Minus(nights)
		}
	default:
		return Plan{}, 0, fmt.Errorf("%q is not a verdict", ruling.Verdict)
	}
	return d.plan(), ref, nil
}

func (d *decision) ruleEcho(s *stay, nights night.Set) {
	e := &d.Echo
	e.Nights, e.Told = e.Nights.Union(nights.Minus(s.missing())), Echoes
	without := func(old night.Set) night.Set { return old.Minus(nights) }
	e.Withdrawn, e.Orphaned = narrow(e.Withdrawn, datedNights, without), narrow(e.Orphaned, datedNights, without)
	d.Linked = d.Linked.Minus(nights)
	s.drop(nights)
}

// ReleaseNow takes the host's word that what has left the feed is gone, and that
// the echoes of withdrawn closures hide no sale. Within narrows it to some nights.
func (m Memory) ReleaseNow(l Listing, w World, within night.Range) Plan {
	d := m.decide(l, w)
	chosen := func(nights night.Set) night.Set {
		if within.Empty() {
			return nights
		}
		return nights.Within(within)
	}
	for i := range d.Stays {
		d.Stays[i].drop(chosen(d.Stays[i].missing()))
	}
	d.Echo.Waived = d.Echo.Waived.Union(chosen(d.Echo.Nights.Minus(d.closedOf(d.Echo.Nights))))
	return d.plan()
}

// Refresh works out the claims again after the listing has changed.
func (m Memory) Refresh(l Listing, w World) Plan { return m.decide(l, w).plan() }

package reconcile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

// Plan is a decision's result. Its parts must be applied together or not at all.
type Plan struct {
	Memory Memory // To store in place of the old one.

	Put       []Claim // Stays that are new or have changed.
	Withdrawn []Ref   // Stays that are gone.
	// Guard is the nights that we must not sell ourselves once nothing else
	// closes them. It is nil if they are as before.
	Guard *night.Set
	// Concerns holds what the host should newly be told. Empty nights mean that
	// the concern is over.
	Concerns map[Concern]night.Set

	// Wake is the next moment at which the same feed would be decided
	// differently, and so when to poll early. It is zero if there is none.
	Wake time.Time
	// Provisional says that the poll began before the site last fetched our
	// feed, so the next may decide the same feed differently.
	Provisional bool
	// Compared says that the decision rested on the world's Closed or Others. If it
	// did not, it is the same whatever they are, so they need not have been read.
	Compared bool
}

// Claim is one stay as the master calendar should hold it.
type Claim struct {
	Ref   Ref
	New   bool
	Kind  ical.Kind
	Dates night.Range
	// Nights is what it takes from today on. It may be empty.
	Nights              night.Set
	Code, Link, Summary string
	SplitFrom           Ref  // The stay that a new one was part of, if any.
	Review              bool // Its suspected clashes should wake nobody.
}

// wants returns the nights on which a stay closes the room everywhere.
func (d *decision) wants(s *stay) night.Set {
	switch {
	case s.Verdict == SiteOnly:
		return night.Set{}
	case !d.undecided(s):
		return s.Nights
	case d.IgnoreBlocks && s.Label == ical.Block:
		return night.Set{}
	}
	return s.Nights.Minus(d.Limits.SiteOnly).Minus(d.Linked)
}

// plan works out what each stay claims, and what differs from before.
func (d *decision) plan() Plan {
	d.Stays = slices.DeleteFunc(d.Stays, func(s stay) bool { return s.Nights.Empty() })
	d.splitAtGaps()
	d.claim()
	d.updateAges()
	d.raiseConcerns()

	plan := Plan{Wake: d.wake, Compared: d.compared, Concerns: d.newConcerns()}
	known := make(map[Ref]*stay, len(d.before))
	for i := range d.before {
		known[d.before[i].Ref] = &d.before[i]
	}
	for i := range d.Stays {
		s, old := &d.Stays[i], known[d.Stays[i].Ref]
		delete(known, s.Ref)
		if old == nil || old.kind() != s.kind() || old.Dates != s.Dates || !old.Claimed.Equal(s.Claimed) ||
			old.Code != s.Code || old.Summary != s.Summary {
			plan.Put = append(plan.Put, Claim{
				Ref: s.Ref, New: old == nil, Kind: s.kind(), Dates: s.Dates, Nights: s.Claimed, Code: s.Code, Link: s.Link,
				Summary: s.Summary, SplitFrom: d.splitFrom[s.Ref], Review: d.reviewed[s.Ref],
			})
		}
	}
	plan.Withdrawn = slices.Sorted(maps.Keys(known))
	d.Echo.Waived = d.Echo.Waived.Intersect(d.Echo.Nights)
	if guard := d.Echo.Nights.Minus(d.Echo.Waived).Union(d.Linked.Minus(d.missingNights())); !guard.Equal(d.Guard) {
		d.Guard, plan.Guard = guard, &guard
	}
	plan.Memory = Memory{d.state}
	return plan
}

// splitAtGaps makes two stays of one that has lost nights from its middle: it
// was two guests whose ranges the site had merged.
func (d *decision) splitAtGaps() {
	for i := range len(d.Stays) {
		if len(d.Stays[i].Absent) > 0 {
			continue
		}
		for _, run := range d.Stays[i].Nights.Runs()[1:] {
			d.split(i, night.SetOf(run))
		}
		d.fitDates(&d.Stays[i])
	}
}

// split moves some of a stay's nights to a new stay, and returns that one.
func (d *decision) split(i int, nights night.Set) *stay {
	d.LastRef++
	part := d.Stays[i]
	part.Ref, d.splitFrom[d.LastRef] = d.LastRef, cmp.Or(d.splitFrom[part.Ref], part.Ref)
	part.keep(nights)
	d.fitDates(&part)
	d.Stays[i].drop(nights)
	d.fitDates(&d.Stays[i])
	d.Stays = append(d.Stays, part)
	return &d.Stays[len(d.Stays)-1]
}

// fitDates narrows a stay's dates to the nights that it has left.
func (d *decision) fitDates(s *stay) {
	bounds := s.present().Bounds()
	if bounds.Empty() {
		bounds = s.Nights.Bounds()
	}
	if bounds.From == d.Today {
		bounds.From = min(bounds.From, s.Dates.From)
	}
	s.Dates = bounds
}

// claim gives each stay the nights that it wants, up to the room's units, so
// that one feed never clashes with itself. The surest guest comes first. But a
// booking keeps what it has: if the room has since shrunk, that clash is real.
func (d *decision) claim() {
	var layers []night.Set // Layer k is the nights on which more than k units are taken.
	stack := func(nights night.Set) {
		for k := 0; !nights.Empty(); k++ {
			if k == len(layers) {
				layers = append(layers, night.Set{})
			}
			layers[k], nights = layers[k].Union(nights), nights.Intersect(layers[k])
		}
	}
	var short []*stay
	for i := range d.Stays {
		s := &d.Stays[i]
		wanted := d.wants(s)
		switch {
		case d.Moved[cmp.Or(d.splitFrom[s.Ref], s.Ref)]:
			s.Claimed = wanted
		case s.kind() == ical.Booking:
			s.Claimed = s.Claimed.Intersect(wanted)
			stack(s.Claimed)
		default:
			s.Claimed = night.Set{}
		}
		if !s.Claimed.Equal(wanted) {
			short = append(short, s)
		}
	}
	slices.SortStableFunc(short, func(a, b *stay) int { return sureness(b.kind()) - sureness(a.kind()) })
	for _, s := range short {
		more := d.wants(s).Minus(s.Claimed)
		if full := max(1, d.Units) - 1; full < len(layers) {
			more = more.Minus(layers[full])
		}
		s.Claimed = s.Claimed.Union(more)
		stack(more)
	}
}

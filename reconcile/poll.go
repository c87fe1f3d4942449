package reconcile

import (
	"slices"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

// decision is the working state of one call. Its state is a private copy.
type decision struct {
	state
	Listing
	World

	before         []stay // The stays as the calendar knows them.
	concernsBefore map[Concern]night.Set
	splitFrom      map[Ref]Ref // New stays that were part of another.
	reviewed       map[Ref]bool
	echoable       night.Set // What the site may be showing on our account, as the call began.
	wake           time.Time
	compared       bool // See [Plan.Compared].
}

func (m Memory) decide(l Listing, w World) *decision {
	d := &decision{state: m.s.from(w.Today), Listing: l, World: w, splitFrom: map[Ref]Ref{}, reviewed: map[Ref]bool{}}
	d.before, d.concernsBefore = slices.Clone(d.Stays), d.Concerns
	d.echoable = d.Echo.given().Union(d.Echo.Nights).Union(nightsOf(d.Echo.Withdrawn, func(dated) bool { return true }))
	return d
}

// reading is one poll's feed, reduced to nights from today on.
type reading struct {
	Poll

	entries []ical.Entry
	shown   night.Set // Every closed night.
	soft    night.Set // Those under an entry that is not labelled a booking.
}

// whole reports whether the poll may free nights.
func (r reading) whole() bool { return !r.Feed.Partial }

// Poll decides what a fetched feed changes. The caller applies polls in rising
// ticket order and discards any that has been overtaken.
func (m Memory) Poll(l Listing, w World, p Poll) Plan {
	d := m.decide(l, w)
	r := d.read(p)
	held := d.heldNights(anyStay)

	explained := d.explain(r)
	leftLimits := d.followLimits(r, explained)
	d.sortEchoes(r, explained, leftLimits)
	gained := d.match(r, explained)
	d.followLinks(r, gained, held)
	d.review(gained)
	d.release(r)
	d.learnEchoing(r)
	d.Polled = true

	plan := d.plan()
	plan.Provisional = p.Ticket <= d.Echo.LastGift
	return plan
}

func (d *decision) read(p Poll) reading {
	r := reading{Poll: p}
	r.entries, r.Feed.Cancelled = d.newest(p.Feed)
	all, soft := make([]night.Range, 0, len(r.entries)), make([]night.Range, 0, len(r.entries))
	for _, e := range r.entries {
		all = append(all, e.Nights)
		if e.Kind != ical.Booking {
			soft = append(soft, e.Nights)
		}
	}
	r.shown, r.soft = night.SetOf(all...).From(d.Today), night.SetOf(soft...).From(d.Today)
	return r
}

// closedOf returns those of the nights that our feed would list now.
func (d *decision) closedOf(nights night.Set) night.Set {
	d.compared = d.compared || !nights.Empty()
	return nights.Intersect(d.Closed)
}

// pinned reports whether a person has decided something about the stay. Such a
// decision binds to the nights that the stay had then, so it never grows.
func (d *decision) pinned(s *stay) bool { return s.Verdict != "" || d.Moved[s.Ref] || d.Merged[s.Ref] }

func anyStay(*stay) bool { return true }

func softStay(s *stay) bool { return s.Label != ical.Booking }

// undecided reports whether the stay is open to being read as a site's limit or link.
func (d *decision) undecided(s *stay) bool { return softStay(s) && !d.pinned(s) }

// heldNights returns the nights of the stays that pass the test.
func (d *decision) heldNights(test func(*stay) bool) night.Set {
	runs := make([]night.Range, 0, len(d.Stays))
	for i := range d.Stays {
		if test(&d.Stays[i]) {
			runs = append(runs, d.Stays[i].Nights.Runs()...)
		}
	}
	return night.SetOf(runs...)
}

func (d *decision) missingNights() night.Set {
	return unionOf(d.Stays, func(s stay) night.Set { return s.missing() })
}

// due reports whether a moment has come. If not, it asks for a poll then.
func (d *decision) due(at time.Time) bool {
	if !at.After(d.Now) {
		return true
	}
	if d.wake.IsZero() || at.Before(d.wake) {
		d.wake = at
	}
	return false
}

package reconcile

import (
	"slices"
	"time"

	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// decision is the working state of one call. Its state is a private copy.
type decision struct {
	state
	Listing
	Calendar

	// Until noon, tonight is the night before today. It can still be sold, but its
	// leaving a feed is no cancellation.
	today, tonight night.Night

	before          []stay                  // The stays as the calendar knows them.
	opened          map[Ref]ground.Findings // The nights that stays have given up.
	detached        map[Ref]bool            // Moved stays whose entries may now be other guests.
	renamed         map[Ref]bool            // Decided stays that a booking with another UID must not pass for.
	splitFrom       map[Ref]Ref             // New stays that were part of another.
	described       map[Ref]ical.Entry      // See [Plan.Entries].
	found           map[Ref]master.StayID   // New stays that were expected.
	echoable        night.Set               // What the site may be showing on our account, as the call began.
	expired         night.Set               // Nights that a decided stay has lost to what may be a new guest.
	siteOnlyBefore  night.Set
	firstPoll       bool
	pollAt          time.Time
	dependsOnClosed bool // See [Plan.DependsOnClosed].
}

func (m Memory) decide(l Listing, c Calendar) *decision {
	d := &decision{Listing: l, Calendar: c, today: night.At(c.Now, c.Zone), opened: map[Ref]ground.Findings{}, splitFrom: map[Ref]Ref{}}
	d.detached, d.renamed, d.described = map[Ref]bool{}, map[Ref]bool{}, map[Ref]ical.Entry{}
	d.found = map[Ref]master.StayID{}
	if m.s.Upgrade.Pending {
		m.s.Upgrade.Floor = d.today
	}
	d.tonight = max(night.Tonight(c.Now, c.Zone), m.s.Upgrade.Floor)
	d.state = m.s.from(d.tonight)
	d.before, d.siteOnlyBefore = slices.Clone(d.Stays), d.SiteOnly.Nights()
	d.echoable = d.Echo.given().Union(d.Echo.Nights).Union(nightsOf(d.Echo.Withdrawn, always))
	d.splitOffLimits()
	return d
}

// open is the only way in which a stay gives up nights.
func (d *decision) open(s *stay, nights night.Set, rule ground.Rule) {
	nights = nights.Intersect(s.Nights)
	if !nights.Empty() {
		d.opened[s.Ref] = d.opened[s.Ref].With(rule, nights)
		s.keep(s.Nights.Minus(nights))
		if rule != ground.Replaced {
			d.Limits.WasStay = d.Limits.WasStay.Minus(nights.Minus(d.mayBeGuests())) // What is left may be a limit.
		}
	}
}

// closedOf returns those of the nights that our feed would list now.
func (d *decision) closedOf(nights night.Set) night.Set {
	d.dependsOnClosed = d.dependsOnClosed || !nights.Empty()
	return nights.Intersect(d.Closed)
}

// hostDecided reports whether a person has decided something about the stay. Such a
// decision binds to the nights that the stay had then, so only its code can add to them.
func (d *decision) hostDecided(s *stay) bool {
	h := d.Edits[s.Ref]
	return s.Said != "" || h.Moved || h.Merged || h.Walked || !h.Freed.Empty()
}

// undecided reports whether the stay is open to being read as a site's limit or link.
func (d *decision) undecided(s *stay) bool { return notBooking(s) && !d.hostDecided(s) }

// due reports whether a moment has come. If not, it asks for a poll then.
func (d *decision) due(at time.Time) bool {
	if !at.After(d.Now) {
		return true
	}
	if d.pollAt.IsZero() || at.Before(d.pollAt) {
		d.pollAt = at
	}
	return false
}

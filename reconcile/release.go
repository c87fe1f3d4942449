package reconcile

import (
	"slices"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

const (
	releasePolls     = 2
	massReleasePolls = 3
	massNights       = 30 // Losing more than this at once is more likely a fault than a cancellation.
)

// absence is nights that left the feed together, and the good polls since.
type absence struct {
	Nights night.Set `json:"nights"`
	Since  time.Time `json:"since"`
	Polls  int       `json:"polls"`
}

// noteAbsence records which of a stay's nights this poll lacks.
func (d *decision) noteAbsence(s *stay, lacking night.Set, r reading) {
	if lacking.Empty() {
		s.Absent = nil
		return
	}
	fresh := lacking.Minus(s.missing())
	s.Absent = narrow(s.Absent, func(a *absence) *night.Set { return &a.Nights }, lacking.Intersect)
	if !fresh.Empty() {
		s.Absent = append(s.Absent, absence{Nights: fresh})
	}
	// An ordinary release needs its good polls in a row.
	broken := (r.AfterFailure || !r.whole()) && d.Concerns[MassRelease].Empty()
	for i := range s.Absent {
		a := &s.Absent[i]
		if broken {
			a.Polls = 0
		}
		if !r.whole() {
			continue
		}
		if a.Polls == 0 {
			a.Since = d.Now
		}
		a.Polls = min(a.Polls+1, massReleasePolls)
	}
}

// release reopens the missing nights whose time has come.
func (d *decision) release(r reading) {
	if !r.whole() {
		return
	}
	if !slices.ContainsFunc(d.Stays, func(s stay) bool { return len(s.Absent) > 0 }) {
		d.concern(MassRelease, night.Set{})
		return
	}
	d.dropCancelled(r.Feed.Cancelled)
	d.dropReplaced()
	polls, wait, mass := releasePolls, d.ReleaseAfter, d.massLoss(r)
	if mass {
		polls, wait = massReleasePolls, max(d.MassReleaseAfter, d.ReleaseAfter)
	}
	for i := range d.Stays {
		s := &d.Stays[i]
		for _, a := range s.Absent {
			if a.Polls == 1 && mass {
				d.due(a.Since.Add(wait / 2)) // So that the last poll is the third, however rare the others.
			}
			if d.due(a.Since.Add(wait)) && a.Polls >= polls {
				s.drop(a.Nights)
			}
		}
	}
	var heldBack night.Set
	if mass {
		heldBack = d.missingNights()
	}
	d.concern(MassRelease, heldBack)
}

// massLoss reports whether so much is missing that the feed itself is in doubt.
func (d *decision) massLoss(r reading) bool {
	type loss struct{ lost, held, losers int }
	// Guests are also counted apart, since one long closure would outweigh them all.
	var all, guests loss
	for i := range d.Stays {
		s := &d.Stays[i]
		counted := []*loss{&all}
		if s.kind() != ical.Block && s.Nights.Len() <= massNights {
			counted = append(counted, &guests)
		}
		for _, l := range counted {
			if l.held += s.Nights.Len(); len(s.Absent) > 0 {
				l.lost, l.losers = l.lost+s.missing().Len(), l.losers+1
			}
		}
	}
	most := func(l loss) bool { return l.losers > 1 && 2*l.lost > l.held }
	return r.Feed.Events == 0 || all.lost > massNights || most(all) || most(guests)
}

// dropCancelled reopens at once what the site has explicitly cancelled.
func (d *decision) dropCancelled(cancelled []ical.Entry) {
	uids, dates := map[string]bool{}, map[night.Range]bool{}
	for _, e := range cancelled {
		if e.UID != "" {
			uids[e.UID] = true
		} else {
			dates[e.Nights] = true
		}
	}
	for i := range d.Stays {
		if s := &d.Stays[i]; uids[s.UID] || s.UID == "" && dates[s.Dates] {
			s.drop(s.missing())
		}
	}
}

// dropReplaced lets go at once of missing nights that another entry, as surely
// a guest, now closes. Nothing reopens, so there is nothing to wait for, unless
// a stale answer would cost the host what they wrote about the guest.
func (d *decision) dropReplaced() {
	if d.Units != 1 {
		return
	}
	closedBy := map[ical.Kind]night.Set{}
	for _, kind := range kindsBySureness {
		closedBy[kind] = unionOf(d.Stays, func(s stay) night.Set {
			if d.Moved[s.Ref] || sureness(s.kind()) < sureness(kind) {
				return night.Set{}
			}
			return d.wants(&s).Minus(s.missing())
		})
	}
	for i := range d.Stays {
		if s := &d.Stays[i]; len(s.Absent) > 0 && !d.Moved[s.Ref] && !d.Described[s.Ref] {
			s.drop(s.missing().Intersect(closedBy[s.kind()]))
		}
	}
}

var kindsBySureness = []ical.Kind{ical.Block, ical.Unknown, ical.Booking}

// sureness orders the kinds by how surely they are a guest.
func sureness(kind ical.Kind) int { return slices.Index(kindsBySureness, kind) }

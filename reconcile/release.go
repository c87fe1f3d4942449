package reconcile

import (
	"slices"
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

const (
	releasePolls     = 2
	massReleasePolls = 3
	massNights       = 30 // Losing more than this at once is more likely a fault than a cancellation.
	imminentDays     = 2  // Tonight and tomorrow.
)

// absence is nights that left the feed together, and the good polls since.
type absence struct {
	Nights night.Set `json:"nights"`
	Since  time.Time `json:"since"` // Zero until a whole poll has lacked them.
	Polls  int       `json:"polls"`
	Delay  Topic     `json:"held,omitzero"` // Why they must wait longer, if they must.
}

func absentNights(a *absence) *night.Set { return &a.Nights }

// delayed returns the missing nights that must wait longer for one of those reasons.
func (s *state) delayed(reasons ...Topic) (nights night.Set) {
	for _, st := range s.Stays {
		for _, a := range st.Absent {
			if slices.Contains(reasons, a.Delay) {
				nights = nights.Union(a.Nights)
			}
		}
	}
	return nights
}

// noteAbsence records which of a stay's nights this poll lacks.
func (d *decision) noteAbsence(s *stay, lacking night.Set, r reading) {
	if lacking.Empty() {
		s.Absent = nil
		return
	}
	fresh := lacking.Minus(s.missing())
	s.Absent = narrow(s.Absent, absentNights, lacking.Intersect)
	if !fresh.Empty() {
		s.Absent = append(s.Absent, absence{Nights: fresh})
	}
	for i := range s.Absent {
		a := &s.Absent[i]
		if (r.AfterFailure || !r.whole()) && a.Delay == "" { // An ordinary release needs its good polls in a row.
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
	if !r.whole() || !slices.ContainsFunc(d.Stays, func(s stay) bool { return len(s.Absent) > 0 }) {
		return
	}
	d.dropCancelled(r.Feed.Cancelled)
	d.dropReplaced()
	mass := d.massLoss(r)
	for i := range d.Stays {
		s := &d.Stays[i]
		for j := range s.Absent {
			a := &s.Absent[j]
			if a.Delay == MassRelease && !mass && r.reappeared { // The polls so far were a fault's.
				a.Since, a.Polls = d.Now, 1
			}
			a.Delay = d.whyDelay(s, *a, mass)
		}
		for _, a := range s.Absent {
			d.releaseIfDue(s, a)
		}
	}
}

// whyDelay says why missing nights must wait longer than usual, if they must.
func (d *decision) whyDelay(s *stay, a absence, mass bool) Topic {
	imminent := !a.Nights.Intersect(s.Claimed).Minus(d.freed(s)).Before(d.today.Add(imminentDays)).Empty()
	switch {
	case mass:
		return MassRelease
	case imminent && s.kind() != ical.Block && !d.Edits[s.Ref].Walked:
		return GuestMissing
	}
	return ""
}

func (d *decision) releaseIfDue(s *stay, a absence) {
	if a.Nights.From(d.today).Empty() {
		return // After midnight a feed may lack the night in progress anyway.
	}
	polls, wait, rule := releasePolls, d.ReleaseAfter, ground.Absent
	if a.Delay != "" {
		polls, wait, rule = massReleasePolls, max(d.MassReleaseAfter, d.ReleaseAfter), ground.LongAbsent
	}
	if a.Delay != "" && a.Polls == 1 {
		d.due(a.Since.Add(wait / 2)) // So that the last poll is the third, however rare the others.
	}
	if d.due(a.Since.Add(wait)) && a.Polls >= polls {
		d.open(s, a.Nights, rule)
	}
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
			l.held += s.Nights.Len()
			if len(s.Absent) > 0 {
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
			d.open(s, s.missing(), ground.Cancelled)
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
			if d.Edits[s.Ref].Moved || sureness(s.kind()) < sureness(kind) {
				return night.Set{}
			}
			return d.wants(&s).Minus(s.missing()).Minus(d.freed(&s))
		})
	}
	for i := range d.Stays {
		if s, h := &d.Stays[i], d.Edits[d.Stays[i].Ref]; len(s.Absent) > 0 && !h.Moved && !h.Described {
			d.open(s, s.missing().Intersect(closedBy[s.kind()]), ground.Replaced)
		}
	}
}

var kindsBySureness = []ical.Kind{ical.Block, ical.Unknown, ical.Booking}

// sureness orders the kinds by how surely they are a guest.
func sureness(kind ical.Kind) int { return slices.Index(kindsBySureness, kind) }

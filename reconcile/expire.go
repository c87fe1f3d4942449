package reconcile

import (
	"slices"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// expireDecisions ends what a person said to keep an entry from clashing, where a
// whole poll has shown that entry gone and its nights are back. They may be a new
// guest's, unless they have the same code or the feed had plainly failed.
func (d *decision) expireDecisions(r reading) {
	if !r.reappeared {
		return
	}
	lost := d.missingNights().Union(d.Echo.Outage.Lost)
	back, codes := d.surplus(r, lost), uniqueBy(r.entries, func(e ical.Entry) string { return e.Code })
	for i := range d.Stays {
		s, h := &d.Stays[i], d.Edits[d.Stays[i].Ref]
		if _, same := codes[s.Code]; same || len(s.Absent) == 0 || d.plainlyFailed(s, lost, back) {
			continue
		}
		gone := unionOf(s.Absent, func(a absence) night.Set {
			if a.Since.IsZero() {
				return night.Set{}
			}
			return a.Nights
		})
		switch {
		case h.Moved:
			d.detachIfResold(s, gone, back, r)
		case h.Walked || !h.Freed.Empty() || h.Merged || s.Said == ground.IsBlock || s.Said == ground.SiteOnly:
			d.expired = d.expired.Union(gone.Intersect(back))
			d.open(s, gone.Intersect(back), ground.Replaced)
		}
	}
}

// expireRenamed does the same for a booking with no code, where one with a new UID has
// its nights. It may have been cancelled and sold again between two polls.
func (d *decision) expireRenamed(r reading) {
	for i := range d.Stays {
		s, h := &d.Stays[i], d.Edits[d.Stays[i].Ref]
		if !h.Moved && !h.Walked && h.Freed.Empty() && !h.Merged || notBooking(s) || s.Code != "" || s.UID == "" || s.Renames > 0 ||
			slices.ContainsFunc(r.entries, func(e ical.Entry) bool { return e.UID == s.UID }) {
			continue
		}
		resold := unionOf(r.entries, func(e ical.Entry) night.Set {
			if e.Kind != ical.Booking || slices.ContainsFunc(d.Stays, func(known stay) bool { return known.UID == e.UID }) {
				return night.Set{}
			}
			return s.Nights.Within(e.Nights)
		})
		switch {
		case resold.Empty():
		case h.Moved:
			d.detach(s)
		case r.whole() && d.Units == 1:
			d.open(s, resold, ground.Replaced)
		default: // Both may be guests, so this one leaves by the usual wait.
			d.renamed[s.Ref] = true
		}
	}
}

// plainlyFailed reports whether another range than the stay's is back too, by no doing of ours.
func (d *decision) plainlyFailed(s *stay, lost, back night.Set) bool {
	others := back.Minus(d.Echo.GivenWhileMissing)
	for _, run := range lost.Runs() {
		if !s.Nights.Within(run).Empty() {
			others = others.Minus(night.SetOf(run))
		}
	}
	return !others.Empty()
}

// detachIfResold lets go of a moved stay if nights that had gone from it are back, and may have been
// sold again. Either guess would put somebody's bed on sale, so both rooms close and the host is asked.
func (d *decision) detachIfResold(s *stay, gone, back night.Set, r reading) {
	named := !notBooking(s) && s.UID != "" && slices.ContainsFunc(r.entries, func(e ical.Entry) bool { return e.UID == s.UID })
	if named || s.Code != "" || !gone.Overlaps(back.Minus(r.blocks).Minus(d.echoable.Intersect(r.nonBooking))) {
		return
	}
	d.detach(s)
}

func (d *decision) detach(s *stay) {
	d.detached[s.Ref], s.Slept = true, night.Set{}
	s.keep(night.Set{})
}

// surplus returns those of the nights on which the feed has more entries than it had stays.
func (d *decision) surplus(r reading, nights night.Set) night.Set {
	more := map[night.Night]int{}
	for _, e := range r.entries {
		for n := range nights.Within(e.Nights).All() {
			more[n]++
		}
	}
	for i := range d.Stays {
		for n := range nights.Intersect(d.Stays[i].present()).All() {
			more[n]--
		}
	}
	var surplus []night.Night
	for n := range nights.All() {
		if more[n] > 0 {
			surplus = append(surplus, n)
		}
	}
	return night.Collect(surplus...)
}

package reconcile

import (
	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// lapseDecisions ends what a person said to keep an entry from clashing, where a
// whole poll has shown that entry gone and its nights are back. They may be a new
// guest's, unless they have the same code or the feed had plainly failed.
func (d *decision) lapseDecisions(r reading) {
	if !r.blinked {
		return
	}
	lost := d.missingNights().Union(d.Echo.Outage.Lost)
	back, codes := d.surplus(r, lost), uniqueBy(r.entries, func(e ical.Entry) string { return e.Code })
	for i := range d.Stays {
		s, h := &d.Stays[i], d.Handled[d.Stays[i].Ref]
		quietened := h.Walked || h.Merged || s.Said == ground.IsBlock || s.Said == ground.SiteOnly
		if _, same := codes[s.Code]; same || !quietened {
			continue
		}
		// The feed had plainly failed if another range is back too, by no doing of ours.
		others := back.Minus(d.Echo.GivenWhileMissing)
		for _, run := range lost.Runs() {
			if !s.Nights.Within(run).Empty() {
				others = others.Minus(night.SetOf(run))
			}
		}
		for _, a := range s.Absent {
			if others.Empty() && !a.Since.IsZero() {
				d.open(s, a.Nights.Intersect(back), ground.Replaced)
			}
		}
	}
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

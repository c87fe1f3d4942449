package reconcile

import (
	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// reading is one poll's feed, reduced to nights from tonight on.
type reading struct {
	Poll

	entries []ical.Entry
	shown   night.Set // Every closed night.
	soft    night.Set // Those under an entry that is not labelled a booking.
	// blinked says that the poll before this one lacked what the site had no cause to drop.
	blinked bool
}

// whole reports whether the poll may free nights.
func (r reading) whole() bool { return !r.Feed.Partial }

// Poll decides what a fetched feed changes. The caller applies polls in rising
// ticket order and discards any that has been overtaken.
func (m Memory) Poll(l Listing, w World, p Poll) Plan {
	d := m.decide(l, w)
	d.firstPoll, d.Polled = !d.Polled, true
	r := d.read(p)

	d.lapseDecisions(r)
	echoes := d.findEchoes(r)
	d.followLimits(r, echoes)
	d.match(r, echoes)
	d.spare()
	d.release(r)
	d.takeAsEchoes(r, echoes)
	d.learnEchoing(r)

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
	r.shown, r.soft = night.SetOf(all...).From(d.tonight), night.SetOf(soft...).From(d.tonight)
	r.blinked = d.missingNights().Union(d.Echo.Outage.Lost).Overlaps(r.shown)
	return r
}

// lapseDecisions ends what a person said to keep an entry from clashing, where a
// whole poll has shown that entry gone and its nights are back. They may be a new
// guest's, unless they have the same code or the feed had plainly failed.
func (d *decision) lapseDecisions(r reading) {
	if !r.blinked || d.plainlyFailed(r) {
		return
	}
	codes := uniqueBy(r.entries, func(e ical.Entry) string { return e.Code })
	for i := range d.Stays {
		s, h := &d.Stays[i], d.Handled[d.Stays[i].Ref]
		quietened := h.Walked || h.Merged || s.Said == ground.IsBlock || s.Said == ground.SiteOnly
		if _, same := codes[s.Code]; same || !quietened {
			continue
		}
		for _, a := range s.Absent {
			if !a.Since.IsZero() {
				d.open(s, a.Nights.Intersect(r.shown), ground.Replaced)
			}
		}
	}
}

// plainlyFailed reports whether separate entries that had gone are back together,
// by no doing of ours.
func (d *decision) plainlyFailed(r reading) bool {
	lost := d.missingNights().Union(d.Echo.Outage.Lost).Minus(d.Echo.GivenWhileMissing)
	back := 0
	for _, e := range r.entries {
		if !lost.Within(e.Nights).Empty() {
			back++
		}
	}
	return back > 1
}

package reconcile

import (
	"nightbook/ical"
	"nightbook/master/night"
)

// reading is one poll's feed, reduced to nights from tonight on.
type reading struct {
	Poll

	entries []ical.Entry
	shown   night.Set // Every closed night.
	soft    night.Set // Those under an entry that is not labelled a booking.
	blocks  night.Set // Those under entries that are all labelled blocks.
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
	d.lapseRenamed(r)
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
	runs := map[ical.Kind][]night.Range{}
	for _, e := range r.entries {
		runs[e.Kind] = append(runs[e.Kind], e.Nights)
	}
	under := func(kind ical.Kind) night.Set { return night.SetOf(runs[kind]...).From(d.tonight) }
	blocks, unknown := under(ical.Block), under(ical.Unknown)
	r.blocks, r.soft = blocks.Minus(unknown), blocks.Union(unknown)
	r.shown = r.soft.Union(under(ical.Booking))
	r.blinked = d.missingNights().Union(d.Echo.Outage.Lost).Overlaps(r.shown)
	return r
}

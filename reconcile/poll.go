package reconcile

import (
	"nightbook/ical"
	"nightbook/master/night"
)

// reading is one poll's feed, reduced to nights from tonight on.
type reading struct {
	Poll

	entries    []ical.Entry
	shown      night.Set // Every closed night.
	nonBooking night.Set // Those under an entry that is not labelled a booking.
	blocks     night.Set // Those under entries that are all labelled blocks.
	// reappeared says that the poll before this one lacked what the site had no cause to drop.
	reappeared bool
	// endedLinks had left the feed by the time that we gave them.
	endedLinks night.Set
}

// whole reports whether the poll may free nights.
func (r reading) whole() bool { return !r.Feed.Partial }

// Poll decides what a fetched feed changes. The caller applies polls in rising
// ticket order and discards any that has been overtaken.
func (m Memory) Poll(l Listing, c Calendar, p Poll) Plan {
	d := m.decide(l, c)
	d.firstPoll, d.Polled = !d.Polled, true
	r := d.read(p)

	d.expireDecisions(r)
	d.expireRenamed(r)
	d.expireFreed(r)
	d.noteHiddenEchoes()
	echoes := d.findEchoes(r)
	d.followLimits(r, echoes)
	d.noteRemnants(r)
	d.match(r, echoes)
	d.findSiteOnly()
	d.release(r)
	d.takeAsEchoes(r, echoes)
	d.learnEchoing(r)
	d.noteLeaving(r)

	plan := d.plan()
	plan.Provisional = p.Ticket <= d.Echo.LastFetchTicket
	if r.whole() {
		plan.Unshown = d.unshown()
	}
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
	r.blocks, r.nonBooking = blocks.Minus(unknown), blocks.Union(unknown)
	r.shown = r.nonBooking.Union(under(ical.Booking))
	r.reappeared = d.missingNights().Union(d.Echo.Outage.Lost).Overlaps(r.shown)
	r.endedLinks = d.Echo.GivenWhileMissing.Intersect(d.plainLinks())
	return r
}

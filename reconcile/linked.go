package reconcile

import (
	"math"
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// readTogether is how far apart the reads of two listings may be, and count as one look.
const readTogether = time.Minute

// InnerRooms is how the rooms inside the connection's room stand.
type InnerRooms struct {
	// Taken are the nights on which only some of them are taken, Sold those of them
	// that may have a guest, and SoldHere those that this same site sold.
	Taken, Sold, SoldHere night.Set
	// Shown are the nights on which the site shows any of them closed. On Partly it
	// shows another open, and on Wholly it has taken each itself.
	Shown, Partly, Wholly night.Set
	// Echoes are the nights on which one of those listings shows our own closure back.
	Echoes night.Set
	// TooSoon are the nights inside a room's notice period, and Preparing those around any guest.
	TooSoon, Preparing night.Set
	// AsOf is when the least fresh of those listings was read whole.
	AsOf time.Time
}

// WithListings adds what the site's own listings of the rooms inside show. Listings
// has one for each such room that it lists, out of so many rooms.
//
// A guest in the whole place closes every listing. So one that is open rules such a
// guest out, and if the site has taken each, every bed is closed anyway. With a room
// unlisted, no feed can tell such a guest from one in the listed rooms.
func (in InnerRooms) WithListings(listings []Memory, rooms int) InnerRooms {
	var allShown, allTaken night.Set
	for i, m := range listings {
		shown, taken := m.s.heldNights(anyStay).Union(m.s.Echo.Nights), m.s.claimedNights()
		in.Shown = in.Shown.Union(shown.Minus(m.s.SiteOnly[ground.SaidSiteOnly]))
		in.Echoes = in.Echoes.Union(m.s.Echo.Nights)
		if shown.Empty() || !m.s.Echo.Outage.Lost.Empty() || !m.s.delayed(MassRelease).Empty() {
			shown = night.SetOf(night.Range{To: math.MaxInt32}) // A feed that may be at fault, as any empty one may, shows nothing open.
		}
		if i == 0 {
			allShown, allTaken = shown, taken
		}
		allShown, allTaken = allShown.Intersect(shown), allTaken.Intersect(taken)
	}
	if len(listings) == rooms {
		in.Partly, in.Wholly = in.Shown.Minus(allShown).Intersect(in.Taken), allTaken.Intersect(in.Taken)
	}
	return in
}

// echoedEmpty returns the nights on which the site shows back a room that we closed with nobody in it.
func (in InnerRooms) echoedEmpty() night.Set {
	return in.Echoes.Intersect(in.TooSoon.Union(in.Preparing))
}

// linkedEchoes returns the nights on which such an echo closes the whole place too, whether or not it
// was given them. They hide no guest of its own, who would have closed the room before we gave it.
func (d *decision) linkedEchoes() night.Set {
	if !valueOf(d.Options.LinksRooms) {
		return night.Set{}
	}
	return d.Inner.echoedEmpty()
}

// linksOn returns the nights on which a containing room is closed only because the
// site has linked it to a room inside. They leave the other rooms on sale.
func (d *decision) linksOn(blocks, unknown night.Set) ground.Findings {
	in, links := d.Inner, valueOf(d.Options.LinksRooms)
	// A block that was there first is the host's own, unless this site then sold the
	// room: the two listings are read in either order.
	old := d.aged(func(a age) bool { return !links && d.Now.Sub(a.At) >= d.EchoGrace })
	linked := blocks.Minus(d.claimedNights()).Union(blocks.Intersect(in.SoldHere).Minus(old))
	found := ground.Findings{}.With(ground.LinkedBlock, linked.Intersect(in.Taken))
	if !links {
		return found
	}
	// Where every room was taken, the guest may be this entry's. So it takes the beds that they give up.
	still := d.SiteOnly[ground.SaidLinked].Intersect(unknown).Intersect(in.Shown).Minus(d.LinkedWholly.Minus(in.Wholly))
	found = found.With(ground.SaidLinked, still)
	// A listing says nothing of an entry that is newer than its last read. And an entry that
	// has taken the whole place may be a guest, unless the site has since sold a room inside.
	accounted := d.aged(func(a age) bool { return a.At.Sub(in.AsOf) <= readTogether }).Intersect(in.SoldHere)
	if d.Now.Sub(in.AsOf) <= readTogether {
		accounted = accounted.Union(unknown.Minus(d.claimedNights()))
	}
	accounted = accounted.Intersect(in.Partly.Union(in.Wholly)).Minus(d.LinkedWholly.Minus(in.Wholly))
	for _, s := range d.Stays {
		for _, run := range s.Nights.Intersect(unknown).Minus(still).Runs() {
			if accounted.Covers(run) {
				found = found.With(ground.SaidLinked, night.SetOf(run))
			}
		}
	}
	d.LinkedWholly = d.LinkedWholly.Intersect(unknown).Union(found[ground.SaidLinked].Minus(still).Intersect(in.Wholly))
	return found
}

// linkedNights returns the nights that are taken for the site's links.
func (d *decision) linkedNights() night.Set {
	return d.SiteOnly[ground.LinkedBlock].Union(d.SiteOnly[ground.SaidLinked])
}

// plainLinks returns the linked nights on which there can be no guest in the whole place.
// A block's label says nothing of another entry on its nights.
func (d *decision) plainLinks() night.Set {
	unlabelled := d.heldNights(func(s *stay) bool { return s.Label == ical.Unknown })
	return d.SiteOnly[ground.LinkedBlock].Minus(unlabelled).Union(d.SiteOnly[ground.SaidLinked]).Minus(d.LinkedWholly)
}

// possibleLinks returns the nights that close the whole place, and would be a link if the host said
// that the site makes them. Once that is said, it returns those that no feed can tell from a guest.
func (d *decision) possibleLinks() night.Set {
	here := d.Inner.SoldHere
	switch said := d.Options.LinksRooms; {
	case said == nil:
		here = here.Union(d.Inner.Shown.Intersect(d.Inner.Taken)).Union(d.Inner.echoedEmpty())
	case !*said:
		return night.Set{}
	}
	return here.Intersect(d.heldNights(d.undecided)).Intersect(d.claimedNights()).Minus(d.missingNights())
}

// possibleEchoes returns the nights of the nearest entry that takes the whole place, though it
// appeared only after we gave them for a room inside. While we do, its end would never show.
// Where two guests meet, the case asks instead.
func (d *decision) possibleEchoes() (nearest night.Set) {
	if d.Echo.echoing() == NeverEchoes {
		return nearest
	}
	suspect := d.aged(func(a age) bool { return a.Suspect })
	masked := suspect.Intersect(d.Inner.Taken).Intersect(d.Echo.given()).Minus(d.possibleLinks())
	for i := range d.Stays {
		s := &d.Stays[i]
		nights := masked.Intersect(s.Claimed)
		if s.Label == ical.Unknown {
			nights = nights.Minus(d.Inner.Sold)
		}
		if d.undecided(s) && !nights.Empty() && (nearest.Empty() || nights.Bounds().From < nearest.Bounds().From) {
			nearest = nights
		}
	}
	return nearest
}

package reconcile

import (
	"cmp"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// ListingOptions is what the host has said of a listing. A nil field has not been said.
type ListingOptions struct {
	// WindowDays is how far ahead guests can book; 0 is without limit.
	WindowDays *int `json:"window_days,omitempty"`
	// NoticeDays is how many nights from today they cannot book; 0 is none.
	NoticeDays *int `json:"notice_days,omitempty"`
	// LinksRooms says that the site closes this room when one inside it is taken.
	LinksRooms *bool `json:"links_rooms,omitempty"`
}

// The least and greatest options that can be said, besides none.
const (
	MinWindowDays = MaxNoticeDays + 1
	MaxNoticeDays = 14
)

// WithOptions returns the memory with those of the options that are said.
func (m Memory) WithOptions(said ListingOptions) Memory {
	o, l := &m.s.Options, &m.s.Limits
	if changed(o.WindowDays, said.WindowDays) {
		l.Window.Edge, l.Window.Distance, l.Window.Said = 0, 0, ""
	}
	if changed(o.NoticeDays, said.NoticeDays) {
		l.Notice.Learned, l.Notice.Unsold = 0, night.Set{}
	}
	*o = ListingOptions{cmp.Or(said.WindowDays, o.WindowDays), cmp.Or(said.NoticeDays, o.NoticeDays), cmp.Or(said.LinksRooms, o.LinksRooms)}
	return m
}

func changed(was, said *int) bool { return said != nil && (was == nil || *was != *said) }

func valueOf[T any](said *T) (value T) {
	if said != nil {
		return *said
	}
	return value
}

// findSiteOnly works out which of the stays' nights close this site only, and by which rule.
func (d *decision) findSiteOnly() {
	blocks := d.heldNights(func(s *stay) bool { return d.undecided(s) && s.Label == ical.Block })
	unknown := d.heldNights(func(s *stay) bool { return d.undecided(s) && s.Label == ical.Unknown })
	var siteOnly ground.Findings
	siteOnly = siteOnly.With(ground.SaidSiteOnly, d.heldNights(func(s *stay) bool { return s.Said == ground.SiteOnly }))
	if d.IgnoreBlocks {
		siteOnly = siteOnly.With(ground.IgnoredBlock, blocks)
	}
	siteOnly = siteOnly.Or(d.limitsOn(blocks, unknown))
	siteOnly = siteOnly.Or(d.linksOn(blocks.Minus(siteOnly.Nights()), unknown.Minus(siteOnly.Nights())))
	// What has left the feed closes no more while it waits than it did before, unless the
	// feed is in doubt and it may be a guest whose beds nothing else closes.
	exposed := d.LinkedWholly.Minus(d.Inner.Wholly).Intersect(d.delayed(MassRelease))
	left := d.SiteOnly.Within(d.missingNights().Intersect(blocks.Union(unknown)).Minus(exposed))
	d.SiteOnly = siteOnly.Or(left)
	d.Limits.WasStay = d.Limits.WasStay.Minus(d.plainLinks())
}

// splitOffLimits makes a stay of its own of the site's limits and links, where they share a range
// with a guest who has since been moved, merged or walked. That covered only the guest's nights.
func (d *decision) splitOffLimits() {
	for i := range len(d.Stays) {
		if s := &d.Stays[i]; s.Said == "" && d.hostDecided(s) {
			d.splitOff(i, d.limitsAndLinks())
		}
	}
}

// splitOff parts a stay that takes some nights from those of the limits that it does not take.
func (d *decision) splitOff(i int, limits night.Set) {
	s := &d.Stays[i]
	limits = limits.Intersect(s.Nights).Minus(s.Claimed)
	if !limits.Empty() && !s.Claimed.Empty() {
		delete(d.splitFrom, d.split(i, limits).Ref)
	}
}

// limitsAndLinks returns the nights that are closed only by the site's own limits or links.
func (d *decision) limitsAndLinks() night.Set {
	return d.SiteOnly.Nights().Minus(d.SiteOnly[ground.SaidSiteOnly]).Minus(d.SiteOnly[ground.IgnoredBlock])
}

// wants returns the nights on which a stay closes the room everywhere.
func (d *decision) wants(s *stay) night.Set {
	switch {
	case s.Said == ground.SiteOnly, d.IgnoreBlocks && d.undecided(s) && s.Label == ical.Block:
		return night.Set{}
	case !d.undecided(s) || len(d.SiteOnly) == 0:
		return s.Nights
	case s.Label == ical.Block:
		return s.Nights.Minus(d.limitsAndLinks())
	}
	// Another entry's label says nothing of this one.
	barred := d.SiteOnly[ground.SaidNotice].Intersect(d.Limits.Notice.Unsold.Union(s.missing()))
	return s.Nights.Minus(d.SiteOnly[ground.SaidWindow]).Minus(d.SiteOnly[ground.SaidLinked]).Minus(barred)
}

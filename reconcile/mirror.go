package reconcile

import (
	"nightbook/ical"
	"nightbook/master/night"
)

const (
	// copiesToMirror is how many exact copies of other stays, each within
	// mirrorDays of the last, are too many to be double sales.
	copiesToMirror = 3
	mirrorDays     = 30
)

// mirror counts the site's unknown entries that had exactly another stay's dates.
type mirror struct {
	Copies int         `json:"copies"`
	Last   night.Night `json:"last"`
	Nights night.Set   `json:"nights"`
}

func (m mirror) established(today night.Night) bool {
	return m.Copies >= copiesToMirror && today.Sub(m.Last) <= mirrorDays
}

func (m mirror) concern(today night.Night) night.Set {
	if m.established(today) {
		return m.Nights
	}
	return night.Set{}
}

// review marks the stays whose suspected clashes should wake nobody: all that a
// connection arrives with, and the copies that a mirroring one keeps making.
func (d *decision) review(gained map[Ref]night.Set) {
	if len(gained) == 0 {
		return
	}
	var copies []Ref
	for i := range d.Stays {
		s := &d.Stays[i]
		if gained[s.Ref].Empty() {
			continue
		}
		d.reviewed[s.Ref] = !d.Polled
		if s.Label == ical.Unknown && d.copiesOthers(gained[s.Ref]) {
			if d.Today.Sub(d.Mirror.Last) > mirrorDays {
				d.Mirror = mirror{}
			}
			d.Mirror = mirror{d.Mirror.Copies + 1, d.Today, d.Mirror.Nights.From(d.Today).Union(gained[s.Ref])}
			copies = append(copies, s.Ref)
		}
	}
	if d.Mirror.established(d.Today) {
		for _, ref := range copies {
			d.reviewed[ref] = true
		}
	}
}

// copiesOthers reports whether the nights are exactly those of the other stays
// that they touch.
func (d *decision) copiesOthers(nights night.Set) bool {
	d.compared = true
	var touched []night.Range
	for _, dates := range d.Others {
		if nights.Overlaps(night.SetOf(dates)) {
			touched = append(touched, dates)
		}
	}
	return night.SetOf(touched...).From(d.Today).Equal(nights)
}

package reconcile

import (
	"maps"

	"nightbook/ical"
	"nightbook/master/night"
)

// version is the newest SEQUENCE seen for a UID, and what it said.
type version struct {
	Sequence  int         `json:"sequence"`
	Dates     night.Range `json:"dates"`
	Cancelled bool        `json:"cancelled,omitzero"`
}

// newest returns the feed's entries and cancellations with any event that is
// older than one already seen put back as that one left it.
func (d *decision) newest(feed ical.Feed) (entries, cancelled []ical.Entry) {
	d.forgetVersions(feed)
	unique := uniqueBy(feed.Entries, func(e ical.Entry) string { return e.UID })
	entries = make([]ical.Entry, 0, len(feed.Entries))
	for _, e := range feed.Entries {
		if _, ok := unique[e.UID]; ok {
			known := d.Versions[e.UID]
			switch {
			case e.Sequence >= known.Sequence:
				d.remember(e.UID, version{Sequence: e.Sequence, Dates: e.Nights})
			case known.Cancelled:
				continue
			default:
				e.Nights = known.Dates
			}
		}
		if e.Nights.To > d.tonight {
			entries = append(entries, e)
		}
	}
	for _, e := range feed.Cancelled {
		known := d.Versions[e.UID]
		if e.Sequence < known.Sequence {
			if !known.Cancelled {
				entries = append(entries, d.asRemembered(e, known))
			}
			continue
		}
		cancelled = append(cancelled, e)
		if e.Nights.Empty() {
			e.Nights = d.datesOf(e.UID)
		}
		if _, live := unique[e.UID]; !live && e.UID != "" && e.Nights.To > d.tonight {
			d.remember(e.UID, version{e.Sequence, e.Nights, true})
		}
	}
	return entries, cancelled
}

// asRemembered turns a stale cancellation back into the event that followed it.
func (d *decision) asRemembered(e ical.Entry, known version) ical.Entry {
	e.Nights = known.Dates
	if s := d.withUID(e.UID); s != nil {
		e.Kind, e.Summary, e.Code, e.Link = s.Label, s.Summary, s.Code, s.Link
	}
	return e
}

func (d *decision) remember(uid string, v version) {
	if v.Sequence <= 0 {
		return
	}
	if d.Versions == nil {
		d.Versions = map[string]version{}
	}
	d.Versions[uid] = v
}

// forgetVersions drops the live events that are neither in the feed nor held,
// since a site may use their UIDs again from the start.
func (d *decision) forgetVersions(feed ical.Feed) {
	if len(d.Versions) == 0 {
		return
	}
	inUse := map[string]bool{}
	for _, e := range feed.Entries {
		inUse[e.UID] = true
	}
	for _, s := range d.Stays {
		inUse[s.UID] = true
	}
	maps.DeleteFunc(d.Versions, func(uid string, v version) bool { return !v.Cancelled && !inUse[uid] })
}

func (d *decision) withUID(uid string) *stay {
	for i := range d.Stays {
		if d.Stays[i].UID == uid {
			return &d.Stays[i]
		}
	}
	return nil
}

func (d *decision) datesOf(uid string) night.Range {
	if s := d.withUID(uid); s != nil {
		return s.Dates
	}
	return d.Versions[uid].Dates
}

// uniqueBy maps each key that exactly one entry has to that entry's index.
func uniqueBy(entries []ical.Entry, key func(ical.Entry) string) map[string]int {
	const repeated = -1
	index := make(map[string]int, len(entries))
	for i, e := range entries {
		k := key(e)
		if _, seen := index[k]; seen {
			i = repeated
		}
		index[k] = i
	}
	maps.DeleteFunc(index, func(k string, i int) bool { return k == "" || i == repeated })
	return index
}

package ical

import (
	"cmp"
	"slices"
	"time"

	"nightbook/master/night"
)

// Read returns what a feed means. An error is a refusal, worded for the host:
// the body is not a whole calendar or is past a limit, and nothing may be
// concluded from it. Time and memory are bounded whatever the body holds.
func Read(body []byte, opts Options) (Feed, error) {
	r := newReader(opts)
	feed, events, err := r.readEvents(body)
	if err != nil {
		return Feed{}, err
	}
	feed.pastEvents = r.pastEvents(events)
	events = r.latest(events)
	moved := movedOccurrences(events, r.Zone)
	r.live = make([]Entry, 0, len(events))
	for i := range events {
		r.expand(&events[i], moved[events[i].UID])
		if r.full() {
			return Feed{}, tooManyEntries(events[i].source.line)
		}
	}

	feed.Entries = sortedUnique(append(r.live, strayMarkers(r.markers, events)...))
	feed.Cancelled = uncontested(sortedUnique(r.cancelled), feed.Entries)
	feed.Partial, feed.Warnings = r.partial, r.sorted()
	return feed, nil
}

// readEvents returns a body's events as they are written, and a feed that has only its site and their count.
func (r *reader) readEvents(body []byte) (Feed, []event, error) {
	text, err := textOf(body)
	if err != nil {
		return Feed{}, nil, err
	}
	calendars, err := parse(text, &r.report)
	if err != nil {
		return Feed{}, nil, err
	}

	var feed Feed
	for _, cal := range calendars {
		feed.Events += len(cal.events)
		cal.site = r.Sites.recognise(cal)
		if cal.site != nil {
			feed.Site = cmp.Or(feed.Site, cal.site.ID)
		} else {
			site, _ := r.Sites.Get(r.Site)
			cal.site = &site
		}
	}
	feed.Site = cmp.Or(feed.Site, r.Site, otherSite)

	events := make([]event, 0, feed.Events)
	for _, cal := range calendars {
		for i := range cal.events {
			if e, ok := r.event(cal, &cal.events[i]); ok {
				events = append(events, e)
			}
		}
	}
	return feed, events, nil
}

func newReader(opts Options) *reader {
	opts.Zone = cmp.Or(opts.Zone, time.UTC)
	return &reader{Options: opts, budget: workBudget}
}

// reader is the state of one call to Read.
type reader struct {
	Options
	report
	budget budget

	knownZones map[string]zone // By name; nil for a name that is not known.

	live, markers, cancelled []Entry
}

// sortedUnique sorts entries by dates and drops exact repeats. Of two that differ only
// in their labels, a booking is the one kept.
func sortedUnique(entries []Entry) []Entry {
	rank := func(k Kind) int { return slices.Index([]Kind{Booking, Unknown, Block}, k) }
	slices.SortFunc(entries, func(a, b Entry) int {
		if a.Nights != b.Nights {
			return cmp.Or(cmp.Compare(a.Nights.From, b.Nights.From), cmp.Compare(a.Nights.To, b.Nights.To))
		}
		return cmp.Or(cmp.Compare(a.UID, b.UID), rank(a.Kind)-rank(b.Kind),
			cmp.Compare(a.Summary, b.Summary), cmp.Compare(a.Code, b.Code))
	})
	return slices.CompactFunc(entries, func(a, b Entry) bool {
		return a.UID != "" && a.UID == b.UID && a.Nights == b.Nights
	})
}

// strayMarkers returns the arrival and departure markers that mark no stay.
// They count as entries, because a label alone never frees a night.
func strayMarkers(markers []Entry, events []event) []Entry {
	if len(markers) == 0 {
		return nil
	}
	marked := make(map[night.Night]bool)
	for i := range events {
		if e := &events[i]; !e.isMarker && !e.cancelled && !e.Nights.Empty() {
			marked[e.Nights.From], marked[e.Nights.To] = true, true
		}
	}
	return slices.DeleteFunc(markers, func(m Entry) bool { return marked[m.Nights.From] })
}

// uncontested drops the cancellations that a live entry of the same UID
// contradicts.
func uncontested(cancelled, live []Entry) []Entry {
	if len(cancelled) == 0 {
		return nil
	}
	ranges := make(map[string][]night.Range)
	for _, e := range live {
		ranges[e.UID] = append(ranges[e.UID], e.Nights)
	}
	held := make(map[string]night.Set, len(ranges))
	for uid, list := range ranges {
		held[uid] = night.SetOf(list...)
	}
	return slices.DeleteFunc(cancelled, func(c Entry) bool {
		nights, ok := held[c.UID]
		return ok && (c.Nights.Empty() || night.SetOf(c.Nights).Overlaps(nights))
	})
}

// full reports whether more entries have been found than a feed may hold.
func (r *reader) full() bool { return len(r.live)+len(r.markers)+len(r.cancelled) > maxEntries }

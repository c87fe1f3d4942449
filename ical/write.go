package ical

import (
	"cmp"
	"slices"
	"time"

	ics "github.com/arran4/golang-ical"

	"nightbook/master/night"
)

// Event is a run of closed nights in a published feed.
type Event struct {
	UID     string
	Nights  night.Range
	Summary string
}

// Calendar is a feed to publish.
type Calendar struct {
	Name string
	// Stamp is every event's DTSTAMP.
	Stamp time.Time
	// Events may be empty, but Booking.com is reported to refuse such a feed,
	// so callers add a placeholder in the past.
	Events []Event
}

// Write returns the calendar as all-day events in date order, with CRLF line
// ends. The same calendar always gives the same bytes. Text is put on one line
// and escaped, so it cannot add properties. An event with no nights is left
// out, because readers would close one for it.
func Write(c Calendar) []byte {
	cal := ics.NewCalendar()
	cal.SetProductId("-//nightbook//nightbook//EN")
	cal.SetCalscale("GREGORIAN")
	cal.SetMethod(ics.MethodPublish)
	if name := oneLine(c.Name); name != "" {
		cal.SetXWRCalName(name)
	}
	events := slices.Clone(c.Events)
	slices.SortStableFunc(events, func(a, b Event) int {
		return cmp.Or(cmp.Compare(a.Nights.From, b.Nights.From), cmp.Compare(a.Nights.To, b.Nights.To), cmp.Compare(a.UID, b.UID))
	})
	for _, e := range events {
		nights := e.Nights.Intersect(printable)
		if nights.Empty() {
			continue
		}
		out := cal.AddEvent(oneLine(e.UID))
		out.SetDtStampTime(c.Stamp)
		out.SetAllDayStartAt(nights.From.Start(time.UTC))
		out.SetAllDayEndAt(nights.To.Start(time.UTC))
		out.SetSummary(oneLine(e.Summary))
	}
	return []byte(cal.Serialize(ics.WithNewLineWindows))
}

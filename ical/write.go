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
	feed := ics.NewCalendar()
	feed.SetProductId("-//nightbook//nightbook//EN")
	feed.SetCalscale("GREGORIAN")
	feed.SetMethod(ics.MethodPublish)
	if name := oneLine(c.Name); name != "" {
		feed.SetXWRCalName(name)
	}
	for _, e := range slices.SortedStableFunc(slices.Values(c.Events), inDateOrder) {
		nights := e.Nights.Intersect(printable)
		if nights.Empty() {
			continue
		}
		event := feed.AddEvent(oneLine(e.UID))
		event.SetDtStampTime(c.Stamp)
		event.SetAllDayStartAt(midnightOf(nights.From).utc())
		event.SetAllDayEndAt(midnightOf(nights.To).utc())
		event.SetSummary(oneLine(e.Summary))
	}
	return []byte(feed.Serialize(ics.WithNewLineWindows))
}

func inDateOrder(a, b Event) int {
	return cmp.Or(cmp.Compare(a.Nights.From, b.Nights.From), cmp.Compare(a.Nights.To, b.Nights.To), cmp.Compare(a.UID, b.UID))
}

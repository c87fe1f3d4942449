package ical

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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
	// The library's serialiser would be most of the cost of serving a feed.
	const bytesPerEvent = 200
	out := make([]byte, 0, bytesPerEvent*(len(c.Events)+1))
	out = append(out, "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//nightbook//nightbook//EN\r\nCALSCALE:GREGORIAN\r\nMETHOD:PUBLISH\r\n"...)
	if oneLine(c.Name) != "" {
		out = appendText(out, "X-WR-CALNAME:", c.Name)
	}
	stamp := c.Stamp.UTC().Format("DTSTAMP:20060102T150405Z\r\n")
	events := c.Events
	if !slices.IsSortedFunc(events, inDateOrder) {
		events = slices.SortedStableFunc(slices.Values(events), inDateOrder)
	}
	for _, e := range events {
		nights := e.Nights.Intersect(printable)
		if nights.Empty() {
			continue
		}
		out = appendText(append(out, "BEGIN:VEVENT\r\n"...), "UID:", e.UID)
		out = appendDate(append(out, stamp...), "DTSTART;VALUE=DATE:", nights.From)
		out = appendDate(out, "DTEND;VALUE=DATE:", nights.To)
		out = append(appendText(out, "SUMMARY:", e.Summary), "END:VEVENT\r\n"...)
	}
	return append(out, "END:VCALENDAR\r\n"...)
}

func inDateOrder(a, b Event) int {
	return cmp.Or(cmp.Compare(a.Nights.From, b.Nights.From), cmp.Compare(a.Nights.To, b.Nights.To), cmp.Compare(a.UID, b.UID))
}

func appendDate(out []byte, name string, n night.Night) []byte {
	year, month, day := n.Date()
	var digits [len("20060102")]byte
	for i, rest := len(digits)-1, year*10_000+int(month)*100+day; i >= 0; i, rest = i-1, rest/10 {
		digits[i] = "0123456789"[rest%10]
	}
	return append(append(append(out, name...), digits[:]...), "\r\n"...)
}

// appendText adds a property, folded between characters at 75 bytes.
func appendText(out []byte, name, text string) []byte {
	const maxLine = 75
	if out, text = append(out, name...), oneLine(text); strings.ContainsAny(text, `\;,`) {
		text = ics.ToText(text)
	}
	for room := maxLine - len(name); len(text) > room; room = maxLine - 1 {
		for !utf8.RuneStart(text[room]) {
			room--
		}
		out, text = append(append(out, text[:room]...), "\r\n "...), text[room:]
	}
	return append(append(out, text...), "\r\n"...)
}

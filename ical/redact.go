package ical

import (
	"slices"
	"strings"

	"nightbook/master/night"
)

// impersonal are the properties of an event that name nobody, and that its nights depend on.
var impersonal = []string{uid, sequence, status, dtStart, dtEnd, duration, rRule, rDate, exRule, exDate, recurrenceID, outlookDay}

// WithoutPastGuests returns the body that the feed was read from, less the text of the events that
// ended before the window. Some sites never drop those. It reads as the body did, line for line.
func (f Feed) WithoutPastGuests(body []byte) []byte {
	if len(f.pastEvents) == 0 {
		return body
	}
	return redact(body, func(line int) bool {
		_, past := slices.BinarySearch(f.pastEvents, line)
		return past
	})
}

// WithoutGuestsBefore returns a body with the text of only those events that are known to last until a date.
func WithoutGuestsBefore(body []byte, date night.Night) ([]byte, error) {
	_, events, err := newReader(Options{}).readEvents(body)
	if err != nil {
		return nil, err
	}
	lasts := map[int]bool{}
	for i := range events {
		e := &events[i]
		lasts[e.source.line] = e.hasOneEnd() && e.Nights.To >= date
	}
	return redact(body, func(line int) bool { return !lasts[line] }), nil
}

// WithoutGuests returns a body that [Read] refused, less the text of all its events.
func WithoutGuests(body []byte) []byte { return redact(body, func(int) bool { return true }) }

// redact blanks all but the impersonal lines of the events that are chosen by their first line.
func redact(body []byte, chosen func(line int) bool) []byte {
	text, err := textOf(body)
	if err != nil {
		return body
	}
	lines, blanked, inside := strings.Split(text, "\n"), false, false
	for s := (scanner{rest: text}); ; {
		raw, first, ok := s.next()
		if !ok {
			break
		}
		switch l, isProperty := split(raw); {
		case isProperty && l.isBoundary():
			if name := strings.ToUpper(l.value); name == vEvent || name == vCalendar || name == vTimezone {
				inside = l.name == begin && name == vEvent && chosen(first)
			}
		case inside && !slices.Contains(impersonal, l.name):
			clear(lines[first-1 : s.read])
			blanked = true
		}
	}
	if !blanked {
		return body
	}
	return []byte(strings.Join(lines, "\n"))
}

// pastEvents returns the first lines of the events that can have no bearing on the window, in order.
func (r *reader) pastEvents(events []event) (lines []int) {
	for i := range events {
		if e := &events[i]; e.hasOneEnd() && e.Nights.To < r.Window.From {
			lines = append(lines, e.source.line)
		}
	}
	return lines
}

func (e *event) hasOneEnd() bool { return e.dated && !e.recurs && !e.source.damaged }

package ical

import (
	"strings"

	"nightbook/internal/infra/charset"
	"nightbook/master/refusal"
)

const (
	// maxKept bounds the properties and components given to the library.
	maxKept = 25 * maxEntries
	// maxNoteLines bounds the raw lines that are joined back on to a description.
	maxNoteLines = 8
)

// repairedCalendar is one VCALENDAR as text that the library accepts.
// Each line is written after its line end, so that the last can still grow.
type repairedCalendar struct {
	properties, components strings.Builder
	events                 []origin // In the order of the text.
}

func (c *repairedCalendar) String() string {
	return beginCalendar + c.properties.String() + c.components.String() + "\n" + endCalendar
}

// origin is what the library cannot tell of an event.
type origin struct {
	line          int
	propertyLines []int
	// damaged says that BEGIN or END was missing, so some of the properties
	// may belong to a neighbour.
	damaged bool
}

// repairer pairs every BEGIN with an END and leaves out what is not read. The
// library refuses a whole feed for one bad line, and accepts one that is cut off.
type repairer struct {
	scanner
	report *report

	calendars []*repairedCalendar
	unended   int // Calendars begun and not ended.
	events    int
	kept      int

	open       []string // An event, or a zone and perhaps one of its observances.
	start, end string   // The open event's DTSTART and DTEND.
	skipping   string   // The component being skipped.
	// noteLines is 1 after a DESCRIPTION, and counts the raw lines that follow.
	noteLines int
}

// repair returns the calendars in text, or a refusal if they are not all whole.
func repair(text string, rep *report) ([]*repairedCalendar, error) {
	r := repairer{scanner: scanner{rest: text}, report: rep}
	last := ""
	for {
		raw, number, ok := r.next()
		if !ok {
			break
		}
		last = raw
		r.take(raw, number)
		switch {
		case r.events > maxEntries, len(r.calendars) > maxEntries:
			return nil, tooManyEntries(number)
		case r.kept > maxKept:
			return nil, tooManyLines(number)
		}
	}
	last = strings.Trim(last, " \t\uFFFD")
	switch {
	case r.unended > 0, last != "" && hasPrefixFold(beginCalendar, last):
		return nil, cutOff(r.read)
	case len(r.calendars) == 0:
		return nil, whyNoCalendar(text)
	}
	r.closeTo(0) // A zone may have begun after the last END:VCALENDAR.
	return r.calendars, nil
}

func (r *repairer) calendar() *repairedCalendar { return r.calendars[len(r.calendars)-1] }

func (r *repairer) in(component string) bool { return len(r.open) > 0 && r.open[0] == component }

func (r *repairer) inObservance() bool { return len(r.open) > 1 }

// event returns the origin of the last event begun.
func (r *repairer) event() *origin {
	events := r.calendar().events
	return &events[len(events)-1]
}

func (r *repairer) take(raw string, number int) {
	l, ok := split(raw)
	if ok && l.isBoundary() {
		r.takeBoundary(l.name == begin, strings.ToUpper(l.value), number)
		return
	}
	// These are kept even without a colon, to be reported as unreadable:
	// dropping one would lose nights silently.
	ok = ok || l.name == dtEnd || l.name == rRule || l.name == rDate
	switch {
	case len(r.calendars) == 0, r.skipping != "":
	case r.noteLines > 0 && (!ok || isProse(raw, l)):
		r.noteLines++
		if r.noteLines <= maxNoteLines {
			r.calendar().components.WriteString(`\n` + clipBytes(charset.Decode(raw)))
		}
	case ok:
		r.takeProperty(l, number)
	}
}

// isProse recognises a line such as "Status: cancelled last time".
func isProse(raw string, l contentLine) bool {
	switch l.name {
	case uid, dtStart, dtEnd, rRule, rDate, exRule, exDate, recurrenceID, outlookDay: // No note begins a line so.
		return false
	}
	written := raw[:len(l.name)]
	return strings.HasPrefix(raw[len(written):], ": ") && written != l.name && written != strings.ToLower(written)
}

func (r *repairer) takeProperty(l contentLine, number int) {
	switch l.name {
	case prodID, method, calendarName, calendarZone:
		if !r.in(vEvent) && !r.inObservance() {
			r.keep(&r.calendar().properties, l)
		}
	case tzID:
		if r.in(vTimezone) {
			r.keep(&r.calendar().components, l)
		}
	case dtStart, dtEnd:
		r.ensureEvent(l, number)
		r.keepInComponent(l, number)
	case uid, sequence, status, summary, description, duration, rRule, rDate, exRule, exDate, recurrenceID,
		outlookDay, offsetFrom, offsetTo:
		r.keepInComponent(l, number)
	}
}

func (r *repairer) keepInComponent(l contentLine, number int) {
	r.noteLines = 0
	switch {
	case r.inObservance():
		r.keep(&r.calendar().components, l)
	case r.in(vEvent):
		r.keep(&r.calendar().components, l)
		r.event().propertyLines = append(r.event().propertyLines, number)
		if l.name == description {
			r.noteLines = 1
		}
	}
}

func (r *repairer) keep(text *strings.Builder, l contentLine) {
	r.kept++
	text.WriteString("\n" + l.repaired().String())
}

// ensureEvent begins an event for a DTSTART or DTEND that has none of its own.
func (r *repairer) ensureEvent(l contentLine, number int) {
	if r.in(vTimezone) {
		return
	}
	seen := &r.start
	if l.name == dtEnd {
		seen = &r.end
	}
	if !r.in(vEvent) || *seen != "" && *seen != l.value {
		r.report.warnPartial(number, refusal.NewMessage("warning.no_begin", "Property", l.name))
		if r.in(vEvent) {
			r.event().damaged = true
		}
		r.closeTo(0)
		r.beginEvent(number)
		r.event().damaged = true
	}
	*seen = l.value
}

func (r *repairer) takeBoundary(begins bool, name string, number int) {
	r.noteLines = 0
	switch {
	case name == vCalendar && begins:
		r.closeUnended()
		r.unended++
		r.calendars = append(r.calendars, &repairedCalendar{})
	case name == vCalendar:
		r.closeUnended()
		r.unended = max(0, r.unended-1)
	case len(r.calendars) == 0:
		if name == vEvent {
			r.report.warnPartial(number, refusal.NewMessage("warning.before_calendar"))
		}
	case name == vEvent && begins:
		r.closeUnended()
		r.beginEvent(number)
	case name == vEvent:
		r.endEvent(number)
	case r.skipping != "":
		if !begins && name == r.skipping {
			r.skipping = ""
		}
	case name == vTimezone:
		r.closeUnended()
		if begins {
			r.begin(name)
		}
	case r.in(vTimezone) && (name == "STANDARD" || name == "DAYLIGHT"):
		r.closeTo(1)
		if begins {
			r.begin(name)
		}
	case begins:
		r.skipping = name
		if name == "VFREEBUSY" {
			r.report.warnPartial(number, refusal.NewMessage("warning.free_busy"))
		}
	}
}

func (r *repairer) beginEvent(number int) {
	// An event after END:VCALENDAR needs another to show that the file is whole.
	r.unended = max(r.unended, 1)
	r.events++
	r.begin(vEvent)
	r.calendar().events = append(r.calendar().events, origin{line: number})
	r.start, r.end, r.foldedEnd = "", "", 0
}

func (r *repairer) endEvent(number int) {
	switch {
	case !r.in(vEvent):
		r.report.warnPartial(number, refusal.NewMessage("warning.stray_end"))
	case r.skipping != "":
		r.report.warnPartial(number, refusal.NewMessage("warning.part_unended"))
	case r.end == "" && r.foldedEnd > 0:
		r.report.warnPartial(r.foldedEnd, refusal.NewMessage("warning.end_indented"))
	}
	r.closeTo(0)
}

// closeUnended ends whatever is open inside the calendar, and warns if that is an event.
func (r *repairer) closeUnended() {
	if r.in(vEvent) {
		r.event().damaged = true
		r.report.warnPartial(r.event().line, refusal.NewMessage("warning.event_unended"))
	}
	r.closeTo(0)
}

func (r *repairer) begin(component string) {
	r.kept++
	r.open = append(r.open, component)
	r.calendar().components.WriteString("\nBEGIN:" + component)
}

// closeTo ends open components until only depth of them are left.
func (r *repairer) closeTo(depth int) {
	for i := len(r.open) - 1; i >= depth; i-- {
		r.calendar().components.WriteString("\nEND:" + r.open[i])
	}
	r.open, r.skipping = r.open[:depth], ""
}

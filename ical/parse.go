package ical

import "strings"

const (
	// maxKept bounds the properties and components held in memory.
	maxKept = 25 * maxEntries
	// maxNoteLines bounds the raw lines that are joined back on to a description.
	maxNoteLines = 8
)

// parser sorts lines into calendars, events and zones. It keeps no stack:
// events and zones do not nest, and everything else is skipped.
type parser struct {
	scanner
	report *report

	calendars []*calendar
	open      int // Calendars begun and not ended.
	events    int
	kept      int

	current  *component // The event or zone observance being filled.
	inEvent  bool
	start    string // The current event's DTSTART and DTEND.
	end      string
	zone     *definedZone
	skipping string // The component being skipped.
	// noteLines is 1 after a DESCRIPTION, and counts the raw lines that follow.
	noteLines int
}

// parse returns the calendars in text, or a refusal if they are not all whole.
func parse(text string, rep *report) ([]*calendar, error) {
	p := parser{scanner: scanner{rest: text}, report: rep}
	last := ""
	for {
		line, number, ok := p.next()
		if !ok {
			break
		}
		last = line
		p.take(line, number)
		switch {
		case p.events > maxEntries, len(p.calendars) > maxEntries:
			return nil, tooManyEntries(number)
		case p.kept > maxKept:
			return nil, tooManyLines(number)
		}
	}
	last = strings.Trim(last, " \t\uFFFD")
	switch {
	case p.open > 0, last != "" && hasPrefixFold(beginCalendar, last):
		return nil, cutOff(p.read)
	case len(p.calendars) == 0:
		return nil, whyNoCalendar(text)
	}
	return p.calendars, nil
}

func (p *parser) calendar() *calendar { return p.calendars[len(p.calendars)-1] }

func (p *parser) take(line string, number int) {
	prop, ok := split(line)
	prop.line = number
	if ok && (prop.name == begin || prop.name == end) {
		if name := strings.ToUpper(prop.value); isComponent(name) {
			p.boundary(prop.name == begin, name, number)
			return
		}
	}
	// These are kept even without a colon, to be reported as unreadable:
	// dropping one would lose nights silently.
	ok = ok || prop.name == dtEnd || prop.name == rRule || prop.name == rDate
	switch {
	case len(p.calendars) == 0, p.skipping != "":
	case p.noteLines > 0 && (!ok || isProse(line, prop)):
		if p.noteLines++; p.noteLines <= maxNoteLines {
			p.current.properties[len(p.current.properties)-1].value += `\n` + line
		}
	case ok:
		p.property(prop)
	}
}

// isProse recognises a line such as "Status: cancelled last time".
func isProse(line string, p property) bool {
	switch p.name {
	case status, summary, duration, sequence, method, description:
		written := line[:len(p.name)]
		return strings.HasPrefix(line[len(written):], ": ") && written != p.name && written != strings.ToLower(written)
	}
	return false
}

func (p *parser) property(prop property) {
	switch prop.name {
	case prodID, method, calendarName, calendarZone:
		if p.current == nil {
			p.calendar().set(prop)
		}
		return
	case tzID:
		if p.zone != nil {
			p.kept++
			p.calendar().define(prop.value, p.zone)
		}
		return
	case dtStart, dtEnd:
		p.date(prop)
	case uid, sequence, status, summary, description, duration, rRule, rDate, exRule, exDate, recurrenceID,
		outlookDay, offsetFrom, offsetTo:
	default:
		return
	}
	if p.current != nil {
		p.kept++
		p.current.properties = append(p.current.properties, prop)
		if p.noteLines = 0; prop.name == description {
			p.noteLines = 1
		}
	}
}

// date begins an event for a DTSTART or DTEND that has none of its own.
func (p *parser) date(prop property) {
	if p.zone != nil {
		return
	}
	seen := &p.start
	if prop.name == dtEnd {
		seen = &p.end
	}
	if !p.inEvent || *seen != "" && *seen != prop.value {
		p.report.doubt(prop.line, prop.name+" has no BEGIN:VEVENT of its own; it is read as another event")
		if p.inEvent {
			p.current.damaged = true
		}
		p.beginEvent(prop.line)
		p.current.damaged = true
	}
	*seen = prop.value
}

func (p *parser) boundary(begins bool, name string, line int) {
	p.noteLines = 0
	switch {
	case name == "VCALENDAR":
		p.abandon()
		if begins {
			p.open++
			p.calendars = append(p.calendars, &calendar{})
		} else {
			p.open = max(0, p.open-1)
		}
	case len(p.calendars) == 0:
		if name == "VEVENT" {
			p.report.doubt(line, "an event comes before BEGIN:VCALENDAR and is not read")
		}
	case name == "VEVENT" && begins:
		p.abandon()
		p.beginEvent(line)
	case name == "VEVENT":
		p.endEvent(line)
	case p.skipping != "":
		if !begins && name == p.skipping {
			p.skipping = ""
		}
	case name == "VTIMEZONE":
		p.abandon()
		if begins {
			p.zone = &definedZone{}
		}
	case p.zone != nil && (name == "STANDARD" || name == "DAYLIGHT"):
		p.current = nil
		if begins {
			p.kept++
			p.current = &component{line: line}
			p.zone.observances = append(p.zone.observances, p.current)
		}
	case begins:
		p.skipping = name
		if name == "VFREEBUSY" {
			p.report.doubt(line, "free/busy times are not read; use a link that lists events")
		}
	}
}

func (p *parser) beginEvent(line int) {
	// An event after END:VCALENDAR needs another to show that the file is whole.
	p.open = max(p.open, 1)
	p.events++
	cal := p.calendar()
	cal.events = append(cal.events, component{line: line, properties: make([]property, 0, 5)})
	p.current, p.inEvent = &cal.events[len(cal.events)-1], true
	p.start, p.end, p.foldedEnd = "", "", 0
}

func (p *parser) endEvent(line int) {
	switch {
	case !p.inEvent:
		p.report.doubt(line, "END:VEVENT has no BEGIN:VEVENT, so an event may be missing")
	case p.skipping != "":
		p.report.doubt(line, "a part of this event has no END, so its later lines are not read")
	case p.end == "" && p.foldedEnd > 0:
		p.report.doubt(p.foldedEnd, "DTEND is indented, which makes it part of the line before")
	}
	p.inEvent = false
	p.abandon()
}

// abandon leaves whatever is open inside the calendar.
func (p *parser) abandon() {
	if p.inEvent {
		p.current.damaged = true
		p.report.doubt(p.current.line, "the event has no END:VEVENT, so part of it may be missing")
	}
	p.current, p.inEvent, p.zone, p.skipping = nil, false, nil, ""
}

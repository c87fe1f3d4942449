package ical

import (
	"strings"

	"nightbook/internal/infra/charset"
)

// The properties that are read. All others are left out before parsing.
const (
	begin        = "BEGIN"
	end          = "END"
	prodID       = "PRODID"
	method       = "METHOD"
	calendarName = "X-WR-CALNAME"
	calendarZone = "X-WR-TIMEZONE"
	uid          = "UID"
	sequence     = "SEQUENCE"
	status       = "STATUS"
	summary      = "SUMMARY"
	description  = "DESCRIPTION"
	dtStart      = "DTSTART"
	dtEnd        = "DTEND"
	duration     = "DURATION"
	rRule        = "RRULE"
	rDate        = "RDATE"
	exRule       = "EXRULE"
	exDate       = "EXDATE"
	recurrenceID = "RECURRENCE-ID"
	outlookDay   = "X-MICROSOFT-CDO-ALLDAYEVENT"
	tzID         = "TZID"
	offsetFrom   = "TZOFFSETFROM"
	offsetTo     = "TZOFFSETTO"

	vCalendar = "VCALENDAR"
	vEvent    = "VEVENT"
	vTimezone = "VTIMEZONE"

	beginCalendar = "BEGIN:VCALENDAR"
	endCalendar   = "END:VCALENDAR"
)

// contentLine is an unfolded line, cut where it may need repair.
type contentLine struct {
	name   string // In upper case.
	params string // With the leading semicolon.
	value  string
}

func (l contentLine) String() string { return l.name + l.params + ":" + l.value }

// split cuts a line, whatever its case and spacing. If it is not a property, ok is
// false, name is its first word and value is the rest.
func split(raw string) (l contentLine, ok bool) {
	n := nameLength(raw)
	l.name = strings.ToUpper(raw[:n])
	rest := strings.TrimSpace(raw[n:])
	colon := -1
	switch {
	case strings.HasPrefix(rest, ":"):
		colon = 0
	case strings.HasPrefix(rest, ";"):
		colon = valueColon(rest)
	}
	if n == 0 || colon < 0 {
		l.value = rest
		return l, false
	}
	l.params, l.value = rest[:colon], strings.TrimSpace(rest[colon+1:])
	return l, true
}

// valueColon finds the colon that ends the parameters. Brackets hide one as
// quotes do, because Outlook's "(UTC+05:30) Chennai" is often left unquoted.
func valueColon(text string) int {
	var closer byte
	for i := range len(text) {
		switch c := text[i]; {
		case closer != 0:
			if c == closer {
				closer = 0
			}
		case c == ':':
			return i
		case c == '"':
			closer = '"'
		case c == '(':
			closer = ')'
		}
	}
	return strings.IndexByte(text, ':')
}

// isBoundary tells a real BEGIN or END from a line of a guest's note, such as
// "End: Friday", that was saved with raw line breaks.
func (l contentLine) isBoundary() bool {
	if l.name != begin && l.name != end {
		return false
	}
	name := strings.ToUpper(l.value)
	switch name {
	case vCalendar, vEvent, vTimezone, "STANDARD", "DAYLIGHT", "VALARM", "VTODO", "VJOURNAL", "VFREEBUSY",
		"VAVAILABILITY", "VVENUE", "VLOCATION", "VRESOURCE", "PARTICIPANT":
		return true
	}
	return strings.HasPrefix(name, "X-")
}

// repaired returns no more of the line than is read, with its value in UTF-8. Each is
// decoded alone, since a fold may fall inside a character and sites mix encodings.
func (l contentLine) repaired() contentLine {
	l.value = charset.Decode(l.value)
	switch l.name {
	case rDate, exDate: // A list of dates may be long.
	case dtStart, dtEnd, recurrenceID:
		l.value = clipBytes(l.value)
	default:
		l.params, l.value = "", clipBytes(l.value)
	}
	return l
}

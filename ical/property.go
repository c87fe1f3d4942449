package ical

import (
	"regexp"
	"strings"

	ics "github.com/arran4/golang-ical"
)

// The properties that are read. All others are skipped unparsed.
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

	beginCalendar = "BEGIN:VCALENDAR"
	endCalendar   = "END:VCALENDAR"
)

// property is one content line, with its parameters and value still unparsed.
type property struct {
	name   string // In upper case.
	params string // With the leading semicolon.
	value  string
	line   int
}

// split cuts a line into name, parameters and value. If the line is not a
// property, ok is false, name is its first word and value is the rest.
func split(line string) (p property, ok bool) {
	n := nameLength(line)
	p.name = strings.ToUpper(line[:n])
	rest := strings.TrimSpace(line[n:])
	colon := -1
	switch {
	case strings.HasPrefix(rest, ":"):
		colon = 0
	case strings.HasPrefix(rest, ";"):
		colon = valueColon(rest)
	}
	if n == 0 || colon < 0 {
		p.value = rest
		return p, false
	}
	p.params, p.value = rest[:colon], strings.TrimSpace(rest[colon+1:])
	return p, true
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

// parameters are those of a date property.
type parameters struct {
	zone          string
	hasZone       bool // Exchange writes a TZID that is empty, and defines it.
	dateOnly      bool
	thisAndFuture bool
	unreadable    bool
}

// The library's parameter parser is slow and quadratic, so it is given only
// short texts, few of them, and each once.
const (
	maxParameterBytes = 256
	maxParameterForms = 1000
)

var (
	spacedSeparator = regexp.MustCompile(`\s*([;=])\s*`)
	unquotedZone    = regexp.MustCompile(`(?i);TZID=([^";]+)`)
)

func (r *reader) parametersOf(p property) parameters {
	switch p.params {
	case "":
		return parameters{}
	case ";VALUE=DATE":
		return parameters{dateOnly: true}
	}
	params, seen := r.parameters[p.params]
	if seen {
		return params
	}
	if len(p.params) > maxParameterBytes || len(r.parameters) >= maxParameterForms {
		return parameters{unreadable: true}
	}
	if r.parameters == nil {
		r.parameters = make(map[string]parameters)
	}
	params = parseParameters(p.params)
	r.parameters[p.params] = params
	return params
}

func parseParameters(text string) (params parameters) {
	text = strings.TrimRight(spacedSeparator.ReplaceAllString(text, "$1"), "; \t")
	text = unquotedZone.ReplaceAllString(text, `;TZID="$1"`)
	parsed, err := ics.ParseProperty(ics.ContentLine(dtStart + text + ":0"))
	if err != nil || parsed == nil {
		return parameters{unreadable: true}
	}
	seen := make(map[string]bool)
	for name, values := range parsed.ICalParameters {
		name = strings.ToUpper(name)
		if seen[name] {
			return parameters{unreadable: true}
		}
		seen[name] = true
		switch value := strings.Join(values, ","); name {
		case tzID:
			params.zone, params.hasZone = label(value), true
		case "VALUE":
			params.dateOnly = strings.EqualFold(value, "DATE")
		case "RANGE":
			params.thisAndFuture = true
		}
	}
	return params
}

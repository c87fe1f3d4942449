package ical

import (
	"strings"

	ics "github.com/arran4/golang-ical"
)

// maxProducts bounds the PRODIDs of a feed that merges others and repeats theirs.
const maxProducts = 4

// parse returns the calendars in text, or a refusal if they are not all whole.
func parse(text string, rep *report) ([]*calendar, error) {
	repaired, err := repair(text, rep)
	if err != nil {
		return nil, err
	}
	parser := ics.PropertyParser(parameterCache{}.parseProperty)
	calendars := make([]*calendar, len(repaired))
	for i, source := range repaired {
		parsed, err := ics.ParseCalendarWithOptions(strings.NewReader(source.String()), parser)
		if err != nil {
			return nil, errUnparsable // The library's error may quote the feed.
		}
		calendars[i] = calendarOf(parsed, source.events)
	}
	return calendars, nil
}

func calendarOf(parsed *ics.Calendar, origins []origin) *calendar {
	cal := &calendar{events: make([]component, len(origins)), zones: map[string]*definedZone{}}
	for _, p := range parsed.CalendarProperties {
		switch p.IANAToken {
		case prodID:
			if len(cal.products) < maxProducts {
				cal.products = append(cal.products, label(p.Value))
			}
		case calendarName:
			cal.name = label(p.Value)
		case calendarZone:
			cal.zoneName = label(p.Value)
		case method:
			cal.cancels = strings.EqualFold(p.Value, "CANCEL")
		}
	}
	for i, parsedEvent := range parsed.Events() {
		e := componentOf(parsedEvent)
		e.origin = origins[i]
		for j, line := range e.propertyLines {
			e.properties[j].line = line
		}
		cal.events[i] = e
	}
	for _, zone := range parsed.Timezones() {
		cal.define(zone)
	}
	return cal
}

// define records a VTIMEZONE under its TZID, even one that has strayed into an observance.
func (c *calendar) define(parsed *ics.VTimezone) {
	parts := []component{componentOf(parsed)}
	for _, observance := range parsed.Components {
		parts = append(parts, componentOf(observance))
	}
	zone := &definedZone{observances: parts[1:]}
	for _, part := range parts {
		for id := range part.all(tzID) {
			c.zones[strings.ToLower(strings.Trim(label(id.value), `"`))] = zone
		}
	}
}

func componentOf(parsed ics.Component) component {
	all := parsed.UnknownPropertiesIANAProperties() // Despite the name.
	properties := make([]property, len(all))
	for i, p := range all {
		properties[i] = property{name: p.IANAToken, value: p.Value, params: parametersOf(p.ICalParameters)}
	}
	return component{properties: properties}
}

package ical

import (
	"iter"
	"strings"
)

// component holds the properties that were kept from one BEGIN to its END.
type component struct {
	line       int
	properties []property
	// damaged says that BEGIN or END was missing, so some of the properties
	// may belong to a neighbour.
	damaged bool
}

// first returns the first property of that name.
func (c *component) first(name string) (property, bool) {
	for i := range c.properties {
		if c.properties[i].name == name {
			return c.properties[i], true
		}
	}
	return property{}, false
}

func (c *component) has(name string) bool {
	_, ok := c.first(name)
	return ok
}

// value returns the first value of that name, or "".
func (c *component) value(name string) string {
	p, _ := c.first(name)
	return p.value
}

func (c *component) all(name string) iter.Seq[property] {
	return func(yield func(property) bool) {
		for _, p := range c.properties {
			if p.name == name && !yield(p) {
				return
			}
		}
	}
}

// calendar is one VCALENDAR. A file may hold several, from different sites.
type calendar struct {
	products []string
	name     string
	zoneName string
	cancels  bool
	events   []component
	zones    map[string]*definedZone // By TZID in lower case.
	site     *Site
}

// set takes in a property of the calendar itself.
func (c *calendar) set(p property) {
	const maxProducts = 4 // A feed that merges others may repeat their PRODIDs.
	switch p.name {
	case prodID:
		if len(c.products) < maxProducts {
			c.products = append(c.products, label(p.value))
		}
	case calendarName:
		c.name = label(p.value)
	case calendarZone:
		c.zoneName = label(p.value)
	case method:
		c.cancels = strings.EqualFold(p.value, "CANCEL")
	}
}

// define records a VTIMEZONE under its TZID.
func (c *calendar) define(id string, z *definedZone) {
	if c.zones == nil {
		c.zones = make(map[string]*definedZone)
	}
	c.zones[strings.ToLower(strings.Trim(label(id), `"`))] = z
}

// isComponent tells a real BEGIN or END from a line of a guest's note, such as
// "End: Friday", that was saved with raw line breaks.
func isComponent(name string) bool {
	switch name {
	case "VCALENDAR", "VEVENT", "VTIMEZONE", "STANDARD", "DAYLIGHT", "VALARM", "VTODO", "VJOURNAL", "VFREEBUSY",
		"VAVAILABILITY", "VVENUE", "VLOCATION", "VRESOURCE", "PARTICIPANT":
		return true
	}
	return strings.HasPrefix(name, "X-")
}

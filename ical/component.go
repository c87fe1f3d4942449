package ical

import (
	"iter"
)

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

// property is what the library parsed from one line. Text is unescaped, and dates are as written.
type property struct {
	name, value string
	params      parameters
	line        int // Zero outside an event.
}

// component is an event, or one of a zone's observances.
type component struct {
	origin
	properties []property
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

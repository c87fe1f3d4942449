package ical

import (
	"regexp"
	"strings"

	ics "github.com/arran4/golang-ical"

	"nightbook/internal/infra/charset"
)

// parameters are those of a date property.
type parameters struct {
	zone          string
	hasZone       bool // Exchange writes a TZID that is empty, and defines it.
	dateOnly      bool
	thisAndFuture bool
	unreadable    bool
}

// The library copies the whole line for each value of a parameter, and keeps a map for each
// line. So it is given parameters apart from their line: short ones, few of them, and each once.
const (
	maxParameterBytes = 256
	maxParameterTexts = 1000
)

// unreadableName takes the place of parameters that the library cannot parse.
const unreadableName = "X-NIGHTBOOK-UNREADABLE"

var (
	unreadableParameters = map[string][]string{unreadableName: nil}

	spacedSeparator = regexp.MustCompile(`\s*([;=])\s*`)
	unquotedZone    = regexp.MustCompile(`(?i);TZID=([^";]+)`)
)

// parameterCache holds one feed's parsed parameters by their text. Its properties share them.
type parameterCache map[string]map[string][]string

// parseProperty is an [ics.PropertyParser] with which one date's bad parameters do not refuse the whole feed.
func (c parameterCache) parseProperty(raw ics.ContentLine) (*ics.BaseProperty, error) {
	l, _ := split(string(raw))
	p, err := ics.ParseProperty(ics.ContentLine(l.name + ":" + l.value))
	if err != nil {
		return nil, err
	}
	p.ICalParameters = c.get(l.params)
	return p, nil
}

func (c parameterCache) get(text string) map[string][]string {
	if parsed, seen := c[text]; seen || text == "" {
		return parsed
	}
	if len(text) > maxParameterBytes || len(c) >= maxParameterTexts {
		return unreadableParameters
	}
	c[text] = parseParameters(text)
	return c[text]
}

// parseParameters first removes stray spaces, and quotes a zone's name.
func parseParameters(text string) map[string][]string {
	text = strings.TrimRight(spacedSeparator.ReplaceAllString(charset.Decode(text), "$1"), "; \t")
	text = unquotedZone.ReplaceAllString(text, `;TZID="$1"`)
	p, err := ics.ParseProperty(ics.ContentLine(dtStart + text + ":0"))
	if err != nil {
		return unreadableParameters
	}
	return p.ICalParameters
}

func parametersOf(parsed map[string][]string) (params parameters) {
	seen := map[string]bool{}
	for name, values := range parsed {
		name = strings.ToUpper(name)
		if seen[name] || name == unreadableName {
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

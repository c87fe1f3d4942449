package ical

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Guest is what an entry says of who is coming. Any field may be unknown.
type Guest struct {
	Name  string `json:"name,omitempty"`
	Phone string `json:"phone,omitempty"`
	// PhoneEnding is the last digits of a number that the site does not give whole.
	PhoneEnding string `json:"phone_ending,omitempty"`
	Email       string `json:"email,omitempty"`
	Party       int    `json:"party,omitempty"`
}

// groupNames are those that a profile's patterns may give to a group.
var groupNames = []string{"code", "name", "phone", "phone_ending", "email", "party", "adults", "children"}

// groups is what a profile's patterns have found in one event, by group name.
type groups map[string]string

// collect reports whether text matches, and keeps its groups. The first value of each
// stands, since a guest's own words come after the site's.
func (g groups) collect(pattern *regexp.Regexp, text string) bool {
	found := pattern.FindStringSubmatch(text)
	for i, value := range found {
		if name := pattern.SubexpNames()[i]; name != "" && g[name] == "" {
			g[name] = label(value)
		}
	}
	return found != nil
}

// collectLines tries the patterns on each line of a description.
func (g groups) collectLines(patterns []*regexp.Regexp, note string) {
	for line := range strings.Lines(clipBytes(note)) {
		line = oneLine(line)
		_ = slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return g.collect(p, line) })
	}
}

// guest leaves out what is plainly not a detail, such as "N/A" or a number that is masked.
func (g groups) guest() Guest {
	guest := Guest{Name: g["name"], Party: people(g["party"])}
	if adults := people(g["adults"]); adults > 0 {
		guest.Party = cmp.Or(guest.Party, adults+people(g["children"]))
	}
	if isWholePhone(g["phone"]) {
		guest.Phone = g["phone"]
	}
	if ending := g["phone_ending"]; len(ending) < leastPhoneDigits && isDigits(ending) {
		guest.PhoneEnding = ending
	}
	if strings.Contains(g["email"], "@") {
		guest.Email = g["email"]
	}
	return guest
}

// people reads a count of guests, and is zero for anything else.
func people(text string) int {
	n, err := strconv.ParseUint(text, 10, 8)
	if err != nil {
		return 0
	}
	return int(n)
}

const leastPhoneDigits = 6

func isWholePhone(text string) bool {
	digits := 0
	for _, c := range text {
		switch {
		case unicode.IsDigit(c):
			digits++
		case !strings.ContainsRune("+()-./, ", c):
			return false
		}
	}
	return digits >= leastPhoneDigits
}

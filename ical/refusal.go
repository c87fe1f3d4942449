package ical

import (
	"regexp"
	"strings"

	"nightbook/master/refusal"
)

// No refusal quotes the body, which may hold a secret link or a guest's name.
var (
	errEmpty       = refusal.NewMessage("ical.empty")
	errTooLarge    = refusal.NewMessage("ical.too_large", "Megabytes", MaxBytes>>20)
	errWebPage     = refusal.NewMessage("ical.web_page")
	errJSON        = refusal.NewMessage("ical.json")
	errXML         = refusal.NewMessage("ical.xml")
	errCompressed  = refusal.NewMessage("ical.compressed")
	errNotCalendar = refusal.NewMessage("ical.not_calendar")
	errUnparsable  = refusal.NewMessage("ical.unparsable")
)

var pageStart = regexp.MustCompile(`(?i)<(!doctype\s+html|html|head|body)\b`)

// isWebPage reports whether text opens as an HTML document, even one that goes
// on to show a calendar. A server's notice ahead of a calendar does not.
func isWebPage(text string) bool {
	return strings.HasPrefix(text, "<") && pageStart.MatchString(text[:min(len(text), 1024)])
}

// whyNoCalendar names what a body with no calendar in it is instead.
func whyNoCalendar(text string) error {
	text = strings.TrimSpace(text)
	switch {
	case strings.HasPrefix(text, "<?xml"):
		return errXML
	case strings.HasPrefix(text, "<"):
		return errWebPage
	case strings.HasPrefix(text, "{"), strings.HasPrefix(text, "["):
		return errJSON
	case strings.HasPrefix(text, "\x1f\x8b"), strings.HasPrefix(text, "PK\x03\x04"):
		return errCompressed
	}
	return errNotCalendar
}

func cutOff(line int) error {
	return refusal.NewMessage("ical.cut_off", "Line", line)
}

func tooManyEntries(line int) error {
	return refusal.NewMessage("ical.too_many_entries", "Most", maxEntries, "Line", line)
}

func tooManyLines(line int) error {
	return refusal.NewMessage("ical.too_many_lines", "Most", maxKept, "Line", line)
}

package ical

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// No refusal quotes the body, which may hold a secret link or a guest's name.
var (
	errEmpty       = errors.New("the answer is empty")
	errTooLarge    = fmt.Errorf("the feed is too large: the limit is %d MB", MaxBytes>>20)
	errWebPage     = errors.New("the answer is a web page, not a calendar")
	errJSON        = errors.New("the answer is JSON, not a calendar; it is probably an error message from the site")
	errXML         = errors.New("the answer is XML, not a calendar; it is probably an error message from the site")
	errCompressed  = errors.New("the answer is a compressed file, not a calendar")
	errNotCalendar = errors.New("the answer is not a calendar: it has no BEGIN:VCALENDAR line")
	errUnparsable  = errors.New("the calendar cannot be parsed")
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
	return fmt.Errorf("the feed is cut off at line %d: END:VCALENDAR is missing", line)
}

func tooManyEntries(line int) error {
	return fmt.Errorf("the feed has too many entries: it passes the limit of %d at line %d", maxEntries, line)
}

func tooManyLines(line int) error {
	return fmt.Errorf("the feed is too large: it passes the limit of %d dates, labels and zone rules at line %d", maxKept, line)
}

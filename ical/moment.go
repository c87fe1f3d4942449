package ical

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"nightbook/master/night"
)

// Times are held in seconds, because a time.Duration spans only 292 years.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// printable is the nights that can be written as YYYY-MM-DD, check-out included.
var printable = night.Range{From: night.Date(1, time.January, 1), To: night.Date(9999, time.December, 31)}

// wallTime is a reading of some clock, in seconds since it showed 1970-01-01.
type wallTime int64

func midnightOf(n night.Night) wallTime { return wallTime(n) * day }

func (w wallTime) utc() time.Time { return time.Unix(int64(w), 0).UTC() }

func (w wallTime) date() night.Night { return night.Night(0).Add(int((w - w.clock()) / day)) }

// clock returns the seconds since midnight.
func (w wallTime) clock() wallTime { return (w%day + day) % day }

// moment is a date, or a time on some zone's clock.
type moment struct {
	wall wallTime
	zone zone // Nil for a date, and for a time that has not been placed yet.
	// elapsed is the part of a DURATION that passes regardless of clock changes.
	elapsed int64
	isDate  bool
}

func (m moment) unix() int64 { return m.zone.unix(m.wall) + m.elapsed }

// in returns what the property's clock shows at m. A date stays as written.
func (m moment) in(property *time.Location) wallTime {
	if m.isDate {
		return m.wall + wallTime(m.elapsed)
	}
	unix := m.unix()
	_, offset := time.Unix(unix, 0).In(property).Zone()
	return wallTime(unix + int64(offset))
}

// namedDate returns the date that m stands for where a date is wanted. Writers
// pad dates to the first or last second of the day, in any zone.
func (m moment) namedDate(property *time.Location) night.Night {
	if clock := m.wall.clock(); clock == 0 || clock == day-1 {
		return m.wall.date()
	}
	return m.in(property).date()
}

// dateTime takes the standard's form and the ISO 8601 ones. The year must come
// first: 03/04/2027 could be either of two dates.
var dateTime = regexp.MustCompile(`^(?i)(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)` +
	`(?:[T ](\d\d):?(\d\d)(?::?(\d\d)(?:\.\d+)?)?)? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?$`)

// parseMoment reads a date or a time. The zone is set only if the text has one.
func parseMoment(text string) (m moment, ok bool) {
	if len(text) == len("20060102") && isDigits(text) {
		m.wall, ok = parseDate(text[:4], text[4:6], text[6:])
		m.isDate = true
		return m, ok
	}
	if len(text) > len(time.RFC3339Nano) {
		return m, false
	}
	parts := dateTime.FindStringSubmatch(text)
	if parts == nil {
		return m, false
	}
	m.wall, ok = parseDate(parts[1], parts[2], parts[3])
	m.isDate = parts[4] == ""
	if m.isDate {
		return m, ok
	}
	minutes, seconds := number(parts[5]), number(parts[6])
	clock := number(parts[4])*hour + minutes*minute + min(seconds, 59)
	m.wall += wallTime(clock)
	if offset, signed := parseOffset(parts[7]); signed {
		m.zone = offset
	} else if parts[7] != "" {
		m.zone = fixedZone(0)
		ok = ok && !strings.ContainsAny(parts[7], "+-")
	}
	return m, ok && clock <= day && minutes < 60 && seconds <= 60
}

func parseDate(year, month, dayOfMonth string) (wallTime, bool) {
	y, m, d := number(year), time.Month(number(month)), number(dayOfMonth)
	t := time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
	return wallTime(t.Unix()), y > 0 && time.January <= m && m <= time.December && t.Day() == d
}

var utcOffset = regexp.MustCompile(`^([-+])([01]\d)(?::?([0-5]\d)(?::?([0-5]\d))?)?$`)

// parseOffset reads a distance from UTC, such as +0530.
func parseOffset(text string) (fixedZone, bool) {
	parts := utcOffset.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	offset := fixedZone(number(parts[2])*hour + number(parts[3])*minute + number(parts[4]))
	if parts[1] == "-" {
		return -offset, true
	}
	return offset, true
}

var durationForm = regexp.MustCompile(
	`^(?i)\+?P(?:(\d{1,6})W)?(?:(\d{1,7})D)?(?:T(?:(\d{1,8})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?)?$`)

// after returns the end of a DURATION that starts at m. Its days follow the
// clock, and its hours do not. A negative one is unreadable.
func (m moment) after(text string) (moment, bool) {
	parts := durationForm.FindStringSubmatch(text)
	if parts == nil || !strings.ContainsAny(text, "0123456789") {
		return m, false
	}
	m.wall += wallTime(number(parts[1])*7+number(parts[2])) * day
	m.elapsed = int64(number(parts[3]))*hour + int64(number(parts[4]))*minute + int64(number(parts[5]))
	return m, true
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
}

// number reads digits that have been checked already. None at all is zero.
func number(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}

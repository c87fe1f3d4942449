package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightbook/master/night"
)

// DateOrder says how to read a date such as 03/04/2027.
type DateOrder string

// The orders. With neither, a file must settle the matter itself.
const (
	DayFirst   DateOrder = "day-first"
	MonthFirst DateOrder = "month-first"
)

var (
	timeOfDay = regexp.MustCompile(`(?i)[T, ]+\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?(Z|[+-]\d\d:?\d\d)?$`)
	ornament  = regexp.MustCompile(`(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)\b|\b(sep)t\b`)
	between   = regexp.MustCompile(`[\s,./-]+`)
	twoWays   = regexp.MustCompile(`^(\d{1,2}) (\d{1,2}) (\d{2}|\d{4})$`)
	allDigits = regexp.MustCompile(`^[\d ]+$`)
	serial    = regexp.MustCompile(`^([45]\d{4})( \d+)?$`)

	// dayZero is what spreadsheets count their dates from.
	dayZero = night.Date(1899, time.December, 30)

	plainLayouts = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2 January 06", "Jan 2 06"}
	orderLayouts = map[DateOrder][]string{DayFirst: {"2 1 2006", "2 1 06"}, MonthFirst: {"1 2 2006", "1 2 06"}}
)

// dateWords returns a date's day, month and year, with a space between them.
func dateWords(cell string) string {
	words := between.Split(ornament.ReplaceAllString(timeOfDay.ReplaceAllString(cell, ""), "$1$2"), -1)
	for i, word := range words {
		words[i] = digits(word)
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func parseDate(words string, layouts []string) (night.Night, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, words); err == nil {
			return night.Date(t.Date()), true
		}
	}
	return 0, false
}

func (r *row) date(field string) night.Night {
	return orZero(read(r, field, func(text string) (night.Night, error) {
		c := cell{field: field, text: text}
		if r.sheet.order == "" { // Then no date of these columns fits both.
			return c.dateIn(DayFirst, MonthFirst)
		}
		return c.dateIn(r.sheet.order)
	}))
}

// date reads a detail, which takes no part in settling the order of a file's dates.
func (c cell) date() (night.Night, error) { return c.dateIn(c.sheet.order) }

func (c cell) dateIn(orders ...DateOrder) (night.Night, error) {
	words := dateWords(c.text)
	if parts := serial.FindStringSubmatch(words); parts != nil {
		days, _ := strconv.Atoi(parts[1])
		return dayZero.Add(days), nil
	}
	layouts := slices.Clone(plainLayouts)
	for _, order := range orders {
		layouts = append(layouts, orderLayouts[order]...)
	}
	if n, ok := parseDate(words, layouts); ok {
		return n, nil
	}
	return 0, c.refuse("sheet.not_a_date")
}

// MomentLayout is how a sheet gives a check-in or a check-out, on the property's clock.
const MomentLayout = "2006-01-02 15:04"

// moment reads a date and any time of day.
func (c cell) moment() (time.Time, error) {
	day, err := c.date()
	if err != nil {
		return time.Time{}, err
	}
	clock, _ := parseClock(strings.TrimLeft(timeOfDay.FindString(c.text), "T, "))
	year, month, date := day.Date()
	return time.Date(year, month, date, clock.Hour(), clock.Minute(), clock.Second(), 0, c.property.Zone), nil
}

// clock reads a time of day as HH:MM.
func (c cell) clock() (string, error) {
	t, ok := parseClock(c.text)
	if !ok {
		return "", c.refuseUnlike("18:00")
	}
	return t.Format("15:04"), nil
}

func parseClock(text string) (time.Time, bool) {
	for _, layout := range []string{"15:04", "15:04:05", "3PM", "3:04PM", "3:04:05PM"} {
		if t, err := time.Parse(layout, strings.ToUpper(digits(text))); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

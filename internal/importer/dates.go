package importer

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"nightbook/master/night"
	"nightbook/master/refusal"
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

// AmbiguousDate is a date that can be read two ways, in a file that does not say which.
type AmbiguousDate struct {
	File                 string
	Row                  int
	Cell                 string
	DayFirst, MonthFirst night.Night
}

func (d *AmbiguousDate) Error() string {
	const layout = "2 January 2006"
	return d.File + ", row " + strconv.Itoa(d.Row) + ": " + d.Cell + " could be " + d.DayFirst.Start(time.UTC).Format(layout) +
		" or " + d.MonthFirst.Start(time.UTC).Format(layout)
}

// detectDateOrder finds the one order in which the file's dates can be read. Dates
// that point both ways settle nothing.
func (s *sheet) detectDateOrder() error {
	var ambiguous *AmbiguousDate
	shown := map[DateOrder]bool{}
	for r := range s.all() {
		for _, field := range []string{"check_in", "check_out", "from", "to"} {
			words := dateWords(r.value(field))
			if !twoWays.MatchString(words) {
				continue
			}
			byDay, dayFits := parseDate(words, orderLayouts[DayFirst])
			byMonth, monthFits := parseDate(words, orderLayouts[MonthFirst])
			switch {
			case dayFits && !monthFits:
				shown[DayFirst] = true
			case monthFits && !dayFits:
				shown[MonthFirst] = true
			case byDay != byMonth && ambiguous == nil:
				ambiguous = &AmbiguousDate{s.name, r.Row, r.value(field), byDay, byMonth}
			}
		}
	}
	switch {
	case len(shown) == 1 && shown[DayFirst]:
		s.order = DayFirst
	case len(shown) == 1:
		s.order = MonthFirst
	case ambiguous != nil:
		return ambiguous
	}
	return nil
}

func (r *row) date(field string) night.Night {
	return orZero(read(r, field, func(cell string) (night.Night, error) {
		words := dateWords(cell)
		if parts := serial.FindStringSubmatch(words); parts != nil {
			days, _ := strconv.Atoi(parts[1])
			return dayZero.Add(days), nil
		}
		layouts := [][]string{plainLayouts, orderLayouts[r.sheet.order]}
		if r.sheet.order == "" { // Then no date of the file fits both.
			layouts = [][]string{plainLayouts, orderLayouts[DayFirst], orderLayouts[MonthFirst]}
		}
		for _, some := range layouts {
			if n, ok := parseDate(words, some); ok {
				return n, nil
			}
		}
		return 0, refusal.BadField(field, "sheet.not_a_date", "Cell", cell)
	}))
}

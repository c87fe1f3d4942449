package locale

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"nightbook/master/night"
)

const (
	day = 24 * time.Hour
	// runsNamed is how many separate runs of nights are worth reading.
	runsNamed = 4
)

func (p Printer) zone() *time.Location { return cmp.Or(p.Zone, time.Local) }

// Today returns the date in the printer's zone.
func (p Printer) Today() night.Night { return night.At(p.Now, p.zone()) }

func (p Printer) nth(key string, i int) string { return strings.Split(p.T(key), ",")[i] }

// Weekday returns a day's short name.
func (p Printer) Weekday(d time.Weekday) string { return p.nth("date.weekdays", int(d)) }

// Month returns the month of a date, as in "March 2027".
func (p Printer) Month(n night.Night) string {
	year, month, _ := n.Date()
	return p.nth("date.months", int(month-1)) + " " + strconv.Itoa(year)
}

// Day returns a date as in "10 Mar", with the year if it is far enough off to be in doubt.
func (p Printer) Day(n night.Night) string { return p.day(n, p.farOff(n)) }

// DayWithYear returns a date as in "10 Mar 2027", for what will be read long afterwards.
func (p Printer) DayWithYear(n night.Night) string { return p.day(n, true) }

// dayBefore is [Printer.Day] for the start of a range. Its end's year is not left to be read as its own.
func (p Printer) dayBefore(first, last night.Night) string {
	firstYear, _, _ := first.Date()
	lastYear, _, _ := last.Date()
	return p.day(first, p.farOff(first) || p.farOff(last) && firstYear != lastYear)
}

func (p Printer) farOff(n night.Night) bool {
	return p.ForRecord || n.Sub(p.Today()) < -90 || n.Sub(p.Today()) > 180
}

func (p Printer) day(n night.Night, withYear bool) string {
	year, month, dayOfMonth := n.Date()
	text := strconv.Itoa(dayOfMonth) + "\u00a0" + p.nth("date.short_months", int(month-1))
	if withYear {
		text += "\u00a0" + strconv.Itoa(year)
	}
	return text
}

// Date returns a date as in "Wed 10 Mar".
func (p Printer) Date(n night.Night) string { return p.Weekday(n.Weekday()) + "\u00a0" + p.Day(n) }

// Stay returns a range as check-in and check-out dates.
func (p Printer) Stay(r night.Range) string {
	return p.T("date.stay", "In", p.Weekday(r.From.Weekday())+"\u00a0"+p.dayBefore(r.From, r.To), "Out", p.Date(r.To))
}

// Nights names nights by the dates on which they begin, as in "10–12 Mar and 2 Apr".
func (p Printer) Nights(s night.Set) string {
	var names []string
	unnamed := s.Len()
	for _, run := range s.Runs() {
		if len(names) == runsNamed && !p.ForRecord {
			names = append(names, p.T("date.more_nights", "Count", unnamed))
			break
		}
		names, unnamed = append(names, p.run(run.From, run.To.Add(-1))), unnamed-run.Len()
	}
	return p.List(names)
}

func (p Printer) run(first, last night.Night) string {
	_, _, firstDay := first.Date()
	switch {
	case first == last:
		return p.Day(first)
	case p.Month(first) == p.Month(last):
		return strconv.Itoa(firstDay) + "–" + p.Day(last)
	}
	return p.dayBefore(first, last) + " – " + p.Day(last)
}

// Clock returns the time of day.
func (p Printer) Clock(t time.Time) string {
	t = t.In(p.zone())
	text := p.T("date.clock", "Time", t.Format("3:04"), "Part", p.nth("date.day_parts", t.Hour()/4))
	if p.Zone == nil {
		text += t.Format(" MST")
	}
	return text
}

// Time returns an instant as its date and the time of day.
func (p Printer) Time(t time.Time) string { return p.Day(night.At(t, p.zone())) + ", " + p.Clock(t) }

// Instant returns an instant as in "10 Mar 2027, 13:05:09 IST".
func (p Printer) Instant(t time.Time) string {
	return p.DayWithYear(night.At(t, p.zone())) + t.In(p.zone()).Format(", 15:04:05 MST")
}

// Span returns a duration in its one largest useful unit.
func (p Printer) Span(d time.Duration) string {
	switch d = d.Abs(); {
	case d < time.Minute:
		return p.T("span.seconds", "Count", int(d/time.Second))
	case d < 2*time.Hour && d != time.Hour:
		return p.T("span.minutes", "Count", int(d/time.Minute))
	case d < 2*day:
		return p.T("span.hours", "Count", int(d/time.Hour))
	}
	return p.T("span.days", "Count", int(d/day))
}

// Ago returns how far an instant is from now, as in "2 minutes ago" or "in 3 hours".
func (p Printer) Ago(t time.Time) string {
	switch d := p.Now.Sub(t); {
	case d >= time.Minute:
		return p.T("span.ago", "Span", p.Span(d))
	case d <= -time.Minute:
		return p.T("span.in", "Span", p.Span(d))
	case d < 0:
		return p.T("span.soon")
	}
	return p.T("span.now")
}

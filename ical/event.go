package ical

import (
	"math"
	"strconv"
	"strings"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	// maxSwappedNights is the widest gap at which an end before the start is
	// taken for two dates swapped. A wider one is more likely a wrong year.
	maxSwappedNights = 31
	// staleDays is how long before the window a faulty event must lie to be
	// harmless. Sites keep the past, and one old fault must not hold every
	// later cancellation back.
	staleDays = 366
)

// event is a VEVENT with its dates read, before its recurrences are expanded.
type event struct {
	Entry
	source   *component
	calendar *calendar

	start, end moment
	dated      bool // Only a cancellation may have no dates.
	cancelled  bool
	recurs     bool
	isMarker   bool
	// isOutlookDay is Outlook's own mark of an all-day event.
	isOutlookDay bool

	// original is the RECURRENCE-ID of an event that replaces an occurrence.
	original *moment

	faults []Warning
}

func (e *event) addFault(line int, cause refusal.Message) {
	if len(e.faults) <= maxWarnings {
		e.faults = append(e.faults, Warning{line, cause})
	}
}

// event reads one VEVENT, and reports false if nothing can be made of it.
func (r *reader) event(cal *calendar, c *component) (event, bool) {
	e := event{source: c, calendar: cal, cancelled: cal.cancels || isCancelled(c)}
	e.UID = boundedUID(oneLine(c.value(uid)))
	e.Summary = label(c.value(summary))
	e.isOutlookDay = strings.EqualFold(c.value(outlookDay), "TRUE")
	if text := c.value(sequence); text != "" {
		n, _ := strconv.Atoi(text) // An unreadable one is the first version.
		e.Sequence = min(max(n, 0), math.MaxInt32)
	}
	cal.site.describe(&e, c.value(description))

	if p, ok := c.first(recurrenceID); ok {
		original, ok := r.moment(&e, p, p.value)
		switch {
		case ok:
			e.original = &original
			if p.params.thisAndFuture {
				r.warnPartial(p.line, refusal.NewMessage("warning.this_and_future"))
			}
		case e.cancelled:
			r.warn(p.line, notADate("warning.cancellation_ignored", p, p.value))
			return e, false
		default:
			// With its UID it would pass for a new version of the whole series.
			e.UID = ""
			r.warn(p.line, notADate("warning.read_separately", p, p.value))
		}
	}
	e.recurs = e.original == nil && (c.value(rRule) != "" || c.has(rDate))

	p, hasStart := c.first(dtStart)
	e.start, e.dated = r.moment(&e, p, p.value)
	if e.dated {
		r.readEnd(&e)
		e.start, e.end = utcDates(e.start, e.end)
		e.Nights = r.nights(e.start, e.end)
		return e, true
	}
	switch {
	case e.cancelled:
		return e, e.UID != ""
	case hasStart:
		r.warnPartial(p.line, notADate("warning.bad_start", p, p.value))
	default:
		r.warnPartial(c.line, refusal.NewMessage("warning.no_start"))
	}
	return e, false
}

// isCancelled is true only if the event's STATUS lines all say so.
func isCancelled(c *component) bool {
	for p := range c.all(status) {
		if !strings.EqualFold(p.value, "CANCELLED") && !strings.EqualFold(p.value, "CANCELED") {
			return false
		}
	}
	return c.has(status) && !c.damaged
}

func notADate(key string, p property, value string) refusal.Message {
	return refusal.NewMessage(key, "Property", p.name, "Value", quote(value))
}

// moment reads one value of a date property and places it in its zone.
func (r *reader) moment(e *event, p property, value string) (moment, bool) {
	m, ok := parseMoment(strings.TrimSpace(value))
	if !ok || m.isDate {
		return m, ok
	}
	params := p.params
	// Outlook writes an all-day event as midnight to midnight in its own zone.
	if m.wall.clock() == 0 && (params.dateOnly || e.isOutlookDay) {
		return moment{wall: m.wall, isDate: true}, true
	}
	if m.zone != nil {
		return m, true
	}
	name := e.calendar.zoneName
	if params.zone != "" || params.hasZone && e.calendar.zones[""] != nil {
		name = params.zone
		m.zone = r.zoneNamed(e.calendar, name)
	} else if name != "" {
		m.zone = r.zoneNamed(e.calendar, name)
	}
	switch {
	case params.unreadable:
		e.addFault(p.line, refusal.NewMessage("warning.bad_parameters", "Property", p.name))
	case m.zone == nil && name != "":
		e.addFault(p.line, refusal.NewMessage("warning.unknown_zone", "Value", quote(name)))
	}
	if m.zone == nil {
		m.zone = ianaZone{r.Zone}
	}
	return m, true
}

// readEnd sets the end from DTEND, else from DURATION, else to the start.
func (r *reader) readEnd(e *event) {
	e.end = e.start
	p, ok := e.source.first(dtEnd)
	if !ok {
		p, ok = e.source.first(duration)
		if !ok {
			return
		}
		e.end, ok = e.start.after(p.value)
		if !ok {
			e.addFault(p.line, refusal.NewMessage("warning.bad_duration", "Value", quote(p.value)))
			r.closeBackTo(e, e.start)
		}
		return
	}
	end, ok := r.moment(e, p, p.value)
	if !ok {
		e.addFault(p.line, notADate("warning.bad_end", p, p.value))
		r.closeBackTo(e, e.start)
		return
	}
	from, to := e.start.in(r.Zone), end.in(r.Zone)
	reversed := to.date() < from.date()
	if !e.start.isDate && !end.isDate {
		reversed = end.unix() < e.start.unix()
	}
	switch {
	case !reversed:
		e.end = end
		if end.isDate && r.EndIsLastNight {
			e.end.wall += day
		}
	case !e.recurs && from.date().Sub(to.date()) <= maxSwappedNights:
		e.addFault(p.line, refusal.NewMessage("warning.dates_swapped"))
		r.closeBackTo(e, end)
	default:
		e.addFault(p.line, refusal.NewMessage("warning.ends_before_start"))
		r.closeBackTo(e, e.start)
	}
}

// closeBackTo makes an event with no usable end cover the nights from first up
// to and including that of its start.
func (r *reader) closeBackTo(e *event, first moment) {
	e.end = moment{wall: midnightOf(e.start.in(r.Zone).date().Add(1)), isDate: true}
	e.start = first
}

// nights applies the date rules. The result is empty for an appointment within
// one day.
func (r *reader) nights(start, end moment) night.Range {
	from, to := start.in(r.Zone), end.in(r.Zone)
	if to.clock() >= day-minute && to > from {
		to += minute
	}
	nights := night.Range{From: from.date(), To: to.date()}
	if start.isDate || end.isDate {
		nights.To = max(nights.To, nights.From.Add(1))
	}
	return nights.Intersect(printable)
}

// reportFaults warns of an event's faults. They make the feed partial unless the
// event cannot matter.
func (r *reader) reportFaults(e *event) {
	if len(e.faults) == 0 || e.cancelled {
		return
	}
	stale := !e.recurs && e.end.in(r.Zone).date() < r.Window.From.Add(-staleDays)
	r.partial = r.partial || !stale
	for _, fault := range e.faults {
		r.warn(fault.Line, fault.Cause)
	}
}

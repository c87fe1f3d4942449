package ical

import (
	"iter"
	"strings"
	"time"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// occurrences is a set of starts, as named by EXDATE or RECURRENCE-ID. Writers
// mix dates and times freely, so either matches the other.
type occurrences struct {
	instants   map[int64]bool
	dates      map[night.Night]bool // Named by a date.
	timedDates map[night.Night]bool // Named by a time.
}

func newOccurrences() *occurrences {
	return &occurrences{map[int64]bool{}, map[night.Night]bool{}, map[night.Night]bool{}}
}

func (o *occurrences) add(m moment, property *time.Location) {
	if m.isDate {
		o.dates[m.wall.date()] = true
		return
	}
	o.instants[m.unix()] = true
	o.timedDates[m.namedDate(property)] = true
}

// has is false for a nil set.
func (o *occurrences) has(start moment) bool {
	switch {
	case o == nil:
		return false
	case o.dates[start.wall.date()]:
		return true
	case start.isDate:
		return o.timedDates[start.wall.date()]
	}
	return o.instants[start.unix()]
}

// movedOccurrences returns, by UID, the occurrences that another event replaces.
func movedOccurrences(events []event, property *time.Location) map[string]*occurrences {
	moved := make(map[string]*occurrences)
	for i := range events {
		if e := &events[i]; e.original != nil && e.UID != "" {
			if moved[e.UID] == nil {
				moved[e.UID] = newOccurrences()
			}
			moved[e.UID].add(*e.original, property)
		}
	}
	return moved
}

// expand records the entries of one event, less the occurrences that are moved.
func (r *reader) expand(e *event, moved *occurrences) {
	switch {
	case e.original != nil:
		r.record(e, r.occurrenceOf(e, *e.original, e.Nights), e.cancelled)
	case e.recurs && e.dated:
		r.expandSeries(e, moved)
	case !e.dated || !moved.has(e.start):
		r.record(e, e.Entry, e.cancelled)
	}
	r.reportFaults(e)
}

func (r *reader) record(e *event, entry Entry, cancelled bool) {
	switch {
	case cancelled:
		r.cancelled = append(r.cancelled, entry)
	case !entry.Nights.Overlaps(r.Window):
	case e.isMarker && entry.Nights.Len() == 1:
		r.markers = append(r.markers, entry)
	default:
		r.live = append(r.live, entry)
	}
}

func (r *reader) occurrenceOf(e *event, original moment, nights night.Range) Entry {
	entry := e.Entry
	entry.Nights = nights
	if e.UID != "" {
		entry.UID = boundedUID(e.UID + "/" + original.namedDate(r.Zone).String())
	}
	return entry
}

func (r *reader) expandSeries(e *event, moved *occurrences) {
	excluded := r.excluded(e)
	seen := make(map[night.Range]bool) // Several rules and dates may name one occurrence.
	occur := func(start, end moment) bool {
		nights := r.nights(start, end)
		if nights.Overlaps(r.Window) && !seen[nights] && !moved.has(start) {
			cancelled := e.cancelled || excluded.has(start)
			seen[nights] = !cancelled
			r.record(e, r.occurrenceOf(e, start, nights), cancelled)
		}
		return !r.full()
	}
	occur(e.start, e.end)

	// Two days cover any difference between the event's zone and the property's.
	const margin = 2 * day
	length := max(0, e.end.wall-e.start.wall) + wallTime(e.end.elapsed)
	from, to := midnightOf(r.Window.From)-length-margin, midnightOf(r.Window.To)+margin
	for p := range e.source.all(rRule) {
		if err := r.eachOccurrence(e, p.value, from, to, occur); err != nil {
			e.addFault(p.line, refusal.MessageOf(err))
		}
	}
	for p, value := range r.listed(e, rDate) {
		start, end, ok := r.extraDate(e, p, value)
		if !ok {
			e.addFault(p.line, notADate("warning.bad_occurrence", p, value))
		} else if !occur(start, end) {
			return
		}
	}
}

// eachOccurrence calls occur for what one RRULE gives between from and to, until it returns false.
func (r *reader) eachOccurrence(e *event, text string, from, to wallTime, occur func(start, end moment) bool) error {
	rule, err := parseRule(text, e.start, r.Zone, &r.budget)
	if err != nil {
		return err
	}
	return rule.each(from, to, &r.budget, func(wall wallTime) bool {
		start := e.start
		start.wall = wall
		return occur(start, e.endFor(wall))
	})
}

// endFor returns the end of the occurrence that starts at wall.
func (e *event) endFor(wall wallTime) moment {
	end := e.end
	end.wall += wall - e.start.wall
	return end
}

// extraDate reads one RDATE: a start, or a period with its own end or length.
func (r *reader) extraDate(e *event, p property, value string) (start, end moment, ok bool) {
	start, ok = r.moment(e, p, value)
	if ok {
		if start.isDate || e.start.isDate {
			date := start.namedDate(r.Zone)
			start = e.start
			start.wall = midnightOf(date) + e.start.wall.clock()
			return start, e.endFor(start.wall), true
		}
		end = start
		end.wall += e.end.in(r.Zone) - e.start.in(r.Zone)
		return start, end, true
	}
	first, last, _ := strings.Cut(value, "/")
	start, ok = r.moment(e, p, first)
	if !ok {
		return start, end, false
	}
	end, ok = start.after(last)
	if !ok {
		end, ok = r.moment(e, p, last)
	}
	if !ok {
		return start, end, false
	}
	start, end = utcDates(start, end)
	return start, end, end.in(r.Zone) >= start.in(r.Zone)
}

// excluded returns a series' exceptions. One that cannot be applied leaves its
// nights closed, which hides nothing.
func (r *reader) excluded(e *event) *occurrences {
	if p, ok := e.source.first(exRule); ok {
		r.warn(p.line, refusal.NewMessage("warning.exrule"))
	}
	excluded := newOccurrences()
	for p, value := range r.listed(e, exDate) {
		if m, ok := r.moment(e, p, value); ok {
			excluded.add(m, r.Zone)
		} else {
			r.warn(p.line, notADate("warning.bad_exception", p, value))
		}
	}
	return excluded
}

// listed yields the values of a property that holds lists of dates, for as long
// as the budget lasts.
func (r *reader) listed(e *event, name string) iter.Seq2[property, string] {
	const cost = 3 * occurrenceCost
	return func(yield func(property, string) bool) {
		for p := range e.source.all(name) {
			for value := range strings.FieldsFuncSeq(p.value, func(c rune) bool { return c == ',' }) {
				if !r.budget.spend(cost) {
					e.addFault(p.line, refusal.NewMessage("warning.too_many_dates"))
					return
				}
				if !yield(p, value) {
					return
				}
			}
		}
	}
}

package ical

import (
	"math"
	"strings"
	"time"

	"github.com/teambition/rrule-go"

	"nightbook/master/refusal"
)

// budget is the work that one feed may still spend on recurrences. It is
// counted, not timed, so a feed always reads the same. A unit is roughly 30 ns.
type budget int64

const (
	workBudget     = 10_000_000
	ruleCost       = 200
	occurrenceCost = 20

	maxRuleBytes   = 512
	maxInterval    = 10_000
	maxSetPosition = 12 // Values in BYSETPOS.
	maxTimesADay   = 24

	// The calendar repeats itself, weekdays included, every 400 years.
	cycleYears = 400
	cycle      = 146_097 * day
)

func (b *budget) spend(units int64) bool {
	*b -= budget(units)
	return *b >= 0
}

var (
	errRuleUnreadable = refusal.NewMessage("warning.rule_unreadable")
	errRuleTooOften   = refusal.NewMessage("warning.rule_too_often")
	errRuleTooCostly  = refusal.NewMessage("warning.rule_too_costly")
)

// rule is an RRULE, on the clock of its event's start.
type rule struct {
	options rrule.ROption // Without COUNT and UNTIL, which each applies.
	start   wallTime
	count   int
	last    wallTime // No occurrence starts later.
	dayCost int64
}

func parseRule(text string, start moment, property *time.Location, b *budget) (rule, error) {
	if len(text) > maxRuleBytes || !b.spend(ruleCost) {
		return rule{}, errRuleTooCostly
	}
	r := rule{start: start.wall, last: math.MaxInt64}
	var parts []string
	for part := range strings.SplitSeq(strings.ToUpper(strings.ReplaceAll(text, " ", "")), ";") {
		switch name, value, _ := strings.Cut(part, "="); {
		case name == "UNTIL":
			until, ok := parseMoment(value)
			if !ok {
				return rule{}, errRuleUnreadable
			}
			r.last = lastStart(until, start, property)
		case value != "" && !strings.HasPrefix(name, "X-"):
			parts = append(parts, part)
		}
	}
	o, err := rrule.StrToROption(strings.Join(parts, ";"))
	if err != nil || o.Count < 0 || o.Interval > maxInterval || len(o.Byeaster) > 0 {
		return rule{}, errRuleUnreadable
	}
	if start.isDate {
		o.Byhour, o.Byminute, o.Bysecond = nil, nil, nil
	}
	switch times := max(1, len(o.Byhour)) * max(1, len(o.Byminute)) * max(1, len(o.Bysecond)); {
	case o.Freq > rrule.DAILY, times > maxTimesADay:
		// Some of these never return from the library.
		return rule{}, errRuleTooOften
	case len(o.Bysetpos) > maxSetPosition:
		return rule{}, errRuleTooCostly
	}
	r.count, o.Count = o.Count, 0
	// The library fills in what the rule leaves to its start, such as the
	// weekday. A whole cycle later that is the same, and is never the zero time,
	// which the library would replace with the present.
	o.Dtstart = (start.wall + cycle).utc()
	checked, err := rrule.NewRRule(*o)
	if err != nil {
		return rule{}, errRuleUnreadable
	}
	r.options = checked.Options
	r.dayCost = int64(2 + strings.Count(text, ",")/8 + 3*len(o.Bysetpos))
	return r, nil
}

// lastStart returns an UNTIL on the clock of the event's start.
func lastStart(until, start moment, property *time.Location) wallTime {
	switch {
	case until.isDate:
		return until.wall + day - 1
	case until.zone == nil:
		return until.wall
	case start.isDate:
		return midnightOf(until.namedDate(property))
	}
	// The first step may land across a clock change, and the second corrects it.
	wall := until.wall
	for range 2 {
		wall += wallTime(until.unix() - start.zone.unix(wall))
	}
	return wall
}

// each calls visit with every start between from and to, until it returns false.
//
// The library cannot be interrupted, and looks for a next occurrence until the
// year 9999. So the rule is moved by whole cycles to just short of that year,
// and the days that each search went through are charged to the budget.
func (r rule) each(from, to wallTime, b *budget, visit func(wallTime) bool) (err error) {
	to = min(to, r.last, midnightOf(printable.To))
	if to < max(from, r.start) {
		return nil
	}
	at := r.periodBefore(from)
	if int64(to-at)/day*r.dayCost > int64(*b) {
		return errRuleTooCostly
	}
	defer func() {
		// The library indexes out of range on FREQ=MONTHLY;BYDAY=40MO and the like.
		if recover() != nil {
			err = errRuleUnreadable
		}
	}()
	shift := wallTime((9999-to.utc().Year())/cycleYears) * cycle
	limit := midnightOf(printable.To) + day - 1
	r.options.Dtstart, r.options.Until = (at + shift).utc(), limit.utc()
	shifted, err := rrule.NewRRule(r.options)
	if err != nil {
		return errRuleUnreadable
	}
	next := shifted.Iterator()
	for n := 0; r.count == 0 || n < r.count; n++ {
		t, found := next()
		previous := at
		at = wallTime(t.Unix()) - shift
		if !found {
			at = limit - shift
		}
		affordable := b.spend(occurrenceCost + int64(at-previous)/day*r.dayCost)
		switch {
		case !found, at > to:
			return nil
		case !affordable:
			return errRuleTooCostly
		case at >= from && !visit(at):
			return nil
		}
	}
	return nil
}

// periodBefore returns a later start that gives the same occurrences from from
// on, so that a rule begun long ago costs no more than a new one.
func (r rule) periodBefore(from wallTime) wallTime {
	if r.count > 0 || from <= r.start {
		return r.start
	}
	step := r.options.Interval
	switch r.options.Freq {
	case rrule.WEEKLY:
		step *= 7
	case rrule.YEARLY:
		step *= 12
	default:
	}
	if r.options.Freq >= rrule.WEEKLY {
		length := wallTime(step) * day
		return r.start + max(0, (from-r.start)/length-1)*length
	}
	start, target := r.start.utc(), from.utc()
	months := (target.Year()-start.Year())*12 + int(target.Month()-start.Month())
	if months < step {
		return r.start
	}
	first := time.Date(start.Year(), start.Month()+time.Month(months/step*step), 1, 0, 0, 0, 0, time.UTC)
	return wallTime(first.Unix()) + r.start.clock()
}

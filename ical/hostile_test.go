package ical_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"nightbook/ical"
)

// hostile returns feeds built to cost as much as they can, each with about size
// bytes of filling and one honest stay.
func hostile(size int) map[string]string {
	fill := func(unit string) string { return strings.Repeat(unit, size/(len(unit)+strings.Count(unit, "|"))) }
	each := func(unit string) string {
		var b strings.Builder
		for i := 0; b.Len() < size*9/10 && i < ical.MaxEntries-1; i++ {
			b.WriteString(strings.ReplaceAll(unit, "#", fmt.Sprint(i)) + "|")
		}
		return b.String()
	}
	rules := func(start, rule string) string { return each(event("UID:#|DTSTART:" + start + "|RRULE:" + rule)) }
	timed := func(zone string) string { return event("DTSTART;TZID=" + zone + ":20310401T090000") }
	observance := part("STANDARD", "DTSTART:00010101T000000|TZOFFSETTO:+0100|RRULE:FREQ=DAILY")
	bodies := map[string]string{
		"every second":         rules("20300101T000000", "FREQ=SECONDLY"),
		"endless in a library": rules("20300101T000000", "FREQ=HOURLY;INTERVAL=2;BYHOUR=1"),
		"never yields":         rules("20300101", "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"),
		"never in position":    rules("20300101", "FREQ=DAILY;BYSETPOS=2,3,4,5,6,7,8,9,10,11,12,13"),
		"counted from year 1":  rules("00010101T090000", "FREQ=DAILY;COUNT=999999999"),
		"daily appointments":   rules("00010101T090000", "FREQ=DAILY"),
		"many exceptions":      event("DTSTART:20300101T090000|RRULE:FREQ=DAILY|EXDATE:" + fill("20300101T090000,")),
		"many zone names":      each(timed("a/b/c#")),
		"many zone changes":    part("VTIMEZONE", "TZID:z", each(observance)) + "|" + timed("z"),
		"many parameters":      event("DTSTART" + fill(";A=b,c") + ":20310401T090000"),
		"many links":           each(event("DTSTART:20300101|DESCRIPTION:" + strings.Repeat("https://a ", 400))),
		"deep nesting":         fill("BEGIN:X-A|"),
		"one huge line":        event("DTSTART:20300101|SUMMARY:" + fill("\xe9")),
		"endless folds":        event("DTSTART:20300101|DESCRIPTION:" + fill("| x")),
		"endless note":         event("DTSTART:20300101|DESCRIPTION:" + fill("|x")),
	}
	for name, body := range bodies {
		bodies[name] = calendar("PRODID:-//Airbnb Inc//Hosting Calendar", body, event("DTSTART:20310310|DTEND:20310312"))
	}
	return bodies
}

// Without its bound, most of these would run for minutes or for ever.
func TestHostileEventsDoNotHideAnHonestOne(t *testing.T) {
	for name, body := range hostile(256 << 10) {
		t.Run(name, func(t *testing.T) {
			same(t, "entries", dates(read(t, body, options(t)).Entries), "03-10/03-12")
		})
	}
}

func TestRulesPastTheBudgetMakeTheFeedPartial(t *testing.T) {
	feed := read(t, hostile(64 << 10)["never yields"], options(t))
	same(t, "partial", feed.Partial, true)
	warned(t, feed, "too costly")
}

func TestAFullPersonalCalendarIsWithinTheBudget(t *testing.T) {
	body := calendar(
		strings.Repeat(event("DTSTART:16040615|RRULE:FREQ=YEARLY")+"|", 500),
		strings.Repeat(event("DTSTART:20150105T090000|DURATION:PT1H|RRULE:FREQ=WEEKLY")+"|", 500),
		strings.Repeat(event("DTSTART:20150105T090000|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=10")+"|", 500),
		strings.Repeat(event("DTSTART:20150105T090000|DURATION:PT1H|RRULE:FREQ=DAILY")+"|", 50))
	feed := read(t, body, options(t))
	same(t, "partial", feed.Partial, false)
	same(t, "birthdays", len(feed.Entries), 1000)
}

func BenchmarkReadHostile(b *testing.B) {
	bodies, opts := hostile(ical.MaxBytes-1024), options(b)
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		b.Run(name, func(b *testing.B) {
			body := []byte(bodies[name])
			b.ReportAllocs()
			for b.Loop() {
				if _, err := ical.Read(body, opts); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

package ical_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/teambition/rrule-go"
	"pgregory.net/rapid"

	"nightbook/ical"
	"nightbook/master/night"
)

func TestRecurrences(t *testing.T) {
	const (
		mondays  = "UID:s|DTSTART:20310303|DTEND:20310305|RRULE:FREQ=WEEKLY;"
		evenings = "UID:s|DTSTART;TZID=Europe/Rome:20310322T233000|DTEND;TZID=Europe/Rome:20310323T100000|RRULE:FREQ=WEEKLY;"
	)
	for _, c := range []struct{ name, body, live, cancelled string }{
		{"count", event(mondays + "COUNT=2"), "03-03/03-05 03-10/03-12", ""},
		{"untidy", event(mondays + "count=2; X-APP=1;BYDAY=;"), "03-03/03-05 03-10/03-12", ""},
		{"until a date", event(mondays + "UNTIL=20310310"), "03-03/03-05 03-10/03-12", ""},
		{"until midnight here", event(mondays + "UNTIL=20310309T230000Z"), "03-03/03-05 03-10/03-12", ""},
		{"until the day before", event(mondays + "UNTIL=20310309T235959Z"), "03-03/03-05", ""},
		{"across a clock change", event(evenings + "UNTIL=20310405T213000Z"), "03-22/03-23 03-29/03-30 04-05/04-06", ""},
		{"until a second earlier", event(evenings + "UNTIL=20310405T212959Z"), "03-22/03-23 03-29/03-30", ""},
		{"in progress", event("DTSTART:20200220|DURATION:P20D|RRULE:FREQ=YEARLY;UNTIL=20311231"), "02-20/03-12", ""},
		{"since the year 1", event("DTSTART:00010704|RRULE:FREQ=YEARLY"), "07-04/07-05 2032-07-04/2032-07-05", ""},
		{"leap day", event("DTSTART:20000229|RRULE:FREQ=YEARLY"), "2032-02-29/2032-03-01", ""},
		{"never again", event("DTSTART:20310303|RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), "03-03/03-04", ""},
		{"appointments", event("DTSTART:20200101T090000|DURATION:PT1H|RRULE:FREQ=DAILY;BYHOUR=9,15"), "", ""},
		{"extra dates", event(mondays+"COUNT=1", "RDATE;VALUE=DATE:20310303,20310401"), "03-03/03-05 04-01/04-03", ""},
		{"extra times", event(evenings+"COUNT=1", "RDATE:20310501T220000Z,20310601T180000Z"), "03-22/03-23 06-01/06-02", ""},
		{"periods", event(evenings+"COUNT=1", "RDATE;VALUE=PERIOD:20310501T150000/P3D,20310601T150000/20310603T100000"),
			"03-22/03-23 05-01/05-04 06-01/06-03", ""},
		{"struck out", event(mondays+"COUNT=3", "EXDATE:20310303,20310317"), "03-10/03-12", "03-03/03-05 03-17/03-19"},
		{"a date struck by a time", event(mondays+"COUNT=2", "EXDATE:20310309T230000Z"), "03-03/03-05", "03-10/03-12"},
		{"a time struck by a date", event(evenings+"COUNT=2", "EXDATE:20310329"), "03-22/03-23", "03-29/03-30"},
		{"a time struck in UTC", event(evenings+"COUNT=2", "EXDATE:20310329T223000Z"), "03-22/03-23", "03-29/03-30"},
		{"another time struck", event(evenings+"COUNT=2", "EXDATE:20310329T120000Z"), "03-22/03-23 03-29/03-30", ""},
		{"moved", event("UID:s|SEQUENCE:2|RECURRENCE-ID:20310310|DTSTART:20310320") + "|" + event(mondays+"COUNT=2"),
			"03-03/03-05 03-20/03-21", ""},
		{"moved, without its series", event("UID:s|RECURRENCE-ID:20310310|DTSTART:20310320"), "03-20/03-21", ""},
		{"one cancelled", event(mondays+"COUNT=2") + "|" + event("UID:s|RECURRENCE-ID:20310310|DTSTART:20310310|DTEND:20310312|STATUS:CANCELLED"),
			"03-03/03-05", "03-10/03-12"},
		{"all cancelled", event(mondays+"COUNT=2|SEQUENCE:3|STATUS:CANCELLED") + "|" + event("UID:s|RECURRENCE-ID:20310310|DTSTART:20310320"),
			"", "03-03/03-05 03-20/03-21"},
	} {
		t.Run(c.name, func(t *testing.T) {
			feed := read(t, calendar(c.body), options(t))
			sure(t, feed, c.live)
			same(t, "cancelled", dates(feed.Cancelled), c.cancelled)
		})
	}
}

func TestAnOccurrenceKeepsItsUIDWhenMoved(t *testing.T) {
	series := event("UID:s|DTSTART;TZID=Asia/Tokyo:20310304T030000|DURATION:P1D|RRULE:FREQ=WEEKLY;COUNT=2")
	const want = "s/2031-03-03 s/2031-03-10"
	same(t, "before", uids(read(t, calendar(series), options(t)).Entries), want)
	feed := read(t, calendar(series, event("UID:s|RECURRENCE-ID:20310310T180000Z|DTSTART:20310601")), options(t))
	same(t, "after", uids(feed.Entries), want)
	sure(t, feed, "03-03/03-04 06-01/06-02")
}

// Read skips a rule's past and moves it by centuries. The library, left to run
// from the real start, must find the same dates.
func TestShortcutsChangeNoOccurrence(t *testing.T) {
	opts := options(t)
	rapid.Check(t, func(t *rapid.T) {
		start := today.Add(rapid.IntRange(-9000, 400).Draw(t, "start"))
		text := fmt.Sprintf("FREQ=%s;INTERVAL=%d%s%s",
			rapid.SampledFrom([]string{"DAILY", "WEEKLY", "MONTHLY", "YEARLY"}).Draw(t, "freq"),
			rapid.IntRange(1, 7).Draw(t, "interval"),
			rapid.SampledFrom([]string{
				"", ";BYDAY=SA,SU", ";BYDAY=TU,SU;WKST=SU", ";BYDAY=-1FR", ";BYMONTHDAY=1,31", ";BYMONTH=3,12",
				";BYDAY=MO,WE,FR;BYSETPOS=1,-1", ";BYYEARDAY=60,-1", ";BYWEEKNO=1,53;BYDAY=MO",
			}).Draw(t, "by"),
			rapid.SampledFrom([]string{"", ";COUNT=40", ";UNTIL=20320615"}).Draw(t, "limit"))

		o, err := rrule.StrToROption(text)
		if err != nil {
			t.Fatal(err)
		}
		o.Dtstart = start.Start(time.UTC)
		rule, err := rrule.NewRRule(*o)
		if err != nil {
			t.Fatal(err)
		}
		want := []night.Night{start}
		for _, at := range rule.Between(today.Start(time.UTC), opts.Window.To.Start(time.UTC), true) {
			want = append(want, night.At(at, time.UTC))
		}
		want = slices.DeleteFunc(slices.Compact(want), func(n night.Night) bool { return !opts.Window.Contains(n) })

		feed, err := ical.Read([]byte(calendar(event("DTSTART:"+start.String(), "RRULE:"+text))), opts)
		var got []night.Night
		for _, e := range feed.Entries {
			got = append(got, e.Nights.From)
		}
		if err != nil || feed.Partial || !slices.Equal(got, want) {
			t.Fatalf("%s from %s: got %v, %v, %v; want %v", text, start, got, feed.Warnings, err, want)
		}
	})
}

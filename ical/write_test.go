package ical_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	ics "github.com/arran4/golang-ical"
	"pgregory.net/rapid"

	"nightbook/ical"
	"nightbook/master/night"
)

func TestWrite(t *testing.T) {
	got := ical.Write(ical.Calendar{
		Name:  "Loft; top\r\nEND:VCALENDAR\x00",
		Stamp: time.Date(2031, 3, 1, 9, 30, 0, 0, zone(t, "Europe/Rome")),
		Events: []ical.Event{
			{UID: "none", Nights: night.Span(today, 0)},
			{UID: "a@nightbook", Nights: night.Span(today, 2), Summary: "Not available"},
		},
	})
	same(t, "feed", string(got), calendar(
		"VERSION:2.0|PRODID:-//nightbook//nightbook//EN|CALSCALE:GREGORIAN|METHOD:PUBLISH", `X-WR-CALNAME:Loft\; top  END:VCALENDAR`,
		event("UID:a@nightbook|DTSTAMP:20310301T083000Z|DTSTART;VALUE=DATE:20310301|DTEND;VALUE=DATE:20310303|SUMMARY:Not available")))
}

func TestPublishedFeedsRoundTrip(t *testing.T) {
	opts := options(t)
	joined := func(pieces ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 14), func(s []string) string { return strings.Join(s, "") })
	}
	syntax := []string{" ", `\`, `\n`, ";", ",", ":", `"`, "<", "é", "नमस्ते", "🏠", "END:VCALENDAR", "BEGIN:VEVENT", "DTEND:20400101"}
	text := rapid.Map(joined(syntax...), strings.TrimSpace)
	hostileText := rapid.OneOf(rapid.String(), joined(append(syntax, "\r", "\n", "\r\n", "\x00", "\xff")...))

	rapid.Check(t, func(t *rapid.T) {
		c := ical.Calendar{Name: hostileText.Draw(t, "name"), Stamp: today.Start(time.UTC)}
		from := today
		for i := range rapid.IntRange(0, 12).Draw(t, "events") {
			from = from.Add(rapid.IntRange(1, 50).Draw(t, "gap"))
			c.Events = append(c.Events, ical.Event{
				UID:     fmt.Sprint(i, text.Draw(t, "uid"), "."),
				Nights:  night.Span(from, rapid.IntRange(1, 900).Draw(t, "nights")),
				Summary: text.Draw(t, "summary"),
			})
		}
		opts.Zone = time.FixedZone("", 3600*rapid.IntRange(-12, 14).Draw(t, "zone"))
		body := ical.Write(c)

		shuffled := c
		shuffled.Events = rapid.Permutation(c.Events).Draw(t, "order")
		if !bytes.Equal(ical.Write(shuffled), body) {
			t.Fatal("the order of the events changes the bytes")
		}
		for line := range strings.SplitSeq(string(body), "\r\n") {
			if len(line) > 75 || !isClean(line, 75) {
				t.Fatalf("line %q", line)
			}
		}

		feed, err := ical.Read(body, opts)
		var ours []ical.Event
		for _, e := range feed.Entries {
			ours = append(ours, ical.Event{UID: e.UID, Nights: e.Nights, Summary: e.Summary})
		}
		if err != nil || len(feed.Warnings) > 0 || feed.Site != "nightbook" || !slices.Equal(ours, c.Events) {
			t.Fatalf("Read gives %+v, %v, from\n%s", feed, err, body)
		}
		if theirs := readWithLibrary(t, body); !slices.Equal(theirs, c.Events) {
			t.Fatalf("the library gives %+v from\n%s", theirs, body)
		}
	})
}

func readWithLibrary(t *rapid.T, body []byte) (events []ical.Event) {
	cal, err := ics.ParseCalendar(bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	date := func(at time.Time, err error) night.Night {
		if err != nil {
			t.Fatal(err)
		}
		return night.Date(at.Date())
	}
	for _, e := range cal.Events() {
		events = append(events, ical.Event{
			UID:     e.GetProperty(ics.ComponentPropertyUniqueId).Value,
			Nights:  night.Range{From: date(e.GetAllDayStartAt()), To: date(e.GetAllDayEndAt())},
			Summary: e.GetProperty(ics.ComponentPropertySummary).Value,
		})
	}
	return events
}

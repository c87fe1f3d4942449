package ical_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

// BenchmarkRead reads an Airbnb feed of 24 reservations and 6 blocks.
func BenchmarkRead(b *testing.B) {
	lines := []string{"PRODID:-//Airbnb Inc//Hosting Calendar 1.0//EN|CALSCALE:GREGORIAN|VERSION:2.0"}
	date := func(days int) string { return strings.ReplaceAll(today.Add(days).String(), "-", "") }
	for i := range 30 {
		labels := "SUMMARY:Airbnb (Not available)"
		if i%5 > 0 {
			labels = fmt.Sprintf("SUMMARY:Reserved|DESCRIPTION:Reservation URL: https://www.airbnb.com/hosting/reservations/de|"+
				` tails/HMBENCH%03d\nPhone Number (Last 4 Digits): 1234`, i)
		}
		lines = append(lines, event("DTSTAMP:20310301T080000Z", "DTSTART;VALUE=DATE:"+date(7*i), "DTEND;VALUE=DATE:"+date(7*i+3),
			fmt.Sprintf("UID:%012x-%032x@airbnb.com", 1, i), labels))
	}
	body, opts := []byte(calendar(lines...)), options(b)
	b.ReportAllocs()
	for b.Loop() {
		if feed, err := ical.Read(body, opts); err != nil || len(feed.Entries) != 30 {
			b.Fatal(len(feed.Entries), err)
		}
	}
}

// BenchmarkWrite writes a feed of 30 runs of closed nights.
func BenchmarkWrite(b *testing.B) {
	c := ical.Calendar{Name: "nightbook", Stamp: today.Start(time.UTC)}
	for i := range 30 {
		uid := fmt.Sprintf("%d-%024x@nightbook", 22_000+i, 1)
		c.Events = append(c.Events, ical.Event{UID: uid, Nights: night.Span(today.Add(7*i), 3), Summary: "Not available"})
	}
	b.ReportAllocs()
	for b.Loop() {
		ical.Write(c)
	}
}

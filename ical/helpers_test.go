package ical_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/configs"
	"nightbook/ical"
	"nightbook/master/night"
)

var today = night.Date(2031, time.March, 1)

func zone(t testing.TB, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

// options reads for a property in Rome, for two years from today.
func options(t testing.TB) ical.Options {
	t.Helper()
	sites, err := ical.ParseSites(configs.Sites)
	if err != nil {
		t.Fatal(err)
	}
	return ical.Options{Zone: zone(t, "Europe/Rome"), Window: night.Span(today, 730), Sites: sites}
}

// calendar, event and part wrap lines, in which | is a line end too.
func calendar(lines ...string) string { return part("VCALENDAR", lines...) + "\r\n" }
func event(lines ...string) string    { return part("VEVENT", lines...) }

func part(name string, lines ...string) string {
	all := slices.Concat([]string{"BEGIN:" + name}, lines, []string{"END:" + name})
	return strings.ReplaceAll(strings.Join(all, "|"), "|", "\r\n")
}

func read(t testing.TB, body string, opts ical.Options) ical.Feed {
	t.Helper()
	feed, err := ical.Read([]byte(body), opts)
	if err != nil {
		t.Fatalf("refused: %v", err)
	}
	return feed
}

// dates writes entries as "03-10/03-12 03-20/03-21", with any year but 2031.
func dates(entries []ical.Entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, strings.ReplaceAll(e.Nights.From.String()+"/"+e.Nights.To.String(), "2031-", ""))
	}
	return strings.Join(all, " ")
}

func uids(entries []ical.Entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, e.UID)
	}
	return strings.Join(all, " ")
}

func same[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// sure checks the dates of a feed that was read without a warning.
func sure(t testing.TB, feed ical.Feed, want string) {
	t.Helper()
	same(t, "entries", dates(feed.Entries), want)
	if feed.Partial || len(feed.Warnings) > 0 {
		t.Errorf("partial is %v, with warnings %v", feed.Partial, feed.Warnings)
	}
}

func warned(t testing.TB, feed ical.Feed, want string) {
	t.Helper()
	if !slices.ContainsFunc(feed.Warnings, func(w ical.Warning) bool { return strings.Contains(w.String(), want) }) {
		t.Errorf("no warning says %q: %v", want, feed.Warnings)
	}
}

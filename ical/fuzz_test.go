package ical_test

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"nightbook/ical"
	"nightbook/master/night"
)

func FuzzRead(f *testing.F) {
	files, err := filepath.Glob("testdata/*.ics")
	if err != nil {
		f.Fatal(err)
	}
	for _, name := range files {
		body, err := os.ReadFile(filepath.Clean(name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(body)
	}
	f.Add([]byte(plain))
	f.Add([]byte(calendar("X-WR-TIMEZONE:Asia/Tokyo",
		event("UID:a|DTSTART:2031-03-10T15:00:00+02:00|DURATION:P1DT2H|RRULE:FREQ=MONTHLY;BYDAY=1MO,-1FR;BYSETPOS=1;COUNT=5",
			"RDATE;VALUE=PERIOD:20310501T150000/P3D|EXDATE:20310407"),
		event("UID:a|SEQUENCE:2|RECURRENCE-ID:20310505T130000Z|STATUS:CANCELLED"))))

	opts := options(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		feed, err := ical.Read(body, opts)
		if err != nil {
			if len(err.Error()) > 150 || errors.Is(err, ical.ErrUnparsable) {
				t.Fatalf("a long refusal, or a fault that was not repaired: %v", err)
			}
			return
		}
		if again, _ := ical.Read(body, opts); !reflect.DeepEqual(feed, again) {
			t.Fatalf("read twice: %+v, then %+v", feed, again)
		}
		if feed.Partial && len(feed.Warnings) == 0 || len(feed.Warnings) > 21 {
			t.Fatalf("partial is %v, with %d warnings", feed.Partial, len(feed.Warnings))
		}
		for _, w := range feed.Warnings {
			if w.Line < 1 || !isClean(w.Cause.String(), 500) {
				t.Fatalf("warning %q", w)
			}
		}
		for _, e := range slices.Concat(feed.Entries, feed.Cancelled) {
			_, badFrom := night.Parse(e.Nights.From.String())
			_, badTo := night.Parse(e.Nights.To.String())
			if badFrom != nil || badTo != nil || !isClean(e.UID, 200) || !isClean(e.Summary, 200) || !isClean(e.Code, 64) ||
				!isClean(e.Link, 500) || e.Link != "" && !strings.HasPrefix(e.Link, "https://") {
				t.Fatalf("entry %+v", e)
			}
		}
		outside := slices.ContainsFunc(feed.Entries, func(e ical.Entry) bool { return !e.Nights.Overlaps(opts.Window) })
		sorted := slices.IsSortedFunc(feed.Entries, func(a, b ical.Entry) int { return cmp.Compare(a.Nights.From, b.Nights.From) })
		if outside || !sorted || len(feed.Entries) > ical.MaxEntries {
			t.Fatalf("entries %s", dates(feed.Entries))
		}
	})
}

func isClean(text string, runes int) bool {
	return utf8.ValidString(text) && utf8.RuneCountInString(text) <= runes && !strings.ContainsFunc(text, unicode.IsControl)
}

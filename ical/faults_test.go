package ical_test

import (
	"strings"
	"testing"

	"nightbook/ical"
)

func TestRefusalsNameTheCause(t *testing.T) {
	const secret = "k9f2secret"
	one := event("DTSTART:20310310")
	for _, c := range []struct{ name, body, want string }{
		{"nothing", "", "empty"},
		{"only space", "\uFEFF \r\n\x00", "empty"},
		{"page", "\n<!DOCTYPE html><title>" + secret + "</title>", "web page"},
		{"fragment", "<h1>502 " + secret + "</h1>", "web page"},
		{"page that shows a calendar", "<html><pre>\n" + plain + "</pre></html>", "web page"},
		{"JSON", `{"error":"` + secret + `","body":"BEGIN:VCALENDAR\nEND:VCALENDAR"}`, "JSON"},
		{"XML", `<?xml version="1.0"?><Error>` + secret + `</Error>`, "XML"},
		{"gzip", "\x1f\x8b\x08\x00" + secret, "compressed"},
		{"text", "Bad token " + secret, "no BEGIN:VCALENDAR"},
		{"only the tail", one + "\r\nEND:VCALENDAR", "no BEGIN:VCALENDAR"},
		{"cut between events", "BEGIN:VCALENDAR\r\n" + one + "\r\n", "cut off at line 4"},
		{"cut, then begun again", "BEGIN:VCALENDAR\r\n" + one + "\r\n" + plain, "cut off"},
		{"an event after the end", plain + one, "cut off"},
		{"too large", plain + strings.Repeat(" ", ical.MaxBytes), "10 MB"},
		{"too many events", calendar(strings.Repeat(one+"|", ical.MaxEntries+1)), "limit of 20000 at line 60002"},
		{"too many occurrences", calendar(strings.Repeat(event("DTSTART:20310301|RRULE:FREQ=DAILY")+"|", 28)), "too many entries"},
		{"too many lines", calendar(event(strings.Repeat("UID:|", 600_000))), "too large"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := ical.Read([]byte(c.body), options(t))
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), secret) {
				t.Fatalf("got %v, want a refusal that says %q and quotes nothing", err, c.want)
			}
		})
	}
}

func TestTheLimitsThemselvesAreAllowed(t *testing.T) {
	body := calendar(strings.Repeat(event("DTSTART:20310310")+"|", ical.MaxEntries))
	body += strings.Repeat(" ", ical.MaxBytes-len(body))
	same(t, "entries", len(read(t, body, options(t)).Entries), ical.MaxEntries)
}

func TestAFileCutAnywhereIsRefused(t *testing.T) {
	body, opts := plain+plain, options(t)
	for n := range len(body) {
		// Nothing shows a cut that falls exactly between two calendars.
		whole := strings.HasSuffix(strings.TrimSpace(body[:n]), "END:VCALENDAR")
		if _, err := ical.Read([]byte(body[:n]), opts); (err == nil) != whole {
			t.Errorf("cut after %q: %v", body[max(0, n-20):n], err)
		}
	}
}

func TestAnEmptyCalendarIsWhole(t *testing.T) {
	feed := read(t, calendar(), ical.Options{})
	sure(t, feed, "")
	same(t, "events", feed.Events, 0)
	same(t, "site", feed.Site, "other")
}

func TestAFaultyEventClosesWhatItCanAndFreesNothing(t *testing.T) {
	const stay = "DTSTART:20310310|DTEND:20310312"
	timed := func(params string) string { return event("DTSTART" + params + ":20310310T150000|DURATION:P2D") }
	for _, c := range []struct{ name, body, want, warning string }{
		{"no start", event("DTEND:20310312"), "", "line 2: the event has no DTSTART"},
		{"day or month first", event("DTSTART:03/04/2031"), "", `line 3: DTSTART "03/04/2031" is not a date`},
		{"no such day", event("DTSTART:20310230"), "", "line 3: DTSTART"},
		{"no such time", event("DTSTART:20310310T250000"), "", "line 3: DTSTART"},
		{"bad end", event("DTSTART:20310310|DTEND:soon"), "03-10/03-11", "line 4: DTEND"},
		{"end with no colon", event("DTSTART:20310310|DTEND 20310312x"), "03-10/03-11", "line 4: DTEND"},
		{"indented end", event("DTSTART:20310310|SUMMARY:Rao| DTEND:20310312"), "03-10/03-11", "line 5: DTEND is indented"},
		{"bad duration", event("DTSTART:20310310T150000|DURATION:-P2D"), "03-10/03-11", "line 4: DURATION"},
		{"dates swapped", event("DTSTART:20310312|DTEND:20310310"), "03-10/03-13", "line 4: the event ends before it starts"},
		{"wrong year", event("DTSTART:20311230|DTEND:20310102"), "12-30/12-31", "only the first night"},
		{"times swapped", event("DTSTART:20310310T150000|DTEND:20310310T100000"), "03-10/03-11", "ends before"},
		{"unknown zone", timed(";TZID=Moon/Base"), "03-10/03-12", `line 3: the time zone "Moon/Base" is unknown`},
		{"the server's zone", timed(";TZID=Local"), "03-10/03-12", "is unknown"},
		{"unknown calendar zone", "X-WR-TIMEZONE:Moon|" + timed(""), "03-10/03-12", `"Moon"`},
		{"zone with no offset", part("VTIMEZONE", "TZID:Moon", part("STANDARD", "DTSTART:20000101T000000")) + "|" + timed(";TZID=Moon"), "03-10/03-12", "no usable VTIMEZONE"},
		{"bad parameters", timed(";TZID"), "03-10/03-12", "line 3: the parameters"},
		{"bad parameters with a colon", timed(`;TZID="(UTC+01:00) Rome";X`), "03-10/03-12", "line 3: the parameters"},
		{"too long parameters", timed(strings.Repeat(";A=b", 65)), "03-10/03-12", "line 3: the parameters"},
		{"no END", "BEGIN:VEVENT|" + stay + "|" + event("DTSTART:20310401"), "03-10/03-12 04-01/04-02", "line 2: the event has no END"},
		{"no last END", "BEGIN:VEVENT|" + stay, "03-10/03-12", "line 2: the event has no END"},
		{"no BEGIN", stay + "|END:VEVENT", "03-10/03-12", "line 2: DTSTART has no BEGIN"},
		{"only an END", "UID:a|END:VEVENT", "", "line 3: END:VEVENT has no BEGIN"},
		{"two run together", event(stay, "DTSTART:20310401|STATUS:CANCELLED"), "03-10/03-12 04-01/04-02", "line 5: DTSTART"},
		{"alarm left open", event("DTSTART:20310310|BEGIN:VALARM|DTEND:20310312"), "03-10/03-11", "has no END"},
		{"busy times", part("VFREEBUSY", "FREEBUSY:20310310T120000Z/P2D"), "", "line 2: free/busy"},
		{"bad rule", event(stay, "RRULE:FREQ=OFTEN"), "03-10/03-12", "line 5: the repeat rule cannot be read"},
		{"rule that breaks the library", event("DTSTART:20311210|RRULE:FREQ=MONTHLY;BYDAY=50MO"), "12-10/12-11", "cannot be read"},
		{"every second", event(stay, "RRULE:FREQ=SECONDLY"), "03-10/03-12", "line 5: the repeat rule repeats by the hour"},
		{"bad extra date", event(stay, "RDATE:never,20310401"), "03-10/03-12 04-01/04-03", "line 5: RDATE"},
		{"this and later", event(stay, "UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20310309"), "03-10/03-12", "line 6: a change"},
	} {
		t.Run(c.name, func(t *testing.T) {
			feed := read(t, calendar(c.body), options(t))
			same(t, "entries", dates(feed.Entries), c.want)
			same(t, "partial", feed.Partial, true)
			warned(t, feed, c.warning)
		})
	}
}

func TestAFaultThatHidesNoNightOnlyWarns(t *testing.T) {
	for warning, lines := range map[string]string{
		"ends before":   "DTSTART:20250312|DTEND:20250310",
		"EXDATE":        "DTSTART:20310310|RRULE:FREQ=DAILY;COUNT=2|EXDATE:tomorrow",
		"EXRULE":        "DTSTART:20310310|RRULE:FREQ=DAILY;COUNT=2|EXRULE:FREQ=DAILY",
		"RECURRENCE-ID": "DTSTART:20310310|UID:a|RECURRENCE-ID:third",
	} {
		feed := read(t, calendar(event(lines)), options(t))
		same(t, warning+" makes it partial", feed.Partial, false)
		warned(t, feed, warning)
	}
}

func TestWarningsAreBounded(t *testing.T) {
	feed := read(t, calendar(strings.Repeat(event("DTSTART:"+strings.Repeat("x", 900))+"|", 50)), options(t))
	same(t, "warnings", len(feed.Warnings), 21)
	warned(t, feed, "line 63: further warnings are not listed (30)")
	same(t, "is short", len(feed.Warnings[0].Cause.String()) < 200, true)
}

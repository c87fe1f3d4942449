package ical_test

import "testing"

func TestMidnightUTCMeansThoseDatesInEveryZone(t *testing.T) {
	const stay = "DTSTART:20310310T000000Z|DTEND:20310313T000000Z"
	for _, c := range []struct{ name, lines, want string }{
		{"plain", stay, "03-10/03-13"},
		{"by name", "DTSTART;TZID=UTC:20310310T000000|DTEND;TZID=Etc/UTC:20310311T000000", "03-10/03-11"},
		{"by offset", "DTSTART:2031-03-10T00:00:00+00:00|DTEND:2031-03-13T00:00:00+00:00", "03-10/03-13"},
		{"days", "DTSTART:20310310T000000Z|DURATION:P3D", "03-10/03-13"},
		{"hours", "DTSTART:20310310T000000Z|DURATION:PT72H", "03-10/03-13"},
		{"to the last second", "DTSTART:20310310T000000Z|DTEND:20310312T235959Z", "03-10/03-13"},
		{"repeated", stay + "|RRULE:FREQ=WEEKLY;UNTIL=20310324T000000Z|EXDATE:20310317T000000Z", "03-10/03-13 03-24/03-27"},
		{"repeated on a weekday", stay + "|RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=2", "03-10/03-13 03-17/03-20"},
		{"less a date", stay + "|RRULE:FREQ=WEEKLY;UNTIL=20310324|EXDATE;VALUE=DATE:20310317", "03-10/03-13 03-24/03-27"},
		{"with one moved", "UID:u|" + stay + "|RRULE:FREQ=WEEKLY;COUNT=2|END:VEVENT|BEGIN:VEVENT|UID:u|RECURRENCE-ID:20310317T000000Z|" +
			"DTSTART:20310318T000000Z|DTEND:20310320T000000Z", "03-10/03-13 03-18/03-20"},
		{"from a date", "DTSTART;VALUE=DATE:20310310|DTEND:20310313T000000Z", "03-10/03-13"},
		{"to a date", "DTSTART:20310310T000000Z|DTEND;VALUE=DATE:20310313", "03-10/03-13"},
		{"listed", stay + "|RDATE:20310410T000000Z", "03-10/03-13 04-10/04-13"},
		{"a period", stay + "|RDATE;VALUE=PERIOD:20310410T000000Z/P1D", "03-10/03-13 04-10/04-11"},
	} {
		for _, name := range []string{"Pacific/Honolulu", "America/New_York", "UTC", "Asia/Kolkata", "Pacific/Kiritimati"} {
			t.Run(c.name+" in "+name, func(t *testing.T) {
				opts := options(t)
				opts.Zone = zone(t, name)
				sure(t, read(t, calendar(event(c.lines)), opts), c.want)
			})
		}
	}
}

func TestOtherTimesAreStillConverted(t *testing.T) {
	opts := options(t)
	opts.Zone = zone(t, "America/New_York")
	sure(t, read(t, calendar(
		event("DTSTART:20310310T000000Z|DTEND:20310312T150000Z"),
		event("DTSTART;TZID=Europe/London:20310320T000000|DTEND;TZID=Europe/London:20310322T000000"),
		event("DTSTART:20310410T000000Z"),
	), opts), "03-09/03-12 03-19/03-21")
}

package ical_test

import "testing"

func TestDateRules(t *testing.T) {
	for _, c := range []struct{ name, lines, want string }{
		{"all day", "DTSTART;VALUE=DATE:20310310|DTEND;VALUE=DATE:20310312", "03-10/03-12"},
		{"no end", "DTSTART;VALUE=DATE:20310310", "03-10/03-11"},
		{"end equals start", "DTSTART:20310310|DTEND:20310310", "03-10/03-11"},
		{"dashed", "DTSTART:2031-03-10|DTEND:2031/03/12", "03-10/03-12"},
		{"ISO times", "DTSTART:2031-03-10T23:30:00-03:00|DTEND:2031-03-13 10:00", "03-11/03-13"},
		{"a date ignores its zone", "DTSTART;TZID=Asia/Tokyo;VALUE=DATE:20310310", "03-10/03-11"},
		{"a date padded to midnight", "DTSTART;VALUE=DATE;TZID=Asia/Tokyo:20310310T000000", "03-10/03-11"},
		{"Outlook's all day", "DTSTART;TZID=Tokyo Standard Time:20310310T000000|" +
			"DTEND;TZID=Tokyo Standard Time:20310312T000000|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE", "03-10/03-12"},
		{"UTC", "DTSTART:20310309T230000Z|DTEND:20310311T230000Z", "03-10/03-12"},
		{"floating", "DTSTART:20310310T233000|DTEND:20310312T003000", "03-10/03-12"},
		{"ends at 23:59", "DTSTART:20310310T000000|DTEND:20310311T235900", "03-10/03-12"},
		{"ends at 23:59 here", "DTSTART:20310310T120000Z|DTEND:20310310T225959Z", "03-10/03-11"},
		{"ends at 23:58", "DTSTART:20310310T000000|DTEND:20310311T235800", "03-10/03-11"},
		{"ends at 24:00", "DTSTART:20310310T150000|DTEND:20310311T240000", "03-10/03-12"},
		{"appointment", "DTSTART:20310310T090000|DTEND:20310310T170000", ""},
		{"instant", "DTSTART:20310310T235900", ""},
		{"date to time", "DTSTART:20310310|DTEND:20310312T100000", "03-10/03-12"},
		{"time to its own date", "DTSTART:20310310T150000|DTEND:20310310", "03-10/03-11"},
		{"days", "DTSTART:20310310|DURATION:P3D", "03-10/03-13"},
		{"weeks", "DTSTART:20310310|DURATION:P1W", "03-10/03-17"},
		{"hours", "DTSTART:20310310T150000|DURATION:PT43H", "03-10/03-12"},
		{"a day follows the clock change", "DTSTART:20311026T000000|DURATION:P1D", "10-26/10-27"},
		{"24 hours do not", "DTSTART:20311026T000000|DURATION:PT24H", ""},
		{"DTEND outranks DURATION", "DTSTART:20310310|DURATION:P9D|DTEND:20310312", "03-10/03-12"},
		{"free time still closes", "DTSTART:20310310|TRANSP:TRANSPARENT|SUMMARY:Cancelled", "03-10/03-11"},
		{"tentative", "DTSTART:20310310|STATUS:TENTATIVE", "03-10/03-11"},
		{"an alarm's properties are its own", "DTSTART:20310310|" + part("VALARM", "DURATION:P5D|STATUS:CANCELLED"), "03-10/03-11"},
		{"left this morning", "DTSTART:20310220|DTEND:20310301", ""},
		{"in progress", "DTSTART:20310220|DTEND:20310302", "02-20/03-02"},
		{"beyond the window", "DTSTART:20330228", ""},
		{"for ever", "DTSTART:00010101|DTEND:99991231", "0001-01-01/9999-12-31"},
		{"longer than that", "DTSTART:20310310|DURATION:P999999W", "03-10/9999-12-31"},
	} {
		t.Run(c.name, func(t *testing.T) {
			feed := read(t, calendar(event(c.lines)), options(t))
			sure(t, feed, c.want)
			same(t, "events", feed.Events, 1)
		})
	}
}

func TestEndIsLastNightMovesOnlyAnAllDayEnd(t *testing.T) {
	opts := options(t)
	opts.EndIsLastNight = true
	sure(t, read(t, calendar(
		event("DTSTART:20310310|DTEND:20310312"),
		event("DTSTART:20310410|DTEND:20310410"),
		event("DTSTART:20310510"),
		event("DTSTART:20310610|DURATION:P2D"),
		event("DTSTART:20310710T150000|DTEND:20310712T100000"),
	), opts), "03-10/03-13 04-10/04-11 05-10/05-11 06-10/06-12 07-10/07-12")
}

func TestZones(t *testing.T) {
	// Eight hours behind UTC, and seven from April to September.
	coast := func(id, until string) string {
		return part("VTIMEZONE", "TZID:"+id,
			part("STANDARD", "DTSTART:16010101T020000|TZOFFSETFROM:-0700|TZOFFSETTO:-0800|RRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=1SU"+until),
			part("DAYLIGHT", "DTSTART:16010101T020000|TZOFFSETFROM:-0800|TZOFFSETTO:-0700|RRULE:FREQ=YEARLY;BYMONTH=4;BYDAY=1SU"+until))
	}
	// In UTC, 16:30 on that coast is the same day in July and the next in December.
	stays := func(params string) string {
		return event("DTSTART"+params+":20310710T163000|DURATION:P1D") + "|" + event("DTSTART"+params+":20311210T163000|DURATION:P1D")
	}
	const seasonal, asWritten, winter = "07-10/07-11 12-11/12-12", "07-10/07-11 12-10/12-11", "07-11/07-12 12-11/12-12"
	for _, c := range []struct{ name, body, want string }{
		{"IANA", stays(";TZID=America/Los_Angeles"), seasonal},
		{"quoted", stays(`;VALUE=DATE-TIME;TZID="America/Los_Angeles"`), seasonal},
		{"lower case and spaced", stays("; tzid = america/los_angeles "), seasonal},
		{"ends in an IANA name", stays(";TZID=/vendor.example/2009_4/America/Los_Angeles"), seasonal},
		{"Windows", stays(";TZID=Pacific Standard Time"), seasonal},
		{"the calendar's", "X-WR-TIMEZONE:America/Los_Angeles|" + stays(""), seasonal},
		{"TZID outranks the calendar's", "X-WR-TIMEZONE:America/Los_Angeles|" + stays(";TZID=UTC"), asWritten},
		{"defined first", coast("Coast", "") + "|" + stays(";TZID=Coast"), seasonal},
		{"defined last", stays(";TZID=Coast") + "|" + coast("Coast", ""), seasonal},
		{"punctuated", coast(`(UTC-08:00) Here\, there`, "") + "|" + stays(";TZID=(UTC-08:00) Here, there"), seasonal},
		{"blank and defined", coast("", "") + "|" + stays(";TZID="), seasonal},
		{"blank", stays(";TZID="), asWritten},
		{"summer time abolished", coast("Coast", ";UNTIL=20051231T000000Z") + "|" + stays(";TZID=Coast"), winter},
		{"the database outranks a definition", coast("Etc/UTC", "") + "|" + stays(";TZID=Etc/UTC"), asWritten},
		{"listed changes", part("VTIMEZONE", "TZID:Coast",
			part("STANDARD", "DTSTART:20001001T020000|TZOFFSETTO:-0800|RDATE:20301006T020000,20311005T020000"),
			part("DAYLIGHT", "DTSTART:20310406T020000|TZOFFSETTO:-0700")) + "|" + stays(";TZID=Coast"), seasonal},
	} {
		t.Run(c.name, func(t *testing.T) {
			opts := options(t)
			opts.Zone = nil
			sure(t, read(t, calendar(c.body), opts), c.want)
		})
	}
}

package ical_test

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

var plain = calendar("VERSION:2.0|PRODID:-//Airbnb Inc//Hosting Calendar 1.0//EN",
	event("DTSTAMP:20310301T080000Z|DTSTART;VALUE=DATE:20310310|DTEND;VALUE=DATE:20310312|UID:one|SUMMARY:Reserved",
		`DESCRIPTION:See https://www.airbnb.com/hosting/reser| vations/details/HMFORM0001\nArrives late`),
	event("UID:two|SUMMARY:Zoë et André|DTSTART;TZID=Asia/Tokyo:20310402T030000|DTEND;TZID=Asia/Tokyo:20310404T180000"))

func TestHowAFeedWasSavedMakesNoDifference(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	encoded := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(plain)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	want := read(t, plain, options(t))
	sure(t, want, "03-10/03-12 04-01/04-04")
	same(t, "code", want.Entries[0].Code, "HMFORM0001")
	same(t, "summary", want.Entries[1].Summary, "Zoë et André")

	for name, body := range map[string]string{
		"LF":                     swap("\r\n", "\n"),
		"CR":                     swap("\r\n", "\r"),
		"CR CR LF":               swap("\r\n", "\r\r\n"),
		"double spaced":          swap("\r\n", "\r\n\r\n"),
		"no last line end":       strings.TrimSpace(plain),
		"BOM and a blank line":   "\uFEFF\r\n" + plain,
		"UTF-16LE":               encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":               encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"Latin-1":                encoded(charmap.ISO8859_1),
		"one line in Latin-1":    swap("Arrives late", "Arriv\xe9e tardive"),
		"NULs":                   swap("DTEND", "DT\x00END") + "\x00\x00",
		"lower case":             swap("BEGIN:VEVENT", "begin:vevent", "END:VCALENDAR", "End:vCalendar", "DTEND", "dtend", "TZID", "tzid", "VALUE=DATE", "value=date"),
		"trailing spaces":        swap("\r\n", " \t\r\n"),
		"spaces by the colon":    swap("BEGIN:", "BEGIN : ", "DATE:", "DATE : ", "UID:", "UID: "),
		"space at the start":     "  " + plain,
		"indented":               swap("\r\n", "\r\n    "),
		"folded with a tab":      swap("\r\n ", "\r\n\t"),
		"folded in a letter":     swap("ë", "\xc3\r\n \xab"),
		"folded in a date":       swap("DTEND;VALUE=DATE:2031", "DT\r\n END;VALUE=DATE:20\r\n 31"),
		"comma after a link":     swap(`0001\nArrives`, `0001\,arrives`),
		"odd parameters of text": swap("SUMMARY:", "SUMMARY;LANGUAGE;VALUE=URI:"),
		"many parameters":        swap("VALUE=DATE", "VALUE=DATE;X-ROOMS="+strings.Repeat("a,", 20)+"b"),
		"a colon in brackets":    swap("VALUE=DATE", "VALUE=DATE;X-AT=(15:00)"),
		"a zone after the end":   plain + "BEGIN:VTIMEZONE\r\nTZID:x",
		"raw line breaks":        swap("See ", "Note\r\nStatus: cancelled\r\nEnd: Friday\r\nSee ", `\n`, "\r\n"),
		"odd properties":         swap("UID:one", "UID:one\r\nX_ROOM;;=:4\r\n:\r\n???"),
		"a server's notice":      "<br />\n<b>Deprecated</b>: old call\n" + plain + "<!-- 12 ms -->\x1a",
		"a task beside":          swap("VERSION:2.0", part("VTODO", "DTSTART:20310601")),
		"two calendars":          plain + calendar(),
		"joined with no break":   strings.TrimSpace(calendar()) + "\uFEFF" + plain,
		"wrapped in another":     calendar(plain),
	} {
		t.Run(name, func(t *testing.T) {
			if got := read(t, body, options(t)); !reflect.DeepEqual(got, want) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestTextIsCleanedAndBounded(t *testing.T) {
	long := strings.Repeat("é", 300)
	feed := read(t, calendar(
		event("DTSTART:20310310|UID:a\x07b", `SUMMARY:Rao\, A.\nRoom\;`+"\x1b\u202e 4"),
		event("DTSTART:20310311|UID:"+long+"1|SUMMARY:"+long),
		event("DTSTART:20310311|UID:"+long+"2"),
	), options(t))
	sure(t, feed, "03-10/03-11 03-11/03-12 03-11/03-12")
	same(t, "summary", feed.Entries[0].Summary, "Rao, A. Room; 4")
	same(t, "UID", feed.Entries[0].UID, "ab")
	for _, e := range feed.Entries[1:] {
		same(t, "runes in a long UID", utf8.RuneCountInString(e.UID), 200)
	}
	same(t, "long summary", feed.Entries[1].Summary+feed.Entries[2].Summary, strings.Repeat("é", 200))
}

package ical_test

import "testing"

func TestVersionsAndCancellations(t *testing.T) {
	const march, april, none = "DTSTART:20310310|DTEND:20310312", "DTSTART:20310410|DTEND:20310412", "1970-01-01/1970-01-01"
	for _, c := range []struct{ name, body, live, cancelled string }{
		{"exact repeat", calendar(event("UID:a", march), event("UID:a", march)), "03-10/03-12", ""},
		{"no UIDs", calendar(event(march), event(march, "SEQUENCE:3")), "03-10/03-12 03-10/03-12", ""},
		{"a shared UID", calendar(event("UID:a", april), event("UID:a", march)), "03-10/03-12 04-10/04-12", ""},
		{"the highest wins", calendar(event("UID:a|SEQUENCE:10", april), event("UID:a|SEQUENCE:9", march)), "04-10/04-12", ""},
		{"but not if unreadable", calendar(event("UID:a|SEQUENCE:2|DTSTART:?"), event("UID:a", march)), "03-10/03-12", ""},
		{"status", calendar(event("UID:a|status:Cancelled", march)), "", "03-10/03-12"},
		{"two statuses", calendar(event("UID:a|STATUS:CANCELLED|STATUS:CONFIRMED", march)), "03-10/03-12", ""},
		{"method", calendar(event("UID:a", march), "METHOD:CANCEL") + calendar(event("UID:b", april)), "04-10/04-12", "03-10/03-12"},
		{"no dates", calendar(event("UID:a", march), event("UID:a|SEQUENCE:1|STATUS:CANCELLED")), "", none},
		{"revived", calendar(event("UID:a|SEQUENCE:1", march), event("UID:a|STATUS:CANCELLED", march)), "03-10/03-12", ""},
		{"contested", calendar(event("UID:a", march), event("UID:a|STATUS:CANCELLED", march)), "03-10/03-12", ""},
		{"another stay of that UID", calendar(event("UID:a", march), event("UID:a|STATUS:CANCELLED", april)), "03-10/03-12", "04-10/04-12"},
	} {
		t.Run(c.name, func(t *testing.T) {
			feed := read(t, c.body, options(t))
			same(t, "live", dates(feed.Entries), c.live)
			same(t, "cancelled", dates(feed.Cancelled), c.cancelled)
		})
	}
}

func TestAReplacedVersionIsMentioned(t *testing.T) {
	feed := read(t, calendar(event("UID:a|DTSTART:20310310"), event("UID:a|SEQUENCE:4|DTSTART:20310410")), options(t))
	warned(t, feed, "line 2: the event is replaced by a later version of its UID at line 6")
	same(t, "partial", feed.Partial, false)
	same(t, "sequence", feed.Entries[0].Sequence, 4)
}

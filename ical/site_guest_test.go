package ical_test

import (
	"fmt"
	"strings"
	"testing"

	"nightbook/ical"
)

func TestAProfileFindsTheGuest(t *testing.T) {
	for _, c := range []struct {
		site, summary, note string
		want                ical.Guest
	}{
		{"airbnb", "Reserved", `Phone Number (Last 4 Digits): 0417`, ical.Guest{PhoneEnding: "0417"}},
		{"airbnb", "Reserved", `Phone Number (Last 4 Digits): 9812345670`, ical.Guest{}},
		{"vrbo", "Reserved - Leela", "", ical.Guest{Name: "Leela"}},
		{"vrbo", "Provisoire - Leela", "", ical.Guest{}},
		{"guesty", "Reservation GY-test7", `Phone Number: +919812345670\nEmail: leela@example.org`, ical.Guest{Phone: "+919812345670", Email: "leela@example.org"}},
		{"guesty", "Reservation GY-test7", "Phone Number: +919812345670|Email: leela@example.org", ical.Guest{Phone: "+919812345670", Email: "leela@example.org"}},
		{"hospitable", "लीला मेनन (HMTEST0002)", `Adults: 3\nChildren: 2`, ical.Guest{Name: "लीला मेनन", Party: 5}},
		{"hospitable", "Leela (HMTEST0002)", `Phone: +91 98XXX X5670\nEmail: N/A\nAdults: many\nChildren: 2`, ical.Guest{Name: "Leela"}},
		{"hospitable", "Leela (HMTEST0002)", `Phone: 5670\nAdults: -2`, ical.Guest{Name: "Leela"}},
		{"hospitable", "Leela (HMTEST0002)", `Adults: 2\nNotes: hello\nAdults: 9\nName: Other`, ical.Guest{Name: "Leela", Party: 2}},
		{"hostaway", "Tenzin Dorje (bookingcom) - by Hostaway", `Number of Guests: 4`, ical.Guest{Name: "Tenzin Dorje", Party: 4}},
		{"hostaway", "(airbnbOfficial) - by Hostaway", `Number of Guests: 99999999999999999999`, ical.Guest{}},
		{"hostaway", "Blocked - by Hostaway", `Phone: 09812345672`, ical.Guest{}},
		{"other", "Stay", `E-mail: leela@example.org\nGuests: 2`, ical.Guest{Email: "leela@example.org", Party: 2}},
		{"google", "Plumber", `Phone: 09812345672`, ical.Guest{}},
	} {
		opts := options(t)
		opts.Site = c.site
		feed := read(t, calendar(event("DTSTART:20310310|SUMMARY:"+c.summary+"|DESCRIPTION:"+c.note)), opts)
		same(t, c.summary+" "+c.note, feed.Entries[0].Guest, c.want)
	}
}

func TestGuestyIsKnownByItsUIDs(t *testing.T) {
	same(t, "site", read(t, calendar(event("UID:5f@guesty.com_k=|DTSTART:20310310")), options(t)).Site, "guesty")
}

func TestOnlyACodeOfAKnownFormHasAnIssuer(t *testing.T) {
	for code, site := range map[string]string{"HMTEST0002": "airbnb", "hmtestabcd": "airbnb", "HM12": "", "4410927365": "", "pending": "", "": ""} {
		same(t, code, options(t).Sites.Issuer(code), site)
	}
}

func TestAStoredBodyLacksPastGuestsAndReadsTheSame(t *testing.T) {
	past := func(n int) string {
		return event(fmt.Sprint("UID:p", n), "DTSTART:20310210|DTEND:20310212|SUMMARY:Meher - by Hostaway|DESCRIPTION:Phone: 0981| 2345673|Call Meher first",
			"ATTENDEE:mailto:meher@example.org")
	}
	body := calendar(past(1), event("UID:c|DTSTART:20310310|DTEND:20310309|SUMMARY:Tenzin - by Hostaway"), past(2))
	feed := read(t, body, options(t))
	stored := string(feed.WithoutPastGuests([]byte(body)))
	if text := strings.ToLower(stored); strings.Contains(text, "meher") || strings.Contains(text, "2345673") {
		t.Errorf("a past guest is still in %s", stored)
	}
	same(t, "the feed", fmt.Sprint(read(t, stored, options(t))), fmt.Sprint(feed))

	if cut := string(ical.WithoutGuests([]byte(body[:len(body)-40]))); strings.Contains(cut, "Tenzin") || !strings.Contains(cut, "DTSTART:20310310") {
		t.Errorf("of a refused body, %s is stored", cut)
	}
}

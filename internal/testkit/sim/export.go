package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"nightbook/master/night"
)

const icalDate = "20060102"

// format is how a site words its export.
type format struct {
	id, prodID   string
	guestSummary string // Empty if guests are merged into the other closures.
	otherSummary string
	codes        bool // Guests come with a reservation link.
	churns       bool // Every UID is new on every fetch.
	horizonDays  int  // How far ahead its closures run.
}

var (
	airbnb  = format{id: "airbnb", prodID: "-//Airbnb Inc//Hosting Calendar 1.0//EN", guestSummary: "Reserved", otherSummary: "Airbnb (Not available)", codes: true, horizonDays: 366}
	booking = format{id: "booking", prodID: "-//admin.booking.com//EN", otherSummary: "CLOSED - Not available", horizonDays: 540}
	agoda   = format{id: "agoda", prodID: "-//ycs.agoda.com//EN", otherSummary: "BOOKED", horizonDays: 365}
	vrbo    = format{id: "vrbo", prodID: "-//HomeAway.com, Inc.//EN", guestSummary: "Reserved - Guest", otherSummary: "Blocked", horizonDays: 365}
	lodgify = format{id: "lodgify", prodID: "-//sim//EN", guestSummary: "G***t", otherSummary: "Closed Period", churns: true, horizonDays: 365}
)

// entry is one event in an export.
type entry struct {
	dates night.Range
	guest *reservation // Nil unless the site lists guests apart.
}

// page is a listing's export as it stood from some moment, with the truth behind it.
type page struct {
	closures

	since   time.Time
	first   night.Night // It leaves out the nights before this one.
	entries []entry
	shown   night.Set
	sold    []entry // The guests, whether or not they are listed apart.
}

// export brings every listing's export up to date.
func (r *run) export() {
	for _, l := range r.listings {
		p := r.compose(l)
		if len(l.pages) > 0 {
			last := l.pages[len(l.pages)-1]
			if slices.Equal(last.entries, p.entries) && slices.Equal(last.sold, p.sold) && last.own().Equal(p.own()) && last.imported.Equal(p.imported) {
				continue
			}
		}
		l.pages = append(l.pages, p)
	}
}

// compose starts merged ranges at the site's first night, so they restart every day.
func (r *run) compose(l *listing) *page {
	p := &page{closures: r.closures(l), since: r.now, first: r.firstNight(l.site)}
	if !l.echoes {
		p.imported, p.leftover = night.Set{}, night.Set{}
	}
	p.shown = p.all().From(p.first)
	for _, v := range r.ledger {
		if v.listing == l && v.purpose == guest && v.dates.To > p.first {
			p.sold = append(p.sold, entry{v.dates, v})
		}
	}
	merged := p.shown
	if l.guestSummary != "" {
		p.entries, merged = slices.Clone(p.sold), merged.Minus(p.guests)
	}
	for _, dates := range merged.Runs() {
		p.entries = append(p.entries, entry{dates: dates})
	}
	return p
}

// pageAt returns the export as it stood at a moment, or else the first.
func (l *listing) pageAt(at time.Time) *page {
	for _, p := range slices.Backward(l.pages) {
		if !p.since.After(at) {
			return p
		}
	}
	return l.pages[0]
}

// code is a guest's reservation code, on a site that has them.
func (v *reservation) code() string { return fmt.Sprintf("HM%08d", v.number) }

// render writes the entries as the site would on its nth fetch.
func (f format) render(entries []entry, nth int, now time.Time) string {
	var b strings.Builder
	line := func(layout string, args ...any) { fmt.Fprintf(&b, layout+"\r\n", args...) }
	date := func(n night.Night) string { return n.Start(time.UTC).Format(icalDate) }
	line("BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:%s", f.prodID)
	for _, e := range entries {
		uid, summary := date(e.dates.From), f.otherSummary
		if e.guest != nil {
			uid, summary = fmt.Sprint("guest-", e.guest.number), f.guestSummary
		}
		if f.churns {
			uid = fmt.Sprint(uid, "-", nth)
		}
		line("BEGIN:VEVENT\r\nDTSTAMP:%s", now.UTC().Format("20060102T150405Z"))
		line("DTSTART;VALUE=DATE:%s\r\nDTEND;VALUE=DATE:%s", date(e.dates.From), date(e.dates.To))
		line("UID:%s@%s.invalid\r\nSUMMARY:%s", uid, f.id, summary)
		if e.guest != nil && f.codes {
			line("DESCRIPTION:Reservation URL: https://www.airbnb.com/hosting/reservations/details/%s", e.guest.code())
		}
		line("END:VEVENT")
	}
	line("END:VCALENDAR")
	return b.String()
}

package pretend

import (
	"fmt"
	"time"

	ics "github.com/arran4/golang-ical"

	"nightbook/master/night"
)

// Site is a booking site, and how it words its export.
type Site struct {
	ID, Name string
	// Echoes says that it exports again what it imported.
	Echoes bool

	prodID string
	// link is the path and query of an export, given the listing's number and key.
	link string
	// describe labels a guest. It is nil where guests and closures are merged into ranges.
	describe  func(*ics.VEvent, Sale)
	keepsPast bool
}

// The pretend sites. Each has the name and the feed format of a real one, except
// HillStays, which is invented and takes pushes in place of a feed.
var (
	Airbnb = &Site{
		ID: "airbnb", Name: "Airbnb", prodID: "-//Airbnb Inc//Hosting Calendar 1.0//EN", link: "/calendar/ical/%d.ics?s=%s",
		describe: func(e *ics.VEvent, s Sale) {
			e.SetSummary("Reserved")
			// No country has the domain .zz, so the code is read and no link is kept.
			e.SetDescription(fmt.Sprintf("Reservation URL: https://www.airbnb.zz/hosting/reservations/details/HMDEMO%04d\n"+
				"Phone Number (Last 4 Digits): %04[1]d", s.Number))
		},
	}
	Booking = &Site{
		ID: "booking", Name: "Booking.com", prodID: "-//admin.booking.com, b.v.//NONSGML v1.0//EN", link: "/v1/export?t=%d-%s", Echoes: true,
	}
	Agoda = &Site{
		ID: "agoda", Name: "Agoda", prodID: "-//ycs.agoda.com//EN", link: "/api/ari/icalendar?key=%d-%s",
		describe: func(e *ics.VEvent, _ Sale) {
			e.SetSummary(" BOOKED", &ics.KeyValues{Key: "LANGUAGE", Value: []string{"en-us"}})
			e.RemoveProperty(ics.ComponentPropertyDtstamp)
		},
	}
	Vrbo = &Site{
		ID: "vrbo", Name: "Vrbo", prodID: "-//HomeAway.com, Inc.//EN", link: "/icalendar/%d%s.ics", keepsPast: true,
		describe: func(e *ics.VEvent, s Sale) { e.SetSummary("Reserved - " + s.Guest.Name) },
	}
	HillStays = &Site{ID: "hillstays", Name: "HillStays"}
)

// Pushed reports whether the site takes pushes, and so has no feed.
func (s *Site) Pushed() bool { return s.link == "" }

// export writes the listing's feed as its site would.
func (l *Listing) export(now time.Time) string {
	site, today := l.Site, night.At(now, l.Room.Zone)
	calendar := ics.NewCalendar()
	calendar.SetProductId(site.prodID)
	add := func(uid string, dates night.Range) *ics.VEvent {
		e := calendar.AddEvent(fmt.Sprintf("%d-%s@%s.invalid", l.Number, uid, site.ID))
		e.SetDtStampTime(now)
		e.SetAllDayStartAt(dates.From.Start(time.UTC))
		e.SetAllDayEndAt(dates.To.Start(time.UTC))
		return e
	}
	var merged night.Set
	if site.Echoes {
		merged = l.Told
	}
	for _, s := range l.Sales {
		switch {
		case site.describe == nil:
			merged = merged.Union(night.SetOf(s.Dates))
		case site.keepsPast || s.Dates.To >= today:
			site.describe(add(fmt.Sprint(s.Number), s.Dates), s)
		}
	}
	// A range is named by its start, so one in progress gets a new UID each midnight.
	for _, run := range merged.From(today).Runs() {
		add(run.From.String(), run).SetSummary("CLOSED - Not available")
	}
	return calendar.Serialize(ics.WithNewLineWindows)
}

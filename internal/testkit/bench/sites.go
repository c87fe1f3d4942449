//go:build linux

package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"nightbook/master/night"
)

// Each room is on these sites. The first two label their guests and the others do not.
var siteLabels = []struct{ site, summary string }{
	{"airbnb", "Reserved"}, {"vrbo", "Reserved"}, {"booking", "CLOSED - Not available"}, {"agoda", "BOOKED"},
}

// The sites take turns to sell two nights each. So every site's feed has 30 entries,
// and ours, which leave out the site's own, have 30 or 31.
const (
	entries    = 30
	stayLength = 2
	round      = 4 * stayLength
	// firstSale leaves the coming week open, which earns every feed its extra polls.
	firstSale = 10
	blankTime = "20000101T000000Z"
)

// sites is a loopback server for each site, since each has a budget of its own.
type sites struct {
	servers map[string]*httptest.Server
	origin  night.Night
	bodies  sync.Map // Site to the start of its feed.
	sales   sync.Map // Path to one more event.
	served  atomic.Int64
}

// startSites serves feeds whose first entry is on origin, each after that delay.
func startSites(origin night.Night, delay time.Duration) *sites {
	s := &sites{servers: map[string]*httptest.Server{}, origin: origin}
	s.moveTo(origin)
	for _, l := range siteLabels {
		s.servers[l.site] = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := s.bodies.Load(l.site)
			stamp := time.Unix(1e9+s.served.Add(1), 0).UTC().Format("20060102T150405Z") // No two answers are alike.
			feed := bytes.ReplaceAll(body.([]byte), []byte(blankTime), []byte(stamp))
			if sale, ok := s.sales.Load(r.URL.Path); ok {
				feed = append(feed, sale.(string)...)
			}
			time.Sleep(delay)
			w.Header().Set("Content-Type", "text/calendar")
			_, _ = w.Write(append(feed, "END:VCALENDAR\r\n"...)) //nolint:gosec // It is no page.
		}))
	}
	return s
}

func (s *sites) close() {
	for _, server := range s.servers {
		server.Close()
	}
}

// moveTo drops the entries that have passed by today, and sells as many more.
func (s *sites) moveTo(today night.Night) {
	for i, l := range siteLabels {
		var body strings.Builder
		body.WriteString("BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//bench//EN\r\n")
		for stay, n := night.Span(s.origin.Add(i*stayLength), stayLength), 0; n < entries; stay = night.Span(stay.From.Add(round), stayLength) {
			if stay.To > today {
				body.WriteString(event(stay, l.summary))
				n++
			}
		}
		s.bodies.Store(l.site, []byte(body.String()))
	}
}

// sell adds a guest to one connection's feed.
func (s *sites) sell(connection string, nights night.Range) {
	s.sales.Store("/"+connection, event(nights, "Reserved"))
}

func event(nights night.Range, summary string) string {
	return fmt.Sprintf("BEGIN:VEVENT\r\nDTSTAMP:%s\r\nDTSTART;VALUE=DATE:%s\r\nDTEND;VALUE=DATE:%s\r\nSUMMARY:%s\r\nUID:%032x@example.com\r\nEND:VEVENT\r\n",
		blankTime, icalDate(nights.From), icalDate(nights.To), summary, int(nights.From))
}

func icalDate(n night.Night) string { return n.Start(time.UTC).Format("20060102") }

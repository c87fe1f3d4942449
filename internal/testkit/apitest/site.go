package apitest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

var productIDs = map[string]string{
	"airbnb":  "-//Airbnb Inc//Hosting Calendar 1.0//EN",
	"booking": "-//admin.booking.com, b.v.//NONSGML v1.0//EN",
	"agoda":   "-//ycs.agoda.com//EN",
}

// Event is one event of a pretend site's feed.
type Event string

func event(from, to int, uid, summary, more string) Event {
	compact := func(day int) string { return strings.ReplaceAll(Day(day), "-", "") }
	return Event(fmt.Sprintf("BEGIN:VEVENT\r\nUID:%s\r\nDTSTART;VALUE=DATE:%s\r\nDTEND;VALUE=DATE:%s\r\nSUMMARY:%s\r\n%sEND:VEVENT\r\n",
		uid, compact(from), compact(to), summary, more))
}

// Reserved is a guest, as Airbnb writes one. The code begins with HM.
func Reserved(from, to int, code string) Event {
	return event(from, to, "r-"+code, "Reserved", "DESCRIPTION:Reservation URL: https://www.airbnb.com/hosting/reservations/details/"+code+"\r\n")
}

// Blocked is a block, as Airbnb writes one.
func Blocked(from, to int) Event {
	return event(from, to, fmt.Sprint("b-", from), "Airbnb (Not available)", "")
}

// Closed is a guest or a block, as Booking.com writes both.
func Closed(from, to int) Event {
	return event(from, to, fmt.Sprint("c-", from), "CLOSED - Not available", "")
}

// Calendar is a whole feed from a site.
func Calendar(site string, events ...Event) string {
	var text strings.Builder
	text.WriteString("BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:" + productIDs[site] + "\r\n")
	for _, e := range events {
		text.WriteString(string(e))
	}
	return text.String() + "END:VCALENDAR\r\n"
}

// Site is one pretend listing, serving its feed on loopback.
type Site struct {
	URL string
	// Path and FeedURL are its connection's, once it has one.
	Path, FeedURL string

	name    string
	client  Client
	mu      sync.Mutex
	handler http.HandlerFunc
	hits    int
}

// NewSite starts a listing that shows the events, and is not yet connected.
func NewSite(t testing.TB, name string, events ...Event) *Site {
	s := &Site{name: name}
	s.Show(events...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		handler := s.handler
		s.hits++
		s.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/export.ics?key=s3cret%2Fkey"
	return s
}

// Connect starts a listing, connects it to the room and reads it once.
func (c Client) Connect(room, name string, events ...Event) *Site {
	c.t.Helper()
	s := NewSite(c.t, name, events...)
	c.Attach(room, s)
	s.Sync()
	return s
}

// Attach connects a listing to the room.
func (c Client) Attach(room string, s *Site) {
	c.t.Helper()
	created := c.Create("/v1/connections", Body{"kind": "ical", "room": room, "site": s.name, "import_url": s.URL})
	s.client, s.Path, s.FeedURL = c, "/v1/connections/"+created.ID(), created.Str("feed_url")
}

// Serve replaces how the listing answers.
func (s *Site) Serve(handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = handler
}

// Answer makes the listing give a fixed answer.
func (s *Site) Answer(status int, body string) {
	s.Serve(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	})
}

// Show replaces the listing's events.
func (s *Site) Show(events ...Event) { s.Answer(http.StatusOK, Calendar(s.name, events...)) }

// Hits returns how often the listing has been fetched.
func (s *Site) Hits() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits
}

// Sync has the daemon read the listing, and wants that to succeed.
func (s *Site) Sync() {
	s.client.t.Helper()
	s.client.OK("POST "+s.Path+"/sync", nil).Is("ok", true)
}

// Sell replaces the listing's events and has the daemon read them.
func (s *Site) Sell(events ...Event) {
	s.client.t.Helper()
	s.Show(events...)
	s.Sync()
}

// WantFeed fetches our feed as the site would, and checks the runs that it
// closes, given as pairs of days.
func (s *Site) WantFeed(days ...int) {
	t := s.client.t
	t.Helper()
	feed, err := ical.Read(s.client.OK("GET "+s.FeedURL, nil).Raw, ical.Options{Zone: time.UTC, Window: night.Span(Today, 1000)})
	if err != nil {
		t.Fatal(err)
	}
	var got []int
	for _, e := range feed.Entries {
		got = append(got, e.Nights.From.Sub(Today), e.Nights.To.Sub(Today))
	}
	if fmt.Sprint(got) != fmt.Sprint(days) {
		t.Fatalf("%s is given %v, want %v", s.name, got, days)
	}
}

// Stays checks how many live stays the connection has, and returns them.
func (s *Site) Stays(n int) []Value {
	s.client.t.Helper()
	return s.client.Get("/v1/stays?merged=true&connection=" + strings.TrimPrefix(s.Path, "/v1/connections/")).Items(n)
}

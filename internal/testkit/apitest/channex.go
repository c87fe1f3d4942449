package apitest

import (
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/channextest"
	"nightbook/master/night"
)

// StartWithChannex is [Start] beside a fake Channex on the same clock. The test
// fails if the daemon does anything that Channex forbids.
func StartWithChannex(t *testing.T, adjust ...func(*settings.Settings)) (*Daemon, *channextest.Server) {
	t.Helper()
	var started atomic.Pointer[Daemon]
	fake := channextest.New(func() time.Time { return started.Load().Now() })
	d := Start(t, append(adjust, func(s *settings.Settings) {
		server := httptest.NewServer(fake)
		t.Cleanup(server.Close)
		s.ChannexURL = server.URL + "/api/v1"
	})...)
	started.Store(d)
	t.Cleanup(func() {
		for _, violation := range fake.Violations() {
			t.Error("Channex objects:", violation)
		}
	})
	return d, fake
}

// Hub is one of our rooms mapped to a room type of the fake Channex.
type Hub struct {
	*channextest.Server

	Path                   string // The connection's.
	Remote, RoomType, Plan string
}

// ConnectHub makes a property at Channex with one room type, and maps the room to it.
func (c Client) ConnectHub(fake *channextest.Server, remote channextest.Property, property, room string, count int, sites ...string) *Hub {
	c.t.Helper()
	h := &Hub{Server: fake, Remote: fake.AddProperty(remote)}
	h.RoomType = fake.AddRoomType(h.Remote, "Garden Room", count)
	h.Plan = fake.AddRatePlan(h.RoomType, channextest.RatePlan{Title: "Standard"})
	h.Path = "/v1/connections/" + c.Create("/v1/connections", Body{
		"kind": "channex", "property": property, "api_key": channextest.Key, "channex_property": h.Remote,
	}).ID()
	c.OK("PUT "+h.Path+"/mapping", Body{
		"sites": append([]string{}, sites...), "rooms": []Body{{"room": room, "room_type": h.RoomType, "rate_plans": []string{h.Plan}}},
	})
	return h
}

// Days returns the range from one day to another, counted from [Today].
func Days(from, to int) night.Range { return night.Range{From: Today.Add(from), To: Today.Add(to)} }

// Booking returns a new booking of the room type from Booking.com, to be revised in.
func (h *Hub) Booking(code string, from, to int) channextest.Booking {
	return channextest.Booking{
		Property: h.Remote, Channel: "BDC", Code: code, Status: "new", Name: "Asha",
		Rooms: []channextest.Room{{RoomType: h.RoomType, Dates: Days(from, to)}},
	}
}

// Count returns how many requests to a route the fake has had.
func (h *Hub) Count(route string) int {
	n := 0
	for _, r := range h.Requests() {
		if r.Route == route {
			n++
		}
	}
	return n
}

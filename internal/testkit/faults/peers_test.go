//go:build linux && !race

package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"nightbook/ical"
	"nightbook/internal/testkit/rig"
	"nightbook/master/night"
)

// peer is a loopback server whose next answers a test can take over.
type peer struct {
	*httptest.Server

	mu      sync.Mutex
	instead atomic.Pointer[http.HandlerFunc]
}

func (p *peer) serve(t *testing.T, usual http.HandlerFunc) {
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if instead := p.instead.Load(); instead != nil {
			(*instead)(w, r)
			return
		}
		usual(w, r)
	}))
	t.Cleanup(func() {
		p.CloseClientConnections()
		p.Close()
	})
}

func (p *peer) misbehave(h http.HandlerFunc) { p.instead.Store(&h) }
func (p *peer) behave()                      { p.instead.Store(nil) }

// site exports a listing's sales.
type site struct {
	peer

	connection string
	sales      []night.Range
	polls      atomic.Int32
}

func newSite(t *testing.T) *site {
	s := &site{sales: []night.Range{night.Span(today.Add(1), 2)}}
	s.serve(t, func(w http.ResponseWriter, _ *http.Request) {
		s.polls.Add(1)
		_, _ = w.Write(calendar(s.sold().Runs()...))
	})
	return s
}

// connect puts a room on a new site, which has sold it once.
func (w *world) connect(room string) *site {
	s := newSite(w.t)
	s.connection = w.link(room, s.URL)
	return s
}

func (w *world) link(room, url string) string {
	return w.post("/v1/connections", rig.Fields{"kind": "ical", "room": room, "site": "airbnb", "import_url": url}).ID
}

func (s *site) sell(nights night.Range) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sales = append(s.sales, nights)
}

func (s *site) sold() night.Set {
	s.mu.Lock()
	defer s.mu.Unlock()
	return night.SetOf(s.sales...)
}

func calendar(sales ...night.Range) []byte {
	var c ical.Calendar
	for _, nights := range sales {
		c.Events = append(c.Events, ical.Event{UID: nights.String(), Nights: nights, Summary: "Reserved"})
	}
	return bytes.Replace(ical.Write(c), []byte("nightbook//nightbook"), []byte("a site"), 1)
}

// partner keeps each night's count with the highest version, as partners are told to.
type partner struct {
	peer

	counts  map[place]count
	repeats int // Of a version that it has had.
	had     map[int]bool
}

type place struct {
	room  string
	night night.Night
}

type count struct{ version, available int }

func newPartner(t *testing.T) *partner {
	p := &partner{counts: map[place]count{}, had: map[int]bool{}}
	p.serve(t, func(_ http.ResponseWriter, r *http.Request) { p.take(r) })
	return p
}

func (p *partner) take(r *http.Request) {
	var message struct {
		Type string
		Data struct {
			Version int
			Nights  []struct {
				Room      string
				From, To  night.Night
				Available int
			}
		}
	}
	if json.NewDecoder(r.Body).Decode(&message) != nil || message.Type != "availability.changed" {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.had[message.Data.Version] {
		p.repeats++
	}
	p.had[message.Data.Version] = true
	for _, run := range message.Data.Nights {
		for n := range (night.Range{From: run.From, To: run.To}).All() {
			if at := (place{run.Room, n}); p.counts[at].version <= message.Data.Version {
				p.counts[at] = count{message.Data.Version, run.Available}
			}
		}
	}
}

// agrees returns an error unless the partner sells just the nights that are not sold.
func (p *partner) agrees(room string, sold night.Set) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for n := range night.Span(today, 730).All() {
		if c := p.counts[place{room, n}]; (c.available == 0) != sold.Contains(n) {
			return fmt.Errorf("on %s the partner has %+v", n, c)
		}
	}
	return nil
}

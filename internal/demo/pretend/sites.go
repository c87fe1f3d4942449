// Package pretend is the demo's booking sites. They know nightbook only as real
// sites do, over HTTP: by the feeds that they export and fetch, or by webhooks
// and the partner API.
package pretend

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"nightbook/internal/infra/outbound"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// UserAgent is on every request that a pretend site makes.
const UserAgent = "pretend-site (nightbook demo)"

// Room is what a listing is of.
type Room struct {
	ID             master.RoomID
	Property, Name string
	Zone           *time.Location
}

// Listing is one room on one site, as that site believes it to be.
type Listing struct {
	Number int
	Site   *Site
	Room   Room
	Sales  []Sale
	// Told is the nights that nightbook has said are closed, and Heard is when the
	// site last fetched them or was pushed them.
	Told  night.Set
	Heard time.Time

	// ExportURL is the site's feed, and Read is when it was last asked for.
	ExportURL string
	Read      time.Time
	// ImportURL is nightbook's feed, once the site has been given it. ImportFails
	// says that the last fetch of it failed.
	ImportURL   string
	ImportFails bool

	etag     string
	versions map[night.Night]int64 // Of what has been pushed.
}

// Sites is all the pretend sites. It is safe for concurrent use.
type Sites struct {
	url, nightbook string
	now            func(context.Context) (time.Time, error)
	client         *http.Client

	mu       sync.Mutex
	listings []*Listing // In the order of their numbers, from 1.
	lastSale int
	partner  Credentials
}

// New returns sites with no listings, to be served at url, that deal with the
// installation at nightbookURL.
func New(url, nightbookURL string, now func(context.Context) (time.Time, error)) *Sites {
	return &Sites{url: url, nightbook: nightbookURL, now: now, client: outbound.New(outbound.Options{LoopbackOnly: true, UserAgent: UserAgent})}
}

// Close drops the connections that are kept open to nightbook.
func (s *Sites) Close() { s.client.CloseIdleConnections() }

// List puts a room on a site.
func (s *Sites) List(site *Site, room Room) Listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := &Listing{Number: len(s.listings) + 1, Site: site, Room: room, versions: map[night.Night]int64{}}
	s.relink(l)
	s.listings = append(s.listings, l)
	return *l
}

// ReplaceLink gives a listing a new export link, and forgets the old one.
func (s *Sites) ReplaceLink(number int) error {
	return s.update(number, s.relink)
}

func (s *Sites) relink(l *Listing) {
	if !l.Site.Pushed() {
		l.ExportURL = s.url + "/" + l.Site.ID + fmt.Sprintf(l.Site.link, l.Number, strings.ToLower(rand.Text()[:12]))
		l.Read = time.Time{}
	}
}

// Listings returns a copy of every listing.
func (s *Sites) Listings() []Listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]Listing, len(s.listings))
	for i, l := range s.listings {
		all[i] = *l
		all[i].Sales = slices.Clone(l.Sales)
	}
	return all
}

// listing needs the lock to be held.
func (s *Sites) listing(number int) (*Listing, error) {
	if number < 1 || number > len(s.listings) {
		return nil, refusal.Missing("listing")
	}
	return s.listings[number-1], nil
}

func (s *Sites) update(number int, change func(*Listing)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	l, err := s.listing(number)
	if err != nil {
		return err
	}
	change(l)
	return nil
}

// ServeHTTP serves the exports, and takes the partner's webhooks.
func (s *Sites) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	now, err := s.now(r.Context())
	if err != nil {
		http.Error(w, "The site is down.", http.StatusServiceUnavailable)
		return
	}
	if r.Method == http.MethodPost && r.URL.Path == hookPath {
		if err := s.receive(r, now); err != nil {
			http.Error(w, "The webhook is unsigned or unreadable.", http.StatusBadRequest)
		}
		return
	}
	feed, ok := s.export(s.url+r.URL.RequestURI(), now)
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/calendar; charset=utf-8")
	_, _ = io.WriteString(w, feed)
}

func (s *Sites) export(link string, now time.Time) (feed string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.listings {
		if l.ExportURL == link {
			l.Read = now
			return l.export(now), true
		}
	}
	return "", false
}

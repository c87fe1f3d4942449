package reconcile_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
	"nightbook/reconcile"
)

const day = 24 * time.Hour

// start is the first day of every test. Tests name nights by their distance from it.
var start = night.Date(2027, 3, 1)

func days(from, to int) night.Range { return night.Range{From: start.Add(from), To: start.Add(to)} }

// nights reads pairs of days.
func nights(pairs ...int) night.Set {
	var ranges []night.Range
	for pair := range slices.Chunk(pairs, 2) {
		ranges = append(ranges, days(pair[0], pair[1]))
	}
	return night.SetOf(ranges...)
}

func booked(from, to int, code string) ical.Entry {
	return ical.Entry{Nights: days(from, to), Kind: ical.Booking, UID: code, Code: code}
}

// closed and blocked have UIDs that change when their start does.
func closed(from, to int) ical.Entry {
	return ical.Entry{Nights: days(from, to), Kind: ical.Unknown, UID: fmt.Sprint(from)}
}

func blocked(from, to int) ical.Entry {
	return ical.Entry{Nights: days(from, to), Kind: ical.Block, UID: fmt.Sprint("b", from)}
}

// anchor keeps a feed from being empty, and from losing half of what it has.
var anchor = booked(100, 125, "ANCHOR")

// site is one connection under test. Its memory goes through JSON at every step,
// and its claims are kept as the calendar would keep them.
type site struct {
	reconcile.Listing
	reconcile.World

	t        *testing.T
	memory   reconcile.Memory
	ticket   reconcile.Ticket
	failed   bool
	claims   map[reconcile.Ref]reconcile.Claim
	guard    night.Set
	concerns map[reconcile.Concern]night.Set
	last     reconcile.Plan
}

func newSite(t *testing.T) *site {
	return &site{
		Listing: reconcile.Listing{
			Settings: reconcile.Settings{ReleaseAfter: 10 * time.Minute, MassReleaseAfter: 3 * time.Hour, EchoGrace: 30 * time.Minute},
			Site:     ical.Site{HorizonDays: 360}, Units: 1,
		},
		World: reconcile.World{Now: start.Start(time.UTC).Add(9 * time.Hour), Today: start},
		t:     t, claims: map[reconcile.Ref]reconcile.Claim{}, concerns: map[reconcile.Concern]night.Set{},
	}
}

func (s *site) wait(d time.Duration) *site {
	s.Now = s.Now.Add(d)
	s.Today = night.At(s.Now, time.UTC)
	return s
}

func (s *site) poll(entries ...ical.Entry) *site {
	entries = slices.SortedStableFunc(slices.Values(entries), func(a, b ical.Entry) int { return a.Nights.From.Sub(b.Nights.From) })
	return s.read(ical.Feed{Entries: entries, Events: len(entries)})
}

func (s *site) read(feed ical.Feed) *site {
	s.ticket++
	return s.readWith(s.ticket, feed)
}

func (s *site) readWith(ticket reconcile.Ticket, feed ical.Feed) *site {
	s.t.Helper()
	s.Version++
	before, _ := json.Marshal(s.memory)
	plan := s.memory.Poll(s.Listing, s.World, reconcile.Poll{Feed: feed, Ticket: ticket, AfterFailure: s.failed})
	if after, _ := json.Marshal(s.memory); string(before) != string(after) {
		s.t.Fatal("Poll changed its receiver")
	}
	alone := s.World
	alone.Closed, alone.Others = night.Set{}, nil
	if blind := s.memory.Poll(s.Listing, alone, reconcile.Poll{Feed: feed, Ticket: ticket, AfterFailure: s.failed}); !blind.Compared && !reflect.DeepEqual(blind, plan) {
		s.t.Fatalf("a plan that was not compared depends on other stays:\n%+v\n%+v", blind, plan)
	}
	s.failed = false
	return s.apply(plan)
}

func (s *site) apply(plan reconcile.Plan) *site {
	stored, err := json.Marshal(plan.Memory)
	if err == nil {
		err = json.Unmarshal(stored, &s.memory)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	for _, claim := range plan.Put {
		s.claims[claim.Ref] = claim
	}
	for _, ref := range plan.Withdrawn {
		delete(s.claims, ref)
	}
	if plan.Guard != nil {
		s.guard = *plan.Guard
	}
	maps.Copy(s.concerns, plan.Concerns)
	s.last = plan
	return s
}

// fetch is the site reading our feed, which lists what is Closed.
func (s *site) fetch(pairs ...int) *site {
	s.Closed = nights(pairs...)
	s.memory = s.memory.Give(reconcile.Fetch{Now: s.Now, Today: s.Today, Nights: s.Closed, Ticket: s.ticket})
	return s
}

func (s *site) rule(ref reconcile.Ref, verdict reconcile.Verdict, within night.Range) *site {
	s.t.Helper()
	plan, _, err := s.memory.Rule(s.Listing, s.World, reconcile.Ruling{Ref: ref, Verdict: verdict, Nights: within})
	if err != nil {
		s.t.Fatal(err)
	}
	return s.apply(plan)
}

func (s *site) same(what string, got night.Set, pairs []int) *site {
	s.t.Helper()
	if want := nights(pairs...); !got.From(s.Today).Equal(want) {
		s.t.Fatalf("%s %v, want %v", what, got, want)
	}
	return s
}

// closes checks the nights that the connection closes everywhere, the anchor's aside.
func (s *site) closes(pairs ...int) *site {
	s.t.Helper()
	var all night.Set
	for _, claim := range s.claims {
		if claim.Code != anchor.Code {
			all = all.Union(claim.Nights)
		}
	}
	return s.same("it closes", all, pairs)
}

func (s *site) guards(pairs ...int) *site {
	s.t.Helper()
	return s.same("it guards", s.guard, pairs)
}

func (s *site) has(ref reconcile.Ref, pairs ...int) *site {
	s.t.Helper()
	return s.same(fmt.Sprint("stay ", ref, " has"), s.claims[ref].Nights, pairs)
}

// changed checks how many stays the last plan added and removed.
func (s *site) changed(added, removed int) *site {
	s.t.Helper()
	got := len(slices.DeleteFunc(slices.Clone(s.last.Put), func(c reconcile.Claim) bool { return !c.New }))
	if got != added || len(s.last.Withdrawn) != removed {
		s.t.Fatalf("%d added and %d removed, want %d and %d", got, len(s.last.Withdrawn), added, removed)
	}
	return s
}

func (s *site) unchanged() *site {
	s.t.Helper()
	if len(s.last.Put) > 0 || len(s.last.Withdrawn) > 0 {
		s.t.Fatalf("the plan puts %+v and withdraws %v", s.last.Put, s.last.Withdrawn)
	}
	return s
}

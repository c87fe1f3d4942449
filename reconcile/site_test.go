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
	"nightbook/master/ground"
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
	reconcile.Calendar

	t         *testing.T
	memory    reconcile.Memory
	ticket    reconcile.Ticket
	failed    bool
	claims    map[reconcile.Ref]reconcile.Claim
	guard     night.Set
	asked     map[reconcile.Topic]reconcile.Question
	lastWhole time.Time
	last      reconcile.Plan
	before    map[reconcile.Ref]reconcile.Claim // The claims that the last plan found.
}

func newSite(t *testing.T) *site {
	return &site{
		Listing: reconcile.Listing{
			Settings: reconcile.Settings{ReleaseAfter: 10 * time.Minute, MassReleaseAfter: 3 * time.Hour, EchoGrace: 30 * time.Minute},
			Site:     ical.Site{HorizonDays: 360}, Units: 1,
		},
		Calendar: reconcile.Calendar{Now: start.Start(time.UTC).Add(13 * time.Hour), Zone: time.UTC, Edits: map[reconcile.Ref]reconcile.HostEdits{}},
		t:        t, claims: map[reconcile.Ref]reconcile.Claim{}, asked: map[reconcile.Topic]reconcile.Question{},
	}
}

func (s *site) wait(d time.Duration) *site {
	s.Now = s.Now.Add(d)
	return s
}

// at waits until a time of day, given as hours and minutes from the start of one of the test's days.
func (s *site) at(days int, clock string) *site {
	since, err := time.ParseDuration(clock)
	if err != nil {
		s.t.Fatal(err)
	}
	s.Now = start.Add(days).Start(time.UTC).Add(since)
	return s
}

func (s *site) today() int { return night.At(s.Now, s.Zone).Sub(start) }

func (s *site) tonight() night.Night { return night.Tonight(s.Now, s.Zone) }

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
	poll := reconcile.Poll{Feed: feed, Ticket: ticket, AfterFailure: s.failed, Previous: s.lastWhole}
	plan := s.memory.Poll(s.Listing, s.Calendar, poll)
	if after, _ := json.Marshal(s.memory); string(before) != string(after) {
		s.t.Fatal("Poll changed its receiver")
	}
	alone := s.Calendar
	alone.Closed, alone.SurelyClosed = s.Closed.Intersect(s.memory.WatchedNights()), s.SurelyClosed.Intersect(s.memory.WatchedNights())
	if narrow := s.memory.Poll(s.Listing, alone, poll); !reflect.DeepEqual(narrow, plan) {
		s.t.Fatalf("a plan depends on nights that are not watched:\n%+v\n%+v", narrow, plan)
	}
	alone.Closed, alone.SurelyClosed = night.Set{}, night.Set{}
	if unaware := s.memory.Poll(s.Listing, alone, poll); !unaware.DependsOnClosed && !reflect.DeepEqual(unaware, plan) {
		s.t.Fatalf("a plan that was not compared depends on other stays:\n%+v\n%+v", unaware, plan)
	}
	if s.failed = false; !feed.Partial {
		s.lastWhole = s.Now
	}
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
	s.before = maps.Clone(s.claims)
	for _, claim := range plan.Changed {
		if lost := s.claims[claim.Ref].Nights.From(s.tonight()).Minus(claim.Nights); !lost.Equal(claim.Opens.Nights()) {
			s.t.Fatalf("stay %d gives up %v, with rules for %v", claim.Ref, lost, claim.Opens)
		}
		s.claims[claim.Ref] = claim
	}
	for _, w := range plan.Withdrawn {
		if w.Rule.Kind() == "" {
			s.t.Fatalf("stay %d is withdrawn on no ground", w.Ref)
		}
		delete(s.claims, w.Ref)
	}
	if plan.EchoGuard != nil {
		s.guard = *plan.EchoGuard
	}
	for _, q := range plan.Questions {
		s.asked[q.Topic] = q
	}
	s.last = plan
	return s
}

// fetch is the site reading our feed, which lists what is Closed.
func (s *site) fetch(pairs ...int) *site { return s.give(nights(pairs...), false) }

// fetchUnread is a fetch before which the site could not be read.
func (s *site) fetchUnread(pairs ...int) *site { return s.give(nights(pairs...), true) }

func (s *site) give(closed night.Set, withoutPoll bool) *site {
	s.Closed, s.SurelyClosed = closed, closed
	s.memory = s.memory.RecordFetch(reconcile.Fetch{Now: s.Now, Tonight: s.tonight(), Nights: closed, Ticket: s.ticket, WithoutPoll: withoutPoll})
	return s
}

// tell gives the host's word on the listing's options.
func (s *site) tell(h reconcile.ListingOptions) *site {
	return s.apply(s.memory.WithOptions(h).Refresh(s.Listing, s.Calendar))
}

func (s *site) answer(topic reconcile.Topic, answer ground.Answer) *site {
	s.t.Helper()
	if q := s.asked[topic]; q.Nights.Empty() || !slices.Contains(q.Answers, answer) {
		s.t.Fatalf("%s cannot be answered with %s: %+v", topic, answer, q)
	}
	return s.apply(s.memory.Answer(s.Listing, s.Calendar, topic, answer))
}

func (s *site) asks(topic reconcile.Topic, pairs ...int) *site {
	s.t.Helper()
	return s.same(fmt.Sprint("on ", topic, " it asks about"), s.asked[topic].Nights, pairs)
}

// by checks the nights that the last plan decided by a rule.
func (s *site) by(rule ground.Rule, pairs ...int) *site {
	s.t.Helper()
	return s.same(fmt.Sprint(rule, " decided"), s.last.Decided[rule], pairs)
}

func (s *site) rule(ref reconcile.Ref, answer ground.Answer, within night.Range) *site {
	s.t.Helper()
	plan, _, err := s.memory.ApplyRuling(s.Listing, s.Calendar, reconcile.Ruling{Ref: ref, Answer: answer, Nights: within})
	if err != nil {
		s.t.Fatal(err)
	}
	return s.apply(plan)
}

func (s *site) same(what string, got night.Set, pairs []int) *site {
	s.t.Helper()
	if want := nights(pairs...); !got.From(s.tonight()).Equal(want) {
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
	got := len(slices.DeleteFunc(slices.Clone(s.last.Changed), func(c reconcile.Claim) bool { return !c.New }))
	if got != added || len(s.last.Withdrawn) != removed {
		s.t.Fatalf("%d added and %d removed, want %d and %d", got, len(s.last.Withdrawn), added, removed)
	}
	return s
}

// unchanged checks that the last plan did nothing to any stay, but to say which nights are leaving.
func (s *site) unchanged() *site {
	s.t.Helper()
	more := func(c reconcile.Claim) bool {
		was := s.before[c.Ref]
		return c.Leaving.Equal(was.Leaving) || c.Kind != was.Kind || !c.Nights.Equal(was.Nights.From(s.tonight()))
	}
	if slices.ContainsFunc(s.last.Changed, more) || len(s.last.Withdrawn) > 0 {
		s.t.Fatalf("the plan puts %+v and withdraws %v", s.last.Changed, s.last.Withdrawn)
	}
	return s
}

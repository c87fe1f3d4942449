package reconcile_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/reconcile"
)

func TestNewUIDsAreNoChange(t *testing.T) {
	s := newSite(t)
	for fetch := range 3 {
		var entries []ical.Entry
		for i, e := range []ical.Entry{closed(2, 3), closed(3, 4), booked(6, 9, "")} {
			e.UID = fmt.Sprint(fetch, i)
			entries = append(entries, e)
		}
		if s.poll(entries...); fetch > 0 {
			s.unchanged()
		}
	}
}

func TestADateChangeKeepsTheStayAndReopensSlowly(t *testing.T) {
	s := newSite(t).poll(booked(2, 4, "A"))
	s.poll(booked(9, 11, "A")).changed(0, 0).has(1, 2, 4, 9, 11)
	if got := s.claims[1].Dates; got != days(9, 11) {
		t.Errorf("its dates are %v", got)
	}
	s.wait(10*time.Minute).poll(booked(9, 11, "A")).changed(0, 0).has(1, 9, 11)
	s.poll(booked(9, 12, "A"), booked(2, 4, "B")).changed(1, 0).has(1, 9, 12)
}

func TestAnotherCodeIsAnotherStay(t *testing.T) {
	sameUID := booked(2, 4, "B")
	sameUID.UID = "A"
	newSite(t).poll(booked(2, 4, "A")).poll(sameUID).changed(1, 1).has(2, 2, 4)
}

func TestStaysSurviveMergesAndSplits(t *testing.T) {
	s := newSite(t).poll(closed(2, 5), closed(8, 10), anchor)
	s.poll(closed(2, 10), anchor).changed(1, 0).has(1, 2, 5).has(2, 8, 10).has(4, 5, 8)
	s.poll(closed(2, 3), closed(3, 8), closed(8, 10), anchor).unchanged()
	s.poll(closed(2, 5), closed(8, 10), anchor).wait(10*time.Minute).poll(closed(2, 5), closed(8, 10), anchor).changed(0, 1).has(2, 8, 10)
}

func TestARangeThatLosesItsMiddleWasSeveralGuests(t *testing.T) {
	s := newSite(t).poll(closed(2, 10)).poll(closed(2, 4), closed(6, 10))
	s.wait(10*time.Minute).poll(closed(2, 4), closed(6, 10)).has(1, 2, 4).has(2, 6, 10)
	if s.claims[2].SplitFrom != 1 {
		t.Error("the later part does not inherit from the whole")
	}
}

func TestOneFeedNeverClashesWithItself(t *testing.T) {
	entries := []ical.Entry{blocked(1, 9), booked(2, 5, "A"), booked(4, 6, "B"), booked(4, 5, "C")}
	newSite(t).poll(entries...).has(1, 1, 2, 6, 9).has(2, 2, 5).has(3, 5, 6).has(4)
	pair := newSite(t)
	pair.Units = 2
	pair.poll(entries...).has(1, 1, 4, 5, 9).has(2, 2, 5).has(3, 4, 6).has(4)
}

func TestADecisionCoversOnlyItsNightsAndLapsesWithThem(t *testing.T) {
	s := newSite(t).poll(closed(2, 6), anchor).rule(1, ground.IsBlock, days(2, 4))
	s.poll(closed(1, 6), anchor).changed(1, 0).has(3, 2, 4).has(4, 1, 2)
	if s.claims[3].Kind != ical.Block || s.claims[1].Kind != ical.Unknown || s.claims[4].Kind != ical.Unknown {
		t.Errorf("claims: %+v", s.claims)
	}
	s.poll(anchor).wait(10*time.Minute).poll(anchor).poll(closed(2, 4), anchor)
	if s.claims[5].Kind != ical.Unknown {
		t.Errorf("the verdict outlived its nights: %+v", s.claims)
	}
}

func TestNightsThatJoinAMovedStayAreANewSaleUnlessTheyHaveItsCode(t *testing.T) {
	s := newSite(t).poll(closed(2, 4), booked(8, 9, "A"))
	s.Edits[1], s.Edits[2] = reconcile.HostEdits{Moved: true}, reconcile.HostEdits{Moved: true}
	s.poll(closed(2, 6), booked(8, 11, "A")).changed(1, 0).has(1, 2, 4).has(2, 8, 11).has(3, 4, 6)
	s.poll(closed(2, 6), booked(8, 11, "A")).unchanged()
}

func TestWhateverTheFeedDoesItsNightsAreClosedAndTheRestReopen(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := newSite(t)
		s.Units = rapid.IntRange(1, 2).Draw(r, "units")
		var entries []ical.Entry
		var shown night.Set
		check := func() night.Set {
			var all night.Set
			taken := map[night.Night]int{}
			for _, claim := range s.claims {
				all = all.Union(claim.Nights)
				for n := range claim.Nights.All() {
					if taken[n]++; taken[n] > s.Units {
						r.Fatalf("the feed clashes with itself on %s", n)
					}
				}
			}
			if open := shown.Minus(all); !open.Empty() {
				r.Fatalf("%v is in the feed and open", open)
			}
			return all
		}
		for range rapid.IntRange(1, 6).Draw(r, "polls") {
			entries, shown = nil, night.Set{}
			for range rapid.IntRange(0, 5).Draw(r, "entries") {
				from := rapid.IntRange(3, 12).Draw(r, "from")
				e := ical.Entry{
					Nights: days(from, from+rapid.IntRange(1, 4).Draw(r, "nights")),
					Kind:   rapid.SampledFrom([]ical.Kind{ical.Booking, ical.Block, ical.Unknown}).Draw(r, "kind"),
					UID:    rapid.SampledFrom([]string{"", "a", "b", "c"}).Draw(r, "uid"),
				}
				if e.Kind == ical.Booking {
					e.Code = rapid.SampledFrom([]string{"", "X", "Y"}).Draw(r, "code")
				}
				entries, shown = append(entries, e), shown.Union(night.SetOf(e.Nights))
			}
			before := s.memory.Status(start.Add(s.today())).Held
			s.wait(time.Minute).poll(entries...)
			if freed := before.Minus(check()); !freed.Empty() {
				r.Fatalf("%v reopened within minutes", freed)
			}
		}
		for range 3 {
			s.wait(2 * time.Hour).poll(entries...)
		}
		if all := check(); !all.Equal(shown) {
			r.Fatalf("%v is closed, want %v", all, shown)
		}
		if s.poll(entries...); len(s.last.Changed)+len(s.last.Withdrawn) > 0 {
			r.Fatalf("the same feed keeps changing things: %+v", s.last)
		}
	})
}

func TestANewUIDFreesADecidedBookingOnlyWhereItCannotBeASecondGuest(t *testing.T) {
	renamed := ical.Entry{Nights: days(2, 7), Kind: ical.Booking, UID: "b"}
	merged := func(units int) *site {
		s := newSite(t)
		s.Units = units
		s.poll(ical.Entry{Nights: days(2, 7), Kind: ical.Booking, UID: "a"}, anchor)
		s.Edits[1] = reconcile.HostEdits{Merged: true, Described: true}
		return s
	}
	merged(1).poll(renamed, anchor).changed(1, 1)
	merged(2).read(ical.Feed{Entries: []ical.Entry{renamed, anchor}, Events: 3, Partial: true}).changed(1, 0).has(1, 2, 7)
	merged(2).poll(renamed, anchor).changed(1, 0).wait(10*time.Minute).poll(renamed, anchor).changed(0, 1).has(3, 2, 7)
}

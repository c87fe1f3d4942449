package reconcile_test

import (
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/reconcile"
)

func TestNightsReopenAfterTwoGoodPollsThatSpanTheWait(t *testing.T) {
	s := newSite(t).poll(booked(2, 4, "A"), anchor).closes(2, 4)
	s.wait(time.Hour).poll(anchor).closes(2, 4)
	if want := s.Now.Add(10 * time.Minute); !s.last.PollAt.Equal(want) {
		t.Errorf("it asks for a poll at %v, want %v", s.last.PollAt, want)
	}
	s.wait(9*time.Minute).poll(anchor).closes(2, 4)
	s.wait(time.Minute).poll(anchor).closes().changed(0, 1)
}

func TestAReturnOrAFailureStartsTheWaitAgain(t *testing.T) {
	s := newSite(t).poll(booked(2, 4, "A"), anchor).poll(anchor)
	s.wait(9*time.Minute).poll(booked(2, 4, "A"), anchor).unchanged()
	s.wait(9*time.Minute).poll(anchor).closes(2, 4)
	s.failed = true
	s.wait(time.Hour).poll(anchor).closes(2, 4)
	s.wait(10 * time.Minute).poll(anchor).closes()
}

func TestAPartialFeedClosesButFreesNothing(t *testing.T) {
	s := newSite(t).poll(booked(2, 4, "A"), booked(6, 7, "B"), anchor)
	for range 4 {
		s.wait(2*time.Hour).read(ical.Feed{
			Entries: []ical.Entry{booked(9, 10, "A"), anchor}, Cancelled: []ical.Entry{booked(6, 7, "B")}, Events: 4, Partial: true,
		}).closes(2, 4, 6, 7, 9, 10)
	}
}

func TestAMassLossWaitsForThreePollsAndThreeHours(t *testing.T) {
	for name, c := range map[string]struct{ before, after []ical.Entry }{
		"empty":                           {[]ical.Entry{closed(2, 4)}, nil},
		"31 nights":                       {[]ical.Entry{closed(2, 33), closed(200, 300)}, []ical.Entry{closed(200, 300)}},
		"every guest beside a long block": {[]ical.Entry{closed(2, 4), closed(6, 8), blocked(100, 300)}, []ical.Entry{blocked(100, 300)}},
		"most of several":                 {[]ical.Entry{closed(2, 4), closed(6, 8), closed(10, 13)}, []ical.Entry{closed(10, 13)}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t).poll(c.before...).poll(c.after...).unchanged()
			if s.asked[reconcile.MassRelease].Nights.Empty() {
				t.Error("the host is not told")
			}
			quick := newSite(t).poll(c.before...).poll(c.after...)
			quick.wait(time.Hour).poll(c.after...).wait(119 * time.Minute).poll(c.after...).unchanged()

			s.wait(3 * time.Hour).poll(c.after...).unchanged()
			s.failed = true
			s.poll(c.after...).changed(0, len(c.before)-len(c.after))
			if !s.asked[reconcile.MassRelease].Nights.Empty() {
				t.Error("the question outlives the release")
			}
		})
	}
}

func TestOneEntryIsNoMassLossHoweverLargeItsShare(t *testing.T) {
	s := newSite(t).poll(closed(2, 32), closed(40, 41)).poll(closed(40, 41))
	s.wait(10*time.Minute).poll(closed(40, 41)).closes(40, 41)
}

func TestAnExplicitCancellationReopensAtOnce(t *testing.T) {
	newSite(t).poll(booked(2, 4, "A")).read(ical.Feed{Cancelled: []ical.Entry{{UID: "A"}}, Events: 1}).closes().changed(0, 1)
}

func TestPastNightsLeavingAreNoCancellation(t *testing.T) {
	s := newSite(t).poll(closed(0, 1), closed(1, 5))
	s.wait(2 * day).poll(closed(2, 5)).unchanged()
	s.poll(closed(3, 5)).wait(time.Hour).poll(closed(3, 5)).unchanged().closes(2, 5) // The site's midnight came first.
	s.wait(3 * day).poll().unchanged()
}

func TestALowerSequenceKeepsTheStoredDates(t *testing.T) {
	at := func(from, to, sequence int) ical.Entry {
		return ical.Entry{Nights: days(from, to), Kind: ical.Booking, UID: "u", Sequence: sequence}
	}
	s := newSite(t).poll(at(6, 8, 2))
	s.poll(at(2, 4, 1)).wait(4*time.Hour).poll(at(2, 4, 1)).unchanged().closes(6, 8)
	s.read(ical.Feed{Cancelled: []ical.Entry{at(2, 4, 1)}, Events: 1}).unchanged()
	s.read(ical.Feed{Cancelled: []ical.Entry{at(6, 8, 3)}, Events: 1}).closes()
	s.poll(at(6, 8, 2)).closes()
	s.poll(at(6, 9, 4)).closes(6, 9)
}

func TestAGuestWhoIsHereOrDueByTomorrowGetsTheLongWait(t *testing.T) {
	for _, guest := range []ical.Entry{booked(-1, 3, "A"), booked(1, 3, "A"), closed(0, 3)} {
		s := newSite(t).poll(guest, anchor).poll(anchor).wait(11 * time.Minute).poll(anchor).unchanged()
		s.asks(reconcile.GuestMissing, max(0, guest.Nights.From.Sub(start)), 3)
		s.wait(169 * time.Minute).poll(anchor).closes().asks(reconcile.GuestMissing)
	}
	newSite(t).poll(booked(1, 3, "A"), anchor).poll(anchor).answer(reconcile.GuestMissing, ground.Release).by(ground.SaidFree, 1, 3).closes()
	newSite(t).poll(blocked(0, 3), anchor).poll(anchor).wait(10*time.Minute).poll(anchor).by(ground.Absent, 0, 3)
}

func TestAFaultsPollsCountForNothingOnceItIsOver(t *testing.T) {
	s := newSite(t).poll(booked(2, 4, "A"), anchor).poll().wait(15 * time.Minute).poll()
	s.poll(anchor).closes(2, 4).wait(10 * time.Minute).poll(anchor).closes()
}

package reconcile_test

import (
	"fmt"
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
	"nightbook/reconcile"
)

func echoing(t *testing.T) *site {
	return newSite(t).poll().fetch(2, 5).poll(closed(2, 5)).closes().guards(2, 5)
}

func TestOnlyWhatWasGivenBeforeTheTicketIsAnEcho(t *testing.T) {
	s := newSite(t)
	s.ticket++ // The poll is in flight when the site fetches.
	s.fetch(2, 5).readWith(s.ticket, ical.Feed{Entries: []ical.Entry{closed(2, 5)}, Events: 1}).closes(2, 5)
	if !s.last.Provisional {
		t.Error("such a plan must not be taken as settled")
	}
	s.poll(closed(2, 5)).closes(2, 5) // And its own it stays.
}

func TestOnlyAWholeRunIsAnEcho(t *testing.T) {
	newSite(t).fetch(2, 5, 8, 9).poll(closed(2, 4), closed(7, 10)).closes(2, 4, 7, 8, 9, 10).guards(8, 9)
}

func TestARunIsClippedToTodayAndToTheSitesHorizon(t *testing.T) {
	newSite(t).fetch(0, 5, 300, 600).wait(2*day).poll(closed(2, 5), closed(300, 367)).closes()
	newSite(t).fetch(300, 600).poll(closed(300, 340)).closes(300, 340)
}

func TestABookingIsNeverAnEcho(t *testing.T) {
	newSite(t).fetch(2, 5).poll(booked(2, 5, "A")).closes(2, 5)
}

func TestAnEchoStaysOneWhileWeStillGiveItsNights(t *testing.T) {
	echoing(t).fetch(2, 9).wait(day).poll(closed(2, 5)).closes().poll(closed(3, 4)).closes().guards(3, 4)
}

func TestALateExportOfAnEarlierRunIsAnEcho(t *testing.T) {
	newSite(t).fetch(2, 5).fetch(2, 9).wait(5 * time.Minute).poll(closed(2, 5)).closes()
}

func TestAnEchoThatOutlivesTheGraceIsTheSitesOwn(t *testing.T) {
	s := echoing(t).fetch().poll(closed(2, 5))
	if want := s.Now.Add(30 * time.Minute); !s.last.Wake.Equal(want) {
		t.Errorf("it asks for a poll at %v, want %v", s.last.Wake, want)
	}
	s.wait(29*time.Minute).poll(closed(2, 5)).closes().guards(2, 5)
	s.wait(time.Minute).poll(closed(2, 5)).closes(2, 5).guards()
}

func TestAnEchoLastsADayAtMostIfTheSiteStopsFetching(t *testing.T) {
	s := echoing(t)
	s.Closed = night.Set{}
	s.poll(closed(2, 5)).wait(23 * time.Hour).poll(closed(2, 5)).closes()
	s.wait(time.Hour).poll(closed(2, 5)).closes(2, 5)
}

func TestAnEchoNeverSeenToVanishIsSuspectedWhenTheNightClosesAgain(t *testing.T) {
	s := echoing(t).fetch()
	s.Closed = nights(3, 4)
	s.poll(closed(2, 5)).closes(3, 4)

	echoing(t).fetch().poll().guards().fetch(3, 4).poll(closed(3, 4)).closes()
}

func TestOnceAnEchoHasGoneItsReturnIsASale(t *testing.T) {
	echoing(t).fetch().poll().wait(time.Minute).poll(closed(2, 5)).closes(2, 5)
}

func TestNightsGivenBlindAreTheSitesOwnUnlessFirstSeenOpen(t *testing.T) {
	blind := func() *site {
		s := newSite(t)
		s.Closed = nights(2, 5)
		s.memory = s.memory.Give(reconcile.Fetch{Now: s.Now, Today: s.Today, Nights: s.Closed, Blind: true})
		return s
	}
	blind().poll(closed(2, 5)).closes(2, 5)
	blind().poll().poll(closed(2, 5)).closes()
}

func TestAClosureOutranksYoungerOnesWhileItIsInTheFeed(t *testing.T) {
	older, younger := newSite(t).poll(closed(2, 5), anchor), newSite(t)
	younger.Version = older.Version
	younger.poll(closed(4, 7))
	older.same("the older outranks", older.memory.Outranks(younger.memory), []int{2, 5})
	older.same("the younger outranks", younger.memory.Outranks(older.memory), []int{5, 7})
	older.Version = younger.Version
	older.poll(anchor).same("while missing it outranks", older.memory.Outranks(younger.memory), nil)
	older.poll(closed(2, 5), anchor).same("after a short fault it outranks", older.memory.Outranks(younger.memory), []int{2, 5})
}

func TestWhatRemainsOfAWithdrawnEchoIsTheSitesOwnAtOnce(t *testing.T) {
	s := newSite(t).poll(anchor).fetch(2, 5).poll(closed(2, 5), anchor).fetch()
	s.poll(closed(2, 5), anchor).closes().poll(closed(3, 4), anchor).closes(3, 4)
}

func TestAClosureKeepsItsRankIfItReturnsWithMoreThanWeGave(t *testing.T) {
	for _, c := range []struct{ given, outranks []int }{{[]int{4, 5}, []int{2, 5}}, {[]int{2, 5}, []int{2, 4}}} {
		older, younger := newSite(t).poll(closed(2, 5), anchor), newSite(t)
		younger.Version = older.Version
		younger.poll(closed(4, 5))
		older.poll().fetch(c.given...).poll(closed(2, 5), anchor)
		older.same(fmt.Sprint("given ", c.given, " it outranks"), older.memory.Outranks(younger.memory), c.outranks)
	}
}

func TestAClosureThatReturnsAfterWeGaveItIsAnEcho(t *testing.T) {
	newSite(t).poll(closed(2, 5), anchor).poll(anchor).fetch(2, 5).poll(closed(2, 5), anchor).closes().guards(2, 5)
}

func TestAFeedThatRecoversWholeKeepsItsOwnClosures(t *testing.T) {
	newSite(t).poll(closed(2, 5), anchor).poll().fetch(2, 5).poll(closed(2, 5), anchor).closes(2, 5)
}

func TestASiteIsLearnedNotToEchoAndTheHostCanCorrectIt(t *testing.T) {
	s := newSite(t).poll(anchor).fetch(2, 5).wait(59 * time.Minute).poll(anchor)
	if !s.memory.MayEcho() {
		t.Fatal("it was learned too soon")
	}
	s.wait(time.Minute).poll(anchor).poll(closed(2, 5), anchor).closes(2, 5)
	s.rule(2, reconcile.IsEcho, night.Range{}).closes().fetch(2, 5, 8, 9).poll(closed(2, 5), closed(8, 9), anchor).closes()
}

func TestAnEchoingSitesEmptyAnswersTeachNothing(t *testing.T) {
	echoing(t).fetch(2, 5, 8, 9).poll().wait(2*time.Hour).poll().poll(closed(2, 5), closed(8, 9)).closes()
}

func TestALinkedEntryClosesItsOwnListingOnlyWhileARoomInsideIsTaken(t *testing.T) {
	s := newSite(t)
	s.PartsTaken = nights(2, 4, 8, 9, 12, 13)
	entries := []ical.Entry{closed(2, 6), blocked(8, 9), booked(12, 13, "A")}
	s.poll(entries...).closes(4, 6, 12, 13).guards(2, 4, 8, 9)
	s.same("the host is asked about", s.concerns[reconcile.LinkedRoom], []int{2, 4})
	s.PartsTaken = nights(2, 6, 12, 13) // A room sold later does not explain what was there first.
	s.wait(time.Hour).poll(entries...).closes(4, 6, 8, 9, 12, 13)
}

package reconcile_test

import (
	"slices"
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/reconcile"
)

func TestADecisionLapsesOnceAWholePollHasShownItsEntryGone(t *testing.T) {
	for name, decide := range map[string]func(*site){
		"walked":    func(s *site) { s.Edits[1] = reconcile.HostEdits{Walked: true, Described: true} },
		"merged":    func(s *site) { s.Edits[1] = reconcile.HostEdits{Merged: true} },
		"a block":   func(s *site) { s.rule(1, ground.IsBlock, night.Range{}) },
		"site only": func(s *site) { s.rule(1, ground.SiteOnly, night.Range{}) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, others := range [][]ical.Entry{{anchor}, nil} {
				s := newSite(t).poll(append(others, closed(2, 5))...)
				decide(s)
				s.poll(others...).wait(time.Minute).poll(append(others, closed(2, 5))...).changed(1, 1).closes(2, 5)
			}
			failed := newSite(t).poll(closed(2, 5), anchor)
			decide(failed)
			failed.poll().poll(closed(2, 5), anchor).unchanged()
		})
	}
}

func TestABookingWithANewUIDInheritsNoDecision(t *testing.T) {
	reserved := func(from, to int, uid string) ical.Entry {
		return ical.Entry{Nights: days(from, to), Kind: ical.Booking, UID: uid}
	}
	decided := func(h reconcile.HostEdits, uids ...string) *site {
		s := newSite(t)
		for _, uid := range uids {
			s.poll(reserved(2, 7, uid))
		}
		s.Edits[1] = h
		return s
	}
	if moved := decided(reconcile.HostEdits{Moved: true}, "a").poll(reserved(2, 5, "b")).changed(1, 0); len(moved.last.Detached) != 1 {
		t.Errorf("the moved guest is not in doubt: %+v", moved.last)
	}
	decided(reconcile.HostEdits{Walked: true}, "a").poll(reserved(2, 7, "b")).changed(1, 1).closes(2, 7)
	decided(reconcile.HostEdits{Moved: true}, "a").poll(reserved(2, 5, "a")).changed(0, 0)
	decided(reconcile.HostEdits{Moved: true}, "a", "b").poll(reserved(2, 7, "c")).unchanged() // This site's UIDs mean nothing.
}

func TestTheSameCodeShowsThatAWalkedGuestIsBack(t *testing.T) {
	s := newSite(t).poll(booked(2, 5, "A"), anchor)
	s.Edits[1] = reconcile.HostEdits{Walked: true}
	s.poll(anchor).poll(booked(2, 5, "A"), anchor).unchanged()
}

func TestEveryAnswerThatIsOfferedIsAccepted(t *testing.T) {
	s := newSite(t).poll(booked(2, 4, "A"), blocked(5, 6), closed(8, 12)).fetch(8, 9)
	for ref, want := range map[reconcile.Ref][]ground.Answer{
		1: nil,
		2: {ground.IsGuest, ground.SiteOnly},
		3: {ground.IsGuest, ground.IsBlock, ground.SiteOnly, ground.IsEcho, ground.Apart},
	} {
		if got := s.memory.Answers(ref, start); !slices.Equal(got, want) {
			t.Errorf("stay %d is offered %v, want %v", ref, got, want)
		}
		for _, answer := range want {
			if _, _, err := s.memory.ApplyRuling(s.Listing, s.Calendar, reconcile.Ruling{Ref: ref, Answer: answer}); err != nil {
				t.Errorf("stay %d, %s: %v", ref, answer, err)
			}
		}
	}
}

func TestTwoNewGuestsAreNotOneWalkedGuest(t *testing.T) {
	s := newSite(t).poll(closed(2, 6), anchor)
	s.Edits[1] = reconcile.HostEdits{Walked: true}
	s.poll(anchor).poll(closed(2, 4), closed(4, 6), anchor).changed(2, 1)
}

func TestInARoomOfTwoUnitsOnlyAnotherEntryEndsADecision(t *testing.T) {
	named := func(uid string) ical.Entry { return ical.Entry{Nights: days(2, 5), Kind: ical.Unknown, UID: uid} }
	s := newSite(t)
	s.Units, s.Edits[1] = 2, reconcile.HostEdits{Walked: true}
	s.poll(named("x"), named("y"), anchor).poll(named("y"), anchor).poll(named("y"), anchor).unchanged()
	s.poll(named("y"), named("z"), anchor).changed(1, 1)
}

func TestANewGuestIsNoEchoOfWhatWasGivenBeforeTheWalkedOneLeft(t *testing.T) {
	for _, gap := range []time.Duration{time.Minute, time.Hour} {
		s := newSite(t).poll(closed(2, 5), anchor).fetch(2, 5).poll(closed(2, 5), anchor).wait(time.Hour)
		s.Edits[1] = reconcile.HostEdits{Walked: true}
		s.poll(anchor).wait(gap).poll(anchor).poll(closed(2, 5), anchor).has(3, 2, 5)
	}
}

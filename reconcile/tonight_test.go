package reconcile_test

import (
	"testing"
	"time"

	"nightbook/master/ground"
	"nightbook/reconcile"
)

func TestASaleJustBeforeMidnightIsRecordedJustAfter(t *testing.T) {
	s := newSite(t).at(0, "23h57m").poll(anchor).at(1, "3m").poll(closed(0, 1), anchor).closes(0, 1)
	s.at(1, "1h").poll(anchor).at(1, "11h").poll(anchor).closes(0, 1) // Its leaving is no cancellation.
	s.at(1, "12h").poll(anchor).unchanged()
	newSite(t).at(1, "12h").poll(closed(0, 1)).unchanged()
}

func TestAGuestWhoExtendsOnCheckOutDayIsOneStay(t *testing.T) {
	for _, clock := range []string{"8h", "19h"} {
		s := newSite(t).poll(booked(0, 2, "A"), anchor)
		s.Edits[1] = reconcile.HostEdits{Moved: true}
		s.at(2, clock).poll(anchor).poll(booked(0, 3, "A"), anchor).changed(0, 0)
		if got := s.claims[1]; got.Dates != days(0, 3) || !got.Nights.Covers(days(2, 3)) {
			t.Errorf("at %s the stay is %+v", clock, got)
		}
	}
}

func TestAnotherGuestOnCheckOutDayIsAnotherStay(t *testing.T) {
	for _, clock := range []string{"8h", "19h"} {
		newSite(t).poll(booked(0, 2, "A")).at(2, clock).poll(booked(2, 3, "B")).changed(1, 0)
		newSite(t).poll(closed(0, 2)).at(2, clock).poll(closed(2, 3)).changed(1, 0)
	}
}

func TestANightComesBackWhenTheZoneIsCorrectedWestward(t *testing.T) {
	s := newSite(t).poll(booked(0, 1, "A"), booked(1, 4, "B")).at(1, "13h").poll(booked(0, 1, "A"), booked(1, 4, "B"))
	s.Zone = time.FixedZone("west", -8*60*60)
	s.poll(booked(0, 1, "A"), booked(1, 4, "B")).changed(0, 0).has(1, 0, 1).has(2, 1, 4)
}

func TestAfterMidnightAbsenceSaysNothingOfTheNightInProgress(t *testing.T) {
	s := newSite(t).poll(closed(0, 1)).at(0, "23h").poll()
	s.at(1, "1h").poll().at(1, "3h").poll().at(1, "11h").poll().closes(0, 1)
	s.answer(reconcile.MassRelease, ground.Release).closes()

	gone := newSite(t).poll(closed(0, 3)).at(0, "23h").poll() // Its later nights speak for it.
	gone.at(1, "1h").poll().at(1, "3h").poll().closes().changed(0, 1)
	newSite(t).poll(closed(0, 3)).at(0, "23h").poll().at(1, "1h").poll(closed(1, 3)).asks(reconcile.MassRelease).closes(0, 3)
}

func TestASiteDropsTonightEarlyOnlyOnceItIsTomorrowSomewhere(t *testing.T) {
	newSite(t).poll(closed(0, 4), anchor).at(1, "10h").poll(closed(2, 4), anchor).asks(reconcile.GuestMissing).closes(0, 4)
	newSite(t).poll(closed(0, 4), anchor).at(1, "2h").poll(closed(2, 4), anchor).asks(reconcile.GuestMissing, 1, 2)
}

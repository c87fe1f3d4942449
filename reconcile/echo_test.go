package reconcile_test

import (
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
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
	newSite(t).fetch(2, 5, 8, 9).poll(closed(2, 4), closed(8, 9)).closes(2, 4).guards(8, 9)
}

func TestARunIsClippedToTodayAndToTheSitesHorizon(t *testing.T) {
	newSite(t).fetch(0, 5, 300, 600).wait(2*day).poll(closed(2, 5), closed(300, 367)).closes()
	newSite(t).fetch(300, 600).poll(closed(300, 340)).closes(300, 340)
}

func TestABookingIsNeverAnEcho(t *testing.T) {
	newSite(t).fetch(2, 5).poll(booked(2, 5, "A")).closes(2, 5)
}

func TestAnEchoStaysOneWhileWeStillGiveItsNights(t *testing.T) {
	s := echoing(t)
	s.memory = s.memory.WithEchoing(reconcile.Echoes) // Or it would learn otherwise from the nights that never show.
	s.fetch(2, 9).wait(day).poll(closed(2, 5)).closes().poll(closed(3, 4)).closes().guards(3, 4)
}

func TestALateExportOfAnEarlierRunIsAnEcho(t *testing.T) {
	newSite(t).fetch(2, 5).fetch(2, 9).wait(5 * time.Minute).poll(closed(2, 5)).closes()
}

func TestAnEchoThatOutlivesTheGraceIsTheSitesOwn(t *testing.T) {
	s := echoing(t).fetch().poll(closed(2, 5))
	if want := s.Now.Add(30 * time.Minute); !s.last.PollAt.Equal(want) {
		t.Errorf("it asks for a poll at %v, want %v", s.last.PollAt, want)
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

func TestNightsGivenUnreadAreTheSitesOwnUnlessFirstSeenOpen(t *testing.T) {
	newSite(t).fetchUnread(2, 5).poll(closed(2, 5)).closes(2, 5)
	newSite(t).fetchUnread(2, 5).poll().poll(closed(2, 5)).closes()
}

func TestNightsGivenWhileTheFeedWasWronglyEmptyAreTheSitesOwn(t *testing.T) {
	newSite(t).poll(closed(8, 9)).poll().fetch(2, 5).poll(closed(2, 5), closed(8, 9)).closes(2, 5, 8, 9)
	newSite(t).poll(closed(8, 9)).poll().fetch(2, 5).poll(closed(2, 5)).closes(8, 9).guards(2, 5) // It really was empty.
	newSite(t).poll(closed(0, 1)).poll().at(1, "2h").fetch(2, 5).poll(closed(0, 1), closed(2, 5)).closes(0, 1, 2, 5)
}

func TestARunThatFirstShowsInsideANewEntryIsOneStay(t *testing.T) {
	newSite(t).poll(anchor).fetch(10, 11).poll(closed(8, 14), anchor).changed(1, 0).has(2, 8, 14).guards()
}

// prompt is a site that has twice echoed by the first poll after its fetch.
func prompt(t *testing.T) *site {
	return newSite(t).poll().fetch(20, 21, 30, 31).wait(reconcile.FirstLagPoll).poll(closed(20, 21), closed(30, 31)).fetch().poll()
}

func TestARunThatFirstShowsBesideNewNightsIsAnEchoOnlyOnAPromptSite(t *testing.T) {
	prompt(t).fetch(10, 11).poll(closed(10, 14)).closes(11, 14).guards(10, 11)
	newSite(t).poll().fetch(10, 11).poll(closed(10, 14)).closes(10, 14)
	newSite(t).poll().fetch(10, 11).poll(closed(10, 11), closed(11, 14)).closes(11, 14) // They are two entries.
	newSite(t).poll(closed(8, 10)).fetch(10, 11).poll(closed(8, 11)).closes(8, 10)      // Its neighbours are not new.

	slow := newSite(t).poll().fetch(20, 21, 30, 31).wait(reconcile.FirstLagPoll).poll().wait(40*time.Second).poll(closed(20, 21), closed(30, 31))
	slow.fetch().poll().fetch(10, 11).wait(time.Minute).poll(closed(10, 14)).closes(10, 14)
}

func TestAnUnlabelledEntryIsNoEchoOnASiteThatLabelsItsEchoes(t *testing.T) {
	s := newSite(t).poll().fetch(2, 5, 10, 11).poll(blocked(2, 5), closed(10, 11)).closes(10, 11)
	s.rule(1, ground.IsEcho, night.Range{}).poll(blocked(2, 5), closed(10, 11)).closes()
	newSite(t).poll(blocked(2, 5)).fetch(2, 5, 10, 11).poll(blocked(2, 5), closed(10, 11)).closes(2, 5) // That block is its own.
}

// echoesLate has a site take between eight and ten minutes to show a run back.
func echoesLate(s *site, shown ...ical.Entry) *site {
	return s.wait(8 * time.Minute).poll(shown...).wait(2 * time.Minute).poll(append(shown, closed(20, 22))...)
}

func TestARunThatShowsSoonerThanTheSiteHasEverEchoedIsItsOwn(t *testing.T) {
	s := echoesLate(newSite(t).poll(anchor).fetch(20, 22), anchor).closes()
	s.wait(time.Hour).fetch(2, 5, 8, 9, 20, 22).wait(2*time.Minute).poll(closed(2, 5), closed(20, 22), anchor).closes(2, 5)
	s.rule(2, ground.IsGuest, night.Range{}).poll(closed(2, 5), closed(20, 22), anchor) // So it was not this site's soonest echo.
	if want := s.Now.Add(6 * time.Minute); !s.last.PollAt.Equal(want) {
		t.Errorf("to time the other run it asks for a poll at %v, want %v", s.last.PollAt, want)
	}
	s.wait(8*time.Minute).poll(closed(2, 5), closed(8, 9), closed(20, 22), anchor).closes(2, 5)
}

func TestASaleThatPassedForTheFirstEchoComesToLightWithTheSecond(t *testing.T) {
	s := newSite(t).poll(anchor).fetch(2, 5).wait(time.Minute).poll(closed(2, 5), anchor).closes()
	echoesLate(s.wait(time.Hour).fetch(2, 5, 20, 22), closed(2, 5), anchor).closes(2, 5)
	s.rule(2, ground.IsEcho, night.Range{}).poll(closed(2, 5), closed(20, 22), anchor).closes()
}

func TestTheNightInProgressIsStillAnEchoAfterMidnight(t *testing.T) {
	s := newSite(t).poll(anchor).fetch(0, 3).poll(closed(0, 3), anchor)
	s.at(1, "3m").poll(closed(0, 3), anchor).closes().poll(closed(1, 3), anchor).closes()
	newSite(t).at(0, "23h59m").fetch(0, 3).at(1, "3m").poll(closed(1, 3)).closes()
}

func TestAClosureThatReturnsAfterWeGaveItIsAnEcho(t *testing.T) {
	newSite(t).poll(closed(2, 5), anchor).poll(anchor).fetch(2, 5).poll(closed(2, 5), anchor).closes().guards(2, 5)
}

func TestAGuestWhoIsMissingAsTheSiteFetchesAndBackMinutesLaterIsNoEcho(t *testing.T) {
	newSite(t).poll(closed(2, 5), anchor).poll(anchor).fetch(2, 5).wait(reconcile.FirstLagPoll).poll(anchor).
		wait(5*time.Minute).poll(closed(2, 5), anchor).closes(2, 5)
}

func TestAClosureIsNotLostToWhatMayBeItsOwnEcho(t *testing.T) {
	s := newSite(t).poll(closed(2, 5), anchor).poll(anchor).fetch(2, 5)
	s.SurelyClosed = night.Set{}
	s.poll(closed(2, 5), anchor).closes(2, 5)
}

func TestAClosureThatReturnsWithOthersIsTheSitesOwn(t *testing.T) {
	newSite(t).poll(closed(2, 5), closed(8, 9), anchor).poll(anchor).fetch(2, 5).poll(closed(2, 5), closed(8, 9), anchor).closes(2, 5, 8, 9)
}

func TestAGuestBackFromAnEmptyFeedIsNoEcho(t *testing.T) {
	newSite(t).poll(closed(2, 5)).poll().fetch(2, 5).poll(closed(2, 5)).closes(2, 5)
}

func TestAGuestWhoIsLongGoneAndBackSecondsAfterTheFetchIsAnEcho(t *testing.T) {
	given := func() *site { return newSite(t).poll(closed(2, 5)).poll().poll().wait(time.Hour).poll().fetch(2, 5) }
	given().wait(reconcile.FirstLagPoll).poll(closed(2, 5)).closes().guards(2, 5)
	given().wait(reconcile.FirstLagPoll).poll().wait(time.Minute).poll(closed(2, 5)).closes(2, 5)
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
	s.rule(2, ground.IsEcho, night.Range{}).closes().fetch(2, 5, 8, 9).poll(closed(2, 5), closed(8, 9), anchor).closes()
}

func TestASaleThatPassedForAnEchoComesToLightWhenTheRestOfARunNeverShows(t *testing.T) {
	s := newSite(t).poll(anchor).fetch(2, 4).poll(closed(2, 4), anchor).closes()
	s.fetch(2, 6).wait(2*time.Hour).poll(closed(2, 4), anchor).poll(closed(2, 4), anchor).closes()
	s.wait(time.Hour).poll(closed(2, 4), anchor).poll(closed(2, 4), anchor).closes(2, 4)
}

func TestAnExportThatEndsJustShortOfItsHorizonTeachesNothing(t *testing.T) {
	s := echoing(t).fetch(2, 5, 300, 540).wait(3*time.Hour).poll(closed(2, 5), closed(300, 359)).poll(closed(2, 5), closed(300, 359))
	if !s.memory.MayEcho() {
		t.Error("it was learned not to echo")
	}
}

func TestAnEchoingSitesEmptyAnswersTeachNothing(t *testing.T) {
	echoing(t).fetch(2, 5, 8, 9).poll().wait(2*time.Hour).poll().poll(closed(2, 5), closed(8, 9)).closes()
}

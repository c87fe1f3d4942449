package reconcile_test

import (
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// daily polls twice on each of some days, a release apart, and ends on the last of them.
func (s *site) daily(count int, feed func(today int) []ical.Entry) *site {
	for i := range count {
		if i > 0 {
			s.wait(day - 10*time.Minute)
		}
		entries := feed(s.today())
		s.poll(entries...).wait(10 * time.Minute).poll(entries...)
	}
	return s
}

func window(today int) []ical.Entry { return []ical.Entry{blocked(today+90, today+365)} }

func unlabelledWindow(today int) []ical.Entry { return []ical.Entry{closed(today+90, today+365)} }

func TestALabelledWindowClosesEverywhereUntilItIsSeenToMove(t *testing.T) {
	s := newSite(t).daily(2, window).closes(91, 366).asks(reconcile.LongClosure, 91, 366)
	s.wait(day).daily(1, window).closes().asks(reconcile.LongClosure).asks(reconcile.SiteLimit, 92, 367)
	s.poll().wait(time.Hour).poll(window(2)...).closes() // An empty answer does not unlearn it.
	s.answer(reconcile.SiteLimit, ground.IsBlock).closes(92, 367).asks(reconcile.SiteLimit).asks(reconcile.LongClosure)
}

func TestAnUnlabelledClosureNeverBecomesALimitByItself(t *testing.T) {
	newSite(t).daily(9, unlabelledWindow).closes(98, 373).asks(reconcile.LongClosure, 98, 373)
	season := func(today int) []ical.Entry { return []ical.Entry{closed(60, today+540)} }
	s := newSite(t).daily(9, season).closes(60, 548)
	s.answer(reconcile.LongClosure, ground.SiteOnly).by(ground.SaidWindow, 60, 548).wait(day).daily(2, season).closes()
	s.poll(closed(57, 550)).closes(57, 60).asks(reconcile.LongClosure)
}

func TestAClosureThatTheHostMeansForEverySiteIsNotAskedAboutAgain(t *testing.T) {
	season := func(today int) []ical.Entry { return []ical.Entry{closed(60, today+540)} }
	s := newSite(t).daily(1, season).answer(reconcile.LongClosure, ground.IsBlock)
	s.wait(day).daily(40, season).closes(60, 580).asks(reconcile.LongClosure)
}

func TestASaidWindowCoversOnlyTheNightsBeyondItsDistance(t *testing.T) {
	s := newSite(t).poll(closed(87, 365)).tell(reconcile.ListingOptions{WindowDays: new(90)}).closes(87, 90).asks(reconcile.LongClosure)
	s.wait(day).daily(4, func(today int) []ical.Entry { return []ical.Entry{closed(87, today+365)} }).closes(87, 94)
}

func TestNoNightThatWasAStayBecomesALimit(t *testing.T) {
	newSite(t).poll(blocked(200, 203)).daily(3, window).closes(200, 203)
	newSite(t).tell(reconcile.ListingOptions{WindowDays: new(90)}).poll(closed(200, 203)).daily(3, unlabelledWindow).closes(200, 203)
}

func TestAnEchoInsideAWindowStaysAnEchoWhenTheWindowPasses(t *testing.T) {
	s := newSite(t).daily(3, window).fetch(93, 95)
	s.daily(6, func(today int) []ical.Entry { return append(window(today), blocked(93, 95)) }).closes().guards(93, 95)
}

func TestALabelledNoticePeriodMovesBothItsEnds(t *testing.T) {
	notice := func(today int) []ical.Entry { return []ical.Entry{blocked(today, today+2), blocked(5, 6)} }
	s := newSite(t).daily(2, notice).closes(1, 3, 5, 6)
	s.wait(day).daily(1, notice).closes(5, 6).asks(reconcile.SiteLimit, 2, 4)
	s.answer(reconcile.SiteLimit, ground.SiteOnly).closes(5, 6).asks(reconcile.SiteLimit)
	s.wait(2*day).poll(blocked(4, 6)).closes(5, 6) // That night was the host's own block.
}

func TestAStayInProgressIsNoLimit(t *testing.T) {
	newSite(t).daily(9, func(today int) []ical.Entry { return []ical.Entry{blocked(today, 12)} }).closes(8, 12)
	newSite(t).daily(9, func(today int) []ical.Entry { return []ical.Entry{blocked(today, 400)} }).closes(8, 400)
}

func tonightOnly(today int) []ical.Entry { return []ical.Entry{closed(today, today+1), anchor} }

func TestOneNightGuestsAreNeverTakenForANoticePeriod(t *testing.T) {
	s := newSite(t).daily(6, tonightOnly).closes(5, 6).asks(reconcile.NoticePeriod)
	s.wait(day).daily(8, tonightOnly).closes(13, 14).asks(reconcile.NoticePeriod, 13, 14)
	s.answer(reconcile.NoticePeriod, ground.IsGuest).wait(day).daily(9, tonightOnly).closes(22, 23).asks(reconcile.NoticePeriod)
}

// withNotice is a site that labels nothing and needs a day's notice, read just before its first midnight.
func withNotice(t *testing.T) *site {
	s := newSite(t).tell(reconcile.ListingOptions{NoticeDays: new(1)}).poll(tonightOnly(0)...).closes(0, 1) // It may be a guest.
	s.answer(reconcile.NoticePeriod, ground.SiteOnly).closes()
	s.poll(tonightOnly(0)...).Now = s.last.PollAt
	return s
}

func TestASaidNoticePeriodSparesANightThatWasOpenUntilMidnight(t *testing.T) {
	withNotice(t).poll(tonightOnly(0)...).at(1, "3m").poll(tonightOnly(1)...).by(ground.SaidNotice, 1, 2).closes().asks(reconcile.NoticePeriod)
}

func TestASaidNoticePeriodHidesNoGuest(t *testing.T) {
	withNotice(t).poll(closed(0, 2), anchor).at(1, "3m").poll(tonightOnly(1)...).closes(1, 2).asks(reconcile.NoticePeriod)
	withNotice(t).at(1, "3m").poll(tonightOnly(1)...).closes(1, 2).asks(reconcile.NoticePeriod, 1, 2) // Nobody saw it open.
	withNotice(t).poll(tonightOnly(0)...).at(1, "3m").poll(closed(1, 3), anchor).closes(1, 3)
	withNotice(t).poll(tonightOnly(0)...).at(1, "14h").poll(anchor).wait(time.Minute).poll(tonightOnly(1)...).closes(1, 2)
}

func TestTheHostCanTakeALimitBack(t *testing.T) {
	newSite(t).daily(3, window).closes().rule(1, ground.IsGuest, days(92, 95)).closes(92, 95)
	newSite(t).poll(closed(2, 5)).rule(1, ground.SiteOnly, night.Range{}).closes().rule(1, ground.IsBlock, night.Range{}).closes(2, 5)
}

func TestNightsThatJoinTheFrontOfAClosedSeasonAreNoPartOfTheAnswer(t *testing.T) {
	newSite(t).poll(closed(60, 540)).poll(closed(57, 540)).answer(reconcile.LongClosure, ground.SiteOnly).closes(57, 60)
}

func TestTheFirstGuestsOfASeasonThatHasJustOpenedAreStays(t *testing.T) {
	season := func() *site { return newSite(t).poll(closed(60, 540)).answer(reconcile.LongClosure, ground.SiteOnly) }
	season().poll(anchor).wait(time.Hour).poll(closed(70, 73), anchor).closes(70, 73)
	season().read(ical.Feed{Entries: []ical.Entry{closed(70, 73), closed(200, 540)}, Events: 3, Partial: true}).closes(70, 73)
	season().poll(closed(60, 290), closed(297, 540)).closes().poll(closed(60, 292), closed(297, 540)).closes(290, 292)
}

func TestANightThatHasBeenSeenOpenIsNoLongerTheNoticePeriod(t *testing.T) {
	s := withNotice(t).poll(tonightOnly(0)...).at(1, "3m").poll(tonightOnly(1)...).closes()
	s.at(1, "13h").poll(anchor).at(1, "17h").poll(anchor).at(1, "18h").poll(tonightOnly(1)...).closes(1, 2)
}

func TestABlocksLabelSparesNoOtherEntry(t *testing.T) {
	newSite(t).daily(3, window).poll(append(window(2), closed(100, 103))...).closes(100, 103)
	newSite(t).around([]int{2, 4}).poll(blocked(2, 4), closed(2, 4)).closes(2, 4)
	s := newSite(t).tell(reconcile.ListingOptions{NoticeDays: new(1)}).around([]int{2, 3}).poll(blocked(2, 3), closed(2, 3))
	s.wait(2*day).poll(blocked(2, 3), closed(2, 3)).closes(2, 3)
}

func TestALabelledNoticePeriodIsWhatIsLeftWhenAGuestInsideItCancels(t *testing.T) {
	s := newSite(t).tell(reconcile.ListingOptions{NoticeDays: new(1)}).poll(closed(1, 3), anchor).wait(day).poll(blocked(1, 2), anchor)
	s.answer(reconcile.GuestMissing, ground.Release).closes()
}

func TestASaleAtTheFrontOfWhatIsLeftOfASeasonIsAStay(t *testing.T) {
	s := newSite(t).poll(closed(60, 540)).answer(reconcile.LongClosure, ground.SiteOnly)
	s.poll(closed(200, 540)).wait(time.Hour).poll(closed(197, 540)).closes(197, 200)
	s = newSite(t).poll(closed(60, 540)).answer(reconcile.LongClosure, ground.SiteOnly).poll(closed(200, 540)).wait(time.Hour)
	s.read(ical.Feed{Entries: []ical.Entry{closed(197, 540)}, Events: 2, Partial: true}).poll(closed(197, 540)).closes(197, 200)
}

func TestAnEchoAtTheFrontOfASeasonCanStillTurnOutAStay(t *testing.T) {
	s := newSite(t).poll(closed(60, 540)).answer(reconcile.LongClosure, ground.SiteOnly).poll(closed(200, 540))
	s.fetch(197, 200).wait(time.Hour).poll(closed(197, 540)).closes()
	s.fetch().wait(time.Hour).poll(closed(197, 540)).closes(197, 200)
}

func TestOneGuestsCancellationLeavesTheOtherAStay(t *testing.T) {
	other := ical.Entry{Nights: days(100, 103), Kind: ical.Unknown, UID: "other"}
	s := newSite(t)
	s.Units = 2
	s.poll(closed(100, 103), other).poll(closed(100, 103), other, closed(90, 365)).tell(reconcile.ListingOptions{WindowDays: new(90)})
	s.poll(other, closed(90, 365)).wait(time.Hour).poll(other, closed(90, 365)).closes(100, 103)
}

func TestLimitsThatMoveAreNoNewQuestion(t *testing.T) {
	both := func(today int) []ical.Entry { return append(window(today), blocked(today, today+2)) }
	if q := newSite(t).daily(3, both).wait(day).poll(both(3)...).asked[reconcile.SiteLimit]; q.Nights.Empty() || q.New {
		t.Errorf("the question is %+v", q)
	}
}

func TestALinkThatTheNoticePeriodReachesStaysNoGuest(t *testing.T) {
	s := linking(t).tell(reconcile.ListingOptions{NoticeDays: new(1)}).around([]int{1, 2}, newSite(t).poll(closed(1, 2)), newSite(t).poll(anchor))
	s.poll(closed(1, 2)).closes().wait(day).poll(closed(1, 2)).around(nil).poll(closed(1, 2)).closes()
}

func TestACancelledNightThatTheNoticePeriodReachesIsAskedAbout(t *testing.T) {
	s := withNotice(t).at(0, "20h").poll(closed(0, 2), anchor).at(0, "23h").poll(tonightOnly(0)...).closes(1, 2)
	s.at(1, "3m").poll(tonightOnly(1)...).closes(1, 2).asks(reconcile.NoticePeriod, 1, 2)
	s.answer(reconcile.NoticePeriod, ground.SiteOnly).closes()
}

func TestWhatIsDoneToAGuestDoesNotReachTheWindowInTheSameRange(t *testing.T) {
	for _, done := range []reconcile.HostEdits{{Merged: true}, {Moved: true}, {Walked: true}} {
		s := newSite(t).tell(reconcile.ListingOptions{WindowDays: new(30)}).poll(closed(27, 360)).closes(27, 30)
		s.Edits[1] = done
		s.poll(closed(27, 360)).closes(27, 30).has(1, 27, 30)
		if window := s.claims[2]; window.SplitFrom != 0 {
			t.Errorf("after %+v the window shares the guest's fate: %+v", done, window)
		}
	}
}

func TestAGuestAtTheEdgeOfAWindowIsAStayApartFromIt(t *testing.T) {
	told := func() *site { return newSite(t).tell(reconcile.ListingOptions{WindowDays: new(30)}) }
	s := told().poll(closed(30, 360)).poll(closed(27, 360)).poll(closed(27, 360)).unchanged()
	if guest := s.claims[2]; guest.Dates != days(27, 30) {
		t.Errorf("the guest is %+v", guest)
	}
	told().poll(closed(24, 27), closed(30, 360)).poll(closed(24, 360)).has(1, 24, 27).has(3, 27, 30)
	for _, all := range []night.Range{{}, days(27, 360)} {
		told().poll(closed(27, 360)).rule(1, ground.IsGuest, all).poll(closed(27, 360)).closes(27, 30).has(1, 27, 30)
	}
	told().poll(closed(27, 360)).rule(1, ground.IsGuest, days(27, 32)).closes(27, 32)
}

func TestAWindowMayEndShortOfTheSitesUsualHorizon(t *testing.T) {
	farSighted := func() *site {
		s := newSite(t)
		s.Site.HorizonDays = 540
		return s
	}
	farSighted().poll(closed(30, 365)).asks(reconcile.LongClosure, 30, 365)
	farSighted().tell(reconcile.ListingOptions{WindowDays: new(30)}).poll(closed(27, 500)).closes(27, 30)
	farSighted().tell(reconcile.ListingOptions{WindowDays: new(30)}).poll(closed(20, 90), closed(400, 403)).closes(20, 90, 400, 403)
}

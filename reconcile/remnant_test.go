package reconcile_test

import (
	"testing"
	"time"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/reconcile"
)

func TestABlockThatANoticePeriodMayHaveTakenOverIsAskedAbout(t *testing.T) {
	blocking := func() *site {
		return newSite(t).tell(reconcile.ListingOptions{NoticeDays: new(1)}).poll(blocked(0, 4), anchor)
	}
	blocking().at(1, "3m").poll(blocked(1, 4), anchor).closes(1, 4).asks(reconcile.MaybeGone)

	before := blocking().at(0, "23h55m").poll(blocked(0, 1), anchor).asks(reconcile.MaybeGone).at(1, "3m").poll(blocked(1, 2), anchor)
	after := blocking().at(1, "3m").poll(blocked(1, 4), anchor).poll(blocked(1, 2), anchor)
	for _, s := range []*site{before, after} {
		s.wait(time.Hour).poll(blocked(1, 2), anchor).closes(1, 2).asks(reconcile.MaybeGone, 1, 2)
	}
	before.answer(reconcile.MaybeGone, ground.SiteOnly).closes().asks(reconcile.MaybeGone)
	after.answer(reconcile.MaybeGone, ground.IsBlock).poll(blocked(1, 2), anchor).closes(1, 2).asks(reconcile.MaybeGone)
}

func TestWhatIsLeftOfABlockOnTheWholePlaceMayBeTheEchoOfARoom(t *testing.T) {
	s := newSite(t).poll(closed(4, 7), anchor).around([]int{6, 7}).rule(1, ground.IsBlock, days(6, 7)).fetch(6, 7)
	s.poll(closed(4, 7), anchor).asks(reconcile.MaybeGone)
	s.poll(closed(6, 7), anchor).wait(time.Hour).poll(closed(6, 7), anchor).closes(6, 7).asks(reconcile.MaybeGone, 6, 7)
	s.answer(reconcile.MaybeGone, ground.IsEcho).poll(closed(6, 7), anchor).closes().asks(reconcile.MaybeGone)
}

func TestAMovedGuestWhoIsBackWhereWeHaveClosedTheRoomIsAskedAbout(t *testing.T) {
	s := newSite(t).poll(closed(1, 3), anchor).rule(1, ground.IsGuest, night.Range{})
	s.Edits[1] = reconcile.HostEdits{Moved: true}
	s.poll(anchor).fetch(1, 3).poll(closed(1, 3), anchor).closes(1, 3).asks(reconcile.MaybeGone, 1, 3)
	s.answer(reconcile.MaybeGone, ground.IsEcho).closes()
}

func TestAClosureThatMayHaveLastedOnlyAsAnEchoIsAskedAboutBehindANoticePeriod(t *testing.T) {
	closing := func() *site {
		return newSite(t).tell(reconcile.ListingOptions{NoticeDays: new(1)}).poll(blocked(0, 2), anchor).fetch(1, 2).poll(blocked(0, 2), anchor)
	}
	hidden := closing().at(1, "3m").poll(blocked(1, 2), anchor).asks(reconcile.MaybeGone)
	hidden.fetch().poll(blocked(1, 2), anchor).closes(1, 2).asks(reconcile.MaybeGone, 1, 2)
	hidden.answer(reconcile.MaybeGone, ground.SiteOnly).closes()

	seenToStay := closing().fetch().poll(blocked(0, 2), anchor)
	seenToStay.at(1, "3m").poll(blocked(1, 2), anchor).closes(1, 2).asks(reconcile.MaybeGone)
}

func TestAGuestOnTheWholePlaceIsAskedAboutOnceTheNightsBesideAreCalledAnEcho(t *testing.T) {
	s := newSite(t).poll(closed(4, 7), anchor).around([]int{6, 7}).rule(1, ground.IsGuest, days(6, 7)).fetch(4, 7)
	s.poll(closed(4, 7), anchor).asks(reconcile.MaybeGone)
	s.rule(1, ground.IsEcho, days(4, 6)).closes(6, 7).asks(reconcile.MaybeGone, 6, 7)
}

package reconcile_test

import (
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// around gives a cottage two rooms, of which the site lists those given. Somebody has a room on the nights taken.
func (s *site) around(taken []int, listings ...*site) *site {
	s.Inner = reconcile.InnerRooms{Taken: nights(taken...), AsOf: s.Now}
	var memories []reconcile.Memory
	for _, l := range listings {
		memories = append(memories, l.memory)
		s.Inner.SoldHere = s.Inner.SoldHere.Union(l.memory.Status(start).Held)
	}
	s.Inner = s.Inner.WithListings(memories, 2)
	return s
}

func linking(t *testing.T) *site {
	return newSite(t).tell(reconcile.ListingOptions{LinksRooms: new(true)})
}

func TestALabelledBlockClosesItsOwnListingOnlyWhileARoomInsideIsTaken(t *testing.T) {
	s := newSite(t).around([]int{2, 4}).poll(blocked(2, 6)).by(ground.LinkedBlock, 2, 4).closes(4, 6).guards(2, 4)
	s.around([]int{2, 6}).poll(blocked(2, 6)).closes(4, 6) // Another's sale does not explain what was there first.
	s.around(nil).poll(blocked(2, 6)).closes(2, 6)
}

func TestABlockThatIsReadBeforeTheSaleBehindItIsALink(t *testing.T) {
	sold := newSite(t).poll(booked(2, 4, "A"))
	newSite(t).poll(blocked(2, 6)).wait(5*time.Minute).around([]int{2, 4}, sold).poll(blocked(2, 6)).closes(4, 6).asks(reconcile.LinkedRoom)
	s := newSite(t).poll(blocked(2, 6)).wait(time.Hour).around([]int{2, 4}, sold).poll(blocked(2, 6)).closes(2, 6).asks(reconcile.LinkedRoom, 2, 4)
	s.answer(reconcile.LinkedRoom, ground.SiteOnly).closes(4, 6).asks(reconcile.LinkedRoom)
}

func TestAnUnknownEntryTakesTheWholePlaceUntilTheHostSaysThatTheSiteLinks(t *testing.T) {
	s := newSite(t).around([]int{2, 4}, newSite(t).poll(closed(2, 4)), newSite(t).poll(anchor)).poll(closed(2, 4))
	s.closes(2, 4).answer(reconcile.LinkedRoom, ground.SiteOnly).by(ground.SaidLinked, 2, 4).closes()
}

func TestALinkingSiteMustAccountForEveryNightOfTheEntry(t *testing.T) {
	sold, open := newSite(t).poll(closed(2, 4)), newSite(t).poll(anchor)
	echoed := newSite(t).fetch(2, 4).poll(closed(2, 4))
	for name, c := range map[string]struct {
		listings []*site
		closes   []int
	}{
		"it sold one room":                {[]*site{sold, open}, nil},
		"it shows our closure of one":     {[]*site{echoed, open}, nil},
		"it has taken every room":         {[]*site{sold, sold}, nil},
		"it has not heard of our guest":   {[]*site{open, open}, []int{2, 4}},
		"our closure may hide its guest":  {[]*site{echoed, sold}, []int{2, 4}},
		"it does not list the other room": {[]*site{sold}, []int{2, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			linking(t).around([]int{2, 4}, c.listings...).poll(closed(2, 4)).closes(c.closes...)
		})
	}
	linking(t).around([]int{2, 4}, sold, open).poll(closed(2, 6)).closes(2, 6)
}

func TestAGuestInTheWholePlaceIsNoLinkToALaterEcho(t *testing.T) {
	open := newSite(t).poll(anchor)
	s := linking(t).around(nil, open, open).poll(closed(2, 4)).wait(2 * time.Hour)
	s.around([]int{2, 4}, newSite(t).fetch(2, 4).poll(closed(2, 4)), open).poll(closed(2, 4)).closes(2, 4)
}

func TestAListingThatHasNotBeenReadSinceAccountsForNothing(t *testing.T) {
	sold, open := newSite(t).poll(closed(2, 4)), newSite(t).poll(anchor)
	s := linking(t).around([]int{2, 4}, sold, open).wait(5*time.Minute).poll(closed(2, 4)).closes(2, 4)
	s.around([]int{2, 4}, sold, open).poll(closed(2, 4)).closes()
}

func TestAnEntryOverEveryRoomTakesTheBedsThatTheyGiveUp(t *testing.T) {
	a, b := newSite(t).poll(closed(2, 4)), newSite(t).poll(closed(2, 4))
	s := linking(t).around([]int{2, 4}, a, b).poll(closed(2, 4)).closes()
	s.around([]int{2, 4}, a, newSite(t).poll(anchor)).poll(closed(2, 4)).closes(2, 4).poll(closed(2, 4)).closes(2, 4)
}

func TestAListingThatHasEmptiedShowsNothingOpen(t *testing.T) {
	sold, emptied := newSite(t).poll(closed(2, 4)), newSite(t).poll(anchor).poll()
	linking(t).around([]int{2, 4}, sold, emptied).poll(closed(2, 4)).closes(2, 4)
}

func TestAnEntryOverEveryRoomTakesTheirBedsEvenWhileItsFeedIsEmpty(t *testing.T) {
	a, b := newSite(t).poll(closed(2, 4)), newSite(t).poll(closed(2, 4))
	s := linking(t).around([]int{2, 4}, a, b).poll(closed(2, 4)).poll().closes()
	s.around([]int{2, 4}, a, b.rule(1, ground.SiteOnly, night.Range{})).poll().closes(2, 4)
}

func TestTheHostIsAskedAboutEachEntryOnTheWholePlaceThatMayBeAnEcho(t *testing.T) {
	feed := []ical.Entry{closed(2, 4), closed(8, 14), closed(40, 42)}
	s := newSite(t).poll(closed(40, 42)).around([]int{2, 4, 10, 11, 40, 42}).fetchUnread(2, 4, 10, 11, 40, 42).poll(feed...)
	s.asks(reconcile.MaybeEcho, 2, 4).answer(reconcile.MaybeEcho, ground.IsEcho).by(ground.SaidEcho, 2, 4)
	s.asks(reconcile.MaybeEcho, 10, 11).answer(reconcile.MaybeEcho, ground.IsGuest).changed(0, 0)
	s.poll(feed...).closes(8, 14, 40, 42).asks(reconcile.MaybeEcho) // What was there first is no echo.
	if s.memory.Status(start).EchoingSet {
		t.Error("the answer was taken for a word on whether the site echoes")
	}
}

func TestNobodyIsAskedAboutAnEchoWhereACaseAsksOrTheSiteNeverEchoes(t *testing.T) {
	s := newSite(t).around([]int{2, 4})
	s.Inner.Sold = s.Inner.Taken
	s.poll(anchor).fetchUnread(2, 4).poll(closed(2, 4), anchor).closes(2, 4).asks(reconcile.MaybeEcho)

	s = newSite(t).around([]int{2, 4})
	s.memory = s.memory.WithEchoing(reconcile.NeverEchoes)
	s.poll(anchor).fetchUnread(2, 4).poll(closed(2, 4), anchor).closes(2, 4).asks(reconcile.MaybeEcho)
}

func TestALinkThatHasGoneAndIsBackAsAnEchoNeverTakesTheWholePlace(t *testing.T) {
	sold, open := newSite(t).poll(closed(2, 4)), newSite(t).poll(anchor)
	s := linking(t).around([]int{2, 4}, sold, open).poll(closed(2, 4), anchor).poll(anchor).fetch(2, 4).poll(closed(2, 4), anchor)
	s.around([]int{2, 4}, open, open).tell(reconcile.ListingOptions{}).closes().guards(2, 4)
}

func TestWhatNoFeedCanTellFromALinkIsAQuestionThatWakesNobody(t *testing.T) {
	s := linking(t).around([]int{2, 4}, newSite(t).poll(closed(2, 4))).poll(closed(2, 4)).closes(2, 4).asks(reconcile.LinkedRoom, 2, 4)
	if q := s.asked[reconcile.LinkedRoom]; !q.UrgentFrom.IsZero() || !s.claims[1].Linked {
		t.Errorf("it asks %+v about %+v", q, s.claims[1])
	}
	s.answer(reconcile.LinkedRoom, ground.SiteOnly).closes().asks(reconcile.LinkedRoom)
}

func TestAnEmptyFeedIsNoProofThatARoomIsOpen(t *testing.T) {
	sold := newSite(t).poll(closed(2, 4))
	s := linking(t).around([]int{2, 4}, sold, newSite(t).poll()).poll(closed(2, 4)).closes(2, 4).asks(reconcile.LinkedRoom, 2, 4)
	s.around([]int{2, 4}, sold, newSite(t).poll(anchor)).poll(closed(2, 4)).closes().asks(reconcile.LinkedRoom)
}

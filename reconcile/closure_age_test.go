package reconcile_test

import (
	"testing"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// rivals are two sites that have each closed night 4, the first of them first.
func rivals(t *testing.T, first, second ical.Entry) (older, younger *site) {
	older, younger = newSite(t).poll(first, anchor), newSite(t)
	younger.Version = older.Version
	older.Version += 10
	return older, younger.poll(second, anchor)
}

// goesWithout checks the nights, of those that both close, on which the site is not given other's closure.
func (s *site) goesWithout(other *site, pairs ...int) *site {
	s.t.Helper()
	return s.same("it goes without", s.memory.MustNotBeGiven(other.memory).Intersect(other.memory.Status(start).Held), pairs)
}

func TestTheOlderClosureGoesWithoutTheYounger(t *testing.T) {
	older, younger := rivals(t, closed(2, 5), closed(4, 7))
	older.goesWithout(younger, 4, 5)
	younger.goesWithout(older).fetch(2, 5).goesWithout(older)
	older.goesWithout(younger, 4, 5)
}

func TestAClosureLosesItsAgeAtTheFirstPollThatMissesIt(t *testing.T) {
	older, younger := rivals(t, closed(2, 5), closed(4, 7))
	older.poll(anchor).goesWithout(younger).poll(closed(2, 5), anchor).goesWithout(younger)
	younger.goesWithout(older, 4, 5)
}

// The site's own guest may have cancelled behind our closure, so taking it back would put the night on sale.
func TestANightThatWasGivenIsNeverTakenBackForWhatMayBeAGuest(t *testing.T) {
	older, younger := rivals(t, closed(2, 5), closed(4, 7))
	older.rule(1, ground.IsGuest, night.Range{}).fetch(4, 5).goesWithout(younger)
	younger.goesWithout(older, 4, 5) // So the other goes without, while it still can.
	younger.fetch(2, 5).goesWithout(older)
	older.goesWithout(younger)
}

func TestABlockIsTakenBackSoThatItHoldsNothingUp(t *testing.T) {
	block, guest := rivals(t, blocked(2, 5), closed(4, 7))
	block.fetch(4, 7)
	guest.fetch(2, 5).goesWithout(block, 4, 5)
	block.goesWithout(guest)
}

func TestAnEntryThatTheHostCallsAGuestCountsAsTheOlder(t *testing.T) {
	older, younger := rivals(t, closed(2, 5), closed(4, 7))
	younger.rule(1, ground.IsGuest, night.Range{}).goesWithout(older, 4, 5)
}

func TestAGuestWhoIsMissingForTheLongWaitIsNotGivenABlockToEcho(t *testing.T) {
	guest, block := rivals(t, closed(1, 5), blocked(4, 7))
	guest.poll(anchor).goesWithout(block, 4, 5)
	guest, other := rivals(t, closed(1, 5), closed(4, 7))
	guest.poll(anchor).goesWithout(other)
}

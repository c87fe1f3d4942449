package reconcile_test

import (
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// daily polls twice on each of some days, a release apart, and ends on the last of them.
func (s *site) daily(count int, feed func(today int) []ical.Entry) *site {
	for i := range count {
		if i > 0 {
			s.wait(day - 10*time.Minute)
		}
		entries := feed(s.Today.Sub(start))
		s.poll(entries...).wait(10 * time.Minute).poll(entries...)
	}
	return s
}

func window(today int) []ical.Entry { return []ical.Entry{closed(today+90, today+365)} }

func TestABookingWindowClosesEverywhereUntilItIsSeenToMove(t *testing.T) {
	s := newSite(t).daily(2, window).closes(91, 366)
	if s.concerns[reconcile.LongClosure].Empty() {
		t.Error("the host is not told")
	}
	s.wait(day).daily(1, window).closes()
	if !s.concerns[reconcile.LongClosure].Empty() {
		t.Error("the concern outlives the learning")
	}
	s.poll().wait(time.Hour).poll(window(2)...).closes() // An empty answer does not unlearn it.
}

func TestAGuestAtTheEdgeOfAWindowIsNotSwallowed(t *testing.T) {
	s := newSite(t).daily(3, window).closes()
	s.daily(4, func(today int) []ical.Entry { return []ical.Entry{closed(89, today+365)} }).closes(89, 94)
}

func TestNoNightThatWasAStayBecomesALimit(t *testing.T) {
	newSite(t).poll(closed(200, 203)).daily(3, window).closes(200, 203)
}

func TestAClosedTailIsALimitOnlyWhereThatIsTheSitesHabit(t *testing.T) {
	tail := func(today int) []ical.Entry { return []ical.Entry{closed(60, today+540)} }
	newSite(t).daily(4, tail).closes(60, 543)
	s := newSite(t)
	s.Site.ClosedTail = true
	s.daily(4, tail).closes(60, 90) // A guest may be merged into its front.
	s.rule(1, reconcile.SiteOnly, night.Range{}).wait(day).daily(2, tail).closes()
	s.poll(closed(57, 545)).closes(57, 60)
}

func TestANoticePeriodMovesBothItsEnds(t *testing.T) {
	notice := func(today int) []ical.Entry { return []ical.Entry{blocked(today, today+2), blocked(5, 6)} }
	s := newSite(t).daily(2, notice).closes(1, 3, 5, 6)
	s.wait(day).daily(1, notice).closes(5, 6)
	s.wait(2*day).poll(blocked(4, 6)).closes(5, 6) // That night was the host's own block.
}

func TestAStayInProgressIsNoLimit(t *testing.T) {
	newSite(t).daily(9, func(today int) []ical.Entry { return []ical.Entry{closed(today, 12)} }).closes(8, 12)
	newSite(t).daily(9, func(today int) []ical.Entry { return []ical.Entry{closed(today, 400)} }).closes(8, 400)
}

func TestAFewOneNightGuestsAreNoNoticePeriod(t *testing.T) {
	newSite(t).daily(5, func(today int) []ical.Entry { return []ical.Entry{closed(today, today+1)} }).closes(4, 5)
}

func TestAnEchoInsideAWindowStaysAnEchoWhenTheWindowPasses(t *testing.T) {
	s := newSite(t).daily(3, window).fetch(93, 95)
	s.daily(6, func(today int) []ical.Entry { return []ical.Entry{closed(93, 95), closed(today+90, today+365)} }).closes().guards(93, 95)
}

package reconcile_test

import (
	"testing"

	"nightbook/ical"
)

func (s *site) leaves(pairs ...int) *site {
	s.t.Helper()
	return s.same("its first stay is leaving", s.claims[1].Leaving, pairs)
}

func TestAGuestIsLeavingOnlyWhileWholePollsLackThem(t *testing.T) {
	guest := booked(1, 5, "A")
	s := newSite(t).poll(guest, anchor).poll(anchor).closes(1, 5).leaves(2, 5)
	s.poll(guest, anchor).leaves().poll(anchor).leaves(2, 5)
	s.read(ical.Feed{Entries: []ical.Entry{anchor}, Events: 2, Partial: true}).leaves().poll(anchor).leaves(2, 5)
	s.apply(s.memory.PollFailed(s.Listing, s.Calendar)).leaves()
}

func TestNobodyIsLeavingAFeedThatHasLostMoreThanOneGuest(t *testing.T) {
	guest := closed(3, 5)
	newSite(t).poll(guest).poll().leaves(3, 5)
	newSite(t).poll(guest, anchor).poll().leaves()
	newSite(t).poll(guest).fetch(8, 9).poll(guest, closed(8, 9)).poll().leaves()
	newSite(t).poll(closed(3, 50)).poll().leaves()
}

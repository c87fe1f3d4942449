package reconcile_test

import (
	"testing"
	"time"

	"nightbook/master/night"
	"nightbook/reconcile"
)

// sellInsideBlock has a site block the cottage, and later sell a room inside.
func sellInsideBlock(t *testing.T, later time.Duration) *site {
	s := newSite(t).poll(blocked(2, 6)).closes(2, 6).wait(later)
	s.PartsTaken, s.PartsSoldHere = nights(2, 4), nights(2, 4)
	return s.poll(blocked(2, 6)).closes(4, 6)
}

func (s *site) asks(pairs ...int) *site {
	s.t.Helper()
	return s.same("the host is asked about", s.concerns[reconcile.LinkedRoom], pairs)
}

func TestAYoungBlockBecomesALinkWithoutAQuestion(t *testing.T) {
	sellInsideBlock(t, 5*time.Minute).asks().wait(time.Hour).poll(blocked(2, 6)).asks()
}

func TestTheHostIsAskedOnceWhenAnOldBlockBecomesALink(t *testing.T) {
	s := sellInsideBlock(t, time.Hour).asks(2, 4)
	if s.wait(time.Hour).poll(blocked(2, 6)).asks(2, 4); len(s.last.Concerns) > 0 {
		t.Fatalf("the next poll raises %v", s.last.Concerns)
	}
	s.rule(1, reconcile.IsGuest, night.Range{}).closes(2, 6).asks().poll(blocked(2, 6)).closes(2, 6).asks()
}

func TestTheQuestionAboutAnOldBlockEndsWithTheSaleInside(t *testing.T) {
	s := sellInsideBlock(t, time.Hour).asks(2, 4)
	s.PartsTaken, s.PartsSoldHere = nights(), nights()
	s.poll(blocked(2, 6)).closes(2, 6).asks()
}

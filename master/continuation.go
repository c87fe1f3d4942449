package master

import (
	"context"
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Continues reports whether the stay is the guest of an earlier one in their next room, so that
// they neither leave nor arrive on the day between.
func (s Stay) Continues(earlier Stay) bool {
	return s.follows(earlier) && s.Live() && earlier.Live()
}

func (s Stay) follows(earlier Stay) bool {
	return s.Follows == earlier.ID && s.Dates.From == earlier.Dates.To
}

// sideBySide reports whether some stays have rooms that were booked together, and not only one guest's rooms in turn.
func sideBySide(stays []Stay) bool {
	firstRooms := 0
	for _, s := range stays {
		if !s.Group.IsZero() && s.Follows.IsZero() {
			firstRooms++
		}
	}
	return firstRooms > 1
}

// BookedWithOthers reports whether the stay's party has another room beside it. A guest who only changes room has not.
func (s Stay) BookedWithOthers(group []Stay) bool {
	return slices.ContainsFunc(group, func(other Stay) bool { return other.ID != s.ID && other.Live() && other.Dates.Overlaps(s.Dates) })
}

// Previous returns the one of some stays that this one continues.
func (s Stay) Previous(among []Stay) (Stay, bool) { return firstStay(among, s.Continues) }

// Next returns the one of some stays that continues this one.
func (s Stay) Next(among []Stay) (Stay, bool) {
	return firstStay(among, func(later Stay) bool { return later.Continues(s) })
}

func firstStay(stays []Stay, wanted func(Stay) bool) (Stay, bool) {
	if i := slices.IndexFunc(stays, wanted); i >= 0 {
		return stays[i], true
	}
	return Stay{}, false
}

// Rejoined reports whether the stay is what is left of a change of room that was undone.
func (s Stay) Rejoined(group []Stay) bool {
	_, covered := firstStay(group, func(first Stay) bool { return first.ID == s.Follows && first.Dates.To > s.Dates.From })
	return s.State == Cancelled && covered
}

// Continuation returns the stays in which a guest goes on after this one, in order.
func (s Stay) Continuation(group []Stay) (later []Stay) {
	for next, ok := s.Next(group); ok; next, ok = next.Next(group) {
		later = append(later, next)
	}
	return later
}

// WholeDates returns the guest's dates, across every change of room.
func (s Stay) WholeDates(group []Stay) night.Range {
	dates := s.Dates
	for earlier, ok := s.Previous(group); ok; earlier, ok = earlier.Previous(group) {
		dates.From = earlier.Dates.From
	}
	for _, later := range s.Continuation(group) {
		dates.To = later.Dates.To
	}
	return dates
}

// GuestHasArrived reports whether the guest has been checked in or out in any of their rooms.
func (s Stay) GuestHasArrived(group []Stay) bool {
	for earlier, ok := s.Previous(group); ok; earlier, ok = earlier.Previous(group) {
		if earlier.HasArrived() {
			return true
		}
	}
	return slices.ContainsFunc(s.WithContinuation(group), Stay.HasArrived)
}

// WithContinuation returns the stay and those in which its guest goes on, which are cancelled with it.
func (s Stay) WithContinuation(group []Stay) []Stay {
	return append([]Stay{s}, s.Continuation(group)...)
}

// wholeDatesOfMove returns a guest's dates in all their rooms, before and after one of their stays is
// moved. It refuses to move the day on which they change room, since the other stay would not follow.
func (e *Editor) wholeDatesOfMove(ctx context.Context, stay Stay, to night.Range) (was, now night.Range, err error) {
	group, err := e.Group(ctx, stay)
	if err != nil {
		return was, now, err
	}
	was, now = stay.WholeDates(group), to
	if was.From != stay.Dates.From {
		now.From = was.From
	}
	if was.To != stay.Dates.To {
		now.To = was.To
	}
	switch {
	case was.From != stay.Dates.From && to.From != stay.Dates.From:
		err = refusal.New(refusal.Conflict, "room_change.fixes_date").At("check_in")
	case was.To != stay.Dates.To && to.To != stay.Dates.To:
		err = refusal.New(refusal.Conflict, "room_change.fixes_date").At("check_out")
	}
	return was, now, err
}

// ComesFrom returns the one of some stays whose room the guest leaves for this one's, without leaving the house.
func (s Stay) ComesFrom(among []Stay) (Stay, bool) {
	earlier, ok := s.Previous(among)
	return earlier, ok && !s.StayedDates().Empty() && earlier.NightsHere().Contains(s.Dates.From.Add(-1)) && s.NightsHere().Contains(s.Dates.From)
}

// MovesOn reports whether the guest leaves this stay's room for that of one of some stays, and not the house.
func (s Stay) MovesOn(among []Stay) bool {
	later, _ := s.Next(among)
	_, moves := later.ComesFrom([]Stay{s})
	return moves
}

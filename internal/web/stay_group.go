package web

import (
	"slices"
	"strings"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// stayRooms is a stay's group, and the ways in which its rooms can change.
type stayRooms struct {
	Others         []master.Stay // Of its group.
	Previous, Next *master.Stay  // The guest's stays in the rooms before and after, unless they leave before the change.
	// Lost is the group's holds that have ended while others are still held.
	Lost []master.Stay
	// All is the page as it would be for cancelling the whole group, if that is more than cancelling the stay.
	All *stayView

	Alike     bool // Some room has several units.
	SwapWith  []choice
	FirstLeft night.Night // The first night from which the guest could be in another room.
}

// CanAddRoom reports whether another room can be booked for the stay's party.
func (s stayView) CanAddRoom() bool {
	return s.CanGroup() && s.Rescue.Offer.IsZero() && (len(s.Rooms) > 1 || s.Together.Alike)
}

// CanChangePartWay reports whether the stay can be cut in two.
func (s stayView) CanChangePartWay() bool {
	return s.CanAddRoom() && len(s.Merged) == 0 && s.Walked.Empty() && !s.EndedEarly() && s.CheckedOut == nil && s.Together.FirstLeft < s.Dates.To
}

// ChangesRoomOnlyOnTheDay reports whether a site holds the stay, so that it cannot be cut in two.
func (s stayView) ChangesRoomOnlyOnTheDay() bool {
	return s.Kind != master.Block && (!s.CanGroup() || len(s.Merged) > 0) && len(s.Rooms) > 1 && s.Together.FirstLeft < s.Dates.To
}

func (s *server) addGroup(v *visit, view *stayView) error {
	stay, rooms := view.Stay, &view.Together
	group, err := s.app.Group(v.ctx, v.who, stay)
	if err != nil {
		return err
	}
	rooms.Others = slices.DeleteFunc(slices.Clone(group), func(other master.Stay) bool { return other.ID == stay.ID || other.Rejoined(group) })
	if previous, ok := stay.Previous(group); ok && !stay.StayedDates().Empty() {
		rooms.Previous = &previous
	}
	if next, ok := stay.Next(group); ok && !next.StayedDates().Empty() {
		rooms.Next = &next
	}
	if stay.State == master.Held {
		rooms.Lost = slices.DeleteFunc(slices.Clone(group), func(other master.Stay) bool { return other.Live() || !other.Undecided() })
	}
	if !view.Coming || stay.State != master.Confirmed {
		return nil
	}
	if err := s.addRoomChanges(v, view); err != nil {
		return err
	}
	if bookings := master.Bookings(group); len(bookings) > len(stay.WithContinuation(group)) {
		all := *view
		all.Money.previewCancelling(bookings, v.Today())
		rooms.All = &all
	}
	return nil
}

func (s *server) addRoomChanges(v *visit, view *stayView) error {
	stay := view.Stay
	rooms, err := v.rooms(stay.Property)
	if err != nil {
		return err
	}
	view.Together.Alike = slices.ContainsFunc(rooms, func(r master.Room) bool { return r.Units > 1 })
	view.Together.FirstLeft = max(stay.Dates.From.Add(1), v.walkInDates().From)
	if !stay.CanSwap(view.Tonight) {
		return nil
	}
	near, err := s.app.Stays(v.ctx, v.who, master.StayFilter{
		Scope: master.Scope{Property: stay.Property}, Dates: stay.Nights.From(view.Tonight).Bounds(), States: []master.State{master.Confirmed},
		Order: master.EarliestArrivalFirst,
	}, master.Page[master.Stay]{})
	for _, other := range near {
		in := slices.IndexFunc(rooms, func(r master.Room) bool {
			return r.ID == other.Room && (!r.SharesBeds(view.At.Room) || stay.CanSwapUnits(other))
		})
		if in >= 0 && other.CanSwap(view.Tonight) {
			label := strings.TrimSpace(rooms[in].Name+" "+v.List(other.UnitNames)) + " · " + v.look(other).Title + " · " + v.Stay(other.Dates)
			view.Together.SwapWith = append(view.Together.SwapWith, choice{Value: other.ID.String(), Label: label})
		}
	}
	return err
}

// HasOtherHolds reports whether the stay is a hold that others would be confirmed with.
func (s stayView) HasOtherHolds() bool {
	return s.Undecided() && slices.ContainsFunc(s.Together.Others, master.Stay.Undecided)
}

func (s *server) swapStay(v *visit, stay master.Stay) (app.Claimed, error) {
	other, shownRoom := idField[master.Stay](v, "stays"), idField[master.Room](v, "in_room")
	if err := v.valid("stays"); err != nil {
		return app.Claimed{}, err
	}
	if shownRoom != stay.Room || !slices.Equal(v.typed["in_units"], stay.UnitNames) { // Another device may have made this very swap.
		return app.Claimed{}, refusal.New(refusal.Conflict, "swap.moved_meanwhile")
	}
	swapped, err := s.app.Swap(v.ctx, v.who, master.Swap{
		Stays: [2]master.StayID{stay.ID, other}, Waive: v.waiver(), OverrideAllotment: v.checked("override_allotment"),
	})
	return swapped.Claimed, err
}

func (s *server) changeRoom(v *visit, stay master.Stay) (app.Claimed, error) {
	to := master.RoomChange{Room: idField[master.Room](v, "room"), From: v.night("from")}
	if err := v.valid("room", "from"); err != nil {
		return app.Claimed{}, err
	}
	return s.app.ChangeRoom(v.ctx, v.who, stay.ID, master.PartWayMove{RoomChange: to, Waive: v.waiver(), OverrideAllotment: v.checked("override_allotment")})
}

func (s *server) undoRoomChange(v *visit, stay master.Stay) (app.Claimed, error) {
	return s.app.UndoRoomChange(v.ctx, v.who, stay.ID, v.waiver(), v.checked("override_allotment"))
}

func (s *server) dropHold(v *visit, stay master.Stay) (app.Claimed, error) {
	return asClaimed(s.app.DropHold(v.ctx, v.who, stay.ID))
}

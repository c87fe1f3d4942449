package master

import (
	"cmp"
	"context"
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Move is where and when a stay should be instead.
type Move struct {
	Room  RoomID
	Dates night.Range
	Units int // Zero keeps them.
	Waive terms.Waiver
	// OverrideAllotment takes nights that another seller may be selling.
	OverrideAllotment bool
	// ByApp refuses nights that have no price, or that are kept from booking apps.
	ByApp bool
}

// Move changes a confirmed stay's room, dates or number of units, all or nothing. Only
// what the stay gains must be free, so a stay in a clash can still be shortened.
// Nights that it already had keep their price, whatever the room, and those slept keep their room.
//
// The dates of a stay that a site sold are the site's to change. Stays merged
// with it follow it to the new room.
func (e *Editor) Move(ctx context.Context, id StayID, to Move) (Stay, error) {
	before, err := e.withMerged(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	old := before[0]
	to.Units = cmp.Or(to.Units, old.Units)
	if old.Room == to.Room && old.Dates == to.Dates && old.Units == to.Units {
		return old, nil
	}
	if err := cmp.Or(e.checkMove(old, to), old.checkMoveFitsPresence(to, e.today())); err != nil {
		return Stay{}, err
	}
	wholeWas, whole, err := e.wholeDatesOfMove(ctx, old, to.Dates)
	if err != nil {
		return Stay{}, err
	}
	after := slices.Clone(before)
	after[0].Units, after[0].UnitNames = to.Units, old.UnitNames[:min(to.Units, len(old.UnitNames))]
	if to.Dates != old.Dates {
		after[0].Dates = to.Dates
		after[0].forgetUnreached()
		first := e.tonight()
		if old.Dates.Contains(first) { // It keeps that night if it has it, but may have slept it in another room.
			first = e.today()
		}
		slept := old.Nights.Before(first)
		after[0].Nights = night.SetOf(to.Dates).From(first).Union(slept.Within(to.Dates)).Minus(old.Walked)
	}
	if to.Room != old.Room {
		first, err := e.firstNightIn(ctx, to.Room, after[0])
		if err != nil {
			return Stay{}, err
		}
		e.putInRoom(after, to.Room, first)
	}
	restrictions := e.queueRestrictions(to.Room, whole)
	rates, err := e.take(ctx, before, after, to.OverrideAllotment, to.Waive)
	if err != nil {
		return Stay{}, err
	}
	if to.ByApp {
		if err := cmp.Or(e.property.refuseIfKept(nightsOf(e.shortfall(before, after))), rates.CheckPriced(e.rooms[to.Room].Name)); err != nil {
			return Stay{}, err
		}
	}
	if old.Quote != nil && (to.Dates != old.Dates || to.Units != old.Units) {
		broken := restrictions.CheckChange(wholeWas, whole, e.tonight())
		if to.Units > old.Units { // Another room is a new sale.
			broken = restrictions.CheckLeg(whole, to.Dates)
		}
		if err := e.enforce(broken, to.Waive); err != nil {
			return Stay{}, err
		}
		after[0].Quote = revisedQuote(old, after[0], rates.Prices(to.Dates))
	}
	for _, s := range after {
		e.save(s)
	}
	e.recordMove(old, after[0])
	if err := e.settle(ctx, changeOf(slices.Concat(before, after)...)); err != nil || !to.OverrideAllotment {
		return after[0], err
	}
	return after[0], e.recordOverride(ctx, after[0])
}

// putInRoom moves one guest's stays, which claim the room from the first night on.
func (e *Editor) putInRoom(guest []Stay, room RoomID, first night.Night) {
	for i := range guest {
		guest[i].roomIfApart = cmp.Or(guest[i].roomIfApart, guest[i].Room)
		guest[i].leaveRoom(room, e.sleptUntil(first))
		guest[i].Nights = guest[i].Nights.From(first)
	}
	guest[0].roomIfApart = RoomID{}
}

// firstNightIn returns from when a stay that moves to a room claims it. The night
// in progress goes along, unless somebody else has had the room for it.
func (e *Editor) firstNightIn(ctx context.Context, room RoomID, stay Stay) (night.Night, error) {
	tonight := e.tonight()
	if tonight == e.today() || !stay.Nights.Contains(tonight) || stay.Dates.To == e.today() {
		return tonight, nil
	}
	s, err := e.snapshot(ctx, []RoomID{room}, night.Collect(tonight))
	if err != nil || s.left(room, tonight, s.demand(ConnectionID{})) < stay.Units {
		return e.today(), err
	}
	return tonight, nil
}

// withMerged returns a confirmed stay, then the confirmed stays merged with it.
func (e *Editor) withMerged(ctx context.Context, id StayID) ([]Stay, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return nil, err
	}
	if stay.State != Confirmed {
		return nil, refusal.New(refusal.Conflict, "stay.not_confirmed", "State", stay.State)
	}
	others, err := e.stays(ctx, selectStoredStays+`WHERE (s.id = $1 OR s.merged_into = $1) AND s.id <> $2 AND s.state = 'confirmed' ORDER BY s.id`,
		stay.leadID(), id)
	return append([]Stay{stay}, others...), err
}

func (e *Editor) checkMove(old Stay, to Move) error {
	units := cmp.Or(to.Units, old.Units)
	if err := e.checkNewUnits(old, units); err != nil {
		return err
	}
	room, ok := e.rooms[to.Room]
	switch {
	case !ok:
		return refusal.BadField("room", "room.not_in_property")
	case len(room.Contains) > 0 && units != 1:
		return refusal.BadField("room", "room.is_one_unit", "Room", room.Name, "Units", units)
	case old.Dates.To < e.today(), max(old.Dates.To, to.Dates.To) <= e.tonight():
		return refusal.New(refusal.Conflict, "stay.has_ended")
	case old.NoShow, old.LeftOn != 0 && (to.Dates != old.Dates || units != old.Units):
		return refusal.New(refusal.Conflict, "stay.ended_early")
	case to.Dates == old.Dates:
		return nil
	case !old.Connection.IsZero():
		return refusal.New(refusal.Conflict, "stay.change_at_site", "Site", old.Source)
	case to.Dates.From == old.Dates.From: // A stay in progress keeps its check-in.
		return e.checkDates(to.Dates, old.Dates.From)
	}
	return e.checkDates(to.Dates, e.tonight())
}

func (e *Editor) checkNewUnits(old Stay, units int) error {
	switch {
	case units == old.Units:
		return nil
	case !old.Connection.IsZero():
		return refusal.New(refusal.Conflict, "units.change_at_site", "Site", old.Source).At("units")
	case old.CanGroup() && old.Dates.From < e.sleptUntil(e.tonight()): // One number counts and prices all its nights.
		return refusal.New(refusal.Conflict, "units.nights_slept").At("units")
	}
	return checkBetween("units", units, 1, maxUnits)
}

// describeMove names the room and the dates that a stay has left, for its line of history.
func (e *Editor) describeMove(old, moved Stay) refusal.Message {
	switch room := e.rooms[old.Room].Name; {
	case old.Room != moved.Room && old.Dates != moved.Dates:
		return refusal.NewMessage("history_detail.was_in_room_on_dates", "Room", room, "Dates", old.Dates)
	case old.Room != moved.Room:
		return refusal.NewMessage("history_detail.was_in_room", "Room", room)
	case old.Dates != moved.Dates:
		return refusal.NewMessage("history_detail.was_on_dates", "Dates", old.Dates)
	case old.Units != moved.Units:
		return refusal.NewMessage("history_detail.room_change_units", "Units", old.Units)
	}
	return refusal.Message{}
}

func (e *Editor) recordMove(old, moved Stay) {
	e.recordStay(moved, ActionMoved, e.describeMove(old, moved))
	left := old.Nights.Minus(moved.sleptIn(old.Room))
	if old.Room == moved.Room {
		left = left.Minus(moved.Nights)
	}
	if !left.Empty() {
		e.record(HistoryLine{Action: ActionVacated, Room: old.Room, Stay: old.ID, Nights: left})
	}
}

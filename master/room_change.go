package master

import (
	"cmp"
	"context"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// PartWayMove is a change of room in the middle of a stay.
type PartWayMove struct {
	RoomChange

	Waive terms.Waiver
	// OverrideAllotment takes nights that another seller may be selling.
	OverrideAllotment bool
}

// MovesWhole reports whether a change from that night leaves the guest no night to come in their
// present room. [Editor.Move] does that, for any stay.
func (e *Editor) MovesWhole(stay Stay, to RoomChange) bool {
	return to.Room != stay.Room && to.From >= max(stay.Dates.From, e.tonight()) && to.From <= max(stay.Dates.From, e.sleptUntil(e.tonight()))
}

// ChangeRoomPartWay cuts a direct booking in two stays of one group, whose totals add up to its own.
// It keeps the earlier nights, and the stay that is returned continues it in the other room. That may
// be the same room, if it has several units.
func (e *Editor) ChangeRoomPartWay(ctx context.Context, id StayID, to PartWayMove) (Stay, error) {
	merged, err := e.withMerged(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	old := merged[0]
	if err := e.checkPartWay(merged, to.RoomChange); err != nil {
		return Stay{}, err
	}
	first, rest := old.cutAt(to.RoomChange)
	if to.Room == old.Room && to.From <= e.today() { // The guest stays where they are.
		rest.StayPresence = old.StayPresence
	}
	if _, err := e.take(ctx, merged, []Stay{rest, first}, to.OverrideAllotment, to.Waive); err != nil {
		return Stay{}, err
	}
	if err := e.CheckParty(old, rest, false); err != nil {
		return Stay{}, err
	}
	e.save(rest)
	e.save(first)
	e.passOnFollower(old.ID, rest.ID)
	e.recordStay(first, ActionMoved, refusal.NewMessage("history_detail.room_change_ahead", "Room", e.rooms[to.Room].Name, "Date", to.From))
	e.record(HistoryLine{Action: ActionVacated, Room: old.Room, Stay: old.ID, Nights: rest.Nights})
	e.recordStay(rest, ActionBooked, refusal.NewMessage("history_detail.room_change_from", "Room", e.rooms[old.Room].Name))
	if err := e.settle(ctx, changeOf(old, rest)); err != nil || !to.OverrideAllotment {
		return rest, err
	}
	return rest, e.recordOverride(ctx, rest)
}

func (e *Editor) checkPartWay(merged []Stay, to RoomChange) error {
	stay := merged[0]
	if err := e.checkMove(stay, Move{Room: to.Room, Dates: stay.Dates}); err != nil {
		return err
	}
	switch {
	case to.Room == stay.Room && e.rooms[to.Room].Units == 1:
		return refusal.BadField("room", "room_change.same_room")
	case to.From <= stay.Dates.From || to.From >= stay.Dates.To || to.From < e.sleptUntil(e.tonight()):
		return refusal.BadField("from", "room_change.not_a_night_left")
	case !stay.CanGroup() || len(merged) > 1:
		// A site knows one stay, and its later changes and cancellation could not reach the second.
		return refusal.BadField("from", "room_change.only_direct")
	case stay.CheckedOut != nil:
		return errCheckedOut
	case !stay.Walked.Empty() || stay.EndedEarly() || !stay.Nights.Covers(night.Range{From: to.From, To: stay.Dates.To}):
		return refusal.New(refusal.Conflict, "room_change.nights_given_up")
	}
	return nil
}

// cutAt returns the stay up to a change of room, and a new one from then on.
func (s Stay) cutAt(to RoomChange) (first, rest Stay) {
	s.Group = cmp.Or(s.Group, NewID[Group]())
	rest = Stay{
		ID: NewID[Stay](), Property: s.Property, Room: to.Room, Kind: s.Kind, State: s.State, Units: s.Units, Group: s.Group, Follows: s.ID,
		Dates: night.Range{From: to.From, To: s.Dates.To}, Nights: s.Nights.From(to.From), StayDetails: s.StayDetails,
		Source: s.Source, Created: s.Created, App: s.App, Reference: s.Reference,
	}
	rest.CancellationTerms = s.CancellationTerms.Later(to.From.Sub(s.Dates.From))
	first = s
	first.Dates.To, first.Nights = to.From, s.Nights.Before(to.From)
	if s.Quote != nil {
		early, late := s.Quote.Cut(first.Dates.Len(), rest.Dates.Len())
		first.Quote, rest.Quote = &early, &late
	}
	if s.PaidToApp != nil {
		first.PaidToApp = new(min(*s.PaidToApp, first.Total()))
		rest.PaidToApp = new(*s.PaidToApp - *first.PaidToApp)
	}
	return first, rest
}

// passOnFollower makes whatever followed one stay follow another.
func (e *Editor) passOnFollower(from, to StayID) {
	e.queue(`UPDATE stays SET follows_id = $3 WHERE property_id = $1 AND follows_id = $2 AND id <> $3 AND state = 'confirmed'`, e.property.ID, from, to)
}

// UndoRoomChange gives a stay's nights back to the one that it continues, in that one's room and for
// the sum of their totals. It returns that stay.
func (e *Editor) UndoRoomChange(ctx context.Context, id StayID, waive terms.Waiver, overrideAllotment bool) (Stay, error) {
	first, rest, err := e.stayAndPrevious(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	whole := first
	whole.Dates.To, whole.Nights, whole.Quote = rest.Dates.To, first.Nights.Union(rest.Nights), nil
	if first.Quote != nil && rest.Quote != nil {
		whole.Quote = new(first.Quote.Join(*rest.Quote, first.Dates.Len(), rest.Dates.Len()))
	}
	if first.PaidToApp != nil && rest.PaidToApp != nil {
		whole.PaidToApp, rest.PaidToApp = new(*first.PaidToApp+*rest.PaidToApp), new(terms.Money(0))
	}
	if _, err := e.take(ctx, []Stay{first, rest}, []Stay{whole}, overrideAllotment, waive); err != nil {
		return Stay{}, err
	}
	undone := refusal.NewMessage("history_detail.room_change_undone")
	e.save(whole)
	e.recordStay(whole, ActionMoved, undone)
	rest.CancellationFee = new(terms.Money(0))
	e.end(rest, Cancelled, undone)
	e.passOnFollower(rest.ID, whole.ID)
	if err := e.settle(ctx, changeOf(whole, rest)); err != nil || !overrideAllotment {
		return whole, err
	}
	return whole, e.recordOverride(ctx, whole)
}

// stayAndPrevious returns the two sides of a change of room that can be undone.
func (e *Editor) stayAndPrevious(ctx context.Context, id StayID) (first, rest Stay, err error) {
	later, err := e.withMerged(ctx, id)
	if err != nil {
		return first, rest, err
	}
	rest = later[0]
	group, err := e.Group(ctx, rest)
	if err != nil {
		return first, rest, err
	}
	first, continues := rest.Previous(group)
	if !continues {
		return first, rest, refusal.New(refusal.Conflict, "room_change.none")
	}
	earlier, err := e.withMerged(ctx, first.ID)
	if err != nil {
		return first, rest, err
	}
	_, roomExists := e.rooms[first.Room]
	switch {
	case rest.Dates.From < e.sleptUntil(e.tonight()) || !roomExists || rest.HasArrived() || first.CheckedOut != nil:
		err = refusal.New(refusal.Conflict, "room_change.has_happened")
	case len(earlier)+len(later) > 2 || first.Units != rest.Units || first.EndedEarly() || rest.EndedEarly() || !first.Walked.Union(rest.Walked).Empty():
		err = refusal.New(refusal.Conflict, "room_change.parts_differ")
	}
	return first, rest, err
}

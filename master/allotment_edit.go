package master

import (
	"context"
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Allot gives nights to one seller, in place of whoever had them. They close to
// every seller at once, and wait for [Editor.CompleteHandover], unless they were open to
// that seller alone already. It refuses nights on which a linked room is another's.
func (e *Editor) Allot(ctx context.Context, lot Lot, festival FestivalID) error {
	room, err := e.rooms.get(lot.Room)
	if err != nil {
		return err
	}
	existing, err := e.allotments(ctx, `AND a.nights && $2`, lot.Nights)
	if err != nil {
		return err
	}
	a := Allotment{
		Lot: lot, ID: NewID[Allotment](), Property: e.property.ID, Waiting: lot.Nights, Festival: festival,
		Version: e.property.Version, Created: e.now,
	}
	for _, old := range existing {
		same := old.Seller.ID == lot.Seller.ID && old.LastUnits == lot.LastUnits
		switch {
		case old.Room != lot.Room && !same && e.rooms.share(old.Room, lot.Room):
			nights := old.Nights.Intersect(lot.Nights)
			refused := refusal.New(refusal.Conflict, "allotment.shares_beds",
				"Room", room.Name, "Other", e.rooms[old.Room].Name, "Seller", old.Seller.Site, "Nights", nights)
			refused.Nights = nights
			return refused
		case old.Room != lot.Room || !same:
		case old.Festival == festival && lot.Nights.Minus(old.Nights).Empty():
			return nil
		default:
			a.Waiting = a.Waiting.Minus(old.Nights.Minus(old.Waiting))
			a.Forced = a.Forced || old.Forced
		}
	}
	if !a.Waiting.Equal(a.Nights) {
		a.Opened = new(e.now)
	}
	e.removeFromAllotments(lot.Room, lot.Nights)
	e.queue(`
		INSERT INTO allotments (id, property_id, room_id, seller_id, source, nights, waiting, last_units, festival_id, version,
			created_at, opened_at, forced, one_each)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, coalesce($14::uuid[], '{}'))`,
		a.ID, a.Property, a.Room, a.Seller.ID, a.Seller.Site, a.Nights, a.Waiting, a.LastUnits, a.Festival, a.Version,
		a.Created, a.Opened, a.Forced, a.OneEach)
	detail := refusal.NewMessage("history_detail.allotted_to", "Site", lot.Seller.Site)
	if lot.LastUnits > 0 {
		detail = refusal.NewMessage("history_detail.last_units", "Units", lot.LastUnits)
	}
	return e.recordAllotment(ctx, HistoryLine{Action: ActionAllotted, Room: lot.Room, Nights: lot.Nights, Detail: detail})
}

// Unallot ends the room's own allotments on those nights, which then open everywhere.
func (e *Editor) Unallot(ctx context.Context, room RoomID, nights night.Set) error {
	existing, err := e.allotments(ctx, `AND a.room_id = $2 AND a.nights && $3`, room, nights)
	if err != nil || len(existing) == 0 {
		return err
	}
	var ended night.Set
	for _, a := range existing {
		ended = ended.Union(a.Nights.Intersect(nights))
	}
	e.removeFromAllotments(room, ended)
	return e.recordAllotment(ctx, HistoryLine{Action: ActionAllotmentEnded, Room: room, Nights: ended})
}

// CompleteHandover opens some waiting nights to the allotment's seller. Unless it is
// forced, the caller has seen that every other seller has stopped.
func (e *Editor) CompleteHandover(ctx context.Context, a Allotment, nights night.Set, forced bool) error {
	nights = nights.Intersect(a.Waiting)
	if nights.Empty() {
		return nil
	}
	e.queue(`UPDATE allotments SET waiting = waiting - $3, opened_at = $4, forced = forced OR $5 WHERE property_id = $1 AND id = $2`,
		e.property.ID, a.ID, nights, e.now, forced)
	detail := refusal.NewMessage("history_detail.allotted_to", "Site", a.Seller.Site)
	line := HistoryLine{Action: ActionAllotmentOpened, Room: a.Room, Nights: nights, Detail: detail}
	if forced {
		line.Action = ActionAllotmentForced
	}
	return e.recordAllotment(ctx, line)
}

// UndoHandover undoes [Editor.CompleteHandover] on some nights, because another seller may be selling them.
func (e *Editor) UndoHandover(ctx context.Context, a Allotment, nights night.Set) error {
	nights = nights.Intersect(a.Nights).Minus(a.Waiting)
	if nights.Empty() {
		return nil
	}
	e.queue(`UPDATE allotments SET waiting = waiting + $3 WHERE property_id = $1 AND id = $2`, e.property.ID, a.ID, nights)
	detail := refusal.NewMessage("history_detail.recalled_from", "Site", a.Seller.Site)
	return e.recordAllotment(ctx, HistoryLine{Action: ActionAllotmentRecalled, Room: a.Room, Nights: nights, Detail: detail})
}

func (e *Editor) allotments(ctx context.Context, condition string, args ...any) ([]Allotment, error) {
	var found []Allotment
	e.queue(selectAllotments+condition+` ORDER BY a.id`, append([]any{e.property.ID}, args...)...).Query(into(&found, scanAllotment))
	err := e.flush(ctx)
	return found, err
}

// removeFromAllotments takes nights out of a room's allotments.
func (e *Editor) removeFromAllotments(room RoomID, nights night.Set) {
	e.queue(`DELETE FROM allotments WHERE property_id = $1 AND room_id = $2 AND nights <@ $3::datemultirange`, e.property.ID, room, nights)
	e.queue(`UPDATE allotments SET nights = nights - $3, waiting = waiting - $3 WHERE property_id = $1 AND room_id = $2 AND nights && $3`,
		e.property.ID, room, nights)
}

// recordAllotment records a change of seller. It stamps the nights, since what a partner
// may sell changes even where no count does.
func (e *Editor) recordAllotment(ctx context.Context, l HistoryLine) error {
	e.record(l)
	e.queue(`UPDATE nights SET version = $5 WHERE room_id = ANY($1) AND night >= $2 AND night < $3 AND night <@ $4::datemultirange`,
		e.rooms[l.Room].parts, l.Nights.Bounds().From, l.Nights.Bounds().To, l.Nights, e.property.Version)
	return e.settle(ctx, change{rooms: []RoomID{l.Room}, nights: l.Nights})
}

// dropAllotments ends a departing seller's allotments. A festival's go to direct
// sale instead, from where it can move them on.
func (e *Editor) dropAllotments(ctx context.Context, seller ConnectionID) error {
	held, err := e.allotments(ctx, `AND a.seller_id = $2`, seller)
	if err != nil {
		return err
	}
	for _, a := range held {
		if err := e.Unallot(ctx, a.Room, a.Nights); err != nil {
			return err
		}
	}
	for _, a := range held {
		if nights := a.Nights.From(e.today()); !a.Festival.IsZero() && !nights.Empty() {
			if err := e.Allot(ctx, Lot{Room: a.Room, Nights: nights, Seller: Seller{Site: Direct}}, a.Festival); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkUnallotted refuses new contents for a room that an allotment covers. They
// would join it with no handover.
func (e *Editor) checkUnallotted(ctx context.Context, id RoomID) error {
	coming, err := e.allotments(ctx, `AND upper(a.nights) > $2`, e.today())
	if err != nil {
		return err
	}
	for _, a := range coming {
		if a.Room == id || slices.Contains(e.rooms.inside(a.Room), id) {
			return refusal.New(refusal.Conflict, "allotment.fixes_layout", "Room", e.rooms[a.Room].Name)
		}
	}
	return nil
}

// OverriddenAllotments returns the allotments that a direct stay was made in spite of.
// Their sellers may go on selling its nights until they hear of it.
func (e *Editor) OverriddenAllotments(ctx context.Context, stay Stay) ([]Allotment, error) {
	s, err := e.snapshot(ctx, []RoomID{stay.Room}, stay.Nights.From(e.tonight()))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(s.allotments, func(a Allotment) bool {
		for n := range a.Nights.Intersect(s.nights).All() {
			plentyLeft := a.LastUnits > 0 && s.rows[roomNight{a.Room, n}].unsold() >= s.lastUnits(a, n)
			if s.rooms.share(a.Room, stay.Room) && !a.Admits(ConnectionID{}, n) && !plentyLeft {
				return false
			}
		}
		return true
	}), nil
}

// recordOverride leaves a line for each allotment that a stay overrode.
func (e *Editor) recordOverride(ctx context.Context, stay Stay) error {
	overridden, err := e.OverriddenAllotments(ctx, stay)
	if err != nil {
		return err
	}
	for _, a := range overridden {
		detail := refusal.NewMessage("history_detail.was_allotted_to", "Site", a.Seller.Site)
		e.record(HistoryLine{Action: ActionAllotmentOverridden, Room: stay.Room, Stay: stay.ID, Nights: a.Nights.Intersect(stay.Nights), Detail: detail})
	}
	return e.flush(ctx)
}

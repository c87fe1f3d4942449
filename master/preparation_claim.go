package master

import (
	"context"
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// takenFromPreparation returns those of the nights that [Editor.take] has just counted for
// a guest which leave too short a gap to another. The guest's own gaps are not in the way.
func (e *Editor) takenFromPreparation(ctx context.Context, before, after []Stay, overrideAllotment bool) (night.Set, error) {
	gained := changeOf(after...)
	if after[0].Kind == Block || e.rooms.preparationReach(gained.rooms...) == 0 {
		return night.Set{}, nil
	}
	s, err := e.snapshot(ctx, gained.rooms, gained.nights)
	if err != nil {
		return night.Set{}, err
	}
	preparing := s.preparing(s.guests(slices.Concat(before, after)...))
	var tooClose []night.Night
	for at, more := range e.shortfall(before, after) {
		spare := s.rows[at].left()
		if overrideAllotment {
			spare = s.rows[at].unguarded()
		}
		if e.rooms[at.room].leavesNoGap(more, spare, preparing[at]) {
			tooClose = append(tooClose, at.night)
		}
	}
	return night.Collect(tooClose...), nil
}

// leavesNoGap reports whether a night, having given so many more units, has too few spare for those being prepared.
func (r Room) leavesNoGap(more, spare, preparing int) bool {
	return preparing > 0 && (len(r.Contains) > 0 || more > 0 && spare < preparing)
}

// waivePreparation returns the nights that are still too close once the waiver has been noted.
func (e *Editor) waivePreparation(tooClose night.Set, waive terms.Waiver) night.Set {
	if waive != terms.WaiveAll || tooClose.Empty() {
		return tooClose
	}
	e.noteWaived(preparationBreach())
	return night.Set{}
}

// preparationBreach is what a host waives to have such nights. Unwaived, they are simply not available.
func preparationBreach() terms.Breach {
	return terms.Breach{Rule: terms.PreparationRule, Field: "check_in", Message: refusal.NewMessage("restriction.preparation")}
}

func refusePreparation(room Room, nights night.Set) *refusal.Error {
	refused := refusal.New(refusal.NightsTaken, "nights.being_prepared", "Room", room.Name, "Nights", nights)
	refused.Nights, refused.Preparation = nights, true
	return refused
}

// countPreparation closes the nights around a stay that [Editor.take] has counted and that is now saved.
func (e *Editor) countPreparation(ctx context.Context, stay Stay) error {
	if e.rooms.preparationReach(stay.Room) == 0 {
		return nil
	}
	return e.settle(ctx, changeOf(stay))
}

package master

import (
	"context"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Unblock takes some nights out of a direct block. Nights after them become a block
// of their own, if some before them remain. It returns the block that it was given.
func (e *Editor) Unblock(ctx context.Context, id StayID, dates night.Range) (Stay, error) {
	old, err := e.Stay(ctx, id)
	switch {
	case err != nil:
		return old, err
	case old.Kind != Block || old.State != Confirmed || !old.Connection.IsZero() || !old.Nights.From(e.tonight()).Covers(dates):
		return old, refusal.New(refusal.Conflict, "block.not_yours", "Nights", night.SetOf(dates))
	case old.Nights.Len() == dates.Len():
		return e.Cancel(ctx, id)
	}
	// The other nights are never given up and claimed again: a site may have sold one of them too.
	var parts []Stay
	for _, nights := range []night.Set{old.Nights.Before(dates.From), old.Nights.From(dates.To)} {
		if nights.Empty() {
			continue
		}
		part := old
		part.Nights, part.Dates = nights, nights.Bounds()
		if len(parts) > 0 {
			part.ID = NewID[Stay]()
		}
		e.save(part)
		parts = append(parts, part)
	}
	e.record(HistoryLine{Action: ActionVacated, Room: old.Room, Stay: id, Nights: night.SetOf(dates)})
	if len(parts) > 1 {
		e.recordStay(parts[1], ActionBlocked, refusal.Verbatim(old.Note))
	}
	return parts[0], e.settle(ctx, changeOf(old))
}

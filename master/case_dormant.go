package master

import (
	"context"
	"slices"
)

// A dormant case by hand closed without giving its guest a bed, since they no longer wanted the room.
// It has nights to come, is its stay's latest, and nobody has taken off its blocks.
const selectDormant = selectCases + `
	WHERE c.property_id = $1 AND c.by_hand AND c.outcome IN ('ended', 'settled', 'cancelled', 'no_show', 'unreachable') AND upper(c.nights) > $2
		AND (c.blocks = '{}' OR EXISTS (SELECT FROM stays WHERE id = ANY(c.blocks) AND state = 'confirmed'))
		AND NOT EXISTS (SELECT FROM cases n WHERE n.property_id = $1 AND n.by_hand AND n.stays = c.stays AND n.id > c.id)
	ORDER BY c.id DESC`

// reopenDormant reopens those whose guest wants the room again, and adds them to the open cases by hand.
func (e *Editor) reopenDormant(ctx context.Context, dormant, open []Case) ([]Case, error) {
	for _, c := range dormant {
		stay, err := e.standingStay(ctx, c.Stays[0])
		if err != nil {
			return nil, err
		}
		if !e.nightsWanted(c, stay).Overlaps(c.Nights) || slices.ContainsFunc(open, func(o Case) bool { return o.Stays[0] == stay.ID }) {
			continue
		}
		c.Stays, c.Ended = []StayID{stay.ID}, true // So that following it stores its stay and nights.
		c.Due, c.DueFixed = e.deadlines.due(e.now, e.property.Arrival(c.Nights)), true
		e.queue(`
			UPDATE cases SET (closed_at, outcome, escalated, due_at, due_fixed) = (NULL, '', false, $2, true), first_due_at = coalesce(first_due_at, due_at)
			WHERE id = $1`, c.ID, c.Due)
		queueCaseEvents(e.pending, e.property.ID, c.ID, CaseEvent{At: e.now, Kind: CaseReopened})
		open = append(open, c)
	}
	return open, nil
}

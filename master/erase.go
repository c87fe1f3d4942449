package master

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// EraseGuests removes all that says who the guest was from the stays that ended
// before a date. Dates, rooms, sources and totals remain.
func EraseGuests(ctx context.Context, tx pgx.Tx, before night.Night) error {
	blank := new(Stay).personalColumns()
	names, values := blank.list(""), placeholders(3, len(blank))
	// The history of a block repeats its note.
	_, err := tx.Exec(ctx, `
		WITH erased AS (
			UPDATE stays SET (`+names+`) = (`+values+`)
			WHERE check_out < $1 AND state <> 'held' AND (`+names+`) IS DISTINCT FROM (`+values+`)
			RETURNING id, property_id)
		UPDATE history h SET detail = '' FROM erased e WHERE h.property_id = e.property_id AND h.stay_id = e.id AND h.action = $2`,
		append([]any{before, ActionBlocked}, blank.fields()...)...)
	if err != nil {
		return fmt.Errorf("erase the guests who left before %s: %w", before, err)
	}
	_, err = tx.Exec(ctx, `UPDATE case_events v SET guest = '' FROM stays s WHERE s.id = v.stay_id AND s.check_out < $1 AND v.guest <> ''`, before)
	if err != nil {
		return fmt.Errorf("erase from cases the guests who left before %s: %w", before, err)
	}
	_, err = tx.Exec(ctx, `
		UPDATE payments y SET reference = '' FROM stays s WHERE s.id = y.stay_id AND s.check_out < $1 AND y.reference <> ''`, before)
	if err != nil {
		return fmt.Errorf("erase the references of the guests who left before %s: %w", before, err)
	}
	_, err = tx.Exec(ctx, `UPDATE cases SET reason = '' WHERE reason <> '' AND closed_at IS NOT NULL AND upper(nights) < $1`, before)
	if err != nil {
		return fmt.Errorf("erase the reasons of the cases that ended before %s: %w", before, err)
	}
	_, err = tx.Exec(ctx, `
		UPDATE history h SET facts = facts #- '{walk,place}' FROM stays s WHERE s.id = h.stay_id AND s.check_out < $1 AND h.facts->'walk' ? 'place'`, before)
	if err != nil {
		return fmt.Errorf("erase where the guests who left before %s were sent: %w", before, err)
	}
	return nil
}

package master

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// EraseGuests removes all that says who the guest was from the stays that ended
// before a date. Dates, rooms, sources and totals remain.
func EraseGuests(ctx context.Context, tx pgx.Tx, before night.Night) error {
	_, err := tx.Exec(ctx, `
		WITH erased AS (
			UPDATE stays SET guest_name = '', guest_phone = '', note = '', summary = '', link = '', shopper = ''
			WHERE check_out < $1 AND state <> 'held' AND (guest_name, guest_phone, note, summary, link, shopper) <> ('', '', '', '', '', '')
			RETURNING id, property_id)
		UPDATE history h SET detail = '' FROM erased e WHERE h.property_id = e.property_id AND h.stay_id = e.id AND h.action = 'blocked'`, before)
	return err
}

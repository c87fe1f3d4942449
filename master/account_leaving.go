package master

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// CheckActive refuses a property whose host has left.
func (p Property) CheckActive() error {
	if p.Retired {
		return errLeft
	}
	return nil
}

var errLeft = refusal.New(refusal.Conflict, "account.has_left")

// Retire closes every night of the property for good. Its stays remain.
func (e *Editor) Retire(ctx context.Context) error {
	holds, err := e.stays(ctx, selectLiveStays+` AND s.state = 'held'`, e.rooms.ids())
	if err != nil {
		return err
	}
	if len(holds) > 0 {
		return staysInTheWay(holds, "account.hold_blocks_leaving", "Property", e.property.Name)
	}
	e.property.Retired = true
	e.queue(`UPDATE properties SET retired = true, takes_rescues = false WHERE id = $1`, e.property.ID)
	e.queue(`UPDATE nights SET closed = true, version = $2, rate_version = $2 WHERE room_id = ANY($1) AND night >= $3 AND NOT closed`,
		e.rooms.ids(), e.property.Version, e.tonight())
	e.record(HistoryLine{Action: ActionPropertyRetired})
	return e.settle(ctx, change{rooms: e.rooms.ids(), nights: night.SetOf(e.property.Open)})
}

// SetLeaving starts or calls off an account's leaving, or with left completes it.
func SetLeaving(ctx context.Context, tx pgx.Tx, id AccountID, leaving, left bool) error {
	tag, err := tx.Exec(ctx, `
		UPDATE accounts SET leaving_at = CASE WHEN $2 THEN coalesce(leaving_at, nightbook_now()) END, left_at = CASE WHEN $3 THEN nightbook_now() END,
			is_default = is_default AND NOT $3
		WHERE id = $1 AND left_at IS NULL AND (leaving_at IS NOT NULL OR NOT $3)`, id, leaving, left)
	if err != nil {
		return wrap(err, "set the leaving of account", id)
	}
	if tag.RowsAffected() == 0 {
		return refusal.New(refusal.Conflict, "account.not_leaving")
	}
	return nil
}

// checkNotLeft refuses an account that has left, and keeps it from leaving until tx ends.
func checkNotLeft(ctx context.Context, tx pgx.Tx, id AccountID) error {
	account, err := scanAccount(tx.QueryRow(ctx, `SELECT `+accountColumns+` FROM accounts WHERE id = $1 FOR SHARE`, id))
	if err != nil {
		return wrap(err, "read account", id)
	}
	if account.Left != nil {
		return errLeft
	}
	return nil
}

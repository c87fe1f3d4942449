package rescue

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

func endedWithoutWalk(c master.Clash) bool { return c.Outcome == Settled || c.Outcome == Dismissed }

// Undoable reports whether anything has been decided that [Work.Undo] could take back.
func (b Brief) Undoable(ctx context.Context, q master.Querier) (can bool, err error) {
	err = q.QueryRow(ctx, `SELECT $2 OR coalesce((SELECT lower(nights) >= $3 FROM walks WHERE case_id = $1 AND NOT undone ORDER BY id DESC LIMIT 1), false)`,
		b.Case.ID, endedWithoutWalk(b.Case), b.Property.Tonight(b.now)).Scan(&can)
	return can, err
}

// Undo reopens the case and takes back its latest walk, if it has one: the new
// stay is cancelled, the guest wants their room again, and the ledger is corrected.
func (w *Work) Undo(ctx context.Context) error {
	if err := w.checkOwner(); err != nil {
		return err
	}
	var k walk
	// A case that was closed for another reason is only reopened.
	reopenOnly := endedWithoutWalk(w.Case)
	err := w.tx.QueryRow(ctx, `
		UPDATE walks SET undone = true WHERE $2 AND id = (SELECT id FROM walks WHERE case_id = $1 AND NOT undone ORDER BY id DESC LIMIT 1)
		RETURNING stay_id, nights::text, offer_id, place, amount, refund`, w.Case.ID, !reopenOnly).
		Scan(&k.stay, &k.nights, &k.offer, &k.place, &k.amount, &k.refund)
	walked := err == nil
	if !walked && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	if !walked && !reopenOnly {
		return master.Refuse(master.Conflict, "nothing has been decided on this case that could be undone")
	}
	if walked && k.nights.Bounds().From < w.home.Property().Tonight(w.home.Now()) {
		return master.Refuse(master.Conflict, "the guest has already slept elsewhere; change that booking, and correct the ledger, instead")
	}
	w.Case.Closed, w.Case.Outcome = nil, ""
	if err := w.Touch(ctx, Entry{Action: "undone", Detail: k.place}); err != nil || !walked {
		return err
	}
	if o, err := w.offer(k.offer); err == nil {
		if err := w.drop(ctx, o, Undone); err != nil {
			return err
		}
		if err := w.tellHost(ctx, o, master.RaiseAlert, AlertOfferUndone); err != nil {
			return err
		}
	}
	if k.amount != 0 {
		if err := w.charge(ctx, k.cost(), -k.amount, k.place); err != nil {
			return err
		}
	}
	if err := w.home.Unwalk(ctx, k.stay, k.nights); err != nil {
		return err
	}
	return w.reload(ctx)
}

package rescue

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// selectWalk reads the latest of a case's walks that stands and meets a condition.
func selectWalk(ctx context.Context, q master.Querier, id master.CaseID, condition string, args ...any) (walk, error) {
	return scanWalk(q.QueryRow(ctx, `
		SELECT `+walkColumns+` FROM walks WHERE case_id = $1 AND NOT undone AND `+condition+` ORDER BY id DESC LIMIT 1`, append([]any{id}, args...)...))
}

// walkOf returns the walk that accepting an offer made.
func (w *Work) walkOf(ctx context.Context, o Offer) (walk, error) {
	return selectWalk(ctx, w.tx, w.Case.ID, `offer_id = $2`, o.ID)
}

// toUndo returns the walk that an undo would take back, which is zero if the case would
// only be reopened. It refuses what cannot be undone.
func toUndo(ctx context.Context, q master.Querier, c master.Case, tonight night.Night) (walk, error) {
	unmoved, err := movedNobody(ctx, q, c)
	switch {
	case err != nil:
		return walk{}, err
	case (c.Outcome == Dismissed || unmoved) && c.Nights.From(tonight).Empty():
		return walk{}, refusal.New(refusal.Conflict, "undo.nights_over")
	case c.Outcome == Settled, c.Outcome == Dismissed, unmoved:
		return walk{}, nil
	}
	k, err := selectWalk(ctx, q, c.ID, `true`)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return k, refusal.New(refusal.Conflict, "undo.nothing_decided")
	case err != nil:
		return k, err
	case k.nights.Bounds().From < tonight:
		return k, refusal.New(refusal.Conflict, "undo.slept_elsewhere")
	}
	if err := checkNoNightIsAdded(ctx, q, k); err != nil {
		return k, err
	}
	stay, err := master.GetStay(ctx, q, k.stay)
	if err != nil {
		return k, err
	}
	_, err = master.GetRoom(ctx, q, stay.Room)
	if refusal.CodeOf(err) == refusal.NotFound {
		return k, refusal.New(refusal.Conflict, "undo.room_deleted")
	}
	return k, err
}

// checkNoNightIsAdded refuses an undo that would take from the guest nights which they have booked since.
func checkNoNightIsAdded(ctx context.Context, q master.Querier, k walk) error {
	var added bool
	err := q.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM offers o JOIN stays h ON h.id = o.hold_id WHERE o.id = $1 AND h.state = 'confirmed' AND NOT h.nights <@ $2)`,
		k.offer, k.nights).Scan(&added)
	if err != nil || !added {
		return err
	}
	return refusal.New(refusal.Conflict, "undo.dates_changed")
}

// Undoable reports whether anything has been decided that [Work.Undo] could take back.
func (b Brief) Undoable(ctx context.Context, q master.Querier) (bool, error) {
	_, err := toUndo(ctx, q, b.Case, b.Property.Tonight(b.now))
	if refusal.CodeOf(err) == refusal.Conflict {
		return false, nil
	}
	return err == nil, err
}

// PaidForLastDecision returns what has been marked as paid for the decision that [Work.Undo] would take back, and so would be owed back.
// The case must be undoable.
func (b Brief) PaidForLastDecision(ctx context.Context, q master.Querier) ([]Debt, error) {
	k, err := toUndo(ctx, q, b.Case, b.Property.Tonight(b.now))
	if err != nil || k.id.IsZero() {
		return nil, err
	}
	rows, _ := q.Query(ctx, `
		SELECT payer, payee, `+partyName("paid.payer")+`, `+partyName("paid.payee")+`, amount, currency, lines
		FROM (
			SELECT n.payer, n.payee, n.currency, sum(n.amount)::bigint AS amount, array_agg(n.id ORDER BY n.id) AS lines
			FROM settlement_lines n JOIN ledger l ON l.id = n.entry_id WHERE l.walk_id = $1 AND n.payment_id IS NOT NULL GROUP BY 1, 2, 3) paid
		WHERE amount > 0 ORDER BY lines[1]`, k.id)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Debt])
}

// Undo reopens the case and takes back its latest walk, if it has one: the new
// stay is cancelled, the guest wants their room again, and the ledger is corrected.
func (w *Work) Undo(ctx context.Context) error {
	if err := w.checkOwner(); err != nil {
		return err
	}
	k, err := toUndo(ctx, w.tx, w.Case, w.tonight())
	if err != nil {
		return err
	}
	if err := w.checkMayReopen(ctx); err != nil {
		return err
	}
	onlyReopens := w.Case.Outcome == Settled || w.Case.Outcome == Dismissed
	w.Case.Closed, w.Case.Outcome = nil, ""
	if err := w.SaveAndKeepOpen(ctx, Entry{Action: ActionUndone, Detail: k.place}); err != nil || onlyReopens {
		return err
	}
	if k.id.IsZero() {
		return w.expectAgain(ctx)
	}
	if err := w.takeBack(ctx, k); err != nil {
		return err
	}
	if err := w.home.Unwalk(ctx, k.stay, k.nights); err != nil {
		return err
	}
	return w.reload(ctx)
}

// takeBack cancels the stay that a walk made, and all that still stands of it in the ledger.
func (w *Work) takeBack(ctx context.Context, k walk) error {
	if _, err := w.tx.Exec(ctx, `UPDATE walks SET undone = true WHERE id = $1`, k.id); err != nil {
		return err
	}
	if !k.offer.IsZero() {
		if err := w.unaccept(ctx, k.offer); err != nil {
			return err
		}
	}
	return w.reverseWalk(ctx, k)
}

// unaccept cancels an accepted offer's stay, and takes from its host who the guest was.
func (w *Work) unaccept(ctx context.Context, id OfferID) error {
	o, err := w.offer(id)
	if err != nil {
		return err
	}
	if err := w.drop(ctx, o, Undone); err != nil {
		return err
	}
	if err := w.remember(ctx, o, master.Guest{}, BedCancelled, needsWhole); err != nil {
		return err
	}
	host := w.editors[o.Host]
	if host == nil {
		return nil
	}
	first, err := w.home.Stay(ctx, o.Stay)
	if err != nil {
		return err
	}
	bed, err := host.Stay(ctx, o.Hold)
	if err != nil {
		return err
	}
	// In the same house the details are no secret, unless they have been taken from the first stay too.
	if o.Host == o.Property && (first.Live() || first.Guest != first.Guest.Anonymous()) {
		return w.carryBack(ctx, bed, first)
	}
	if strings.HasPrefix(bed.Note, RescuedNote) {
		bed.Note = HeldNote
	}
	if _, err := host.SetDetails(ctx, o.Hold, master.StayDetails{Guest: bed.Guest.Anonymous(), Note: bed.Note}); err != nil {
		return err
	}
	if err := host.ClearCopiedGuest(ctx, o.Hold); err != nil {
		return err
	}
	if err := w.eraseGuest(ctx, host, o.Hold); err != nil {
		return err
	}
	if bed.WalkedAway() { // Its host had already sent the guest away.
		return nil
	}
	return w.tellHost(ctx, o, master.RaiseAlert, AlertOfferUndone)
}

// carryBack gives a guest's first stay what their host has written on the one that replaced it.
func (w *Work) carryBack(ctx context.Context, bed, first master.Stay) error {
	note := strings.TrimSpace(strings.Replace(bed.Note, RescuedNote+w.home.Property().Name+".", "", 1))
	if note = strings.TrimSpace(first.Note + "\n" + note); master.CheckNote(note) != nil {
		note = first.Note // The rest is still on the cancelled stay.
	}
	bed.Note = note
	_, err := w.home.SetDetails(ctx, first.ID, bed.Or(first.StayDetails))
	return err
}

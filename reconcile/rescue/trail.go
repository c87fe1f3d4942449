package rescue

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// Guest is the actor of what a guest does through their link.
const Guest = "guest"

// Entry is a line of a case's audit trail. The database refuses any change to it but the erasure of Detail and Guest.
type Entry struct {
	ID     master.ID[Entry]
	At     time.Time
	Actor  string
	Action Action
	Detail string // What somebody wrote, or else About in English.
	About  About
	Guest  string // The name that the guest of About.Stay then had.
	// Internal keeps the line from hosts; see [Agent.Visible].
	Internal bool
}

// About is the values behind an entry, from which it can be told in any language.
// It says nothing of who a guest is, and so is never erased.
type About struct {
	Stay    master.StayID  `json:"stay,omitzero"`
	Offer   OfferID        `json:"offer,omitzero"`
	Nights  night.Set      `json:"nights,omitzero"`
	Refund  bool           `json:"refund,omitzero"` // The nights were refunded.
	Cost    Cost           `json:"cost,omitzero"`
	Amount  terms.Money    `json:"amount,omitzero"`
	From    string         `json:"from,omitzero"` // The name of the case's former owner.
	AtDoor  *bool          `json:"at_door,omitzero"`
	Due     *time.Time     `json:"due,omitzero"`
	Answer  string         `json:"answer,omitzero"`
	Outcome master.Outcome `json:"outcome,omitzero"`
	To      string         `json:"to,omitzero"` // Who was given the case.
	Payer   Side           `json:"payer,omitzero"`
	Payee   Side           `json:"payee,omitzero"`
	PaidBy  PaidBy         `json:"paid_by,omitzero"`
	// Answerer is whose answer to Offer the actor recorded. It is empty if they gave it themselves, and in a line that never said.
	Answerer Answerer `json:"answerer,omitzero"`
	Left     bool     `json:"left,omitzero"` // The former owner is off the team, and not just off duty.

	// [Work.Log] fills these in, for Stay, Offer and Cost.
	Site     string `json:"site,omitzero"`
	Place    string `json:"place,omitzero"`
	Currency string `json:"currency,omitzero"`
}

// Log adds a line to the case's audit trail, by the agent and at this time.
func (w *Work) Log(ctx context.Context, e Entry) error {
	if err := w.addNames(ctx, &e); err != nil {
		return err
	}
	_, err := w.tx.Exec(ctx, `
		INSERT INTO case_log (id, case_id, property_id, actor, action, detail, about, guest, internal) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		master.NewID[Entry](), w.Case.ID, w.Case.Property, w.agent.Name, e.Action, e.Detail, e.About, e.Guest, e.Internal)
	if err != nil {
		return err
	}
	return w.tellOf(ctx, e)
}

// addNames gives an entry the present names of what it refers to, so that no later change can reword it.
func (w *Work) addNames(ctx context.Context, e *Entry) error {
	if e.About.Cost != "" {
		e.About.Currency = cmp.Or(e.About.Currency, w.home.Property().Currency)
	}
	if !e.About.Offer.IsZero() {
		o, err := GetOffer(ctx, w.tx, e.About.Offer, master.AccountID{})
		if err != nil {
			return err
		}
		e.About.Place = o.Place()
	}
	if e.About.Stay.IsZero() {
		return nil
	}
	stay, err := master.GetStay(ctx, w.tx, e.About.Stay)
	e.Guest, e.About.Site = stay.Guest.Name, stay.SoldBy()
	return err
}

// eraseGuest takes the name of a stay's guest out of the timelines of its property.
func (w *Work) eraseGuest(ctx context.Context, host *master.Editor, id master.StayID) error {
	_, err := w.tx.Exec(ctx, `
		UPDATE case_log SET guest = '' WHERE case_id IN (SELECT id FROM cases WHERE property_id = $1) AND (about->>'stay')::uuid = $2`, host.Property().ID, id)
	if err != nil {
		return err
	}
	return host.EraseGuestFromCases(ctx, id)
}

// Trail returns all that has been done on a case, in order.
func Trail(ctx context.Context, q master.Querier, id master.CaseID) ([]Entry, error) {
	rows, _ := q.Query(ctx, `SELECT id, at, actor, action, detail, about, guest, internal FROM case_log WHERE case_id = $1 ORDER BY at, id`, id)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Entry])
}

// StayInUseSQL holds for a stay that a case refers to; see [master.InUse].
const StayInUseSQL = `(EXISTS (SELECT FROM offers WHERE hold_id = t.id) OR EXISTS (SELECT FROM stay_facts WHERE stay_id = t.id))`

// EraseNotes removes the free text of the cases whose nights ended before a time,
// since it names guests, and the names of the guests who left before it. Who did what, and every amount, remain.
func EraseNotes(ctx context.Context, tx pgx.Tx, before time.Time) error {
	_, err := tx.Exec(ctx, `
		UPDATE case_log l SET guest = '' FROM stays s
		WHERE l.guest <> '' AND s.id = (l.about->>'stay')::uuid AND s.check_out < ($1::timestamptz AT TIME ZONE 'UTC')::date`, before)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		WITH old AS (SELECT id FROM cases WHERE closed_at IS NOT NULL AND upper(nights) < $1::timestamptz),
			notes AS (UPDATE case_log SET detail = '' WHERE detail <> '' AND case_id IN (SELECT id FROM old)),
			places AS (UPDATE walks SET place = '' WHERE place <> '' AND case_id IN (SELECT id FROM old)),
			told AS (UPDATE offers o SET told_name = '', told_phone = '' FROM stays h
				WHERE h.id = o.hold_id AND h.check_out < $1::timestamptz AND (o.told_name, o.told_phone) <> ('', '')),
			paid AS (UPDATE settlement_payments SET reference = '' WHERE reference <> '' AND marked_at < $1::timestamptz),
			links AS (DELETE FROM guest_links WHERE case_id IN (SELECT id FROM old))
		UPDATE ledger SET note = '' WHERE note <> '' AND case_id IN (SELECT id FROM old)`, before)
	return err
}

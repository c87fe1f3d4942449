package rescue

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/terms"
)

// transfer is a line before it is stored.
type transfer struct {
	payer, payee Side
	amount       terms.Money
	paidAlready  bool
}

// insertLine takes a line's id, its entry's, and the fields of a [transfer].
const insertLine = `
	INSERT INTO settlement_lines (id, entry_id, payer, payee, amount, paid_already, property_id, currency, stranger)
	SELECT $1, id, $3, $4::text, $5, $6, property_id, currency,
		CASE $4 WHEN 'guest' THEN coalesce(stay_id, case_id)::text WHEN 'outside' THEN coalesce(walk_id, corrects, id)::text ELSE '' END
	FROM ledger WHERE id = $2`

// transfers returns who pays whom for an entry. Whoever has paid all of it is owed the other's share.
func (c Charge) transfers(host Side) []transfer {
	switch c.PaidBy {
	case PaidByHost:
		return []transfer{{host, c.Payee, c.Amount, true}, {PlatformSide, host, c.PlatformShare(), false}}
	case PaidByPlatform:
		return []transfer{{PlatformSide, c.Payee, c.Amount, true}, {host, PlatformSide, c.HostShare, false}}
	default:
		return []transfer{{host, c.Payee, c.HostShare, false}, {PlatformSide, c.Payee, c.PlatformShare(), false}}
	}
}

// enter posts a new sum, split by the case's plan if it is a cost.
func (w *Work) enter(ctx context.Context, c Charge) error {
	c.HostShare = c.Amount
	if c.Kind.Split() {
		plan, err := planFor(ctx, w.tx, w.Case)
		if err != nil {
			return err
		}
		c.HostShare = share(c.Amount, plan.HostPercent)
	}
	return w.post(ctx, c)
}

// post is the one place that adds to the ledger: an entry, its lines, and a line of the trail.
func (w *Work) post(ctx context.Context, c Charge) error {
	if err := w.restateRefund(ctx, c); err != nil {
		return err
	}
	c.ID = master.NewID[Charge]()
	batch := &pgx.Batch{}
	batch.Queue(`
		INSERT INTO ledger (id, case_id, property_id, kind, amount, host_share, currency, note, payee, paid_by, entered_by, entered_by_host,
			stay_id, nights, offer_id, walk_id, corrects, by_host)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)`,
		c.ID, w.Case.ID, w.Case.Property, c.Kind, c.Amount, c.HostShare, c.Currency, c.Note, c.Payee, c.PaidBy, w.agent.Name, w.agent.Host,
		c.Stay, c.Nights, c.Offer, c.Walk, c.Corrects, c.ByHost)
	for _, t := range c.transfers(SideOf(w.home.Property().Account)) {
		if t.amount == 0 {
			continue
		}
		batch.Queue(insertLine, master.NewID[Line](), c.ID, t.payer, t.payee, t.amount, t.paidAlready)
	}
	if err := w.tx.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("enter %s in the ledger: %w", c.Kind, err)
	}
	err := w.Log(ctx, Entry{
		Action: ActionCharged, Detail: fmt.Sprintf("%s %d", c.Kind, c.Amount),
		About: About{Cost: c.Kind, Amount: c.Amount, Currency: c.Currency, PaidBy: c.PaidBy},
	})
	switch refund := (guestRefund{w.tx, w.home, c.Stay}); {
	case err != nil || c.Kind != Refund || c.Stay.IsZero():
		return err
	case c.PaidBy != "":
		return refund.copyToStay(ctx, c.Amount, "", true)
	case c.Amount > 0: // The host may have returned the money first.
		return refund.copyToStatement(ctx, w.agent, c.Amount)
	}
	return nil
}

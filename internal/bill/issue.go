package bill

import (
	"context"
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Request is what a host says when issuing a bill.
type Request struct {
	Buyer *Buyer // Nil keeps the draft's.
	// Replace allows a bill that has been issued to be corrected.
	Replace bool
	// Total, if set, is that of the draft that the host saw. The bill is refused if it has another by now.
	Total *terms.Money
}

// Issue numbers and freezes the bill of a stay and of those that share its balance. If the one that
// stands says the same already, it returns that and uses no number.
func Issue(ctx context.Context, tx pgx.Tx, e *master.Editor, stay master.StayID, actor string, r Request) (Bill, error) {
	s, err := e.Stay(ctx, stay)
	if err != nil {
		return Bill{}, err
	}
	d, err := NewDraft(ctx, tx, e.Property(), s, e.Now())
	if err != nil {
		return Bill{}, err
	}
	if r.Buyer != nil {
		d.Buyer = r.Buyer.tidy()
	}
	standing := d.Standing()
	switch {
	case d.Obstacle != nil:
		return Bill{}, d.Obstacle
	case r.Total != nil && *r.Total != d.Total:
		return Bill{}, refusal.New(refusal.Conflict, "bill.total_changed").At("total")
	case len(standing) == 1 && standing[0].saysTheSame(d.Bill):
		return standing[0], nil
	case len(standing) > 0 && !r.Replace:
		return Bill{}, refusal.New(refusal.Conflict, "bill.already_issued", "Number", standing[0].Number).At("replace")
	}
	if err := d.Buyer.check(d.Content); err != nil {
		return Bill{}, err
	}
	d.ID, d.IssuedBy = master.NewID[Bill](), actor
	if err := d.store(ctx, tx, e.Property()); err != nil {
		return Bill{}, fmt.Errorf("issue the bill of stay %s: %w", stay, err)
	}
	err = e.Record(ctx, master.HistoryLine{Action: master.ActionBilled, Room: s.Room, Stay: s.ID, Detail: refusal.Verbatim(d.Number)})
	if err != nil {
		return Bill{}, err
	}
	return Get(ctx, tx, d.ID)
}

// saysTheSame leaves out what has been paid, since a payment is no reason for another bill.
func (b Bill) saysTheSame(other Bill) bool {
	b.Paid = other.Paid
	return b.Buyer == other.Buyer && reflect.DeepEqual(b.Content, other.Content)
}

// store gives the draft its number, and marks the bills that it replaces.
func (d *Draft) store(ctx context.Context, tx pgx.Tx, p master.Property) error {
	n, err := nextNumber(ctx, tx, p, d.Issuer.GSTIN, d.Date)
	if err != nil {
		return err
	}
	d.Number = n.String()
	_, err = tx.Exec(ctx, `
		WITH replaced AS (UPDATE bills SET replaced_by = $1 WHERE stays && $3::uuid[] AND replaced_by IS NULL)
		INSERT INTO bills (id, property_id, stays, gstin, series, year, serial, number, issued_on, issued_by, content, buyer)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		d.ID, p.ID, d.Stays, d.Issuer.GSTIN, int(n.series), n.year, n.serial, d.Number, d.Date, d.IssuedBy, d.Content, d.Buyer)
	return err
}

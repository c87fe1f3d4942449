// Package bill makes a stay's bill, which is a tax invoice if its property has a GSTIN. A draft is
// worked out afresh each time. Issuing it takes the next number and freezes it.
package bill

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// ID identifies an issued bill.
type ID = master.ID[Bill]

// Bill is an issued bill, or with no ID or number, a draft.
type Bill struct {
	Content

	ID       ID
	Property master.PropertyID
	Stays    []master.StayID // Those that share its balance, the lead first.
	Number   string
	Date     night.Night
	IssuedBy string
	Buyer    Buyer

	Replaces          []string // The numbers of the bills that it corrects.
	ReplacedBy        ID
	ReplacementNumber string
}

// Replaced reports whether a corrected bill has been issued in its place.
func (b Bill) Replaced() bool { return !b.ReplacedBy.IsZero() }

const selectBills = `
	SELECT b.id, b.property_id, b.stays, b.number, b.issued_on, b.issued_by, b.content, b.buyer,
		ARRAY(SELECT number FROM bills WHERE replaced_by = b.id ORDER BY id), b.replaced_by, coalesce(r.number, '')
	FROM bills b LEFT JOIN bills r ON r.id = b.replaced_by `

func read(ctx context.Context, q master.Querier, condition string, args ...any) ([]Bill, error) {
	rows, _ := q.Query(ctx, selectBills+condition, args...)
	bills, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (b Bill, err error) {
		err = row.Scan(&b.ID, &b.Property, &b.Stays, &b.Number, &b.Date, &b.IssuedBy, &b.Content, &b.Buyer, &b.Replaces, &b.ReplacedBy, &b.ReplacementNumber)
		return b, err
	})
	if err != nil {
		return nil, fmt.Errorf("read bills: %w", err)
	}
	return bills, nil
}

// Get returns an issued bill.
func Get(ctx context.Context, q master.Querier, id ID) (Bill, error) {
	bills, err := read(ctx, q, `WHERE b.id = $1`, id)
	if err != nil {
		return Bill{}, err
	}
	if len(bills) == 0 {
		return Bill{}, refusal.Missing("bill")
	}
	return bills[0], nil
}

// List returns a property's bills, newest first and the replaced ones too. With dates, it keeps to those issued on them.
func List(ctx context.Context, q master.Querier, property master.PropertyID, dates night.Range, page master.Page[Bill]) ([]Bill, error) {
	return read(ctx, q, `
		WHERE b.property_id = $1 AND (isempty($2::datemultirange) OR b.issued_on <@ $2) AND ($3::uuid IS NULL OR b.id < $3)
		ORDER BY b.id DESC LIMIT nullif($4, 0)`, property, night.SetOf(dates), page.After, page.Limit)
}

// ofStays returns the bills that cover any of the stays, newest first.
func ofStays(ctx context.Context, q master.Querier, stays []master.StayID) ([]Bill, error) {
	return read(ctx, q, `WHERE b.stays && $1::uuid[] ORDER BY b.id DESC`, stays)
}

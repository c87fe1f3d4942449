package rescue

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/terms"
)

// ExplainedDebt is a debt with what its payer should know of all its lines.
type ExplainedDebt struct {
	Debt

	// Unsplit says that it will change once somebody says what a guest's first booking was worth.
	Unsplit bool
	// Refunds says that it returns a guest's own money, which a site or an app may have.
	Refunds bool
	// AppRefund is how much of that the booking app App took, and so sends in the payer's place.
	App       string
	AppRefund terms.Money
}

// Explain adds to debts what they are for.
func Explain(ctx context.Context, q master.Querier, b Books, debts []Debt) ([]ExplainedDebt, error) {
	all := make([]ExplainedDebt, len(debts))
	var lines []LineID
	var debtOf []int
	for i, d := range debts {
		all[i].Debt, lines = d, append(lines, d.Lines...)
		for range d.Lines {
			debtOf = append(debtOf, i)
		}
	}
	type purpose struct {
		Debt            int
		Unsplit, Refund terms.Money
		AppsStay        master.StayID
	}
	rows, _ := q.Query(ctx, `
		SELECT d.debt, coalesce(sum(n.amount) FILTER (WHERE l.kind = 'unsplit' AND ($3::uuid IS NULL OR p.account_id = $3)), 0)::bigint,
			coalesce(sum(n.amount) FILTER (WHERE l.kind = 'refund'), 0)::bigint, (array_agg(s.id) FILTER (WHERE s.app <> ''))[1]
		FROM unnest($1::uuid[], $2::integer[]) d (line, debt) JOIN settlement_lines n ON n.id = d.line JOIN ledger l ON l.id = n.entry_id
		JOIN properties p ON p.id = l.property_id LEFT JOIN stays s ON s.id = l.stay_id
		WHERE l.kind IN ('unsplit', 'refund') GROUP BY d.debt`, lines, debtOf, b.Reader)
	purposes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[purpose])
	if err != nil {
		return nil, err
	}
	for _, p := range purposes {
		d := &all[p.Debt]
		d.Unsplit, d.Refunds = p.Unsplit > 0, p.Refund > 0 && d.Payee == GuestSide
		if !d.Refunds || p.AppsStay.IsZero() {
			continue
		}
		money, err := readGuestMoney(ctx, q, p.AppsStay, time.Time{})
		if err != nil {
			return nil, err
		}
		if left := money.leftWithApp(); left > 0 {
			d.App, d.AppRefund = money.App, min(left, p.Refund, d.Amount)
		}
	}
	return all, nil
}

package rescue

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// PaymentID identifies a payment.
type PaymentID = master.ID[Payment]

// Payment is somebody's word that a [Debt] has been paid. nightbook moves no money.
type Payment struct {
	Debt

	ID         PaymentID
	Reference  string
	Marked     time.Time
	MarkedBy   string
	Unmarked   *time.Time // When the mark was taken back, which left its lines unsettled.
	UnmarkedBy string
}

// MarkPaid settles exactly those lines, which must all be unsettled and make one debt. So a line that was
// added after the agent looked is left to pay, and a repeat is refused.
func MarkPaid(ctx context.Context, tx pgx.Tx, agent Agent, lines []LineID, reference string) (Payment, error) {
	if err := master.CheckLine("reference", reference); err != nil {
		return Payment{}, err
	}
	books := Books{Reader: agent.Account, lines: slices.Compact(slices.SortedFunc(slices.Values(lines), LineID.Compare))}
	refund, refunded, err := lockRefund(ctx, tx, agent, books.lines)
	if err != nil {
		return Payment{}, err
	}
	if err := lockUnsettled(ctx, tx, books); err != nil {
		return Payment{}, err
	}
	debts, err := Debts(ctx, tx, books, master.Page[Line]{})
	switch {
	case err != nil:
		return Payment{}, err
	case len(debts) != 1 || len(debts[0].Lines) != len(books.lines):
		return Payment{}, refusal.BadField("lines", "settlement.not_one_debt")
	case !agent.MayMark(debts[0].Sides):
		return Payment{}, refusal.New(refusal.Forbidden, "settlement.payee_marks")
	}
	id, err := settleDebt(ctx, tx, agent, debts[0], reference)
	if err != nil {
		return Payment{}, err
	}
	if err := refund.copyToStay(ctx, refunded, reference, false); err != nil {
		return Payment{}, err
	}
	return getPayment(ctx, tx, agent.Account, id)
}

// settleDebt stores the payment of a debt whose lines are locked.
func settleDebt(ctx context.Context, tx pgx.Tx, agent Agent, d Debt, reference string) (PaymentID, error) {
	id := master.NewID[Payment]()
	_, err := tx.Exec(ctx, `
		WITH settled AS (UPDATE settlement_lines SET payment_id = $1 WHERE id = ANY($6))
		INSERT INTO settlement_payments (id, payer, payee, amount, currency, lines, reference, marked_by, marked_by_host)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, id, d.Payer, d.Payee, d.Amount, d.Currency, d.Lines, reference, agent.Name, agent.Account)
	if err != nil {
		return id, fmt.Errorf("settle %d lines: %w", len(d.Lines), err)
	}
	return id, logPayment(ctx, tx, agent, ActionPaid, d)
}

// lockUnsettled locks the lines that some books name, and refuses if any is missing or settled.
func lockUnsettled(ctx context.Context, tx pgx.Tx, b Books) error {
	if len(b.lines) == 0 {
		return refusal.BadField("lines", "settlement.not_one_debt")
	}
	rows, _ := tx.Query(ctx, `SELECT n.payment_id IS NOT NULL OR n.paid_already FROM settlement_lines n WHERE `+inBooks+` ORDER BY n.id FOR UPDATE`,
		pgx.QueryExecModeCacheDescribe, b.args())
	settled, err := pgx.CollectRows(rows, pgx.RowTo[bool])
	switch {
	case err != nil:
		return err
	case len(settled) != len(b.lines):
		return refusal.Missing("line")
	case slices.Contains(settled, true):
		return refusal.New(refusal.Conflict, "settlement.already_paid")
	}
	return nil
}

// Unmark takes back a mistaken mark, and leaves its lines unsettled. Doing so twice changes nothing.
func Unmark(ctx context.Context, tx pgx.Tx, agent Agent, id PaymentID) (Payment, error) {
	p, err := getPayment(ctx, tx, agent.Account, id)
	if err != nil {
		return p, err
	}
	if !agent.MayMark(p.Sides) {
		return Payment{}, refusal.New(refusal.Forbidden, "settlement.payee_marks")
	}
	refund, refunded, err := lockRefund(ctx, tx, agent, p.Lines)
	if err != nil {
		return p, err
	}
	tag, err := tx.Exec(ctx, `
		WITH unmarked AS (
			UPDATE settlement_payments SET unmarked_at = nightbook_now(), unmarked_by = $2, unmarked_by_host = $3
			WHERE id = $1 AND unmarked_at IS NULL RETURNING lines)
		UPDATE settlement_lines n SET payment_id = NULL FROM unmarked WHERE n.id = ANY(unmarked.lines)`, id, agent.Name, agent.Account)
	if err != nil {
		return p, fmt.Errorf("take back payment %s: %w", id, err)
	}
	if tag.RowsAffected() > 0 {
		if err := logPayment(ctx, tx, agent, ActionUnpaid, p.Debt); err != nil {
			return p, err
		}
		if err := refund.copyToStay(ctx, -refunded, "", false); err != nil {
			return p, err
		}
	}
	return getPayment(ctx, tx, agent.Account, id)
}

// logPayment gives each case that a debt draws on a line of its trail, with its own part of the amount.
func logPayment(ctx context.Context, tx pgx.Tx, agent Agent, action Action, d Debt) error {
	type part struct {
		Case     master.CaseID
		Property master.PropertyID
		Account  master.AccountID
		Amount   terms.Money
	}
	rows, _ := tx.Query(ctx, `
		SELECT l.case_id, p.id, p.account_id, sum(CASE WHEN n.payer = $2 THEN n.amount ELSE -n.amount END)::bigint
		FROM settlement_lines n JOIN ledger l ON l.id = n.entry_id JOIN properties p ON p.id = l.property_id
		WHERE n.id = ANY($1) GROUP BY 1, 2 ORDER BY 1`, d.Lines, d.Payer)
	parts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[part])
	if err != nil {
		return err
	}
	for _, p := range parts {
		if p.Amount == 0 {
			continue
		}
		w := Work{tx: tx, agent: agent.at(master.Property{Account: p.Account})}
		w.Case.ID, w.Case.Property = p.Case, p.Property
		about := About{Amount: p.Amount, Currency: d.Currency, Payer: d.Payer.onCaseOf(p.Account), Payee: d.Payee.onCaseOf(p.Account)}
		if p.Amount < 0 { // This case's part was set off against the rest.
			about.Amount, about.Payer, about.Payee = -p.Amount, about.Payee, about.Payer
		}
		entry := Entry{Action: action, Detail: fmt.Sprintf("%d %s", about.Amount, d.Currency), About: about}
		if err := w.Log(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

// Payments lists the payments of some books, the latest first, with those that were taken back.
func Payments(ctx context.Context, q master.Querier, b Books, page master.Page[Payment]) ([]Payment, error) {
	return selectPayments(ctx, q, b, page, PaymentID{})
}

func getPayment(ctx context.Context, q master.Querier, reader master.AccountID, id PaymentID) (Payment, error) {
	found, err := selectPayments(ctx, q, Books{Reader: reader}, master.Page[Payment]{Limit: 1}, id)
	if err != nil {
		return Payment{}, err
	}
	if len(found) == 0 || id.IsZero() {
		return Payment{}, refusal.Missing("payment")
	}
	return found[0], nil
}

func selectPayments(ctx context.Context, q master.Querier, b Books, page master.Page[Payment], id PaymentID) ([]Payment, error) {
	args := b.args()
	args["id"], args["after"], args["limit"] = id, page.After, page.Limit
	rows, _ := q.Query(ctx, `
		SELECT payer, payee, `+partyName("y.payer")+`, `+partyName("y.payee")+`, amount, currency, lines, id, reference,
			marked_at, `+nameFor("marked_by", "marked_by_host")+`, unmarked_at, `+nameFor("unmarked_by", "unmarked_by_host")+`
		FROM settlement_payments y
		WHERE (@reader_side::text = '' OR @reader_side IN (payer, payee)) AND (@side::text = '' OR @side IN (payer, payee))
			AND (@case::uuid IS NULL OR lines && ARRAY(SELECT n.id FROM settlement_lines n JOIN ledger l ON l.id = n.entry_id WHERE l.case_id = @case))
			AND (@id::uuid IS NULL OR id = @id) AND (@after::uuid IS NULL OR id < @after)
		ORDER BY id DESC LIMIT nullif(@limit::integer, 0)`, pgx.QueryExecModeCacheDescribe, args)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Payment])
}

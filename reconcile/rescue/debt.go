package rescue

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/terms"
)

// Debt is the net of the unsettled lines between two sides, in one currency. Each guest is a side of their own,
// and so is whoever is behind each outside bill.
type Debt struct {
	Sides

	Amount   terms.Money // Above zero.
	Currency string
	Lines    []LineID // Oldest first.
}

// unsettled is a subquery of the lines still to pay in some books. Those of one debt agree in one, other,
// stranger and currency. Amount is what one owes other.
const unsettled = `(
	SELECT n.id, least(n.payer, n.payee) AS one, greatest(n.payer, n.payee) AS other, n.stranger, n.currency,
		CASE WHEN n.payer < n.payee THEN n.amount ELSE -n.amount END AS amount
	FROM settlement_lines n WHERE n.payment_id IS NULL AND NOT n.paid_already AND n.payer <> n.payee AND ` + inBooks + `)`

// Debts returns what is still to be paid, paged by first line, the oldest first. Lines that cancel out are no debt.
func Debts(ctx context.Context, q master.Querier, b Books, page master.Page[Line]) ([]Debt, error) {
	args := b.args()
	args["after"], args["limit"] = page.After, page.Limit
	const sameDebt = `(u.one, u.other, u.stranger, u.currency) = (head.one, head.other, head.stranger, head.currency)`
	rows, _ := q.Query(ctx, `
		WITH debts AS (
			SELECT CASE WHEN net > 0 THEN one ELSE other END AS payer, CASE WHEN net > 0 THEN other ELSE one END AS payee, abs(net) AS amount, currency, lines
			FROM (SELECT * FROM `+unsettled+` u WHERE @after::uuid IS NULL OR id > @after ORDER BY id) head, LATERAL (
				SELECT sum(amount)::bigint AS net, array_agg(id ORDER BY id) AS lines FROM `+unsettled+` u
				WHERE `+sameDebt+` AND NOT EXISTS (SELECT FROM `+unsettled+` u WHERE `+sameDebt+` AND u.id < head.id)) debt
			WHERE net <> 0 ORDER BY head.id LIMIT nullif(@limit::integer, 0))
		SELECT payer, payee, `+partyName("debts.payer")+`, `+partyName("debts.payee")+`, amount, currency, lines FROM debts ORDER BY lines[1]`,
		pgx.QueryExecModeCacheDescribe, args)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Debt])
}

// linesPerDebt is how many of each debt's lines the whole installation's statement gives.
const linesPerDebt = 4

// LinesOf returns the lines of some debts, by id. In the whole installation's books it returns only each one's latest.
func LinesOf(ctx context.Context, q master.Querier, b Books, debts []Debt) (map[LineID]Line, error) {
	whole := b.Reader.IsZero() && b.Account.IsZero() && b.Case.IsZero()
	b.lines = []LineID{}
	for _, d := range debts {
		if whole {
			d.Lines = d.Lines[max(0, len(d.Lines)-linesPerDebt):]
		}
		b.lines = append(b.lines, d.Lines...)
	}
	lines, err := Lines(ctx, q, b, master.Page[Line]{})
	byID := make(map[LineID]Line, len(lines))
	for _, l := range lines {
		byID[l.ID] = l
	}
	return byID, err
}

// Position is where one side stands in one currency.
type Position struct {
	Side             Side
	Name             string // A host's.
	Currency         string
	ToPay, ToReceive terms.Money
}

// Net returns what the side is left with once all is paid, which is negative if it pays more than it receives.
func (p Position) Net() terms.Money { return p.ToReceive - p.ToPay }

// Short returns how much more the side pays than it receives.
func (p Position) Short() terms.Money { return -p.Net() }

// Positions adds up debts by side: hosts by name, and then the others. In each currency their nets come to nothing.
// If the books are one account's or have a reader, it returns only that account's.
func Positions(ctx context.Context, q master.Querier, b Books) ([]Position, error) {
	args := b.args()
	args["only"] = SideOf(cmp.Or(b.Account, b.Reader))
	rows, _ := q.Query(ctx, `
		WITH debts AS (SELECT one, other, currency, sum(amount)::bigint AS net FROM `+unsettled+` u GROUP BY one, other, stranger, currency),
		pairs AS (
			SELECT one, other, currency, sum(greatest(net, 0)) AS forth, sum(greatest(-net, 0)) AS back FROM debts WHERE net <> 0 GROUP BY 1, 2, 3)
		SELECT side, `+sideName("side")+` AS name, currency, sum(pays)::bigint, sum(receives)::bigint
		FROM pairs, LATERAL (VALUES (one, forth, back), (other, back, forth)) s (side, pays, receives)
		WHERE @only::text IN ('', side) GROUP BY side, currency
		ORDER BY array_position('{platform,guest,outside}', side) NULLS FIRST, name, side, currency`, pgx.QueryExecModeCacheDescribe, args)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Position])
}

package rescue

import (
	"cmp"
	"context"
	"maps"
	"slices"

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

// Debts returns what is still to be paid, the oldest first. Lines that cancel out are no debt.
func Debts(ctx context.Context, q master.Querier, b Books) ([]Debt, error) {
	rows, _ := q.Query(ctx, `
		WITH netted AS (
			SELECT least(n.payer, n.payee) AS one, greatest(n.payer, n.payee) AS other, l.currency, array_agg(n.id ORDER BY n.id) AS lines,
				sum(CASE WHEN n.payer < n.payee THEN n.amount ELSE -n.amount END)::bigint AS net
			FROM `+inBooks+` WHERE n.payment_id IS NULL AND NOT n.paid_already AND n.payer <> n.payee
			GROUP BY 1, 2, 3, CASE n.payee WHEN 'guest' THEN coalesce(l.stay_id, l.case_id) WHEN 'outside' THEN coalesce(l.walk_id, l.corrects, l.id) END),
		debts AS (
			SELECT CASE WHEN net > 0 THEN one ELSE other END AS payer, CASE WHEN net > 0 THEN other ELSE one END AS payee, abs(net) AS amount, currency, lines
			FROM netted WHERE net <> 0)
		SELECT payer, payee, `+sideName("payer")+`, `+sideName("payee")+`, amount, currency, lines FROM debts ORDER BY lines[1]`,
		pgx.QueryExecModeCacheDescribe, b.args())
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Debt])
}

// LinesOf returns the lines of some debts, by id.
func LinesOf(ctx context.Context, q master.Querier, b Books, debts []Debt) (map[LineID]Line, error) {
	b.lines = []LineID{}
	for _, d := range debts {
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
// If account is not zero, it returns only that account's.
func Positions(debts []Debt, account master.AccountID) []Position {
	type key struct {
		side     Side
		currency string
	}
	all := map[key]Position{}
	add := func(side Side, name, currency string, toPay, toReceive terms.Money) {
		if account.IsZero() || side == SideOf(account) {
			p := all[key{side, currency}]
			all[key{side, currency}] = Position{side, name, currency, p.ToPay + toPay, p.ToReceive + toReceive}
		}
	}
	for _, d := range debts {
		add(d.Payer, d.PayerName, d.Currency, d.Amount, 0)
		add(d.Payee, d.PayeeName, d.Currency, 0, d.Amount)
	}
	rank := func(p Position) int { return slices.Index([]Side{PlatformSide, GuestSide, OutsideSide}, p.Side) }
	return slices.SortedFunc(maps.Values(all), func(a, b Position) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Side, b.Side), cmp.Compare(a.Currency, b.Currency))
	})
}

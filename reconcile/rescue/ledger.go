package rescue

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/bojanz/currency"
	"github.com/jackc/pgx/v5"

	"nightbook/internal/spreadsheet"
	"nightbook/master"
	"nightbook/master/night"
)

const maxAmount = master.Money(1_000_000_000_000_000)

// Cost is a kind of ledger entry.
type Cost string

// The kinds of cost.
const (
	PriceDifference Cost = "price_difference"
	Transport       Cost = "transport"
	Refund          Cost = "refund"
	SitePenalty     Cost = "penalty"
)

// Costs lists them.
var Costs = []Cost{Transport, PriceDifference, Refund, SitePenalty}

// Charge is one entry of the ledger. A negative one corrects an earlier one.
type Charge struct {
	Case         master.ClashID
	PropertyName string
	At           time.Time
	Kind         Cost
	Amount       master.Money
	HostShare    master.Money // The platform pays the rest.
	Currency     string
	Note         string
	Timezone     string
}

// share rounds towards zero, so that an entry and its correction cancel exactly.
func share(amount master.Money, percent int) master.Money {
	return amount * master.Money(percent) / 100
}

// Charge adds a cost, split by the terms that held when the case opened. Bills
// often come after a case has closed.
func (w *Work) Charge(ctx context.Context, kind Cost, amount master.Money, note string) error {
	if !slices.Contains(Costs, kind) {
		return master.BadField("kind", "must be price_difference, transport, refund or penalty")
	}
	if err := w.checkPayer(ctx); err != nil {
		return err
	}
	var sum master.Money
	if err := w.tx.QueryRow(ctx, `SELECT coalesce(sum(amount), 0)::bigint FROM ledger WHERE case_id = $1 AND kind = $2`, w.Case.ID, kind).Scan(&sum); err != nil {
		return err
	}
	if amount < 0 && sum+amount < 0 {
		return master.BadField("amount", "corrects more than the %d recorded as %s", sum, kind)
	}
	return w.charge(ctx, kind, amount, note)
}

// checkPayer keeps a host from naming a sum of which the platform pays a share.
func (w *Work) checkPayer(ctx context.Context) error {
	plan, err := planFor(ctx, w.tx, w.Case)
	if err == nil && w.agent.Host && plan.HostPercent < 100 {
		return master.Refuse(master.Forbidden, "the platform pays part of this case's costs, so it is for support to record them")
	}
	return err
}

func (w *Work) charge(ctx context.Context, kind Cost, amount master.Money, note string) error {
	if amount == 0 || amount > maxAmount || amount < -maxAmount {
		return master.BadField("amount", "must be an amount in minor units, other than zero")
	}
	if err := master.CheckNote(note); err != nil {
		return err
	}
	plan, err := planFor(ctx, w.tx, w.Case)
	if err != nil {
		return err
	}
	_, err = w.tx.Exec(ctx, `
		INSERT INTO ledger (id, case_id, property_id, kind, amount, host_share, currency, note) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		master.NewID[Charge](), w.Case.ID, w.Case.Property, kind, amount, share(amount, plan.HostPercent), w.home.Property().Currency, note)
	if err != nil {
		return err
	}
	return w.Log(ctx, Entry{Action: "charged", Detail: fmt.Sprintf("%s %d", kind, amount), About: About{Cost: kind, Amount: amount}})
}

const selectCharges = `
	SELECT l.case_id, p.name, l.at, l.kind, l.amount, l.host_share, l.currency, l.note, p.timezone
	FROM ledger l JOIN properties p ON p.id = l.property_id `

// Ledger returns a case's costs, in order.
func Ledger(ctx context.Context, q master.Querier, id master.ClashID) ([]Charge, error) {
	rows, _ := q.Query(ctx, selectCharges+`WHERE l.case_id = $1 ORDER BY l.id`, id)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Charge])
}

// WriteStatement writes an account's costs as CSV, with amounts in major units.
// Dates narrows it to those entered on some days at their property, unless it is empty.
func WriteStatement(ctx context.Context, q master.Querier, account master.AccountID, dates night.Range, w io.Writer) error {
	rows, _ := q.Query(ctx, selectCharges+`WHERE p.account_id = $1 ORDER BY l.id`, account)
	charges, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Charge])
	if err != nil {
		return err
	}
	records := [][]string{{"date", "property", "case", "kind", "currency", "amount", "host_pays", "platform_pays", "note"}}
	for _, c := range charges {
		zone, err := master.LoadZone(c.Timezone)
		if err != nil {
			return err
		}
		day := night.At(c.At, zone)
		if !dates.Empty() && !dates.Contains(day) {
			continue
		}
		record := []string{day.String(), spreadsheet.Text(c.PropertyName), c.Case.String(), string(c.Kind), c.Currency}
		for _, minor := range []master.Money{c.Amount, c.HostShare, c.Amount - c.HostShare} {
			amount, err := currency.NewAmountFromInt64(int64(minor), c.Currency)
			if err != nil {
				return err
			}
			record = append(record, amount.Number())
		}
		records = append(records, append(record, spreadsheet.Text(c.Note)))
	}
	return spreadsheet.Write(w, records)
}

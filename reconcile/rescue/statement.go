package rescue

import (
	"context"
	"io"

	"github.com/bojanz/currency"
	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

type statementLine struct {
	Charge

	Case                   master.CaseID
	PropertyName, Timezone string
}

// WriteStatement writes an account's costs as CSV, with amounts in major units.
// Dates narrows it to those entered on some days at their property, unless it is empty.
func WriteStatement(ctx context.Context, q master.Querier, account master.AccountID, dates night.Range, w io.Writer) error {
	rows, _ := q.Query(ctx, `
		SELECT `+chargeColumns+`, l.case_id, p.name, p.timezone
		FROM ledger l JOIN properties p ON p.id = l.property_id WHERE p.account_id = $1 ORDER BY l.id`, account)
	charges, err := pgx.CollectRows(rows, pgx.RowToStructByPos[statementLine])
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
		for _, minor := range []terms.Money{c.Amount, c.HostShare, c.Amount - c.HostShare} {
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

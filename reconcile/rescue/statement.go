package rescue

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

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

// WriteStatement writes an account's costs and refunds as CSV, with amounts in major units.
// Dates narrows it to those entered on some days at their property, unless it is empty.
func WriteStatement(ctx context.Context, q master.Querier, account master.AccountID, dates night.Range, w io.Writer) error {
	rows, _ := q.Query(ctx, `
		SELECT `+chargeColumns+`, l.case_id, p.name, p.timezone
		FROM ledger l JOIN properties p ON p.id = l.property_id WHERE p.account_id = $1 AND l.kind NOT IN ($2, $3) ORDER BY l.id`,
		account, PassedOn, Unsplit)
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
		for _, minor := range []terms.Money{c.Amount, c.HostShare, c.PlatformShare()} {
			record = append(record, spreadsheet.Amount(int64(minor), c.Currency))
		}
		records = append(records, append(record, spreadsheet.Text(c.Note)))
	}
	return spreadsheet.Write(w, records)
}

// WriteLines writes the lines of some books as CSV, oldest first, with amounts in major units.
// Dates narrows it as it does for [WriteStatement].
func WriteLines(ctx context.Context, q master.Querier, b Books, dates night.Range, w io.Writer) error {
	lines, err := Lines(ctx, q, b, master.Page[Line]{})
	if err != nil {
		return err
	}
	records := [][]string{strings.Fields(`date case property moved_to guest room first_night last_night kind payer payee currency amount
		entered_by settled_on settled_by note payer_id payee_id line payment`)}
	for _, l := range slices.Backward(lines) {
		if dates.Empty() || dates.Contains(night.At(l.At, l.Zone)) {
			records = append(records, l.record())
		}
	}
	return spreadsheet.Write(w, records)
}

func (l Line) record() []string {
	var first, last, settled, payment string
	if nights := l.Nights.Bounds(); !nights.Empty() {
		first, last = nights.From.String(), nights.To.Add(-1).String()
	}
	if l.Settled != nil {
		settled = night.At(*l.Settled, l.Zone).String()
	}
	if !l.Payment.IsZero() {
		payment = l.Payment.String()
	}
	text := spreadsheet.Text
	return []string{
		night.At(l.At, l.Zone).String(), l.Case.String(), text(l.Home), text(l.Away), text(l.Guest), text(l.Room), first, last, string(l.Kind),
		text(cmp.Or(l.PayerName, string(l.Payer))), text(cmp.Or(l.PayeeName, string(l.Payee))), l.Currency, spreadsheet.Amount(int64(l.Amount), l.Currency),
		text(l.EnteredBy), settled, text(l.SettledBy), text(l.Note), string(l.Payer), string(l.Payee), l.ID.String(), payment,
	}
}

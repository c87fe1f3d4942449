package bill

import (
	"io"
	"slices"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/master/terms"
)

// WriteCSV writes bills for an accountant, with a row for each tax of each. Only a bill's first row
// has its net and its total, so that every column of amounts but the taxable values can be added up.
func WriteCSV(w io.Writer, bills []Bill) error {
	rows := [][]string{{
		"number", "date", "gstin", "buyer", "buyer_gstin", "replaced_by", "currency", "net", "rounding", "total", "tax", "percent", "taxable", "tax_amount", "app",
	}}
	text := spreadsheet.Text
	for _, b := range slices.Backward(bills) {
		amount := func(m terms.Money) string { return spreadsheet.Amount(int64(m), b.Currency) }
		about := []string{b.Number, b.Date.String(), b.Issuer.GSTIN, text(b.Buyer.Name), b.Buyer.GSTIN, b.ReplacementNumber, b.Currency}
		totals := []string{amount(b.Net()), amount(b.Rounding), amount(b.Total)}
		if len(b.Taxes) == 0 {
			rows = append(rows, slices.Concat(about, totals, make([]string, 4), []string{text(b.App)}))
		}
		for _, t := range b.Taxes {
			rows = append(rows, slices.Concat(about, totals, []string{text(t.Name), t.Percent.String(), amount(t.Taxable), amount(t.Amount), text(b.App)}))
			totals = make([]string, len(totals))
		}
	}
	return spreadsheet.Write(w, rows)
}

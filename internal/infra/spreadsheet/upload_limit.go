package spreadsheet

import "nightbook/master/refusal"

// The limits of an upload's files together. A row or a cell takes many times its size in memory,
// and a small archive or workbook can hold a great many.
const (
	maxUploadRows      = 100_000
	maxUploadCells     = 4_000_000
	maxUploadTextBytes = 32 << 20
)

var errUploadTooLarge = refusal.New(refusal.Invalid, "sheet.upload_too_large",
	"Rows", maxUploadRows, "Cells", maxUploadCells, "Megabytes", maxUploadTextBytes>>20)

// count refuses the row that takes a bounded reader past a limit.
func (r *Reader) count(row Row) error {
	r.rows++
	r.cells += len(row.Cells)
	for _, cell := range row.Cells {
		r.textBytes += len(cell)
	}
	if r.Bounded && (r.rows > maxUploadRows || r.cells > maxUploadCells || r.textBytes > maxUploadTextBytes) {
		return errUploadTooLarge
	}
	return nil
}

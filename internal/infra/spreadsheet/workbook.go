package spreadsheet

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"nightbook/master/refusal"
)

// The limits of a workbook. Rows and columns are those of a sheet, and the rest are of all its sheets together.
const (
	maxFileBytes     = 16 << 20
	maxUnpackedBytes = 32 << 20
	maxTextBytes     = 16 << 20
	maxSheets        = 200
	maxRows          = 100_000
	maxColumns       = 256
	maxCells         = 250_000 // With the empty ones before a row's last.
)

var errTooLarge = refusal.New(refusal.Invalid, "sheet.too_large",
	"Megabytes", maxFileBytes>>20, "Unpacked", maxUnpackedBytes>>20, "Sheets", maxSheets, "Rows", maxRows, "Columns", maxColumns, "Cells", maxCells)

// workbook collects cells, in any order, within the limits.
type workbook struct {
	sheets           []*grid
	cells, textBytes int
}

// grid is a sheet that is being read. Rows and columns count from zero.
type grid struct {
	book *workbook
	name string
	rows map[int][]string
}

func (w *workbook) addSheet(name string) (*grid, error) {
	if len(w.sheets) == maxSheets {
		return nil, errTooLarge
	}
	g := &grid{w, tidy(name), map[int][]string{}}
	w.sheets = append(w.sheets, g)
	return g, nil
}

func (g *grid) set(row, column int, text string) error {
	if g.book.textBytes += len(text); g.book.textBytes > maxTextBytes {
		return errTooLarge
	}
	if text = tidy(text); text == "" {
		return nil
	}
	cells := g.rows[row]
	added := max(0, column+1-len(cells))
	if g.book.cells += added; g.book.cells > maxCells || row >= maxRows || column >= maxColumns {
		return errTooLarge
	}
	cells = append(cells, make([]string, added)...)
	cells[column] = text
	g.rows[row] = cells
	return nil
}

// tidy gives a cell the text that it would have in a CSV file.
func tidy(text string) string {
	return clean(lineEnds.Replace(norm.NFC.String(strings.ReplaceAll(text, "\x00", ""))))
}

// filledSheets returns the sheets that have any cell, with their headings still among the rows.
func (w *workbook) filledSheets() (sheets []Sheet) {
	for _, g := range w.sheets {
		s := Sheet{Name: g.name}
		for _, row := range slices.Sorted(maps.Keys(g.rows)) {
			s.Rows = append(s.Rows, Row{row + 1, g.rows[row]})
		}
		if len(s.Rows) > 0 {
			sheets = append(sheets, s)
		}
	}
	return sheets
}

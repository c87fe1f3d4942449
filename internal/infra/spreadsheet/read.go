// Package spreadsheet reads CSV files and workbooks as people save them, and writes CSV that is safe to open.
package spreadsheet

import (
	"context"
	"regexp"
	"strings"
	"unicode"

	"nightbook/internal/infra/charset"
)

// headingWithin is how many rows of titles may stand above the headings.
const headingWithin = 20

// Row is a row that is not blank. It may have fewer cells than there are headings.
type Row struct {
	Number int // As a spreadsheet shows it.
	Cells  []string
}

// Sheet is a CSV file, or one sheet of a workbook.
type Sheet struct {
	Name     string // Empty for a CSV file.
	Headings Row    // It has no cells if no heading is known.
	Rows     []Row  // Those below the headings.
}

// Reader reads the files of one import.
type Reader struct {
	// Known reports whether a cell is a heading.
	Known func(heading string) bool
	// Bounded holds all the files together to the limits of an upload.
	Bounded bool

	rows, cells, textBytes int
}

// Read returns the sheets of a CSV file, an .xlsx or .xls workbook, or a page of HTML tables, which
// it tells apart by their bytes. There is at least one; a workbook's empty sheets are left out, and
// its hidden sheets and rows are not. A sheet's headings are the row that has the most known cells.
//
// A workbook's cells are given as text, however they are shown: 2027-03-14, 2027-03-14 18:30, 18:30,
// 18%, 4200.5, ₹4200, TRUE or #REF!. A formula gives the result that was saved with it.
func (r *Reader) Read(ctx context.Context, data []byte) ([]Sheet, error) {
	if formatOf(data) == nil {
		sheet, err := r.readCSV(charset.Decode(string(data)))
		return []Sheet{sheet}, err
	}
	sheets, err := readInChild(ctx, data)
	if err != nil {
		return nil, err
	}
	if len(sheets) == 0 {
		return nil, errEmpty
	}
	for i, s := range sheets {
		for _, row := range s.Rows {
			if err := r.count(row); err != nil {
				return nil, err
			}
		}
		sheets[i] = Sheet{Name: s.Name}
		if at, score := findHeadings(s.Rows, r.Known); score > 0 {
			sheets[i].Headings, sheets[i].Rows = s.Rows[at], s.Rows[at+1:]
		}
	}
	return sheets, nil
}

// findHeadings returns the first of the rows that have the most known cells, and how many it has.
func findHeadings(rows []Row, known func(heading string) bool) (at, best int) {
	for i, row := range rows[:min(len(rows), headingWithin)] {
		score := 0
		for _, cell := range row.Cells {
			if known(cell) {
				score++
			}
		}
		if score > best {
			at, best = i, score
		}
	}
	return at, best
}

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// textFormula is how some programs keep a number's leading zeros.
var textFormula = regexp.MustCompile(`^="([^"]*)"$`)

func clean(cell string) string {
	cell = strings.TrimFunc(strings.ReplaceAll(cell, "\u00a0", " "), func(r rune) bool {
		return unicode.IsSpace(r) || r != '\u200c' && r != '\u200d' && unicode.Is(unicode.Cf, r) // Joiners are part of Hindi words.
	})
	if !strings.ContainsAny(cell, `'"`) { // Most have no quote, and the expressions are slow.
		return cell
	}
	return guarded.ReplaceAllString(textFormula.ReplaceAllString(cell, "$1"), "$1$2$3$4")
}

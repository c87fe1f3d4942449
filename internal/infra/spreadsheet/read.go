// Package spreadsheet reads CSV as people save it, and writes CSV that is safe to open.
package spreadsheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nightbook/internal/infra/charset"
	"nightbook/master/refusal"
)

// headingWithin is how many rows of titles may stand above the headings.
const headingWithin = 20

// Row is a row that is not blank.
type Row struct {
	Number int // As a spreadsheet shows it.
	Cells  []string
}

// ErrWorkbook refuses a spreadsheet program's own format.
var ErrWorkbook = refusal.New(refusal.Invalid, "sheet.is_workbook")

var separatorLine = regexp.MustCompile(`(?i)^"?sep=.*\n`)

// Sheet is a CSV file, or one sheet of a workbook.
type Sheet struct {
	Name     string // Empty for a CSV file.
	Headings Row    // It has no cells if no heading is known.
	Rows     []Row  // Those below the headings.
}

// Read returns the sheets of a file. A sheet's headings are the row that has the most cells that known accepts.
func Read(data []byte, known func(heading string) bool) ([]Sheet, error) {
	headings, rows, err := readCSV(data, known)
	return []Sheet{{Headings: headings, Rows: rows}}, err
}

// readCSV takes the separator that gives the most known headings.
func readCSV(data []byte, known func(heading string) bool) (headings Row, rows []Row, err error) {
	text, err := decode(data)
	if err != nil {
		return Row{}, nil, err
	}
	text = separatorLine.ReplaceAllString(strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text), "")
	var separator rune
	var best, at int
	for _, candidate := range ",;\t|" {
		first, _ := split(text, candidate, true, headingWithin)
		for i, row := range first {
			if score := len(slices.DeleteFunc(row.Cells, func(cell string) bool { return !known(cell) })); score > best {
				separator, best, at = candidate, score, i
			}
		}
	}
	if best == 0 {
		return Row{}, nil, nil
	}
	if rows, err = split(text, separator, false, -1); errors.Is(err, csv.ErrBareQuote) {
		rows, err = split(text, separator, true, -1)
	}
	if broken, ok := errors.AsType[*csv.ParseError](err); ok {
		return Row{}, nil, refusal.New(refusal.Invalid, "sheet.unclosed_quote", "Line", broken.StartLine)
	}
	return rows[at], rows[at+1:], err
}

func decode(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return "", ErrWorkbook
	}
	text := strings.TrimRight(norm.NFC.String(charset.Decode(string(data))), "\x00\x1a")
	if strings.Contains(text, "\x00") {
		return "", refusal.New(refusal.Invalid, "sheet.not_csv")
	}
	return text, nil
}

// split returns the first limit rows, or all if that is negative.
func split(text string, separator rune, strayQuotes bool, limit int) (rows []Row, err error) {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, strayQuotes, separator != '\t'
	for linesInCells := 0; len(rows) != limit; {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return rows, err
		}
		line, _ := r.FieldPos(0)
		row := Row{line - linesInCells, cells}
		for i, cell := range cells {
			if _, rest, _ := strings.Cut(cell, "\n"); strayQuotes && strings.Count(rest, string(separator)) >= max(2, len(cells)-1) {
				return rows, &csv.ParseError{StartLine: line, Err: csv.ErrQuote} // The cell has swallowed the rows below.
			}
			linesInCells += strings.Count(cell, "\n")
			cells[i] = clean(cell)
		}
		if strings.Join(cells, "") != "" {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// textFormula is how some programs keep a number's leading zeros.
var textFormula = regexp.MustCompile(`^="([^"]*)"$`)

func clean(cell string) string {
	cell = strings.TrimFunc(strings.ReplaceAll(cell, "\u00a0", " "), func(r rune) bool {
		return unicode.IsSpace(r) || r != '\u200c' && r != '\u200d' && unicode.Is(unicode.Cf, r) // Joiners are part of Hindi words.
	})
	return guarded.ReplaceAllString(textFormula.ReplaceAllString(cell, "$1"), "$1$2$3$4")
}

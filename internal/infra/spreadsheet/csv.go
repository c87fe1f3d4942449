package spreadsheet

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"nightbook/master/refusal"
)

var separatorLine = regexp.MustCompile(`(?i)^"?sep=.*\n`)

// readCSV takes the separator that gives the most known headings.
func readCSV(text string, known func(heading string) bool) (Sheet, error) {
	text = strings.TrimRight(norm.NFC.String(text), "\x00\x1a")
	if strings.Contains(text, "\x00") {
		return Sheet{}, errNotASheet
	}
	text = separatorLine.ReplaceAllString(lineEnds.Replace(text), "")
	var separator rune
	var best, at int
	for _, candidate := range ",;\t|" {
		first, _ := split(text, candidate, true, headingWithin)
		if i, score := findHeadings(first, known); score > best {
			separator, best, at = candidate, score, i
		}
	}
	if best == 0 {
		return Sheet{}, nil
	}
	rows, err := split(text, separator, false, -1)
	if errors.Is(err, csv.ErrBareQuote) {
		rows, err = split(text, separator, true, -1)
	}
	if broken, ok := errors.AsType[*csv.ParseError](err); ok {
		return Sheet{}, refusal.New(refusal.Invalid, "sheet.unclosed_quote", "Line", broken.StartLine)
	}
	return Sheet{Headings: rows[at], Rows: rows[at+1:]}, err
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

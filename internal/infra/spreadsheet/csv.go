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

// maxRowBytes is far more than any sheet has in a row. Splitting one can take forty times its size.
const maxRowBytes = 1 << 20

var separatorLine = regexp.MustCompile(`(?i)^"?sep=.*\n`)

// readCSV takes the separator that gives the most known headings.
func (r *Reader) readCSV(text string) (Sheet, error) {
	text = strings.TrimRight(norm.NFC.String(text), "\x00\x1a")
	if strings.Contains(text, "\x00") {
		return Sheet{}, errNotASheet
	}
	text = separatorLine.ReplaceAllString(lineEnds.Replace(text), "")
	switch start := strings.TrimLeft(text, " \n\t,;|\""); {
	case start == "":
		return Sheet{}, errEmpty
	case strings.HasPrefix(start, "BEGIN:VCALENDAR"):
		return Sheet{}, errCalendar
	}
	var separator rune
	var best, at int
	for _, candidate := range ",;\t|" {
		first, _ := split(text, candidate, true, headingWithin, new(Reader))
		if i, score := findHeadings(first, r.Known); score > best {
			separator, best, at = candidate, score, i
		}
	}
	if best == 0 {
		return Sheet{}, nil
	}
	before := *r
	rows, err := split(text, separator, false, -1, r)
	if errors.Is(err, csv.ErrBareQuote) {
		*r = before
		rows, err = split(text, separator, true, -1, r)
	}
	if broken, ok := errors.AsType[*csv.ParseError](err); ok {
		return Sheet{}, refusal.New(refusal.Invalid, "sheet.unclosed_quote", "Line", broken.StartLine)
	}
	if err != nil {
		return Sheet{}, err
	}
	return Sheet{Headings: rows[at], Rows: rows[at+1:]}, nil
}

// split returns the first limit rows, or all if that is negative.
func split(text string, separator rune, strayQuotes bool, limit int, tally *Reader) (rows []Row, err error) {
	source := &io.LimitedReader{R: strings.NewReader(text)}
	r := csv.NewReader(source)
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, strayQuotes, separator != '\t'
	for linesInCells := 0; len(rows) != limit; {
		source.N = maxRowBytes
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
		if source.N == 0 {
			return rows, errNotASheet
		}
		if strings.Join(cells, "") == "" {
			continue
		}
		if err := tally.count(row); err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

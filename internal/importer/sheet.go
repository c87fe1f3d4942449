package importer

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/master"
	"nightbook/master/refusal"
)

type sheetKind int

const (
	ofRooms sheetKind = iota
	ofBookings
	ofNights
)

// sheet is a file whose headings have been understood.
type sheet struct {
	name     string
	number   int // Its place in [Report.Files].
	kind     sheetKind
	layout   *Layout // Nil unless it is a site's download.
	exported bool    // It is from an export, and so nobody has typed it.
	headings []string
	fields   map[string]int // The index of each column.
	sites    []string       // Those with a column of links, whose field is siteField.
	unread   []string       // The headings that mean nothing to us.
	rows     []spreadsheet.Row
	statuses map[string]status // By cell, as they are met.

	order     DateOrder
	datesOpen bool // The order is a guess, until the person answers.
	converted conversion
}

func siteField(site string) string { return linkField + ":" + site }

// heading returns what the file calls a field, or "" if it has no such column.
func (s *sheet) heading(field string) string {
	if i, ok := s.fields[field]; ok {
		return s.headings[i]
	}
	return ""
}

// row reads cells. Its readers return zero for an empty cell, and note a fault
// for one that they cannot read.
type row struct {
	Place

	cells  []string
	faults []error
}

// isTotal reports whether a line is a total, a comment or the headings repeated on another page.
func (s *sheet) isTotal(line spreadsheet.Row) bool {
	first := cmp.Or(line.Cells...)
	comment := strings.HasPrefix(first, example) || first[0] == '#' && first == strings.Join(line.Cells, "")
	return comment || slices.Equal(line.Cells, s.headings) || among("total totals grandtotal subtotal कुल", first)
}

func (s *sheet) all() iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for _, line := range s.rows {
			r := &row{Place: Place{s, line.Number}, cells: line.Cells}
			if len(line.Cells) > len(s.headings) && cmp.Or(line.Cells[len(s.headings):]...) != "" {
				r.fault(refusal.New(refusal.Invalid, "sheet.extra_cells"))
			}
			if !yield(r) {
				return
			}
		}
	}
}

// apart returns the row without its faults, for reading cells that are not worth leaving it out for.
func (r *row) apart() *row { return &row{Place: r.Place, cells: r.cells} }

func (r *row) fault(err error) { r.faults = append(r.faults, err) }

// valid reports whether the row has no fault, and otherwise records them.
func (r *row) valid(report *Report) bool {
	for _, err := range r.faults {
		_ = report.addProblem(r.Place, err) // All are refusals.
	}
	return len(r.faults) == 0
}

func (r *row) cell(field string) string {
	if i, ok := r.sheet.fields[field]; ok && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// value is cell for all but names and notes, where people write "nothing" in many ways.
func (r *row) value(field string) string {
	if cell := r.cell(field); !slices.Contains([]string{"-", "–", "—", "n/a", "#n/a", "na", "null", "none", "nil"}, strings.ToLower(cell)) {
		return cell
	}
	return ""
}

func (r *row) name(field string) string { return r.checkedName(field, r.cell(field)) }

func (r *row) checkedName(field, name string) string {
	if strings.Contains(name, "??") && !strings.ContainsFunc(name, unicode.IsLetter) || strings.ContainsRune(name, '\ufffd') {
		r.fault(refusal.BadField(field, "sheet.letters_lost", "Cell", name))
	} else if err := master.CheckLine(field, name); err != nil {
		r.fault(err)
	}
	return name
}

func (r *row) require(fields ...string) {
	for _, field := range fields {
		if r.value(field) == "" {
			r.fault(refusal.BadField(field, "input.empty"))
		}
	}
}

func (r *row) count(field string) *int {
	return read(r, field, func(text string) (int, error) { return cell{field: field, text: text}.count() })
}

func (r *row) decimal(field string) *float64 {
	return read(r, field, func(cell string) (float64, error) {
		n, err := strconv.ParseFloat(strings.Replace(digits(cell), ",", ".", 1), 64)
		if err != nil {
			return 0, refusal.BadField(field, "sheet.not_a_number", "Cell", cell)
		}
		return n, nil
	})
}

func (r *row) flag(field string) *bool {
	return read(r, field, func(text string) (bool, error) { return cell{field: field, text: text}.flag() })
}

func (r *row) list(field string) []string { return splitList(r.value(field)) }

// splitList splits at bars if there are any, and otherwise at commas and semicolons.
func splitList(cell string) (items []string) {
	separators := ",;"
	if strings.Contains(cell, "|") {
		separators = "|"
	}
	for item := range strings.FieldsFuncSeq(cell, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func read[T any](r *row, field string, parse func(cell string) (T, error)) *T {
	if r.value(field) == "" {
		return nil
	}
	value, err := parse(r.value(field))
	if err != nil {
		r.fault(err)
		return nil
	}
	return &value
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

package importer

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"nightbook/ical"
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
	kind     sheetKind
	headings []string
	fields   map[string]int // The index of each column.
	sites    []string       // Those with a column of links, whose field is siteField.
	unread   []string       // The headings that mean nothing to us.
	rows     []spreadsheet.Row
	order    DateOrder
}

func siteField(site string) string { return linkField + ":" + site }

// isHeading reports whether a cell heads a column of any kind of sheet.
func (p *Plan) isHeading(cell string) bool {
	return cell != "" && len(cell) < 100 && cmp.Or(roomColumns.field(cell), bookingColumns.field(cell), nightColumns.field(cell)) != ""
}

// openSheet tells from a table's headings what it holds.
func openSheet(t table, sites *ical.Sites) (*sheet, error) {
	s := &sheet{name: t.file, fields: map[string]int{}, headings: t.Headings.Cells, rows: t.Rows}
	heads := func(c columns, fields ...string) bool {
		return slices.ContainsFunc(s.headings, func(h string) bool { return slices.Contains(fields, c.field(h)) })
	}
	known, needed := roomColumns, []string{"property", "room"}
	switch {
	case heads(bookingColumns, "check_in", "check_out"):
		s.kind, known, needed = ofBookings, bookingColumns, []string{"room", "check_in", "check_out"}
		if !heads(known, "check_out") && heads(known, "nights") {
			needed = needed[:2]
		}
	case heads(nightColumns, "from", "to"):
		s.kind, known, needed = ofNights, nightColumns, []string{"room", "from", "to"}
	}
	for i, heading := range s.headings {
		field := known.field(heading)
		if site, ok := siteColumn(sites, heading); ok && field == "" && s.kind == ofRooms {
			field, s.sites = siteField(site), append(s.sites, site)
		}
		onlyOnce := field != "" && field != "note"
		field = cmp.Or(field, detailColumns[s.kind].field(heading))
		if first, twice := s.fields[field]; twice && onlyOnce {
			return s, refusal.New(refusal.Invalid, "sheet.same_columns", "First", s.headings[first], "Second", heading)
		} else if field != "" && !twice {
			s.fields[field] = i
		} else if heading != "" {
			s.unread = append(s.unread, heading)
		}
	}
	for _, field := range needed {
		if _, ok := s.fields[field]; !ok {
			return s, refusal.New(refusal.Invalid, "sheet.column_missing", "Heading", strings.Fields(known[field])[0])
		}
	}
	return s, nil
}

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

// all yields the rows, without totals, comments and headings repeated on each page.
func (s *sheet) all() iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for _, line := range s.rows {
			r := &row{Place: Place{s, line.Number}, cells: line.Cells}
			first := cmp.Or(line.Cells...)
			comment := strings.HasPrefix(first, example) || first[0] == '#' && first == strings.Join(line.Cells, "")
			if slices.Equal(line.Cells, s.headings) || among("total totals grandtotal subtotal कुल", first) || comment {
				continue
			}
			if len(line.Cells) > len(s.headings) && cmp.Or(line.Cells[len(s.headings):]...) != "" {
				r.fault(refusal.New(refusal.Invalid, "sheet.extra_cells"))
			}
			if !yield(r) {
				return
			}
		}
	}
}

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

func (r *row) name(field string) string {
	name := r.cell(field)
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

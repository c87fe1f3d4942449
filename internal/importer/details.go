package importer

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// details are, by field, the cells that are worth less than their row. One that cannot
// be read or kept is left empty with a note, and the row goes in.
type details map[string]cell

// cell is the text of one field. It means nothing until the property is known.
type cell struct {
	Place

	field, text string
	currency    string // What its row or heading says that an amount is in, if anything.
	property    *master.Property
}

// details returns those of the columns that the row fills.
func (r *row) details(c columns) details {
	d := details{}
	for field := range c {
		if r.value(field) != "" {
			d[field] = r.detail(field)
		}
	}
	return d
}

func (r *row) detail(field string) cell {
	return cell{Place: r.Place, field: field, text: r.value(field), currency: r.currency(field)}
}

// merge adds what a later row says of the same room or property. The first word stands.
func (d details) merge(later details, report *Report) {
	for _, field := range slices.Sorted(maps.Keys(later)) {
		first, said := d[field]
		if !said {
			d[field] = later[field]
		} else if first.text != later[field].text {
			report.noteLeftEmpty(later[field].Place, refusal.BadField(field, "sheet.differs_from_row", "Row", first.Row))
		}
	}
}

// detailReader reads details for one property, and notes those that it cannot.
type detailReader struct {
	details  details
	property *master.Property
	report   *Report
}

func (m *propertyImport) reader(d details) detailReader {
	return detailReader{d, &m.property, &m.report}
}

// readDetail returns nil unless the field is given and can be read.
func readDetail[T any](r detailReader, field string, parse func(cell) (T, error)) *T {
	c, given := r.details[field]
	if !given {
		return nil
	}
	c.property = r.property
	value, err := parse(c)
	if err != nil {
		r.report.noteLeftEmpty(c.Place, err)
		return nil
	}
	return &value
}

// setDetail leaves into as it is unless the field is given and can be read.
func setDetail[T any](r detailReader, field string, into *T, parse func(cell) (T, error)) {
	if value := readDetail(r, field, parse); value != nil {
		*into = *value
	}
}

// neededBy gives the detail that cannot be kept without another.
var neededBy = map[string]string{"included_guests": "extra_guest_price", "legal_name": "gstin", "address": "gstin"}

// leavingOutRefused calls try, and again without each detail that it is refused for. A failed try must undo itself.
func (m *propertyImport) leavingOutRefused(all details, try func(details) error) error {
	d := maps.Clone(all)
	for {
		notes := m.report.Notes
		err := try(d)
		if err == nil {
			return nil
		}
		m.report.Notes = notes
		field := refusedField(err)
		c, given := d[field]
		if dependent, has := d[neededBy[field]]; has && !given {
			c, given = dependent, true
			err = refusal.BadField(c.field, "sheet.needs_column", "Heading", strings.ReplaceAll(field, "_", " "))
		}
		if !given {
			return err
		}
		m.report.noteLeftEmpty(c.Place, err)
		delete(d, c.field)
	}
}

// refusedField returns the field that err refuses, if any. That of taxes[1].name is taxes.
func refusedField(err error) string {
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return ""
	}
	field, _, _ := strings.Cut(refused.Field, "[")
	return field
}

func (c cell) refuse(key string) error { return refusal.BadField(c.field, key, "Cell", c.text) }

func (c cell) refuseUnlike(example string) error {
	return refusal.BadField(c.field, "sheet.unlike_example", "Cell", c.text, "Example", example)
}

// part returns a cell that has only some of the text.
func (c cell) part(text string) cell {
	c.text = strings.TrimSpace(text)
	return c
}

func (c cell) words() (string, error) { return c.text, nil }

func (c cell) names() ([]string, error) { return splitList(c.text), nil }

func (c cell) amount() (terms.Money, error) {
	if err := c.checkCurrency(c.property.Currency); err != nil {
		return 0, err
	}
	return Amount{c.field, c.text}.In(c.property.Currency)
}

func (c cell) count() (int, error) {
	n, err := strconv.ParseInt(noFraction.ReplaceAllString(digits(c.text), ""), 10, 32)
	if err != nil || n < 0 {
		return 0, c.refuse("sheet.not_a_whole_number")
	}
	return int(n), nil
}

const noWords = "no n false 0 नहीं"

func (c cell) flag() (bool, error) {
	yes := among("yes y true 1 हाँ हां", c.text)
	if !yes && !among(noWords, c.text) {
		return false, c.refuse("sheet.not_yes_or_no")
	}
	return yes, nil
}

package importer

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/internal/locale"
	"nightbook/master/refusal"
)

// Report says what an import did, or in a dry run would do.
type Report struct {
	Done, Total int // Properties.

	Tallies

	Files       []FileRows
	Listings    []Listing // The titles in the sites' downloads.
	RoomChoices []Choice  // The rooms that one of them could be instead.
	NeedsRooms  bool      // The downloads were left out, since the account has no rooms.

	Problems []Remark // Why a row, or one link in it, was left out.
	Notes    []Remark // What the host should know about what was taken.
	Links    []Link   // In a dry run, those of new connections have no address.
	Changes  []Change // Other dates, other rooms and cancellations, for stays that are here already.
}

// Tallies counts each kind of thing in the files.
type Tallies struct {
	Properties Tally `json:"properties"`
	Rooms      Tally `json:"rooms"`
	Feeds      Tally `json:"links"`
	Bookings   Tally `json:"bookings"`
	Nights     Tally `json:"nights"` // Runs of nights with a price or rule of their own.
}

// Tally counts things by what became of them.
type Tally struct {
	Added   int `json:"added"`
	Known   int `json:"already_here"`
	Skipped int `json:"skipped"` // Past or cancelled.
	Updated int `json:"updated"` // Here already, and given new details or a [Change].
	Waiting int `json:"waiting"` // Here already, with a [Change] that was not applied.
}

// Outcome is what became of one thing.
type Outcome int

// The outcomes.
const (
	Added Outcome = iota
	Known
	Skipped
	Updated
	Waiting
)

// Count adds one thing.
func (t *Tally) Count(o Outcome) {
	*[]*int{&t.Added, &t.Known, &t.Skipped, &t.Updated, &t.Waiting}[o]++
}

// NamedTally is a tally with the key of what it counts.
type NamedTally struct {
	Name string
	Tally
}

// Listed returns the tallies that counted something.
func (t Tallies) Listed() []NamedTally {
	return slices.DeleteFunc([]NamedTally{
		{"properties", t.Properties}, {"rooms", t.Rooms}, {"links", t.Feeds}, {"bookings", t.Bookings}, {"nights", t.Nights},
	}, func(n NamedTally) bool { return n.Tally == Tally{} })
}

// Taken returns the tallies that did more than pass things over.
func (t Tallies) Taken() []NamedTally {
	return slices.DeleteFunc(t.Listed(), func(n NamedTally) bool { return n.Tally == Tally{Skipped: n.Skipped} })
}

// Adds reports whether anything is new, or is updated.
func (t Tallies) Adds() bool {
	return slices.ContainsFunc(t.Listed(), func(n NamedTally) bool { return n.Added+n.Updated > 0 })
}

// Learns reports whether the import has a listing's room to remember.
func (r Report) Learns() bool {
	return slices.ContainsFunc(r.Listings, func(l Listing) bool { return l.Learned })
}

// Link is a feed of ours, to paste into a site.
type Link struct {
	Property string `json:"property"`
	Room     string `json:"room"`
	Site     string `json:"site"`
	URL      string `json:"feed_url,omitempty"`
}

// Remark is something said about a place in a file.
type Remark struct {
	File    string
	Row     int    // Zero if it is about the whole file.
	Column  string // As the file heads it, if it is about one cell.
	Wording map[locale.Language]string

	at Place // It is not stored.
}

// Place is a row of a file.
type Place struct {
	sheet *sheet
	Row   int
}

func (at Place) remark(field string, say func(locale.Printer) string) Remark {
	r := Remark{File: at.sheet.name, Row: at.Row, Column: at.sheet.heading(field), Wording: map[locale.Language]string{}, at: at}
	for _, l := range locale.Languages {
		r.Wording[l] = say(locale.Printer{Language: l})
	}
	return r
}

// addProblem records err as the problem of a row, if it is a refusal, and otherwise returns it.
func (r *Report) addProblem(at Place, err error) error {
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return err
	}
	r.Problems = append(r.Problems, at.remark(refused.Field, func(p locale.Printer) string { return p.Refusal(refused) }))
	return nil
}

// noteLeftEmpty notes why a cell was not read, for each error that says so. It is for
// details that are worth less than closing the row's nights.
func (r *Report) noteLeftEmpty(at Place, errs ...error) {
	for _, err := range errs {
		if refused, ok := errors.AsType[*refusal.Error](err); ok {
			r.Notes = append(r.Notes, at.remark(refusedField(err), func(p locale.Printer) string { return p.T("import.note.left_empty", "Why", p.Refusal(refused)) }))
		}
	}
}

// noteRefusal notes a message that has dates among its values, in each language's words.
func (r *Report) noteRefusal(at Place, said *refusal.Error) {
	r.Notes = append(r.Notes, at.remark(said.Field, func(p locale.Printer) string { return p.Refusal(said) }))
}

// noteOnce notes something of a whole column, however many of its cells call for it.
func (r *Report) noteOnce(s *sheet, field, key string) {
	if !r.hasNoteOfColumn(s.name, s.heading(field)) {
		r.Note(Place{sheet: s}, field, key)
	}
}

func (r *Report) hasNoteOfColumn(file, column string) bool {
	return column != "" && slices.ContainsFunc(r.Notes, func(n Remark) bool { return n.File == file && n.Row == 0 && n.Column == column })
}

// renameField returns err, with a refusal of one field made a refusal of another.
func renameField(err error, from, to string) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Field == from {
		renamed := *refused // It may be shared.
		return renamed.At(to)
	}
	return err
}

// Note records the message with that key and values.
func (r *Report) Note(at Place, field, key string, pairs ...any) {
	r.Notes = append(r.Notes, at.remark(field, func(p locale.Printer) string { return p.T(key, pairs...) }))
}

// Sort puts the remarks in the order of their rows.
func (r *Report) Sort() {
	for _, remarks := range [][]Remark{r.Problems, r.Notes} {
		slices.SortStableFunc(remarks, func(a, b Remark) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Row-b.Row) })
	}
}

// WriteLinks writes the feeds to paste as CSV.
func (r *Report) WriteLinks(w io.Writer) error {
	rows := [][]string{{"property", "room", "site", FeedURLColumn}}
	for _, l := range r.Links {
		rows = append(rows, []string{spreadsheet.Text(l.Property), spreadsheet.Text(l.Room), spreadsheet.Text(l.Site), l.URL})
	}
	return spreadsheet.Write(w, rows)
}

// WriteRemarks writes as CSV the problems, the notes, the rows that were passed over, and each file's counts.
func (r *Report) WriteRemarks(w io.Writer, p locale.Printer) error {
	rows := [][]string{{"file", "row", "column", "left_out", "why"}}
	add := func(file string, row int, column string, leftOut bool, why string) {
		rows = append(rows, []string{spreadsheet.Text(file), strconv.Itoa(row), spreadsheet.Text(column), spreadsheet.YesNo(leftOut), spreadsheet.Text(why)})
	}
	for i, m := range slices.Concat(r.Problems, r.Notes) {
		add(m.File, m.Row, m.Column, i < len(r.Problems), m.Wording[p.Language])
	}
	for _, f := range r.Files {
		for _, passed := range f.ByReason() {
			why := p.T("import.passed_over", "Why", p.T("import.reason."+string(passed.Reason)))
			for _, row := range passed.Rows {
				add(f.File, row, "", false, why)
			}
		}
		add(f.File, 0, "", false, f.Sum(p))
	}
	return spreadsheet.Write(w, rows)
}
